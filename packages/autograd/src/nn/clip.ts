import { checkNumber, NotFiniteError } from "../checks.js";
import type { FloatArray } from "../data.js";
import { isSparse } from "../gradient.js";
import { kernels } from "../kernels/index.js";
import { checkTensors } from "../misuse.js";
import type { Tensor } from "../tensor.js";

function numbersOf({ gradient }: Tensor): FloatArray[] {
  return gradient ? [(isSparse(gradient) ? gradient.values : gradient).data] : [];
}

function lengthOf(data: FloatArray): number {
  const squares = kernels().squaredLength(data);
  if (squares < Infinity) return Math.sqrt(squares);
  // The square of a float64 above 1e154 overflows. `hypot` avoids that, but is slow.
  return Array.from(data).reduce((length, value) => Math.hypot(length, value), 0);
}

/**
 * Scales the gradients down, all by one factor, until their joint length is at most `maxNorm`. Returns the length
 * that they had. If one holds NaN or Infinity it throws, before that can spread to the weights.
 */
export function clipGradNorm(parameters: Iterable<Tensor>, maxNorm: number): number {
  if (!(checkNumber("clipGradNorm: maxNorm", maxNorm) > 0))
    throw new Error(`clipGradNorm: maxNorm must be above 0, not ${maxNorm}`);
  const distinct = checkTensors("clipGradNorm", parameters);
  let norm = 0;
  for (const parameter of distinct) {
    for (const data of numbersOf(parameter)) norm = Math.hypot(norm, lengthOf(data));
    if (!Number.isFinite(norm)) {
      throw new NotFiniteError(`clipGradNorm: the gradient of ${parameter.label ?? "a parameter"} is not finite`);
    }
  }
  // Two parameters may have been given the very same gradient, which must be scaled only once.
  if (norm > maxNorm)
    for (const data of new Set(distinct.flatMap(numbersOf))) kernels().mix(data, maxNorm / norm, { data }, 0);
  return norm;
}
