// What a tagger finds in labelled records, each entity with its confidence.
import { type Passage, type Span, sentenceStarts } from "@backtag/corpus";
import { bySentence, joinReadings, type SpanReading } from "../model/passages.js";
import { type Scored, scoreInChunks } from "../model/scores.js";
import type { Tagger } from "../tagger.js";

/** A predicted entity. Positions count tokens. */
export interface Guess extends Span {
  /** The model's probability that exactly these tokens are an entity of this type. */
  confidence: number;
}

/** Each record's entities, and the seconds that it took to get from ids to entities, without their confidences. */
export function guess(tagger: Tagger, records: readonly Passage[]): { guesses: Guess[][]; seconds: number } {
  const decoder = tagger.decoder();
  let seconds = 0;
  const timed = (scored: Scored): SpanReading[][] => {
    const began = performance.now();
    decoder.spans(scored);
    seconds += scored.seconds + (performance.now() - began) / 1000;
    return decoder.readings(scored);
  };
  const starts = records.map((record) => sentenceStarts(record, tagger.description.splitting));
  const found = bySentence(records, starts, (parts) => Array.from(scoreInChunks(tagger.model, parts), timed).flat());
  const guesses = found.map((ofSentences, i) => {
    const [{ spans, confidences }] = joinReadings(ofSentences, starts[i]);
    return spans.map((span, j) => ({ ...span, confidence: confidences[j] }));
  });
  return { guesses, seconds };
}
