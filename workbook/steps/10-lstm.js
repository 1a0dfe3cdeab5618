// Step 10. An LSTM cell
// Guide: chapter 9, "A memory that is added to" (docs/guide/9-lstm.md)
//
// In a real tagger, a network computes the emissions from the words. An LSTM is a network that reads one word at a
// time. The word is a list x of `width` Values. The LSTM's memory is two lists of `size` Values, `hidden` and `cell`.
//
// First the LSTM makes a list of 4 × size sums. JavaScript cannot add lists, and your `add` takes single Values, so
// make one sum for each index k:
//
//   fromWord  = linear(x, weights.input)             weights.input is [4 × size][width]
//   fromState = linear(hidden, weights.recurrent)    weights.recurrent is [4 × size][size]
//   sums[k]   = add(fromWord[k], fromState[k], weights.bias[k])
//
// Cut `sums` into four lists of `size` entries, in the order i, f, g, o: the input gate, the forget gate, the
// candidate and the output gate. Then, for each index k, with your `mul` for × and your `add` for +:
//
//   new cell[k]   = sigmoid(f[k]) × cell[k] + sigmoid(i[k]) × tanh(g[k])
//   new hidden[k] = sigmoid(o[k]) × tanh(new cell[k])
import { add, mul, Value } from "./01-values.js";

/** s = 1 / (1 + exp(−x)), from a Value to a Value. Its slope is s × (1 − s). */
export function sigmoid(x) {
  throw new Error("not written yet");
}

/** t = tanh(x), from a Value to a Value. Its slope is 1 − t². */
export function tanh(x) {
  throw new Error("not written yet");
}

/** For each row of weights[outputs][inputs], the sum of its products with x[inputs]: a list of Values, [outputs]. */
export function linear(x, weights) {
  throw new Error("not written yet");
}

/** From the state { hidden, cell } before the word x, the state after it, as a new { hidden, cell }. */
export function lstmCell(x, state, weights) {
  throw new Error("not written yet");
}
