// A text of several sentences is tagged a sentence at a time, and the results are then joined.

import {
  amongTokens,
  cutAt,
  inText,
  isRawText,
  LIMITS,
  type Passage,
  type Sentence,
  type Span,
  type Splitting,
  sentenceStarts,
  shifted,
  tokenize,
} from "@backtag/corpus";
import type { SpanReading } from "@backtag/ner";

/** Cuts each passage at its `starts`, calls `compute` once with all the sentences, and groups its results by passage. */
export function bySentence<Result>(
  passages: readonly Passage[],
  starts: number[][],
  compute: (sentences: Passage[]) => Result[],
): Result[][] {
  const results = compute(passages.flatMap((passage, i) => cutAt(passage, starts[i]))).values();
  return starts.map((some) => some.map(() => results.next().value as Result));
}

function joinSpans<Some extends Span>(perSentence: Some[][], starts: number[]): Some[] {
  return perSentence.flatMap((spans, i) => spans.map((span) => shifted(span, starts[i])));
}

/**
 * Finds entities in labelled records as `tag` would, and gives their positions among the records' own tokens. A raw
 * text is tokenised again, since its tokens would give away where its entities end. A list of tokens is one sentence.
 */
export function findInRecords<Some extends Span>(
  records: readonly Omit<Sentence, "spans">[],
  splitting: Splitting,
  find: (sentences: Passage[]) => Some[][],
): Some[][] {
  const passages = records.map((record) =>
    isRawText(record) ? { text: record.text, ...tokenize(record.text, splitting) } : record,
  );
  const starts = passages.map((passage, i) =>
    passage !== records[i] || passage.tokens.length > LIMITS.tokensInSentence
      ? sentenceStarts(passage, splitting)
      : [0],
  );
  return bySentence(passages, starts, find).map((perSentence, i) => {
    const [spans, from, to] = [joinSpans(perSentence, starts[i]), passages[i].offsets, records[i].offsets];
    return from && to && from !== to ? spans.map((span) => amongTokens(inText(span, from), to)) : spans;
  });
}

/** A linked list of readings, one for each sentence so far, with the latest first. */
interface Choice {
  reading?: SpanReading;
  before?: Choice;
  logProbability: number;
}

/** Combines the readings of independent sentences into the `n` likeliest readings of their passage. */
export function joinReadings(perSentence: SpanReading[][], starts: number[], n: number = 1): SpanReading[] {
  if (perSentence.length === 1) return perSentence[0];
  let choices: Choice[] = [{ logProbability: 0 }];
  for (const readings of perSentence) {
    // The i-th choice with the j-th reading is beaten by i · j − 1 other pairs.
    const longer = choices.flatMap((before, i) =>
      readings
        .slice(0, n / (i + 1))
        .map((reading) => ({ reading, before, logProbability: before.logProbability + Math.log(reading.probability) })),
    );
    choices = longer.sort((a, b) => b.logProbability - a.logProbability).slice(0, n);
  }
  return choices.map((last) => {
    const chosen: SpanReading[] = [];
    for (let choice: Choice | undefined = last; choice?.reading; choice = choice.before) chosen.push(choice.reading);
    chosen.reverse();
    const spans = joinSpans(
      chosen.map((reading) => reading.spans),
      starts,
    );
    return {
      spans,
      confidences: chosen.flatMap(({ confidences }) => confidences),
      probability: Math.exp(last.logProbability),
    };
  });
}
