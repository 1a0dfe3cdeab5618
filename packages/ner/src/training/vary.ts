// A training sentence looks a little different each time that it is trained on.
import type { Random } from "@backtag/autograd";
import { inLowerCase, type Sentence } from "@backtag/corpus";
import type { Description } from "../model/description.js";
import { forgetfulMatcher } from "../names/learn.js";
import { wordCutter } from "./pieces.js";
import { entitySwapper } from "./swap.js";

/** A sentence to train on, and how much it counts in the loss. The default is 1. */
export type Example = Sentence & { weight?: number };

/** Makes a function that gives some sentences of `corpus` by number: entities are swapped, case is lost, rare words are cut, and names are matched. */
export function varied(
  corpus: readonly Sentence[],
  description: Description,
): (indices: readonly number[], random: Random) => Example[] {
  const { entitySwap, lowerCase, lowerCaseWeight } = description.settings;
  const swap = entitySwapper(corpus, entitySwap);
  // Swaps and cuts alike make a new sentence, so a model that takes no swaps takes no cuts.
  const cut =
    description.splitting.wordWeights && entitySwap > 0 ? wordCutter(corpus) : (sentence: Sentence) => sentence;
  const match = forgetfulMatcher(description, corpus);
  return (indices, random) =>
    swap(indices, random).map((swapped) => {
      const isLowered = lowerCase > 0 && random.next() < lowerCase;
      const sentence = match(cut(isLowered ? inLowerCase(swapped) : swapped, random), random);
      return isLowered ? { ...sentence, weight: lowerCaseWeight } : sentence;
    });
}
