// WebAssembly memory in which a training run keeps its weights, its optimisers' state and the tensors of each step.
// The loops that touch every number then run as kernels, with nothing copied. It goes when the last tensor in it does.
import type { Tensor } from "../tensor.js";
import { HEAP_KERNELS, SHARED_HEAP_KERNELS } from "./binary.generated.js";
import { type HeapKernels, joinInPlace, kernelsOf } from "./in-place.js";
import { FIRST_BYTE, instantiate, type Memory, makeMemory } from "./simd.js";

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
    joinInPlace();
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
