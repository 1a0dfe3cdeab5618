// Confidence intervals and significance tests for F1. The entities of a sentence are not independent, so whole
// sentences are resampled.
import { Random } from "@backtag/autograd";
import {
  allSpans,
  cutAt,
  DEFAULT_SPLITTING,
  groupCopies,
  notAmong,
  type Sentence,
  type Span,
  sentenceStarts,
} from "@backtag/corpus";

const RESAMPLES = 2000;
const SHUFFLES = 10_000;
/** An interval leaves out this fraction of the resamples, and a difference is significant below this p-value. */
export const LEVEL = 0.05;

/** The range that holds a figure with 95% confidence. */
export type Interval = [low: number, high: number];

/** All that F1 needs of a sentence: its correct entities, and its gold and predicted ones together. */
export interface Counts {
  correct: number;
  entities: number;
  /** How many equal sentences these counts add up. */
  copies?: number;
}

/**
 * The counts of each distinct sentence. A record of several sentences gives several, cut by the gold entities alone.
 * The copies of a sentence are no further evidence, so they are added up and drawn together.
 */
export function countBySentence(gold: readonly Sentence[], predicted: readonly { spans: Span[] }[]): Counts[] {
  const sentences = gold.flatMap((record, i) => {
    const starts = sentenceStarts(record, DEFAULT_SPLITTING, record.spans);
    const found = cutAt({ tokens: record.tokens, spans: predicted[i].spans }, starts);
    return cutAt(record, starts).map((sentence, j) => {
      const [wanted, guesses] = [allSpans(sentence), found[j].spans];
      const correct = guesses.length - notAmong(guesses, wanted).length;
      return { tokens: sentence.tokens, correct, entities: wanted.length + guesses.length };
    });
  });
  return groupCopies(sentences).map((copies) => ({ ...sum(copies.map((i) => sentences[i])), copies: copies.length }));
}

function f1Of(correct: number, entities: number): number {
  return entities === 0 ? 0 : (200 * correct) / entities;
}

/** The F1 of each of many test sets, drawn from this one with replacement. Every call draws the same sentences. */
function resample(counts: readonly Counts[]): number[] {
  const random = new Random("bootstrap");
  return Array.from({ length: RESAMPLES }, () => {
    let [correct, entities] = [0, 0];
    for (let i = 0; i < counts.length; i++) {
      const drawn = counts[random.int(counts.length)];
      correct += drawn.correct;
      entities += drawn.entities;
    }
    return f1Of(correct, entities);
  });
}

function percentileInterval(values: number[]): Interval {
  const sorted = values.toSorted((a, b) => a - b);
  const outside = Math.floor((LEVEL / 2) * sorted.length);
  return [sorted[outside], sorted[sorted.length - 1 - outside]];
}

/**
 * The percentile bootstrap's interval for F1. Resampling cannot draw a mistake that it has never seen, so each end
 * allows for one more sentence: the low end for one whose entity is wrong, and the high end for one whose entity is right.
 */
export function intervalOfF1(counts: readonly Counts[]): Interval {
  const copies = counts.reduce((total, one) => total + (one.copies ?? 1), 0) / counts.length || 1;
  const withOneMore = (correct: number): Interval =>
    percentileInterval(resample([...counts, { correct, entities: 2 * copies }]));
  return [withOneMore(0)[0], withOneMore(copies)[1]];
}

/** The percentile bootstrap's interval for the difference in F1 between two taggers, each resample scoring both on the same sentences. */
export function intervalOfDifference(ours: readonly Counts[], theirs: readonly Counts[]): Interval {
  const others = resample(theirs);
  return percentileInterval(resample(ours).map((f1, i) => f1 - others[i]));
}

/**
 * A paired permutation test. If two taggers were equally good, it would not matter which of them gave which answer
 * to a sentence. So swap their answers at random, and see how often the gap is as wide as the real one, either way.
 */
export function pValueOfDifference(ours: readonly Counts[], theirs: readonly Counts[]): number {
  const random = new Random("permutation");
  const [a, b] = [ours, theirs].map(sum);
  /** The gap in F1 after these counts have moved from their side to ours. */
  const gap = ({ correct, entities }: Counts): number =>
    Math.abs(f1Of(a.correct + correct, a.entities + entities) - f1Of(b.correct - correct, b.entities - entities));
  const swaps = ours
    .map((own, i) => ({ correct: theirs[i].correct - own.correct, entities: theirs[i].entities - own.entities }))
    .filter(({ correct, entities }) => correct !== 0 || entities !== 0);
  const observed = gap(sum([]));
  // The real arrangement is one of those tried, so the result is never 0.
  let atLeastAsWide = 1;
  for (let i = 0; i < SHUFFLES; i++)
    if (gap(sum(swaps.filter(() => random.next() < 0.5))) >= observed - 1e-9) atLeastAsWide++;
  return atLeastAsWide / (SHUFFLES + 1);
}

function sum(counts: readonly Counts[]): Counts {
  const total = { correct: 0, entities: 0 };
  for (const { correct, entities } of counts) {
    total.correct += correct;
    total.entities += entities;
  }
  return total;
}
