// Each WebAssembly kernel in assembly/ has its twin here. The twins serve float64, and machines without SIMD.
import type { FloatArray } from "../data.js";

/** A position in the heap, counted in numbers. Kernels take plain numbers because WebAssembly does. */
type At = number;

export class Kernels {
  constructor(private readonly heap: FloatArray) {}

  /** Copies a right-hand matrix into the layout that `multiply` wants: here, column after column. */
  pack(source: At, rowStride: number, columnStride: number, rows: number, columns: number, packed: At): void {
    const { heap } = this;
    for (let j = 0; j < columns; j++) {
      for (let k = 0; k < rows; k++) heap[packed + j * rows + k] = heap[source + k * rowStride + j * columnStride];
    }
  }

  /** result = left · packed, or result += left · packed. */
  multiply(
    left: At,
    rowStride: number,
    columnStride: number,
    packed: At,
    result: At,
    rows: number,
    inner: number,
    columns: number,
    accumulate: boolean,
  ): void {
    const { heap } = this;
    for (let i = 0; i < rows; i++) {
      // Four columns at a time share each read of `left`. Packing leaves room for the ones past the edge.
      for (let j = 0; j < columns; j += 4) {
        let a = 0;
        let b = 0;
        let c = 0;
        let d = 0;
        for (let k = 0, from = packed + j * inner; k < inner; k++, from++) {
          const value = heap[left + i * rowStride + k * columnStride];
          a += value * heap[from];
          b += value * heap[from + inner];
          c += value * heap[from + 2 * inner];
          d += value * heap[from + 3 * inner];
        }
        const to = result + i * columns + j;
        for (let n = 0; n < Math.min(4, columns - j); n++) {
          heap[to + n] = (accumulate ? heap[to + n] : 0) + (n === 0 ? a : n === 1 ? b : n === 2 ? c : d);
        }
      }
    }
  }

  /** The same, for a `left` that is about half zeros. Only the WebAssembly kernel gains by skipping them. */
  multiplySparse(...operands: Parameters<Kernels["multiply"]>): void {
    this.multiply(...operands);
  }

  /** Zeroes each number whose 30-bit hash is below `threshold`, and scales the others. The hash is MurmurHash3's mixer. */
  drop(at: At, size: number, seed: number, threshold: number, scale: number): void {
    for (let i = 0; i < size; i++) {
      const once = Math.imul((seed + i) ^ ((seed + i) >>> 16), 0x85ebca6b);
      const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
      this.heap[at + i] = twice >>> 2 < threshold ? 0 : this.heap[at + i] * scale;
    }
  }

  addTo(target: At, source: At, size: number): void {
    for (let j = 0; j < size; j++) this.heap[target + j] += this.heap[source + j];
  }

  /** Squashes the four blocks of `gates` (i, f, g, o) in place, and writes the new cell and hidden states. */
  lstmStep(gates: At, cellBefore: At, cell: At, hidden: At, size: number): void {
    const { heap } = this;
    for (let j = 0; j < 4 * size; j++) {
      const isCandidate = j >= 2 * size && j < 3 * size;
      heap[gates + j] = isCandidate ? Math.tanh(heap[gates + j]) : 1 / (1 + Math.exp(-heap[gates + j]));
    }
    for (let j = 0; j < size; j++) {
      heap[cell + j] = heap[gates + size + j] * heap[cellBefore + j] + heap[gates + j] * heap[gates + 2 * size + j];
      heap[hidden + j] = heap[gates + 3 * size + j] * Math.tanh(heap[cell + j]);
    }
  }

  /** Replaces the squashed `gates` by the gradient of their sums, and `dCell` by that of the cell state before. */
  lstmStepBackward(gates: At, cellBefore: At, cell: At, dHidden: At, dCell: At, size: number): void {
    const { heap } = this;
    for (let j = 0; j < size; j++) {
      const input = heap[gates + j];
      const forget = heap[gates + size + j];
      const candidate = heap[gates + 2 * size + j];
      const output = heap[gates + 3 * size + j];
      const squashed = Math.tanh(heap[cell + j]);
      const dState = heap[dCell + j] + heap[dHidden + j] * output * (1 - squashed * squashed);
      heap[gates + j] = dState * candidate * input * (1 - input);
      heap[gates + size + j] = dState * heap[cellBefore + j] * forget * (1 - forget);
      heap[gates + 2 * size + j] = dState * input * (1 - candidate * candidate);
      heap[gates + 3 * size + j] = heap[dHidden + j] * squashed * output * (1 - output);
      heap[dCell + j] = dState * forget;
    }
  }
}
