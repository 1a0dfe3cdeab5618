// Step 11. A tagger that learns: a solution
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
  const zeros = model.output[0].map(() => new Value(0));
  let state = { hidden: zeros, cell: zeros };
  return words.map((word) => {
    state = lstmCell(model.embeddings[word], state, model.lstm);
    return linear(state.hidden, model.output);
  });
}

/**
 * One step of gradient descent on one sentence: moves the `data` of every parameter by `rate` times its gradient, in
 * the direction that lowers the loss. Returns the loss before the move, as a plain number.
 * The same model is trained many times, so each `grad` may still hold the gradient of the call before.
 */
export function trainStep(model, words, gold, rate) {
  const { transitions, start, end } = model;
  const parameters = parametersOf(model);
  for (const parameter of parameters) parameter.grad = 0;
  const output = loss({ emissions: emissionsOf(model, words), transitions, start, end }, gold);
  backward(output);
  for (const parameter of parameters) parameter.data -= rate * parameter.grad;
  return output.data;
}

/** The model's best path for the words: a list of tags, [words]. */
export function predict(model, words) {
  const tables = [emissionsOf(model, words), model.transitions, model.start, model.end];
  const [emissions, transitions, start, end] = tables.map(numbersIn);
  return viterbi({ emissions, transitions, start, end });
}
