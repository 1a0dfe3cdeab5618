// Step 11. A tagger that learns
// Guide: chapter 10, "The layers" (docs/guide/10-tagger.md)
//
// This step joins the LSTM to the CRF. A sentence is a list `words`, in which each word is a plain number: its index in
// the vocabulary. `gold` is the list of their correct tags. A model is an object with these tables of Values:
//
//   model.embeddings   [vocabulary][width]          embeddings[word] is the list x that the LSTM reads for that word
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
 * Runs the LSTM over the words from left to right, and returns the emissions as Values, [words][tags].
 * `hidden` and `cell` each begin as a list of `model.output[0].length` Values of 0.
 */
export function emissionsOf(model, words) {
  throw new Error("not written yet");
}

/**
 * One step of gradient descent on one sentence: moves the `data` of every parameter by `rate` times its gradient, in
 * the direction that lowers the loss. Returns the loss before the move, as a plain number.
 * The same model is trained many times, so each `grad` may still hold the gradient of the call before.
 */
export function trainStep(model, words, gold, rate) {
  throw new Error("not written yet");
}

/** The model's best path for the words: a list of tags, [words]. */
export function predict(model, words) {
  throw new Error("not written yet");
}
