import { copyOf } from "../data.js";
import { isSparse } from "../gradient.js";
import { Tensor } from "../tensor.js";

function valuesOf({ gradient }: Tensor): Tensor | null {
  return gradient && isSparse(gradient) ? gradient.values : gradient;
}

/**
 * Scales the gradients down, all by one factor, until their joint length is at most `maxNorm`. Returns the length
 * that they had. If one holds NaN or Infinity it throws, before that can spread to the weights.
 */
export function clipGradNorm(parameters: Iterable<Tensor>, maxNorm: number): number {
  if (!(maxNorm > 0)) throw new Error(`clipGradNorm: maxNorm must be above 0, not ${maxNorm}`);
  const distinct = [...new Set(parameters)];
  // JavaScript's numbers are float64, so the square of a float32 cannot overflow.
  let squares = 0;
  for (const parameter of distinct) {
    const data = valuesOf(parameter)?.data ?? [];
    for (let i = 0; i < data.length; i++) squares += data[i] * data[i];
    if (!Number.isFinite(squares)) {
      throw new RangeError(`clipGradNorm: the gradient of ${parameter.label ?? "a parameter"} is not finite`);
    }
  }
  const norm = Math.sqrt(squares);
  if (norm <= maxNorm) return norm;

  for (const parameter of distinct) {
    const { gradient } = parameter;
    const values = valuesOf(parameter);
    if (!gradient || !values) continue;
    // A copy, because two parameters may have been sent the very same gradient.
    const data = copyOf(values.data);
    const scale = maxNorm / norm;
    for (let i = 0; i < data.length; i++) data[i] *= scale;
    const scaled = new Tensor(data, values.shape);
    parameter.gradient = isSparse(gradient) ? { rows: gradient.rows, values: scaled } : scaled;
  }
  return norm;
}
