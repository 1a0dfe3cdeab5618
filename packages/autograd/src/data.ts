// Flat arrays of numbers. Nothing here knows about gradients.
import { takeFromArena } from "./kernels/arena.js";

/** The precision of a tensor's numbers. */
export type Dtype = "float32" | "float64";

/** A tensor's numbers, flat and in row-major order. */
export type FloatArray = Float32Array | Float64Array;

function arrayKind(dtype: Dtype): Float32ArrayConstructor | Float64ArrayConstructor {
  if (dtype === "float32") return Float32Array;
  if (dtype === "float64") return Float64Array;
  throw new Error(`dtype must be "float32" or "float64", not "${dtype}"`);
}

/** `size` zeros. */
export function allocate(dtype: Dtype, size: number): FloatArray {
  const Kind = arrayKind(dtype);
  return takeFromArena<FloatArray>(Kind, size)?.fill(0) ?? new Kind(size);
}

/** Room for `size` numbers, for a caller that will write them all. In an arena it holds whatever was there before. */
export function reserve(dtype: Dtype, size: number): FloatArray {
  const Kind = arrayKind(dtype);
  return takeFromArena<FloatArray>(Kind, size) ?? new Kind(size);
}

export function copyOf(data: ArrayLike<number>, dtype: Dtype): FloatArray {
  const copy = reserve(dtype, data.length);
  copy.set(data);
  return copy;
}

/** `data` itself if it has this dtype, and otherwise a copy that has. */
export function inDtype(data: FloatArray, dtype: Dtype): FloatArray {
  return dtypeOf(data) === dtype ? data : copyOf(data, dtype);
}

export function dtypeOf(data: FloatArray): Dtype {
  return data instanceof Float64Array ? "float64" : "float32";
}

/** Mixing the two precisions gives the higher one. */
export function widest(tensors: readonly { dtype: Dtype }[]): Dtype {
  return tensors.some(({ dtype }) => dtype === "float64") ? "float64" : "float32";
}

/** Copies `count` numbers. */
export function copyRun(source: FloatArray, from: number, target: FloatArray, to: number, count: number): void {
  // A view takes about as long to make as 32 numbers take to copy.
  if (count > 32) target.set(source.subarray(from, from + count), to);
  else for (let i = 0; i < count; i++) target[to + i] = source[from + i];
}
