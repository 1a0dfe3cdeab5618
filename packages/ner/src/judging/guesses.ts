// What a tagger finds in labelled records, each entity with its confidence.
import type { Sentence, Span } from "@backtag/corpus";
import { findInRecords, type SpanReading } from "../model/passages.js";
import { type Scored, scoreInChunks } from "../model/scores.js";
import type { Tagger } from "../tagger.js";

/** A predicted entity. Positions count tokens. */
export interface Guess extends Span {
  /** The model's probability that exactly these tokens are an entity of this type. */
  confidence: number;
}

/** Each record's entities, and the seconds that it took to get from ids to entities, without their confidences. */
export function guess(
  tagger: Tagger,
  records: readonly Omit<Sentence, "spans">[],
): { guesses: Guess[][]; seconds: number } {
  const decoder = tagger.decoder();
  let seconds = 0;
  const timed = (scored: Scored): SpanReading[][] => {
    const began = performance.now();
    decoder.spans(scored);
    seconds += scored.seconds + (performance.now() - began) / 1000;
    return decoder.readings(scored);
  };
  const guesses = findInRecords(records, tagger.description.splitting, (sentences) =>
    Array.from(scoreInChunks(tagger.model, sentences), timed)
      .flat()
      .map(([{ spans, confidences }]) => spans.map((span, j) => ({ ...span, confidence: confidences[j] }))),
  );
  return { guesses, seconds };
}
