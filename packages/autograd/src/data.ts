// Loops over flat arrays of numbers. Nothing here knows about gradients.
import { replaceable } from "./replaceable.js";
import { type Shape, sizeOf } from "./shape.js";

/** The precision of a tensor's numbers. */
export type Dtype = "float32" | "float64";

/** A tensor's numbers, flat and in row-major order. */
export type FloatArray = Float32Array | Float64Array;

/** `size` zeros. */
export const allocate = replaceable((dtype: Dtype, size: number): FloatArray => {
  if (dtype === "float32") return new Float32Array(size);
  if (dtype === "float64") return new Float64Array(size);
  throw new Error(`dtype must be "float32" or "float64", not "${dtype}"`);
});

export const copyOf = replaceable((data: FloatArray): FloatArray => data.slice());

export function dtypeOf(data: FloatArray): Dtype {
  return data instanceof Float64Array ? "float64" : "float32";
}

/** Mixing the two precisions gives the higher one. */
export function widest(tensors: readonly { dtype: Dtype }[]): Dtype {
  return tensors.some(({ dtype }) => dtype === "float64") ? "float64" : "float32";
}

/** Reads `data` as if it had this shape and these strides. Swapped strides transpose, and a stride of 0 broadcasts. */
export const readStrided = replaceable((data: FloatArray, shape: Shape, strides: readonly number[]): FloatArray => {
  const result = allocate(dtypeOf(data), sizeOf(shape));
  const last = shape.length - 1;
  let next = 0;
  const visit = (axis: number, from: number): void => {
    const length = shape[axis];
    const stride = strides[axis];
    if (axis < last) for (let i = 0; i < length; i++) visit(axis + 1, from + i * stride);
    else for (let i = 0; i < length; i++) result[next++] = data[from + i * stride];
  };
  if (last < 0) result[0] = data[0];
  else visit(0, 0);
  return result;
});

/** Copies `count` numbers. */
export function copyRun(source: FloatArray, from: number, target: FloatArray, to: number, count: number): void {
  // A view takes about as long to make as 32 numbers take to copy.
  if (count > 32) target.set(source.subarray(from, from + count), to);
  else for (let i = 0; i < count; i++) target[to + i] = source[from + i];
}

/** target = keep · target + take · source. */
export const mixInto = /* @__PURE__ */ replaceable(
  (target: FloatArray, keep: number, source: FloatArray, take: number): FloatArray => {
    for (let i = 0; i < target.length; i++) target[i] = keep * target[i] + take * source[i];
    return target;
  },
);

export const squaredLength = /* @__PURE__ */ replaceable((data: FloatArray): number => {
  let squares = 0;
  for (let i = 0; i < data.length; i++) squares += data[i] * data[i];
  return squares;
});
