// Step 4. A gradient check
// Guide: chapter 5, "Start from the end" (docs/guide/5-gradients.md)
//
// A wrong derivative throws no error: the model just learns badly. You can check a derivative without calculus. Nudge
// one number up and down by h = 1e-6, a millionth, and see how far the output moves:
//
//   slope ≈ (f(x + h) − f(x − h)) / (2 × h)
//
// As in step 2, f takes one list of Values and returns a Value, and `numbers` is a list of plain numbers.
import { Value } from "./01-values.js";
import { gradient } from "./02-backward.js";

/** The slope of f for each number, found by nudging only that number. Returns a list of plain numbers. */
export function numericGradient(f, numbers) {
  throw new Error("not written yet");
}

/** The largest distance between an entry of `gradient` and the same entry of `numericGradient`: a plain number. */
export function gradientError(f, numbers) {
  throw new Error("not written yet");
}
