// WebAssembly memory in which a training run keeps its weights, its optimisers' state and the tensors of each step.
// The loops that touch every number then run as kernels, with nothing copied. It goes when the last tensor in it does.
import { allocate, type FloatArray, mixInto, squaredLength } from "../data.js";
import { isSparse } from "../gradient.js";
import type { Gradient } from "../graph.js";
import { type AdamArrays, type AdamStep, moveByAdam } from "../nn/adam.js";
import { forEachStretch } from "../nn/optimizer.js";
import { addRows, type Moves } from "../ops/loops.js";
import type { Tensor } from "../tensor.js";
import { accelerate, currentBackend } from "./backend.js";
import { HEAP_KERNELS, SHARED_HEAP_KERNELS } from "./binary.generated.js";
import { fastAdam, fastAddRows } from "./kernels.js";
import { FIRST_BYTE, instantiate, type Memory, makeMemory } from "./simd.js";

type HeapKernels = Record<"adam" | "mixInto" | "squaredLength" | "addRows", (...numbers: number[]) => number>;

const kernelsOf = new WeakMap<ArrayBufferLike, HeapKernels>();

export class Heap {
  readonly buffer: ArrayBufferLike;
  private used = FIRST_BYTE;

  static withRoomFor(sizesInBytes: readonly number[], shared: boolean): Heap {
    // A vector load may run past the last array's end.
    return new Heap(
      makeMemory(
        sizesInBytes.reduce((total, size) => total + padded(size), FIRST_BYTE + 64),
        shared,
      ),
    );
  }

  /** Given a shared `memory`, another thread works in the same heap. */
  constructor(readonly memory: Memory) {
    this.buffer = memory.buffer;
    const kernels = instantiate<HeapKernels>(
      this.buffer instanceof ArrayBuffer ? HEAP_KERNELS : SHARED_HEAP_KERNELS,
      memory,
    );
    if (kernels) kernelsOf.set(this.buffer, kernels);
    join();
  }

  /** Sets some bytes aside, and says where they begin. */
  reserve(bytes: number): number {
    this.used += padded(bytes);
    return this.used - padded(bytes);
  }

  floats(byteOffset: number, size: number): Float32Array {
    return new Float32Array(this.buffer as ArrayBuffer, byteOffset, size);
  }

  /** Moves the numbers of a float32 tensor in. */
  adopt(tensor: Tensor): void {
    const { storage } = tensor;
    const data = this.floats(this.reserve(storage.data.byteLength), storage.data.length);
    data.set(storage.data);
    storage.data = data;
  }
}

/** To a whole cache line. */
const padded = (bytes: number): number => 64 * Math.ceil(bytes / 64);
const at = ({ byteOffset }: FloatArray): number => byteOffset / 4;

/** The kernels of the heap that all these arrays lie in, if there is one. */
function kernelsOver(...arrays: FloatArray[]): HeapKernels | undefined {
  const { buffer } = arrays[0];
  const fits = arrays.every((array) => array instanceof Float32Array && array.buffer === buffer);
  return fits && currentBackend() === "simd" ? kernelsOf.get(buffer) : undefined;
}

/** This is done with the first heap, so that a page that only tags can leave it out. */
function join(): void {
  accelerate(moveByAdam, (...step) => adamInPlace(...step) ?? fastAdam(...step));
  accelerate(addRows, (...moves) => addRowsInPlace(...moves) ?? fastAddRows(...moves));
  accelerate(mixInto, (target, keep, source, take) => {
    const kernels = kernelsOver(target, source);
    kernels?.mixInto(at(target), keep, at(source), take, target.length);
    return kernels ? target : null;
  });
  accelerate(squaredLength, (data) => {
    const total = kernelsOver(data)?.squaredLength(at(data), data.length) ?? Infinity;
    return total < Infinity ? total : null; // float32 overflows sooner
  });
}

function adamInPlace(arrays: AdamArrays, gradient: Gradient, step: AdamStep): AdamArrays | null {
  const { data } = isSparse(gradient) ? gradient.values : gradient;
  const kernels = kernelsOver(data, ...arrays);
  if (!kernels) return null;
  const [g, weights, mean, square] = [data, ...arrays].map(at);
  const { beta1, beta2, stepSize, eps, shrink } = step;
  forEachStretch(gradient, (_, from, to, size) =>
    kernels.adam(weights + to, g + from, mean + to, square + to, size, beta1, beta2, stepSize, eps, shrink),
  );
  return arrays;
}

function addRowsInPlace(
  target: FloatArray,
  source: FloatArray,
  width: number,
  moves: Moves,
  count: number,
): FloatArray | null {
  const kernels = kernelsOver(target, source);
  // The lists are copied to where the target came from.
  const lists = kernels && [moves.from, moves.to, moves.weights].map((list) => list && allocate("float32", count));
  if (!kernels || !lists?.every((list) => !list || list.buffer === target.buffer)) return null;
  for (const [i, indices] of [moves.from, moves.to].entries()) {
    if (indices) new Int32Array(target.buffer, lists[i]?.byteOffset, count).set(indices);
  }
  if (moves.weights) lists[2]?.set(moves.weights);
  kernels.addRows(at(target), at(source), width, ...lists.map((list) => (list ? at(list) : 0)), count);
  return target;
}
