// Data augmentation: a training sentence looks a little different each time that it is trained on.
import type { Random } from "@backtag/autograd";
import { inLowerCase, type Sentence } from "@backtag/corpus";
import type { Example } from "@backtag/ner";
import type { Description } from "../model/description.js";
import { withTokenVectors } from "../model/pretrained.js";
import { matcherWithDropout } from "../names/learn.js";
import { wordCutter } from "./pieces.js";
import { entitySwapper } from "./swap.js";

/** Makes a function that changes a batch of `corpus`: it swaps entities, lowers case, cuts rare words and matches names. */
export function augmenter(
  corpus: readonly Sentence[],
  description: Description,
): (batch: readonly Sentence[], random: Random) => Example[] {
  const { entitySwap, lowerCase, lowerCaseWeight } = description.settings;
  const swap = entitySwapper(corpus, entitySwap);
  // Cutting words makes a new sentence, as swapping entities does, so `entitySwap: 0` turns off both.
  const cut =
    description.splitting.wordWeights && entitySwap > 0 ? wordCutter(corpus) : (sentence: Sentence) => sentence;
  const match = matcherWithDropout(description, corpus);
  return (batch, random) => {
    const varied = batch
      .map((sentence) => swap(sentence, random))
      .map((swapped) => {
        const isLowered = lowerCase > 0 && random.next() < lowerCase;
        const sentence = match(cut(isLowered ? inLowerCase(swapped) : swapped, random), random);
        return isLowered ? { ...sentence, weight: lowerCaseWeight } : sentence;
      });
    return withTokenVectors(varied, description.pretrained);
  };
}
