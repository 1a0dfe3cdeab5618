// The WebAssembly kernels that fused ops are made of, as TypeScript. These twins serve machines without SIMD, and
// float64, for which only the products have kernels. They never round to 16 bits.
import type { FloatArray } from "../data.js";
import { forEachTerm } from "./terms.js";

/** A position in the heap, counted in numbers. Kernels take plain numbers because WebAssembly does. */
type At = number;

export class Kernels {
  constructor(private readonly heap: FloatArray) {}

  /** Copies a right-hand matrix into the layout that `multiply` wants: here, row after row. */
  pack(
    source: At,
    rowStride: number,
    columnStride: number,
    rows: number,
    columns: number,
    packed: At,
    _rounded: boolean,
  ): void {
    const { heap } = this;
    for (let k = 0; k < rows; k++) {
      for (let j = 0; j < columns; j++)
        heap[packed + k * columns + j] = heap[source + k * rowStride + j * columnStride];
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
    _rounded: boolean,
  ): void {
    const { heap } = this;
    const sums = new Array<number>(columns);
    for (let i = 0; i < rows; i++) {
      sums.fill(0);
      for (let k = 0; k < inner; k++) {
        const value = heap[left + i * rowStride + k * columnStride];
        for (let j = 0; j < columns; j++) sums[j] += value * heap[packed + k * columns + j];
      }
      const to = result + i * columns;
      for (let j = 0; j < columns; j++) heap[to + j] = accumulate ? heap[to + j] + sums[j] : sums[j];
    }
  }

  /** The product in which "plus" is max and "times" is +. The right-hand matrix is a list of `terms`: see terms.ts. */
  maxPlus(left: At, terms: At, result: At, rows: number, inner: number, columns: number): void {
    const { heap } = this;
    heap.fill(-Infinity, result, result + rows * columns);
    forEachTerm(heap, terms, columns, (k, j, value) => {
      for (let i = 0, to = result + j; i < rows; i++, to += columns) {
        heap[to] = Math.max(heap[to], heap[left + i * inner + k] + value);
      }
    });
  }

  /** The product in log space. It leaves exp(left − its row's top) in `left`, and returns the least of the `sums`. */
  logProduct(
    left: At,
    terms: At,
    tops: At,
    sums: At,
    result: At,
    rows: number,
    inner: number,
    columns: number,
  ): number {
    const { heap } = this;
    let least = Infinity;
    for (let i = 0; i < rows; i++) {
      const row = heap.subarray(left + i * inner, left + (i + 1) * inner) as Float64Array;
      heap[tops + i] = row.reduce((top, value) => Math.max(top, value), -Number.MAX_VALUE);
      row.set(row.map((value) => Math.exp(value - heap[tops + i])));
      const [sum, to] = [sums + i * columns, result + i * columns];
      heap.fill(0, sum, sum + columns);
      forEachTerm(heap, terms, columns, (k, j, weight, shift) => {
        heap[sum + j] += row[k] * weight;
        heap[to + j] = shift;
      });
      for (let j = 0; j < columns; j++) {
        heap[to + j] += Math.log(heap[sum + j]) + heap[tops + i];
        least = Math.min(least, heap[sum + j]);
      }
    }
    return least;
  }

  /** Each entry shares its gradient among its terms, by their weights. `ratios` are the gradients over the sums. */
  logProductBackward(
    exps: At,
    terms: At,
    ratios: At,
    dLeft: At,
    dRight: At,
    rows: number,
    inner: number,
    columns: number,
  ): void {
    const { heap } = this;
    forEachTerm(heap, terms, columns, (k, j, weight) => {
      for (let i = 0; i < rows; i++) {
        const share = heap[ratios + i * columns + j] * heap[exps + i * inner + k] * weight;
        heap[dLeft + i * inner + k] += share;
        heap[dRight + k * columns + j] += share;
      }
    });
  }

  copy(target: At, source: At, size: number): void {
    this.heap.copyWithin(target, source, source + size);
  }

  addTo(target: At, source: At, size: number): void {
    for (let j = 0; j < size; j++) this.heap[target + j] += this.heap[source + j];
  }

  /** Adds `input` to `gates`, squashes their four blocks (i, f, g, o) in place, and writes the new cell and hidden states. */
  lstmStep(gates: At, input: At, cellBefore: At, cell: At, hidden: At, size: number): void {
    const { heap } = this;
    this.addTo(gates, input, 4 * size);
    for (let j = 0; j < 4 * size; j++) {
      const isCandidate = j >= 2 * size && j < 3 * size;
      heap[gates + j] = isCandidate ? Math.tanh(heap[gates + j]) : 1 / (1 + Math.exp(-heap[gates + j]));
    }
    for (let j = 0; j < size; j++) {
      heap[cell + j] = heap[gates + size + j] * heap[cellBefore + j] + heap[gates + j] * heap[gates + 2 * size + j];
      heap[hidden + j] = heap[gates + 3 * size + j] * Math.tanh(heap[cell + j]);
    }
  }

  /** Replaces the squashed `gates` by the gradient of their sums, and `dCell` by that of the state before. It may spoil `cell`. */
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
