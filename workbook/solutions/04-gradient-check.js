// Step 4. A gradient check: a solution
import { Value } from "./01-values.js";
import { gradient } from "./02-backward.js";

/** The slope of f for each number, found by nudging only that number. Returns a list of plain numbers. */
export function numericGradient(f, numbers) {
  const h = 1e-6;
  const nudged = (i, by) => f(numbers.map((x, k) => new Value(k === i ? x + by : x))).data;
  return numbers.map((_, i) => (nudged(i, h) - nudged(i, -h)) / (2 * h));
}

/** The largest distance between an entry of `gradient` and the same entry of `numericGradient`: a plain number. */
export function gradientError(f, numbers) {
  const numeric = numericGradient(f, numbers);
  const distances = gradient(f, numbers).map((slope, i) => Math.abs(slope - numeric[i]));
  return Math.max(...distances);
}
