// Matrix products in which "times" is + and "plus" is logsumexp, or max. They know nothing about CRFs.
import { allocate, type FloatArray, widest } from "../data.js";
import { type FastResult, fused } from "../fused.js";
import { showShape } from "../shape.js";
import { Tensor } from "../tensor.js";
import { add } from "./elementwise.js";
import { logsumexp, max } from "./reduce.js";
import { unsqueeze } from "./reshape.js";

/** A shifted sum below this may have lost terms to underflow. */
const SMALLEST_SAFE_SUM = 1e-250;

/** Every a[i][k] + b[k][j], as `[i, k, j]`. */
function terms([a, b]: Tensor[]): Tensor {
  return add(unsqueeze(a, 2), b);
}

function checkShapes(op: string, a: Tensor, b: Tensor): void {
  if (a.shape.length !== 2 || b.shape.length !== 2 || a.shape[1] !== b.shape[0] || a.shape[1] === 0) {
    throw new Error(`${op}: shapes ${showShape(a.shape)} and ${showShape(b.shape)} do not line up`);
  }
}

/** `result[i][j]` = the largest `a[i][k] + b[k][j]`: a matrix product in the max-plus semiring. */
export function maxPlusMatmul(a: Tensor, b: Tensor): Tensor {
  checkShapes("maxPlusMatmul", a, b);
  const plain = (inputs: Tensor[]): Tensor => max(terms(inputs), 1);
  return fused("maxPlusMatmul", [a, b], plain, () => fastMaxPlus(a, b));
}

/** log(exp(a) · exp(b)): a matrix product in log space, where `result[i][j]` = logsumexp of `a[i][k] + b[k][j]`. */
export function logMatmulExp(a: Tensor, b: Tensor): Tensor {
  checkShapes("logMatmulExp", a, b);
  const plain = (inputs: Tensor[]): Tensor => logsumexp(terms(inputs), 1);
  return fused("logMatmulExp", [a, b], plain, () => fastLogMatmulExp(a, b));
}

function fastMaxPlus(a: Tensor, b: Tensor): FastResult {
  const [[rows, inner], [, columns]] = [a.shape, b.shape];
  const [left, right] = [a.data, b.data];
  const data = allocate(widest([a, b]), rows * columns);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++) {
      let best = -Infinity;
      for (let k = 0; k < inner; k++) {
        const term = left[i * inner + k] + right[k * columns + j];
        if (term > best || Number.isNaN(term)) best = term;
      }
      data[i * columns + j] = best;
    }
  }
  return { value: new Tensor(data, [rows, columns]) };
}

/** exp(line − shift) for each line of a matrix, where a line's shift is its largest number. */
interface Exponentials {
  values: Float64Array;
  shifts: Float64Array;
}

/** Lines are rows or columns: they lie `across` apart, and their numbers `along` apart. */
function exponentiate(data: FloatArray, lines: number, across: number, along: number): Exponentials {
  const length = data.length / lines;
  const values = new Float64Array(data.length);
  const shifts = new Float64Array(lines);
  for (let line = 0; line < lines; line++) {
    let top = -Infinity;
    for (let k = 0; k < length; k++) top = Math.max(top, data[line * across + k * along]);
    shifts[line] = top;
    if (top === -Infinity) continue;
    for (let k = 0; k < length; k++) values[line * length + k] = Math.exp(data[line * across + k * along] - top);
  }
  return { values, shifts };
}

let lastRight: { data: FloatArray; columns: number; exponentials: Exponentials } | undefined;

/** A recurrence multiplies by the same matrix at each step, and comparing it is far cheaper than exponentiating it. */
function exponentiateColumns({ data, shape: [, columns] }: Tensor): Exponentials {
  if (lastRight?.columns !== columns || !sameNumbers(lastRight.data, data)) {
    lastRight = { data: data.slice(), columns, exponentials: exponentiate(data, columns, 1, columns) };
  }
  return lastRight.exponentials;
}

function sameNumbers(a: FloatArray, b: FloatArray): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}

/** Σ exp(a + b) = Σ exp(a)·exp(b), so each number needs one exponential, where the plain version has one a term. */
function fastLogMatmulExp(a: Tensor, b: Tensor): FastResult {
  const [[rows, inner], [, columns]] = [a.shape, b.shape];
  const { values: left, shifts: leftShifts } = exponentiate(a.data, rows, inner, 1);
  const { values: right, shifts: rightShifts } = exponentiateColumns(b);
  // When the large numbers of a row meet the small ones of a column, only the terms themselves give a safe shift.
  const exactTerms = (i: number, j: number): { weights: Float64Array; shift: number; sum: number } => {
    const line = new Float64Array(inner).map((_, k) => a.data[i * inner + k] + b.data[k * columns + j]);
    const { values, shifts } = exponentiate(line, 1, inner, 1);
    return { weights: values, shift: shifts[0], sum: values.reduce((total, value) => total + value) };
  };

  const sums = new Float64Array(rows * columns);
  const data = allocate(widest([a, b]), rows * columns);
  for (let i = 0, entry = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++, entry++) {
      let sum = 0;
      for (let k = 0; k < inner; k++) sum += left[i * inner + k] * right[j * inner + k];
      sums[entry] = sum;
      const exact = sum < SMALLEST_SAFE_SUM && exactTerms(i, j);
      data[entry] = exact ? Math.log(exact.sum) + exact.shift : Math.log(sum) + leftShifts[i] + rightShifts[j];
    }
  }

  // Each entry hands its gradient to its terms in proportion to their weights: the softmax of the plain version.
  const backward = ({ data: g }: Tensor): Tensor[] => {
    const dLeft = allocate(a.dtype, a.size);
    const dRight = allocate(b.dtype, b.size);
    for (let i = 0, entry = 0; i < rows; i++) {
      for (let j = 0; j < columns; j++, entry++) {
        if (g[entry] === 0) continue;
        const exact = sums[entry] < SMALLEST_SAFE_SUM && exactTerms(i, j);
        const scale = g[entry] / (exact ? exact.sum || 1 : sums[entry]);
        for (let k = 0; k < inner; k++) {
          const share = scale * (exact ? exact.weights[k] : left[i * inner + k] * right[j * inner + k]);
          dLeft[i * inner + k] += share;
          dRight[k * columns + j] += share;
        }
      }
    }
    return [new Tensor(dLeft, a.shape), new Tensor(dRight, b.shape)];
  };
  return { value: new Tensor(data, [rows, columns]), backward };
}
