// Step 3. Logsumexp
// Guide: chapter 3, "logsumexp" and "Keeping exp from overflowing" (docs/guide/3-forward.md)
// Guide: chapter 5, "The op that matters most" (docs/guide/5-gradients.md)
//
//   logsumexp(x) = log(exp(x[0]) + exp(x[1]) + …)
//
// The slope for x[i] is that input's share: exp(x[i]) divided by the sum of all the exps. The shares add up to 1, and
// the list of shares is called the softmax. Write the plain version first, and then handle two hard cases:
//   - An input may be near ±1000, where exp gives Infinity or 0. Subtract the largest input from every input before
//     exp, and add it back after log. This changes neither the result nor the shares.
//   - An input of -Infinity means "forbidden", and has the share 0. If every input is -Infinity, the result is
//     -Infinity and every slope is 0.
import { Value } from "./01-values.js";

/** Takes a list of one or more Values, and returns a Value. */
export function logsumexp(list) {
  throw new Error("not written yet");
}
