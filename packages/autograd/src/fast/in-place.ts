// The twins that work on arrays where they lie, if those all lie in one heap.
import { allocate, type Dtype, dtypeOf, type FloatArray, mixInto, readStrided, squaredLength } from "../data.js";
import { isSparse } from "../gradient.js";
import type { Gradient } from "../graph.js";
import { type AdamArrays, type AdamStep, moveByAdam } from "../nn/adam.js";
import { addRows, fillByPairs, type Moves, plus, times } from "../ops/loops.js";
import { type Shape, sizeOf } from "../shape.js";
import { accelerate, currentBackend } from "./backend.js";
import { fastAdam, fastAddRows } from "./kernels.js";

/** Those of assembly/heap.ts. */
export type HeapKernels = Record<
  "adamRows" | "mixInto" | "squaredLength" | "addRows" | "fillByPairs" | "readStrided",
  (...numbers: number[]) => number
>;

export const kernelsOf = new WeakMap<ArrayBufferLike, HeapKernels>();

const at = ({ byteOffset }: FloatArray): number => byteOffset / 4;

/** The kernels of the heap that all these arrays lie in, if there is one and they all have this dtype. */
function kernelsOver(arrays: FloatArray[], dtype: Dtype = "float32"): HeapKernels | undefined {
  const { buffer } = arrays[0];
  const fits = arrays.every((array) => dtypeOf(array) === dtype && array.buffer === buffer);
  return fits && currentBackend() === "simd" ? kernelsOf.get(buffer) : undefined;
}

/** This is done with the first heap, so that a page that only tags can leave it out. */
export function joinInPlace(): void {
  accelerate(moveByAdam, (...step) => adamInPlace(...step) ?? fastAdam(...step));
  accelerate(addRows, (...moves) => addRowsInPlace(...moves) ?? fastAddRows(...moves));
  accelerate(mixInto, (target, keep, source, take) => {
    const kernels = kernelsOver([target, source]);
    kernels?.mixInto(at(target), keep, at(source), take, target.length);
    return kernels ? target : null;
  });
  accelerate(squaredLength, (data) => {
    const total = kernelsOver([data])?.squaredLength(at(data), data.length) ?? Infinity;
    return total < Infinity ? total : null; // float32 overflows sooner
  });
  accelerate(fillByPairs, (data, left, right, f) => {
    const dtype = dtypeOf(data);
    const kernels = f === plus || f === times ? kernelsOver([data, left, right], dtype) : undefined;
    kernels?.fillByPairs(
      at(data),
      at(left),
      at(right),
      data.byteLength,
      Number(dtype === "float64"),
      Number(f === plus),
    );
    return kernels ? data : null;
  });
  accelerate(readStrided, readStridedInPlace);
}

function readStridedInPlace(data: FloatArray, shape: Shape, strides: readonly number[]): FloatArray | null {
  const kernels = shape.length <= 3 && kernelsOver([data], dtypeOf(data));
  const result = kernels && allocate(dtypeOf(data), sizeOf(shape));
  if (!kernels || !result || result.buffer !== data.buffer) return null;
  const [lengths, steps] = [shape, strides].map((list) => [1, 1, 1, ...list].slice(-3));
  kernels.readStrided(at(result), at(data), data.BYTES_PER_ELEMENT, ...lengths, ...steps);
  return result;
}

/** Copies a list to where new tensors lie. Whole numbers stay such, though the array says that they are floats. */
function listed(list: ArrayLike<number>, areWhole: boolean): FloatArray {
  const copy = allocate("float32", list.length);
  (areWhole ? new Int32Array(copy.buffer, copy.byteOffset, list.length) : copy).set(list);
  return copy;
}

function adamInPlace(arrays: AdamArrays, gradient: Gradient, step: AdamStep): AdamArrays | null {
  const { rows, values } = isSparse(gradient) ? gradient : { rows: [0], values: gradient };
  if (!kernelsOver(arrays)) return null;
  const all = [...arrays, values.data, listed(rows, true)];
  const kernels = kernelsOver(all);
  const { beta1, beta2, stepSize, eps, shrink } = step;
  kernels?.adamRows(...all.map(at), rows.length, values.size / rows.length, beta1, beta2, stepSize, eps, shrink);
  return kernels ? arrays : null;
}

function addRowsInPlace(
  target: FloatArray,
  source: FloatArray,
  width: number,
  { from, to, weights }: Moves,
  count: number,
): FloatArray | null {
  const kernels = kernelsOver([target, source]);
  const lists = kernels && [from && listed(from, true), to && listed(to, true), weights && listed(weights, false)];
  if (!kernels || !lists?.every((list) => !list || list.buffer === target.buffer)) return null;
  kernels.addRows(at(target), at(source), width, ...lists.map((list) => (list ? at(list) : 0)), count);
  return target;
}
