// A tagger's scores, with their confidence interval, the types that it confuses, and the scores at each threshold.
import {
  countEach,
  findMistakes,
  judgeable,
  type Mistake,
  type Scores,
  type Sentence,
  score,
  type Tally,
} from "@backtag/corpus";
import { goldFor, type Labelled } from "../labelled.js";
import type { Tagger } from "../tagger.js";
import { type Guess, guessEntities } from "./guesses.js";
import { countBySentence, intervalOfF1 } from "./resampling.js";

const THRESHOLDS = [0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/** Scores, and what lies behind them. */
export interface Assessment extends Scores {
  /** The range that holds `f1` with 95% confidence, by a seeded bootstrap over sentences. */
  interval: [low: number, high: number];
  /** How often one type was taken for another, the commonest first. `null` stands for no entity. */
  confusions: { gold: string | null; predicted: string | null; count: number }[];
  /** The tallies of the entities whose confidence is at least `threshold`. */
  thresholds: (Tally & { threshold: number })[];
  /** In the order of the text. */
  errors: Mistake<Guess>[];
}

/** Tags labelled sentences, and gives the scores of `tagger.evaluate` with an interval, confusions and thresholds. */
export function assess(tagger: Tagger, records: readonly Labelled[]): Assessment {
  const gold = goldFor(tagger, records);
  return assessGuesses(gold, guessEntities(tagger, gold));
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
  return { ...score(gold, predicted), interval, confusions: countConfusions(errors), thresholds, errors };
}

function countConfusions(mistakes: readonly Mistake[]): Assessment["confusions"] {
  const pairs = mistakes
    .filter(({ gold, predicted }) => gold?.type !== predicted?.type)
    .map(({ gold, predicted }) => JSON.stringify({ gold: gold?.type ?? null, predicted: predicted?.type ?? null }));
  return [...countEach(pairs)].map(([pair, count]) => ({ ...JSON.parse(pair), count }));
}
