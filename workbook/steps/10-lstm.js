// Step 10. An LSTM cell
// Guide: chapter 2, "A memory that is added to" (docs/guide/9-lstm.md)
//
// Emissions have to come from somewhere. An LSTM reads a word's vector x[width] and updates two vectors, hidden[size]
// and cell[size]. Every number here is a Value. First it takes 4 × size weighted sums:
//
//   sums = linear(x, weights.input) + linear(hidden, weights.recurrent) + weights.bias
//
//   weights.input [4 × size][width]     weights.recurrent [4 × size][size]     weights.bias [4 × size]
//
// Cut `sums` into four runs of `size`, in the order i, f, g, o: input gate, forget gate, candidate, output gate.
// Then, entry by entry:
//
//   new cell   = sigmoid(f) × cell + sigmoid(i) × tanh(g)
//   new hidden = sigmoid(o) × tanh(new cell)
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
