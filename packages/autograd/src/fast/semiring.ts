// The fast twins of ops/semiring.ts.
import { type FloatArray, widest } from "../data.js";
import { isRecorded } from "../graph.js";
import { cast } from "../ops/elementwise.js";
import { exponentiate, total } from "../ops/lines.js";
import { max } from "../ops/reduce.js";
import { mergeTerms } from "../ops/semiring.js";
import type { Tensor } from "../tensor.js";
import { fused, type KernelResult } from "./fused.js";
import { openScratch } from "./scratch.js";
import { listTerms } from "./terms.js";

/** A shifted sum below this may have lost terms to underflow. */
export const SMALLEST_SAFE_SUM = 1e-250;

/** Makes `a => mergeTerms(a, b, merge)`, for as long as `b` stays as it is. That answers null if it meets NaN or +∞. */
export function productBy(b: Tensor, merge: typeof max): (a: Tensor) => Tensor | null {
  const [name, product] = merge === max ? ["maxPlusMatmul", maxPlus] : ["logMatmulExp", logProduct];
  const terms = isTame(b) && listTerms(b, merge !== max);
  const plain = ([left, right]: Tensor[]): Tensor => mergeTerms.plain(left, right, merge);
  return (a) => (terms && isTame(a) ? fused(name, [a, b], product(a, b, terms), plain) : null);
}

function isTame({ data }: Tensor): boolean {
  for (let i = 0; i < data.length; i++) if (!(data[i] < Infinity)) return false;
  return true;
}

function maxPlus(a: Tensor, b: Tensor, terms: Tensor): KernelResult {
  const scratch = openScratch("float64");
  const [left, right] = [scratch.put(a), scratch.put(terms)];
  const result = scratch.reserve(left.rows, b.shape[1]);
  scratch.kernels.maxPlus(left.at, right.at, result.at, left.rows, left.columns, result.columns);
  return { value: cast(scratch.take(result), widest([a, b])) };
}

/** exp(a + b) = exp(a)·exp(b), so this is an ordinary product of exponentials: one for each number, not each term. */
function logProduct(a: Tensor, b: Tensor, terms: Tensor): KernelResult {
  const [rows, inner] = a.shape;
  const columns = b.shape[1];
  const scratch = openScratch("float64");
  const [left, right] = [scratch.put(a), scratch.put(terms)];
  const [tops, sums, result] = [1, columns, columns].map((width) => scratch.reserve(rows, width));
  const least = scratch.kernels.logProduct(left.at, right.at, tops.at, sums.at, result.at, rows, inner, columns);
  const logs = scratch.take(result);
  const unsafe = least < SMALLEST_SAFE_SUM ? entriesBelow(scratch.view(sums), SMALLEST_SAFE_SUM) : [];
  for (const entry of unsafe) logs.data[entry] = exactly(a, b, entry).log;
  const value = cast(logs, widest([a, b]));
  if (!isRecorded([a, b])) return { value };

  const exps = scratch.take(left);
  const divisors = scratch.take(sums).data;
  const backward = (g: Tensor): Tensor[] => {
    const scratch = openScratch("float64");
    const [ratios, left, right] = [scratch.put(g), scratch.put(exps), scratch.put(terms)];
    const [dLeft, dRight] = [scratch.zeros(rows, inner), scratch.zeros(inner, columns)];
    const { heap, kernels } = scratch;
    for (let entry = 0; entry < divisors.length; entry++) heap[ratios.at + entry] /= divisors[entry];
    for (const entry of unsafe) heap[ratios.at + entry] = 0;
    kernels.logProductBackward(left.at, right.at, ratios.at, dLeft.at, dRight.at, rows, inner, columns);
    for (const entry of unsafe.filter((one) => g.data[one] !== 0)) {
      for (const [k, share] of exactly(a, b, entry).shares.entries()) {
        heap[dLeft.row(Math.floor(entry / columns)) + k] += g.data[entry] * share;
        heap[dRight.row(k) + (entry % columns)] += g.data[entry] * share;
      }
    }
    // For marginals only `a` is wanted.
    return (b.requiresGrad ? [dLeft, dRight] : [dLeft]).map((block) => scratch.take(block));
  };
  return { value, backward };
}

function entriesBelow(numbers: FloatArray, limit: number): number[] {
  return [...numbers.keys()].filter((entry) => numbers[entry] < limit);
}

/** When the large numbers of a row meet the small ones of a column, only the terms themselves give a safe shift. */
function exactly(a: Tensor, b: Tensor, entry: number): { log: number; shares: Float64Array } {
  const [inner, columns] = b.shape;
  const [first, j] = [Math.floor(entry / columns) * inner, entry % columns];
  const line = new Float64Array(inner).map((_, k) => a.data[first + k] + b.data[k * columns + j]);
  const shift = exponentiate(line);
  const sum = total(line); // 0 if every term is forbidden
  return { log: shift + Math.log(sum), shares: line.map((one) => one / (sum || 1)) };
}
