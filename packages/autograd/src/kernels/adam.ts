// The fast twin of `adamRun` in nn/adam.ts.
import type { AdamArrays, AdamStep } from "../nn/adam.js";
import type { Run } from "../nn/optimizer.js";
import { openScratch } from "./scratch.js";
import type { SimdKernels } from "./simd.js";

/** Small enough that the four arrays stay in the nearest cache between copying in and copying out. */
const CHUNK = 2048;

/** Updates a whole float32 parameter, four numbers at a time. */
export function simdAdamRun(simd: SimdKernels, arrays: AdamArrays, { size, gradient }: Run, step: AdamStep): void {
  const scratch = openScratch("float32");
  const places = [...arrays, gradient].map((array) => ({ array, at: scratch.zeros(1, CHUNK).at }));
  const [weights, mean, square, g] = places.map(({ at }) => at);
  const { heap } = scratch;
  for (let first = 0; first < size; first += CHUNK) {
    const count = Math.min(CHUNK, size - first);
    for (const { array, at } of places) heap.set(array.subarray(first, first + count), at);
    simd.adam(weights, g, mean, square, count, step.beta1, step.beta2, step.stepSize, step.eps, step.shrink);
    for (const { array, at } of places) if (array !== gradient) array.set(heap.subarray(at, at + count), first);
  }
}
