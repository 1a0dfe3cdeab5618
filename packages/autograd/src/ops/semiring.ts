// Matrix products in which "times" is + and "plus" is logsumexp, or max. They know nothing about CRFs.
import { fused } from "../fused.js";
import { fastLogMatmulExp, fastMaxPlus } from "../kernels/semiring.js";
import { showShape } from "../shape.js";
import type { Tensor } from "../tensor.js";
import { add } from "./elementwise.js";
import { logsumexp, max } from "./reduce.js";
import { unsqueeze } from "./reshape.js";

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
