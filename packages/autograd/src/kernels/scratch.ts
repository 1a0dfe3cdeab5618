// Working memory for the kernels. An op copies its inputs in and its result out; no tensor ever lives here.
import { copyOf, type Dtype, type FloatArray } from "../data.js";
import { Tensor } from "../tensor.js";
import { type SimdKernels, simdKernels } from "./backend.js";
import { Kernels } from "./twins.js";

/** Blocks begin on a cache line, which also leaves room for a vector load that runs past a block's end. */
const ALIGNMENT = 16;
const WIDEST_TILE = 24;
const WASM_PAGE_BYTES = 65536;

/** A matrix in scratch memory. */
export class Block {
  /** Whether enough of it is zeros that a product should skip them. This changes only the speed. */
  isSparse = false;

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

  transposed(): Block {
    const block = new Block(this.at, this.columns, this.rows, this.columnStride, this.rowStride);
    block.isSparse = this.isSparse;
    return block;
  }
}

/** A right-hand matrix, laid out for `multiply`. */
export interface Packed {
  packedAt: number;
  columns: number;
}

export class Scratch {
  /** Growing replaces this array, so read it afresh after each `reserve`. */
  heap: FloatArray;
  kernels: Kernels;
  private used = 0;

  constructor(
    dtype: Dtype,
    private readonly simd: SimdKernels | null,
  ) {
    this.heap = simd
      ? new Float32Array(simd.memory.buffer)
      : dtype === "float32"
        ? new Float32Array()
        : new Float64Array();
    this.kernels = simd ?? new Kernels(this.heap);
  }

  /** Forgets every block. */
  reset(): this {
    this.used = this.simd ? this.simd.heapBase.value / Float32Array.BYTES_PER_ELEMENT : 0;
    return this;
  }

  /** A block that holds whatever was there before. */
  reserve(rows: number, columns: number): Block {
    const at = Math.ceil(this.used / ALIGNMENT) * ALIGNMENT;
    this.used = at + rows * columns;
    if (this.used + ALIGNMENT > this.heap.length) this.grow(Math.ceil(1.25 * this.used) + ALIGNMENT);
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
    block.isSparse = this.simd !== null && looksSparse(data);
    return block;
  }

  /** Copies a block out. */
  take(block: Block): Tensor {
    return new Tensor(copyOf(this.view(block)), [block.rows, block.columns]);
  }

  /** A block's numbers where they lie, until the next `reserve`. */
  view({ at, rows, columns }: Block): FloatArray {
    return this.heap.subarray(at, at + rows * columns);
  }

  /** Copies rows of one block over rows of another. */
  copyRows(source: Block, from: number, target: Block, to: number, count: number = 1): void {
    this.heap.copyWithin(target.row(to), source.row(from), source.row(from + count));
  }

  pack({ at, rows, columns, rowStride, columnStride }: Block): Packed {
    const packedAt = this.reserve(rows, Math.ceil(columns / WIDEST_TILE) * WIDEST_TILE).at;
    this.kernels.pack(at, rowStride, columnStride, rows, columns, packedAt);
    return { packedAt, columns };
  }

  /** left · right, added to `sum` if there is one, or else as a new block. */
  multiply(left: Block, { packedAt, columns }: Packed, sum?: Block): Block {
    const { at, rows, columns: inner, rowStride, columnStride } = left;
    if (inner === 0) return sum ?? this.zeros(rows, columns);
    const result = sum ?? this.reserve(rows, columns);
    // A narrow result would not repay the search for zeros.
    const kernel = left.isSparse && columns > 2 * WIDEST_TILE ? "multiplySparse" : "multiply";
    this.kernels[kernel](at, rowStride, columnStride, packedAt, result.at, rows, inner, columns, sum !== undefined);
    return result;
  }

  private grow(size: number): void {
    if (this.simd) {
      this.simd.memory.grow(Math.ceil(((size - this.heap.length) * Float32Array.BYTES_PER_ELEMENT) / WASM_PAGE_BYTES));
      this.heap = new Float32Array(this.simd.memory.buffer);
    } else {
      const larger = this.heap instanceof Float32Array ? new Float32Array(size) : new Float64Array(size);
      larger.set(this.heap);
      this.heap = larger;
      this.kernels = new Kernels(larger);
    }
  }
}

/** Whether a third of a large array is zeros, going by a sample. */
function looksSparse(data: FloatArray): boolean {
  const SAMPLE = 256;
  if (data.length < 4 * SAMPLE) return false;
  let zeros = 0;
  for (let i = 0; i < SAMPLE; i++) if (data[i] === 0) zeros++;
  return 3 * zeros > SAMPLE;
}

const scratches: Partial<Record<Dtype | "simd", Scratch>> = {};

/** Empty scratch memory with the best kernels for this dtype. It is the caller's until the next call. */
export function openScratch(dtype: Dtype): Scratch {
  const simd = dtype === "float32" ? simdKernels() : null;
  const kind = simd ? "simd" : dtype;
  scratches[kind] ??= new Scratch(dtype, simd);
  return scratches[kind].reset();
}
