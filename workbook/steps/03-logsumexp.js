// Step 3. Logsumexp
// Guide: chapter 1, "The op that matters most" (docs/guide/5-gradients.md), and the end of chapter 5
//
//   logsumexp(x) = log(exp(x[0]) + exp(x[1]) + …)
//
// Its slope for x[i] is that input's share of the sum: the softmax. Get that right first, and then two hard cases:
//   - Scores reach ±1000, where exp gives Infinity or 0. For any c, logsumexp(x) = c + logsumexp(x − c).
//   - -Infinity means "forbidden", and has the share 0. If every input is -Infinity, so is the result, and every
//     slope is 0.
import { Value } from "./01-values.js";

/** Takes a list of one or more Values, and returns a Value. */
export function logsumexp(list) {
  throw new Error("not written yet");
}
