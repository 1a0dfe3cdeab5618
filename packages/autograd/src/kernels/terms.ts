// Matrix products in which "times" is +, with a right-hand matrix that is given as a list of its allowed terms.
import type { FloatArray } from "../data.js";
import type { LogProduct, Terms } from "./kernels.js";

/** With `inLogSpace` the list is for `logProduct`, and otherwise for `maxPlus`. */
export function listTerms(matrix: FloatArray, rowCount: number, inLogSpace: boolean): Terms {
  const columns = matrix.length / rowCount;
  let count = 0;
  for (let i = 0; i < matrix.length; i++) if (matrix[i] > -Infinity) count++;
  const [ends, rows] = [new Int32Array(columns), new Int32Array(count)];
  const [shifts, values] = [new Float64Array(columns).fill(-Infinity), new Float64Array(count)];
  for (let j = 0, next = 0; j < columns; j++) {
    const first = next;
    for (let k = 0; k < rowCount; k++) {
      const value = matrix[k * columns + j];
      if (value === -Infinity) continue;
      if (value > shifts[j]) shifts[j] = value;
      rows[next] = k;
      values[next++] = value;
    }
    ends[j] = next;
    if (inLogSpace) for (let term = first; term < next; term++) values[term] = Math.exp(values[term] - shifts[j]);
  }
  return { rowCount, ends, rows, values, shifts };
}

/** Visits each term with each of `count` rows on the left. It gives the places in the left, the right and the result. */
function forEachTerm(
  { rowCount, ends, rows, values }: Terms,
  count: number,
  visit: (value: number, left: number, right: number, result: number) => void,
): void {
  for (let i = 0; i < count; i++) {
    for (let j = 0, term = 0; j < ends.length; j++) {
      for (; term < ends[j]; term++) {
        visit(values[term], i * rowCount + rows[term], rows[term] * ends.length + j, i * ends.length + j);
      }
    }
  }
}

export function maxPlus(left: Float64Array, right: Terms): Float64Array {
  const count = left.length / right.rowCount;
  const best = new Float64Array(count * right.ends.length).fill(-Infinity);
  forEachTerm(right, count, (value, from, _, to) => {
    best[to] = Math.max(best[to], left[from] + value);
  });
  return best;
}

/** exp(a + b) = exp(a)·exp(b), so this is an ordinary product of exponentials: one for each number, not each term. */
export function logProduct(left: Float64Array, right: Terms): LogProduct {
  const { rowCount: inner, shifts } = right;
  const [count, columns] = [left.length / inner, shifts.length];
  const tops = new Float64Array(count).fill(-Number.MAX_VALUE);
  for (let i = 0; i < left.length; i++) tops[Math.floor(i / inner)] = Math.max(tops[Math.floor(i / inner)], left[i]);
  const exps = left.map((value, i) => Math.exp(value - tops[Math.floor(i / inner)]));
  const sums = new Float64Array(count * columns);
  forEachTerm(right, count, (weight, from, _, to) => {
    sums[to] += exps[from] * weight;
  });
  const logs = sums.map((sum, i) => Math.log(sum) + tops[Math.floor(i / columns)] + shifts[i % columns]);
  return { logs, exps, sums };
}

/** Each entry of the result divides its gradient among its terms, by their weights. */
export function logProductBackward(
  ratios: Float64Array,
  exps: Float64Array,
  right: Terms,
  dRight?: Float64Array,
): Float64Array {
  const dLeft = new Float64Array(exps.length);
  forEachTerm(right, exps.length / right.rowCount, (weight, from, entry, to) => {
    const part = ratios[to] * exps[from] * weight;
    dLeft[from] += part;
    if (dRight) dRight[entry] += part;
  });
  return dLeft;
}
