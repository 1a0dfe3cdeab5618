// Step 4. A gradient check
// Guide: chapter 1, "Start from the end" (docs/guide/5-gradients.md)
//
// A wrong derivative throws no error: the model just learns badly. So check it with no calculus. Nudge one number up
// and down by a millionth, and see how far the output moves:
//
//   slope ≈ (f(x + h) − f(x − h)) / 2h
//
// As in step 2, f takes one list of n Values and returns a Value, and `numbers` is n plain numbers.
import { Value } from "./01-values.js";
import { gradient } from "./02-backward.js";

/** The slope of f for each of the numbers, by nudging it alone: n plain numbers. */
export function numericGradient(f, numbers) {
  throw new Error("not written yet");
}

/** The largest distance between an entry of `gradient` and the same entry of `numericGradient`: a plain number. */
export function gradientError(f, numbers) {
  throw new Error("not written yet");
}
