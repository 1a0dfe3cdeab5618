// The one interface between ops and the loops over their numbers. A kernel knows nothing of tensors or graphs.
// typescript.ts defines every kernel in plain loops, and wasm.ts does most of them again in WebAssembly SIMD.
// The float arrays of one call all have the same dtype, and a kernel checks neither sizes nor indices.
import type { FloatArray } from "../data.js";
import type { Block } from "../shape.js";
import type { ElementwiseName } from "./functions.js";
import type { Layout } from "./layout.js";
import type { ReductionName, RewriteName } from "./lines.js";

export interface Kernels {
  /** A function of each number, or of each pair or triple. `layout` says how to walk through the operands. */
  elementwise(name: ElementwiseName, layout: Layout, operands: readonly FloatArray[]): FloatArray;
  /** One number for each line along the middle axis of the block. */
  reduce(name: ReductionName, x: FloatArray, block: Block): FloatArray;
  /** A new line for each such line. */
  rewrite(name: RewriteName, x: FloatArray, block: Block): FloatArray;
  /** Each row, standardized to a mean of 0 and a variance of 1, times `weight` plus `bias`. */
  layerNorm(x: FloatArray, weight: FloatArray, bias: FloatArray, eps: number): Normalized;
  /** The gradient of `x`. With d = g · weight and s = standardized, each row is (d − mean(d) − s · mean(d · s)) · scale. */
  layerNormBackward(g: FloatArray, weight: FloatArray, forward: Normalized): FloatArray;
  /** `[batch, rows, columns]`: result[i][j] = Σₖ left[i][k] · right[k][j] + bias[j]. */
  multiply(left: Matrices, right: Matrices, sizes: ProductSizes, bias?: FloatArray): FloatArray;
  /** `rowCount` rows of zeros, to which rows of `source` have been added. */
  moveRows(source: FloatArray, width: number, moves: RowMoves, rowCount: number): FloatArray;
  /** Cuts `source` into equal runs, and copies them to `target`: the first to `first`, and each next one `stride` further. */
  copyRuns(source: FloatArray, runs: number, target: FloatArray, first: number, stride: number): void;
  /** Zeroes each number whose 30-bit hash is below `threshold`, and scales the others. */
  dropout(x: FloatArray, seed: number, threshold: number, scale: number): FloatArray;
  /** Σ x². */
  squaredLength(x: FloatArray): number;
  /** target = keep · target + take · source, in place. In float32, what is below 1e-35 becomes 0. */
  mix(target: FloatArray, keep: number, source: Rows, take: number): void;
  /** One step of Adam, in place. */
  adam(state: AdamState, gradient: Rows, step: AdamStep): void;
  /** The matrix product in which "plus" is max and "times" is +. */
  maxPlus(left: Float64Array, right: Terms): Float64Array;
  /** The matrix product in which "plus" is logsumexp and "times" is +. */
  logProduct(left: Float64Array, right: Terms): LogProduct;
  /** The left side's gradient. It writes the right side's to `dRight`, which is zeros. `ratios` is g / `sums`. */
  logProductBackward(ratios: Float64Array, exps: Float64Array, right: Terms, dRight?: Float64Array): Float64Array;
  /** Runs an LSTM along every sequence. If it `saves`, it keeps for each direction what the backward pass needs. */
  lstm(recurrence: Recurrence, saves: boolean): { result: FloatArray; saved: FloatArray[] };
  /** Backpropagation through time. `g` is the gradient of the result. */
  lstmBackward(recurrence: Recurrence, saved: readonly FloatArray[], g: FloatArray): RecurrenceArrays;
}

export interface Normalized {
  y: FloatArray;
  standardized: FloatArray;
  /** For each row, 1 / √(variance + eps). */
  scales: FloatArray;
}

/** A batch of matrices, one after another. The strides say how far each index moves, so swapping them transposes. */
export interface Matrices {
  data: FloatArray;
  rowStride: number;
  columnStride: number;
}

export type ProductSizes = readonly [batch: number, rows: number, inner: number, columns: number];

/** Move `i` takes row `from[i]`, scales it by `weights[i]`, and adds it to row `to[i]`. By default: i, 1 and i. */
export interface RowMoves {
  from?: Int32Array;
  to?: Int32Array;
  weights?: FloatArray;
}

/** Numbers for a whole array or, with `rows`, for only those rows of it. No row is listed twice. */
export interface Rows {
  data: FloatArray;
  rows?: Int32Array;
}

export type AdamState = [weights: FloatArray, mean: FloatArray, square: FloatArray];

/** The numbers that are the same for every weight in one step. */
export interface AdamStep {
  beta1: number;
  beta2: number;
  stepSize: number;
  eps: number;
  shrink: number;
}

/** A matrix as a list of its terms, column by column. An entry of -Infinity can never count, and is left out. */
export interface Terms {
  rowCount: number;
  /** Where each column's terms end in `rows` and `values`. */
  ends: Int32Array;
  rows: Int32Array;
  /** For `logProduct`, each is exp(entry − its column's shift). */
  values: Float64Array;
  /** The largest entry of each column. */
  shifts: Float64Array;
}

export interface LogProduct {
  logs: Float64Array;
  /** exp(left − its row's largest number). */
  exps: Float64Array;
  /** The ordinary product of `exps` and the terms' values. A log is wrong where its sum has underflowed. */
  sums: Float64Array;
}

/** The arrays that an LSTM's recurrence reads. Its gradient has the same form. */
export interface RecurrenceArrays {
  /** For each direction, `[rows, 4 · size]`: what each row of the input adds to the gates. */
  inputs: FloatArray[];
  /** For each direction, `[4 · size, size]`: the recurrent weights. The second direction reads from right to left. */
  weights: FloatArray[];
  /** `[2 · sequences, directions · size]`: the hidden states to start from, and then the cell states. Default: 0. */
  start?: FloatArray;
}

export interface Recurrence extends RecurrenceArrays {
  /** The width of one state. */
  size: number;
  schedule: Schedule;
  /** The result is `[rows, directions · size]`. Each part begins at its own row, which is −1 if it is not wanted. */
  result: { rows: number; output: number; finalHidden: number; finalCell: number };
}

/** The order in which to work through ragged sequences, so that no work goes to padding. */
export interface Schedule {
  /** The sequences, longest first. Those that are still running at any step are therefore the first few. */
  order: Int32Array;
  /** For each step, how many sequences are still running. */
  running: Int32Array;
  /** Where each sequence begins among the tokens, and at last how many tokens there are. */
  starts: Int32Array;
  /** For each token, the row of the input that it reads. */
  rows: Int32Array;
}
