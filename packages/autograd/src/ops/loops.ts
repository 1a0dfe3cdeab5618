// The loops behind the ops' forward lines. Their results are not in the graph until an op records them.
import { allocate, copyRun, type FloatArray, readStrided, widest } from "../data.js";
import { checkTensor } from "../misuse.js";
import { replaceable } from "../replaceable.js";
import { broadcastShapes, type Shape, sizeOf, stridesOf } from "../shape.js";
import { Tensor } from "../tensor.js";

/** `f` of each number. */
export function map(op: string, x: Tensor, f: (value: number) => number): Tensor {
  const source = checkTensor(op, x).data;
  const data = allocate(x.dtype, source.length);
  for (let i = 0; i < data.length; i++) data[i] = f(source[i]);
  return new Tensor(data, x.shape);
}

/** The numbers of `x`, repeated to fill a shape that it broadcasts to. */
export function stretched(x: Tensor, shape: Shape): FloatArray {
  if (x.size === sizeOf(shape)) return x.data;
  if (x.size === 1) return allocate(x.dtype, sizeOf(shape)).fill(x.data[0]);
  const padded = [...new Array<number>(shape.length - x.shape.length).fill(1), ...x.shape];
  const strides = stridesOf(padded).map((stride, axis) => (padded[axis] === 1 ? 0 : stride));
  return readStrided(x.data, shape, strides);
}

export const plus = (p: number, q: number): number => p + q;
export const times = (p: number, q: number): number => p * q;

/** `f` of each pair of numbers, after broadcasting. */
export function zip(op: string, a: Tensor, b: Tensor, f: (p: number, q: number) => number): Tensor {
  const shape = broadcastShapes(op, [a.shape, b.shape]);
  const data = allocate(widest([a, b]), sizeOf(shape));
  return new Tensor(fillByPairs(data, stretched(a, shape), stretched(b, shape), f), shape);
}

/** data[i] = f(left[i], right[i]). */
export const fillByPairs = replaceable(
  (data: FloatArray, left: FloatArray, right: FloatArray, f: typeof plus): FloatArray => {
    // Calling `f` costs several times its arithmetic, so the two that training leans on have loops of their own.
    if (f === plus) for (let i = 0; i < data.length; i++) data[i] = left[i] + right[i];
    else if (f === times) for (let i = 0; i < data.length; i++) data[i] = left[i] * right[i];
    else for (let i = 0; i < data.length; i++) data[i] = f(left[i], right[i]);
    return data;
  },
);

/** Move `i` takes row `from[i]`, scales it by `weights[i]`, and adds it to row `to[i]`. By default: i, 1 and i. */
export interface Moves {
  from?: Int32Array;
  to?: Int32Array;
  weights?: ArrayLike<number>;
}

/** Makes the moves, into a `target` of zeros. Indices are not checked. */
export const addRows = replaceable(
  (target: FloatArray, source: FloatArray, width: number, { from, to, weights }: Moves, count: number): FloatArray => {
    for (let i = 0; i < count; i++) {
      const read = (from ? from[i] : i) * width;
      const write = (to ? to[i] : i) * width;
      const weight = weights ? weights[i] : 1;
      // A plain lookup writes each row once, so it can copy.
      if (!to && !weights) copyRun(source, read, target, write, width);
      else for (let j = 0; j < width; j++) target[write + j] += weight * source[read + j];
    }
    return target;
  },
);
