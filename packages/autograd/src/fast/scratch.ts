// Working memory for the kernels. An op copies its inputs in and its result out; no tensor ever lives here, unlike in heap.ts.
import { copyOf, type Dtype, type FloatArray } from "../data.js";
import { Tensor } from "../tensor.js";
import { currentBackend, roundingFor } from "./backend.js";
import { KERNELS } from "./binary.generated.js";
import { FIRST_BYTE, instantiate, makeMemory } from "./simd.js";
import { Kernels } from "./twins.js";

/** Blocks begin on a cache line, which also leaves room for a vector load that runs past a block's end. */
const ALIGNMENT = 16;
const PANEL = 8;
const FIRST_SIZE = 500_000;
/** Over a shorter inner axis, rounding costs what it saves. */
const FEWEST_TO_ROUND = 20;

interface SimdKernels extends Kernels {
  multiplyDoubles: Kernels["multiply"];
  /** As `mask` in nn/dropout.ts, in place. */
  drop(at: number, size: number, seed: number, threshold: number, scale: number): void;
  /** The positions of the target and the source, their width, then those of the three lists of `Moves`, and their length. */
  addRows(...positionsAndSizes: number[]): void;
  /** Four positions in the heap, their size, then the five numbers of `AdamStep`. */
  adam(...positionsAndSettings: number[]): void;
}

/** A matrix in scratch memory. */
export class Block {
  constructor(
    readonly at: number,
    readonly rows: number,
    readonly columns: number,
    readonly rowStride: number = columns,
    readonly columnStride: number = 1,
  ) {}

  /** Where a row begins. */
  row(index: number): number {
    return this.at + index * this.rowStride;
  }

  /** `count` rows, from `first` on. */
  slice(first: number, count: number): Block {
    return new Block(this.row(first), count, this.columns, this.rowStride, this.columnStride);
  }

  /** `count` columns, from `first` on. Only its rows can be read and written. */
  band(first: number, count: number): Block {
    return new Block(this.at + first, this.rows, count, this.rowStride);
  }

  transposed(): Block {
    return new Block(this.at, this.columns, this.rows, this.columnStride, this.rowStride);
  }
}

/** A right-hand matrix, laid out for `multiply`. */
export interface Packed {
  block: Block;
  columns: number;
  isRounded: boolean;
}

const packedWeights = new WeakMap<Tensor, { changedAt: number; packed: Packed; numbers: Tensor }>();

export class Scratch {
  /** Growing replaces these three, so read them afresh after each `reserve`. */
  heap!: FloatArray;
  kernels!: Kernels;
  simd!: SimdKernels | null;
  private used = 0;

  constructor(
    private readonly dtype: Dtype,
    private readonly wantsSimd: boolean,
  ) {
    this.grow(FIRST_SIZE);
  }

  /** Forgets every block. */
  reset(): this {
    this.used = FIRST_BYTE / this.heap.BYTES_PER_ELEMENT;
    return this;
  }

  /** Forgets the blocks that `compute` made, so that the next work finds that memory in the cache. */
  withTemporaries<Result>(compute: () => Result): Result {
    const { used } = this;
    const result = compute();
    this.used = used;
    return result;
  }

  /** A block that holds whatever was there before. */
  reserve(rows: number, columns: number): Block {
    const at = Math.ceil(this.used / ALIGNMENT) * ALIGNMENT;
    const end = at + rows * columns;
    if (end + ALIGNMENT > this.heap.length) this.grow(Math.ceil(1.5 * end));
    this.used = end;
    return new Block(at, rows, columns);
  }

  zeros(rows: number, columns: number): Block {
    const block = this.reserve(rows, columns);
    this.view(block).fill(0);
    return block;
  }

  /** Copies a matrix in, or a vector as one row. */
  put({ data, shape }: Tensor): Block {
    const block = shape.length === 2 ? this.reserve(shape[0], shape[1]) : this.reserve(1, data.length);
    this.heap.set(data, block.at);
    return block;
  }

