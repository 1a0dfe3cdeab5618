// A training sentence looks a little different each time that it is trained on.
import type { Random } from "@backtag/autograd";
import { inLowerCase, type Sentence } from "@backtag/corpus";
import type { Description } from "../model/description.js";
import { forgetfulMatcher } from "../names/learn.js";
import { wordCutter } from "./pieces.js";
import { entitySwapper } from "./swap.js";

/** Makes a function that gives some sentences of `corpus` by number: entities are swapped, case is lost, rare words are cut, and names are matched. */
export function varied(
  corpus: readonly Sentence[],
  description: Description,
): (indices: readonly number[], random: Random) => Sentence[] {
  const { entitySwap, lowerCase } = description.settings;
  const swap = entitySwapper(corpus, entitySwap);
  // Swaps and cuts alike make a new sentence, so a model that takes no swaps takes no cuts.
  const cut =
    description.splitting.wordWeights && entitySwap > 0 ? wordCutter(corpus) : (sentence: Sentence) => sentence;
  const match = forgetfulMatcher(description, corpus);
  return (indices, random) =>
    swap(indices, random)
      .map((sentence) => (lowerCase > 0 && random.next() < lowerCase ? inLowerCase(sentence) : sentence))
      .map((sentence) => match(cut(sentence, random), random));
}
