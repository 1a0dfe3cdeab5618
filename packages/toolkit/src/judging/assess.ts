// A tagger's scores, with their confidence interval, the types that it confuses, and the scores at each threshold.
import { checkOptions } from "@backtag/autograd/internal";
import {
  countEach,
  findMistakes,
  InputError,
  judgeable,
  type Mistake,
  type Scores,
  type Sentence,
  score,
  type Tally,
} from "@backtag/corpus";
import { goldFor, type Labelled } from "../labelled.js";
import type { Tagger } from "../tagger.js";
import { type AssessOptions, type Guess, guessEntities } from "./guesses.js";
import { countBySentence, type Interval, intervalOfF1 } from "./resampling.js";

export type { AssessOptions };

const THRESHOLDS = [0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/** A tagger's scores, with their confidence interval and an analysis of its errors. */
export interface Assessment extends Scores {
  /** The range that holds `f1` with 95% confidence, by a seeded bootstrap over sentences. */
  interval: Interval;
  /** The records in which no entity is missed or wrong. `share` runs from 0 to 100. */
  exactMatch: { records: number; correct: number; share: number };
  /** How often one type was taken for another, the commonest first. `null` stands for no entity. */
  confusions: { gold: string | null; predicted: string | null; count: number }[];
  /** The tallies of the entities whose confidence is at least `threshold`. */
  thresholds: (Tally & { threshold: number })[];
  /** In the order of the text. */
  errors: Mistake<Guess>[];
}

/** Tags labelled sentences, and gives the scores of `tagger.evaluate` with an interval, confusions and thresholds. */
export function assess(tagger: Tagger, records: readonly Labelled[], options?: AssessOptions): Assessment {
  const { minConfidence = 0 } = { ...checkOptions("assess", options, ["force", "forbid", "minConfidence"]) };
  if (!(minConfidence >= 0 && minConfidence <= 1)) {
    throw new InputError(`minConfidence must be a number from 0 to 1, not ${minConfidence}`);
  }
  const gold = goldFor(tagger, records);
  return assessGuesses(gold, guessEntities(tagger, gold, options));
}

export function assessGuesses(gold: readonly Sentence[], guesses: readonly Guess[][]): Assessment {
  const predicted = judgeable(gold, guesses);
  const errors = findMistakes(gold, predicted);
  const thresholds = THRESHOLDS.map((threshold) => {
    const kept = predicted.map(({ spans }) => ({ spans: spans.filter(({ confidence }) => confidence >= threshold) }));
    const { types, macro, ...tally } = score(gold, kept);
    return { threshold, ...tally };
  });
  const interval = intervalOfF1(countBySentence(gold, predicted));
  const correct = gold.length - new Set(errors.map(({ sentence }) => sentence)).size;
  const exactMatch = { records: gold.length, correct, share: (100 * correct) / (gold.length || 1) };
  return { ...score(gold, predicted), interval, exactMatch, confusions: countConfusions(errors), thresholds, errors };
}

function countConfusions(mistakes: readonly Mistake[]): Assessment["confusions"] {
  const pairs = mistakes
    .filter(({ gold, predicted }) => gold?.type !== predicted?.type)
    .map(({ gold, predicted }) => JSON.stringify({ gold: gold?.type ?? null, predicted: predicted?.type ?? null }));
  return [...countEach(pairs)].map(([pair, count]) => ({ ...JSON.parse(pair), count }));
}
