import { allocate, copyOf, type Dtype, dtypeOf, type FloatArray } from "../data.js";

/** The system supplies only the pages that are used. */
export const ARENA_BYTES = 48 * 2 ** 20;

/**
 * Memory that a training loop uses again at every step. Tensors are ordinarily garbage-collected, but a step makes
 * megabytes of them, and getting those fresh from the system costs a quarter of its time. Users do not get it,
 * because it is safe only for a caller that keeps no tensor from one step to the next.
 */
export class Arena {
  private used = 0;

  /** It may be given a stretch of a `Heap`. */
  constructor(
    private readonly buffer: ArrayBufferLike = new ArrayBuffer(ARENA_BYTES),
    private readonly start: number = 0,
  ) {}

  /** Runs a synchronous function whose new tensors lie here, as long as they fit, until the next `reset`. */
  use<Result>(compute: () => Result): Result {
    const before = [allocate.fast, copyOf.fast] as const;
    allocate.fast = (dtype, size) => this.take(dtype, size)?.fill(0) ?? allocate.plain(dtype, size);
    copyOf.fast = (data) => {
      const copy = this.take(dtypeOf(data), data.length);
      copy?.set(data);
      return copy ?? copyOf.plain(data);
    };
    try {
      return compute();
    } finally {
      [allocate.fast, copyOf.fast] = before;
    }
  }

  /** Gives up all its tensors. */
  reset(): this {
    this.used = 0;
    return this;
  }

  private take(dtype: Dtype, size: number): FloatArray | null {
    const ArrayType = dtype === "float32" ? Float32Array : Float64Array;
    const at = Math.ceil(this.used / 64) * 64;
    const end = at + size * ArrayType.BYTES_PER_ELEMENT;
    if (end > ARENA_BYTES) return null;
    this.used = end;
    return new ArrayType(this.buffer as ArrayBuffer, this.start + at, size);
  }
}
