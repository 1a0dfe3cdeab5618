// What a tagger finds in labelled records, each entity with its confidence.
import type { Sentence, Span } from "@backtag/corpus";
import { findInRecords } from "../model/passages.js";
import { scoreInChunks } from "../model/scores.js";
import type { Tagger } from "../tagger.js";

/** A predicted entity. Positions count tokens. */
export interface Guess extends Span {
  /** The model's probability that exactly these tokens are an entity of this type. */
  confidence: number;
}

/** The predicted entities of each record. */
export function guessEntities(tagger: Tagger, records: readonly Omit<Sentence, "spans">[]): Guess[][] {
  const decoder = tagger.decoder();
  return findInRecords(records, tagger.description.splitting, (sentences) =>
    Array.from(scoreInChunks(tagger.model, sentences), (scored) => decoder.readings(scored))
      .flat()
      .map(([{ spans, confidences }]) => spans.map((span, j) => ({ ...span, confidence: confidences[j] }))),
  );
}
