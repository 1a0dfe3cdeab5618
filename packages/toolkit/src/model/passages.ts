// A text of several sentences is tagged a sentence at a time, and the answers are then joined.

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

/** Cuts each passage at its `starts`, calls `ask` once with all the sentences, and groups its answers by passage. */
export function bySentence<Answer>(
  passages: readonly Passage[],
  starts: number[][],
  ask: (sentences: Passage[]) => Answer[],
): Answer[][] {
  const answers = ask(passages.flatMap((passage, i) => cutAt(passage, starts[i]))).values();
  return starts.map((some) => some.map(() => answers.next().value as Answer));
}

function joinSpans<Some extends Span>(ofSentences: Some[][], starts: number[]): Some[] {
  return ofSentences.flatMap((spans, i) => spans.map((span) => shifted(span, starts[i])));
}

/**
 * What `tag` would find in labelled records, as positions among the records' own tokens. A raw text is cut afresh,
 * since its tokens show where its entities end, and tokens that came as tokens are one sentence.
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
  return bySentence(passages, starts, find).map((ofSentences, i) => {
    const [spans, from, to] = [joinSpans(ofSentences, starts[i]), passages[i].offsets, records[i].offsets];
    return from && to && from !== to ? spans.map((span) => amongTokens(inText(span, from), to)) : spans;
  });
}

/** A linked list of readings, one for each sentence so far, with the latest first. */
interface Choice {
  reading?: SpanReading;
  before?: Choice;
  logProbability: number;
}

/** The `n` likeliest readings of a passage, from those of its sentences, which are independent. */
export function joinReadings(ofSentences: SpanReading[][], starts: number[], n: number = 1): SpanReading[] {
  if (ofSentences.length === 1) return ofSentences[0];
  let choices: Choice[] = [{ logProbability: 0 }];
  for (const readings of ofSentences) {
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
