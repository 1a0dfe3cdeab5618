// Whether one tagger is really better than another, and where they differ.
import {
  allSpans,
  findMistakes,
  InputError,
  judgeable,
  type Mistake,
  type Sentence,
  type Span,
  score,
  spanKey,
} from "@backtag/corpus";
import { goldFor, type Labelled } from "../labelled.js";
import type { Tagger } from "../tagger.js";
import { type Guess, guessEntities } from "./guesses.js";
import { countBySentence, type Interval, intervalOfDifference, LEVEL, pValueOfDifference } from "./resampling.js";

/** How far one F1 lies above another on the same sentences, and whether luck could explain that. */
export interface Difference {
  difference: number;
  /** The range that holds `difference` with 95% confidence, by a paired bootstrap over sentences. */
  interval: Interval;
  /** The chance of a gap this wide, either way, between equally good taggers: a paired permutation test. */
  pValue: number;
  /** Whether `pValue` is below 0.05. */
  significant: boolean;
}

/** The comparison of a first tagger with another. */
export interface Comparison extends Difference {
  f1: number;
  otherF1: number;
  /** The other tagger's mistakes where the first is right. */
  mended: Mistake<Guess>[];
  /** The first tagger's mistakes where the other is right. */
  broken: Mistake<Guess>[];
  /** The types that only one of the two knows. They are left out of all the above. */
  ignoredTypes: string[];
}

type Predicted = readonly { spans: Guess[] }[];

/** Tags labelled sentences with both taggers, and compares the first with the other. */
export function compare(tagger: Tagger, other: Tagger, records: readonly Labelled[]): Comparison {
  const gold = goldFor(tagger, records);
  const ignored = unsharedTypes(tagger, other);
  return compareGuesses(gold, guessEntities(tagger, gold), guessEntities(other, gold), ignored);
}

/** The types that only one of two taggers knows. It refuses taggers that share none. */
export function unsharedTypes({ types: ours }: Tagger, { types: theirs }: Tagger): string[] {
  if (!ours.some((type) => theirs.includes(type))) {
    const lists = `the first has ${ours.join(", ")}, and the other has ${theirs.join(", ")}`;
    throw new InputError(`the models have no type in common, so they cannot be compared: ${lists}`);
  }
  return [...ours, ...theirs].filter((type) => ours.includes(type) !== theirs.includes(type));
}

export function compareGuesses(
  labelled: readonly Sentence[],
  ourGuesses: readonly Guess[][],
  theirGuesses: readonly Guess[][],
  ignoredTypes: string[],
): Comparison {
  const shared = <Some extends Span>(spans: Some[]): Some[] => spans.filter(({ type }) => !ignoredTypes.includes(type));
  const gold = labelled.map((sentence) => ({
    ...sentence,
    spans: shared(sentence.spans),
    overlapping: shared(sentence.overlapping ?? []),
  }));
  const [ours, theirs] = [ourGuesses, theirGuesses].map((guesses) => judgeable(gold, guesses.map(shared)));
  return {
    f1: score(gold, ours).f1,
    otherF1: score(gold, theirs).f1,
    ...testDifference(gold, ours, theirs),
    mended: mistakesAvoided(gold, theirs, ours),
    broken: mistakesAvoided(gold, ours, theirs),
    ignoredTypes,
  };
}

export function testDifference(gold: readonly Sentence[], ours: Predicted, theirs: Predicted): Difference {
  const [a, b] = [ours, theirs].map((predicted) => countBySentence(gold, predicted));
  const pValue = pValueOfDifference(a, b);
  const difference = score(gold, ours).f1 - score(gold, theirs).f1;
  return { difference, interval: intervalOfDifference(a, b), pValue, significant: pValue < LEVEL };
}

/** The mistakes in `predictions` where `rival` is right. Where both are wrong, the mistake is left out. */
function mistakesAvoided(gold: readonly Sentence[], predictions: Predicted, rival: Predicted): Mistake<Guess>[] {
  const [wanted, found] = [gold, rival].map((side) => side.map((one) => new Set(allSpans(one).map(spanKey))));
  return findMistakes(gold, predictions).filter(({ sentence, gold: missed, predicted }) => {
    if (missed) return found[sentence].has(spanKey(missed));
    const { start, end } = predicted as Guess;
    const overlapping = rival[sentence].spans.filter((span) => span.start < end && start < span.end);
    return overlapping.every((span) => wanted[sentence].has(spanKey(span)));
  });
}
