// Step 11. A tagger that learns
// Guide: chapter 9, "The layers" (docs/guide/10-tagger.md)
//
// Join the parts. A sentence is words[words], each a plain number from 0. A model is these tables of Values:
//
//   model.embeddings   [vocabulary][width]          a vector for each word
//   model.lstm         { input, recurrent, bias }   the weights of step 10
//   model.output       [tags][size]                 turns a hidden state into a word's emissions, by `linear`
//   model.transitions, model.start, model.end       as in step 5
//
// When this step passes, run `node train.js` to watch your tagger learn.
import { Value } from "./01-values.js";
import { backward } from "./02-backward.js";
import { loss } from "./07-loss.js";
import { viterbi } from "./09-viterbi.js";
import { linear, lstmCell } from "./10-lstm.js";

/** All the Values of a model, in one list. */
export function parametersOf(model) {
  return model instanceof Value ? [model] : Object.values(model).flatMap(parametersOf);
}

/** The plain numbers in a list or a table of Values. */
const numbersIn = (values) => (values instanceof Value ? values.data : values.map(numbersIn));

/**
 * Runs the LSTM over the words from left to right, and returns Values, [words][tags].
 * Its hidden and cell states begin as zeros, `model.output[0].length` of each.
 */
export function emissionsOf(model, words) {
  throw new Error("not written yet");
}

/**
 * One step of gradient descent on one sentence: moves the `data` of every parameter by `rate` times its gradient, in
 * the direction that lowers the loss. Returns the loss before the move, as a plain number. It is called many times.
 */
export function trainStep(model, words, gold, rate) {
  throw new Error("not written yet");
}

/** The model's best path for the words: a list of tags, [words]. */
export function predict(model, words) {
  throw new Error("not written yet");
}
