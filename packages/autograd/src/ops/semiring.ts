// Matrix products in which "times" is + and "plus" is logsumexp, or max. They know nothing about CRFs.
import { allocate, type FloatArray, inDtype, reserve, widest } from "../data.js";
import { usesFusedOps } from "../kernels/backend.js";
import { kernels } from "../kernels/index.js";
import type { Terms } from "../kernels/kernels.js";
import { type Line, REDUCTIONS, REWRITES } from "../kernels/lines.js";
import { listTerms } from "../kernels/terms.js";
import { checkTensor } from "../misuse.js";
import { showShape } from "../shape.js";
import { Tensor } from "../tensor.js";
import { add } from "./elementwise.js";
import { type KernelResult, recordFused } from "./fused.js";
import { logsumexp, max } from "./reduce.js";
import { unsqueeze } from "./reshape.js";

/** `result[i][j]` = the largest `a[i][k] + b[k][j]`: a matrix product in the max-plus semiring. */
export function maxPlusMatmul(a: Tensor, b: Tensor): Tensor {
  checkShapes("maxPlusMatmul", a, b);
  return productWith(b, max)(a);
}

/** log(exp(a) · exp(b)): a matrix product in log space, where `result[i][j]` = logsumexp of `a[i][k] + b[k][j]`. */
export function logMatmulExp(a: Tensor, b: Tensor): Tensor {
  checkShapes("logMatmulExp", a, b);
  return productWith(b, logsumexp)(a);
}

/** Either product, as a function of its left side. It prepares `b` once, for a loop in which `b` does not change. */
export function productWith(b: Tensor, merge: typeof max): (a: Tensor) => Tensor {
  const plain = ([left, right]: Tensor[]): Tensor => merge(add(unsqueeze(left, 2), right), 1); // over k of [i, k, j]
  const terms = usesFusedOps() && isTame(b) && listTerms(b.data, b.shape[0], merge === logsumexp);
  return (a) => {
    // The fused op never makes the table of all the terms. It leaves NaN and +Infinity to the plain one.
    if (!terms || !isTame(a)) return plain([a, b]);
    if (merge === logsumexp) return recordFused("logMatmulExp", [a, b], logProduct(a, b, terms), plain);
    return recordFused("maxPlusMatmul", [a, b], { value: resultOf(kernels().maxPlus(doubles(a), terms), a, b) }, plain);
  };
}

function checkShapes(op: string, a: Tensor, b: Tensor): void {
  for (const x of [a, b]) checkTensor(op, x);
  if (a.shape.length !== 2 || b.shape.length !== 2 || a.shape[1] !== b.shape[0] || a.shape[1] === 0) {
    throw new Error(`${op}: shapes ${showShape(a.shape)} and ${showShape(b.shape)} do not line up`);
  }
}

function isTame({ data }: Tensor): boolean {
  for (let i = 0; i < data.length; i++) if (!(data[i] < Infinity)) return false;
  return true;
}

const doubles = ({ data }: Tensor): Float64Array => inDtype(data, "float64") as Float64Array;

function resultOf(data: FloatArray, a: Tensor, b: Tensor): Tensor {
  return new Tensor(inDtype(data, widest([a, b])), [a.shape[0], b.shape[1]]);
}

/** A shifted sum below this may have lost terms to underflow. */
const SMALLEST_SAFE_SUM = 1e-250;

function logProduct(a: Tensor, b: Tensor, terms: Terms): KernelResult {
  const [inner, columns] = b.shape;
  const { logs, exps, sums } = kernels().logProduct(doubles(a), terms);
  // When the large numbers of a row meet the small ones of a column, only the terms themselves give a safe shift.
  const unsafe: number[] = [];
  for (let entry = 0; entry < sums.length; entry++) if (sums[entry] < SMALLEST_SAFE_SUM) unsafe.push(entry);
  for (const entry of unsafe) logs[entry] = REDUCTIONS.logsumexp(termsOf(a, b, entry));

  const backward = ({ data: g }: Tensor): Tensor[] => {
    const ratios = reserve("float64", sums.length) as Float64Array;
    for (let i = 0; i < sums.length; i++) ratios[i] = sums[i] < SMALLEST_SAFE_SUM ? 0 : g[i] / sums[i];
    // Marginals need only the gradient of `a`, which is by far the smaller.
    const dRight = b.requiresGrad ? (allocate("float64", b.size) as Float64Array) : undefined;
    const dLeft = kernels().logProductBackward(ratios, exps, terms, dRight);
    for (const entry of unsafe.filter((one) => g[one] !== 0)) {
      const weights = new Float64Array(inner);
      REWRITES.softmax(termsOf(a, b, entry), weights);
      for (let k = 0; k < inner; k++) {
        dLeft[Math.floor(entry / columns) * inner + k] += g[entry] * weights[k];
        if (dRight) dRight[k * columns + (entry % columns)] += g[entry] * weights[k];
      }
    }
    return [new Tensor(dLeft, a.shape), ...(dRight ? [new Tensor(dRight, b.shape)] : [])];
  };
  return { value: resultOf(logs, a, b), backward };
}

/** The terms `a[i][k] + b[k][j]` of one entry of the result. */
function termsOf({ data: left }: Tensor, { data: right, shape: [inner, columns] }: Tensor, entry: number): Line {
  const x = new Float64Array(inner);
  const first = Math.floor(entry / columns) * inner;
  for (let k = 0; k < inner; k++) x[k] = left[first + k] + right[k * columns + (entry % columns)];
  return { x, first: 0, end: inner, stride: 1 };
}
