// The ops that are one call to a kernel. Each answers null where it has none.
import { type FloatArray, widest } from "../data.js";
import { isSparse } from "../gradient.js";
import type { Gradient } from "../graph.js";
import type { AdamArrays, AdamStep } from "../nn/adam.js";
import type { Moves } from "../ops/loops.js";
import type { Transposed } from "../ops/matmul.js";
import { Tensor } from "../tensor.js";
import { openScratch } from "./scratch.js";

export function fastMultiply(a: Tensor, b: Tensor, transposed?: Transposed): Tensor {
  const scratch = openScratch(widest([a, b]));
  const left = transposed === "left" ? scratch.put(a).transposed() : scratch.put(a);
  const right = transposed === "right" ? scratch.packTransposed(b) : scratch.pack(scratch.put(b));
  return scratch.take(scratch.multiply(left, right));
}

export function fastMask(x: Tensor, seed: number, threshold: number, scale: number): Tensor | null {
  const scratch = openScratch("float32");
  if (!scratch.simd || x.dtype !== "float32") return null;
  const block = scratch.put(x);
  scratch.simd.drop(block.at, x.size, seed, threshold, scale);
  return new Tensor(scratch.take(block), x.shape);
}

const MOST_COPIED = 4_000_000;

/** Copying a number is far quicker than adding it, so a table is copied in if enough of it is read. */
export function fastAddRows(
  target: FloatArray,
  source: FloatArray,
  width: number,
  { from, to, weights }: Moves,
  count: number,
): FloatArray | null {
  if (!from || !to || weights || source.length + target.length > Math.min(4 * count * width, MOST_COPIED)) return null;
  const scratch = openScratch("float32");
  if (!scratch.simd || !(source instanceof Float32Array)) return null;
  const sums = scratch.zeros(1, target.length);
  // Whole numbers are copied bit for bit, as if they were floats.
  const [table, ...lists] = [source, from, to].map(
    ({ buffer, byteOffset, length }) =>
      scratch.put(new Tensor(new Float32Array(buffer, byteOffset, length), [length])).at,
  );
  scratch.simd.addRows(sums.at, table, width, ...lists, 0, count);
  target.set(scratch.view(sums));
  return target;
}

/**
 * Small enough that Adam's four arrays stay in the nearest cache between copying in and copying out. At a power of two
 * they would all fall on the same lines of it, which costs a quarter of a small step.
 */
const CHUNK = 1264;

export function fastAdam(arrays: AdamArrays, gradient: Gradient, step: AdamStep): AdamArrays | null {
  const scratch = openScratch("float32");
  if (!scratch.simd || !(arrays[0] instanceof Float32Array) || isSparse(gradient)) return null;
  const { data, size } = gradient;
  const all = [...arrays, data];
  const places = all.map(() => scratch.zeros(1, CHUNK).at);
  const [weights, mean, square, g] = places;
  const { heap } = scratch;
  for (let first = 0; first < size; first += CHUNK) {
    const count = Math.min(CHUNK, size - first);
    for (let i = 0; i < 4; i++) heap.set(all[i].subarray(first, first + count), places[i]);
    scratch.simd.adam(weights, g, mean, square, count, step.beta1, step.beta2, step.stepSize, step.eps, step.shrink);
    for (let i = 0; i < 3; i++) all[i].set(heap.subarray(places[i], places[i] + count), first);
  }
  return arrays;
}