  /** Copies a block out. */
  take(block: Block): Tensor {
    return new Tensor(copyOf(this.view(block)), [block.rows, block.columns]);
  }

  /** The same, but never into an arena. */
  keep(block: Block): Tensor {
    return new Tensor(this.view(block).slice(), [block.rows, block.columns]);
  }

  /** A block's numbers where they lie, until the next `reserve`. */
  view({ at, rows, columns }: Block): FloatArray {
    return this.heap.subarray(at, at + rows * columns);
  }

  /** Copies a row of one block over a row of another. */
  copyRow(source: Block, from: number, target: Block, to: number): void {
    this.kernels.copy(target.row(to), source.row(from), source.columns);
  }

  pack({ at, rows, columns, rowStride, columnStride }: Block): Packed {
    const isRounded = this.dtype === "float32" && !!this.simd && rows >= FEWEST_TO_ROUND && !!roundingFor();
    const width = Math.ceil(columns / PANEL) * PANEL;
    const block = this.reserve(isRounded ? Math.ceil(rows / 2) + 1 : rows, width);
    // The last panel is laid out at its full size before it is rounded.
    if (isRounded) this.reserve(rows, PANEL);
    this.kernels.pack(at, rowStride, columnStride, rows, columns, block.at, isRounded);
    return { block, columns, isRounded };
  }

  /** `weight`ᵀ, packed. Tagging uses the same weights at every call, so those are kept packed. */
  packTransposed(weight: Tensor): Packed {
    const pack = (): Packed => this.pack(this.put(weight).transposed());
    if (roundingFor() !== "tagging" || weight.dtype !== this.dtype) return pack();
    const { changedAt } = weight.storage;
    const kept = packedWeights.get(weight);
    if (kept?.changedAt === changedAt) return { ...kept.packed, block: this.put(kept.numbers) };
    const packed = pack();
    packedWeights.set(weight, { changedAt, packed, numbers: this.keep(packed.block) });
    return packed;
  }

  /** left · right, as a new block, or else added to `sum` or put in its place. */
  multiply(left: Block, { block, columns, isRounded }: Packed, sum?: Block, isAdded: boolean = !!sum): Block {
    const { at, rows, columns: inner, rowStride, columnStride } = left;
    if (inner === 0) return sum ?? this.zeros(rows, columns);
    const result = sum ?? this.reserve(rows, columns);
    this.kernels.multiply(at, rowStride, columnStride, block.at, result.at, rows, inner, columns, isAdded, isRounded);
    return result;
  }

  /** Moves to a larger memory. The system supplies only the pages that are used. */
  private grow(size: number): void {
    const ArrayType = this.dtype === "float32" ? Float32Array : Float64Array;
    const memory = makeMemory(size * ArrayType.BYTES_PER_ELEMENT);
    const heap = new ArrayType(memory.buffer as ArrayBuffer);
    if (this.heap) heap.set(this.heap.subarray(0, this.used));
    const simd = this.wantsSimd ? instantiate<SimdKernels>(KERNELS, memory) : null;
    const { multiplyDoubles: multiply, maxPlus, logProduct, logProductBackward } = simd ?? {};
    const kernels = this.dtype === "float32" ? simd : simd && { multiply, maxPlus, logProduct, logProductBackward };
    Object.assign(this, { heap, simd, kernels: Object.assign(new Kernels(heap), kernels) });
  }
}

/** Held weakly, so that the memory of a large job is given back when it is over. */
const scratches: Record<string, Partial<Record<Dtype, WeakRef<Scratch>>>> = { simd: {}, typescript: {}, plain: {} };

/** Empty scratch memory with the best kernels for this dtype. It is the caller's until the next call. */
export function openScratch(dtype: Dtype): Scratch {
  const backend = currentBackend();
  let scratch = scratches[backend][dtype]?.deref();
  if (!scratch) {
    scratch = new Scratch(dtype, backend === "simd");
    scratches[backend][dtype] = new WeakRef(scratch);
  }
  return scratch.reset();
}
