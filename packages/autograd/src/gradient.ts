// The two forms that a gradient takes, and how shares of one are added up.
import { withGradEnabled } from "./graph.js";
import { distinctRows } from "./kernels/distinct.js";
import { add, cast } from "./ops/elementwise.js";
import { concat } from "./ops/join.js";
import { sumTo } from "./ops/reduce.js";
import { moveRows } from "./ops/rows.js";
import { type Shape, showShape } from "./shape.js";
import { Tensor } from "./tensor.js";

/**
 * A gradient that is zero outside a few rows: `values[i]` is added to row `rows[i]`. With it, taking one row of
 * a big tensor (a word's embedding, a step of a sequence) costs as little backward as it did forward.
 */
export interface SparseRows {
  rows: Int32Array;
  values: Tensor;
}

/** A gradient in the shape of its tensor, or only the rows of it that are not zero. */
export type Gradient = Tensor | SparseRows;

export function isSparse(gradient: Gradient): gradient is SparseRows {
  return !(gradient instanceof Tensor);
}

/** The gradient as an ordinary tensor of this shape. */
export function densify(gradient: Gradient, shape: Shape): Tensor {
  return isSparse(gradient) ? moveRows(gradient.values, { to: gradient.rows }, shape[0]) : gradient;
}

/** Undoes what an op did to its input unasked: it sums over the axes that were broadcast, and restores the dtype. */
export function fitTo(input: Tensor, gradient: Gradient, op: string): Gradient {
  if (isSparse(gradient)) {
    if (gradient?.rows) return gradient; // A derivative written in JavaScript may have returned anything.
    throw new Error(`${op}: its derivative must return a tensor, not ${gradient}`);
  }
  const extra = gradient.shape.length - input.shape.length;
  if (extra < 0 || input.shape.some((length, axis) => length !== 1 && length !== gradient.shape[extra + axis])) {
    throw new Error(
      `${op}: its derivative gave ${showShape(gradient.shape)} for an input of ${showShape(input.shape)}`,
    );
  }
  return cast(sumTo(gradient, input.shape), input.dtype);
}

/** Adds up the shares of one tensor's gradient as they arrive. */
export class GradientSum {
  private dense: Tensor | null = null;
  private readonly sparse: SparseRows[] = [];

  constructor(private readonly owner: Tensor) {}

  add(share: Gradient): void {
    if (isSparse(share)) this.sparse.push(share);
    else this.dense = this.dense ? add(this.dense, share) : share;
  }

  /** Sparse only for a sparse table that got nothing but rows. */
  total(): Gradient {
    if (this.sparse.length === 0) return this.dense as Tensor;
    const joined = joinRows(this.sparse);
    if (this.owner.sparse && !this.dense) return mergeRepeats(joined, this.owner.shape[0]);
    const spread = densify(joined, this.owner.shape);
    return this.dense ? add(this.dense, spread) : spread;
  }
}

/** Adds to the gradient that a leaf holds. */
export function accumulate(leaf: Tensor, gradient: Gradient): void {
  leaf.gradient = withGradEnabled(false, () => {
    if (!leaf.gradient) return gradient;
    const sum = new GradientSum(leaf);
    sum.add(leaf.gradient);
    sum.add(gradient);
    return sum.total();
  });
}

function joinRows(shares: SparseRows[]): SparseRows {
  if (shares.length === 1) return shares[0];
  const values = concat(shares.map((share) => share.values));
  const rows = new Int32Array(values.shape[0]);
  let next = 0;
  for (const share of shares) for (const row of share.rows) rows[next++] = row;
  return { rows, values };
}

/** Lists each row once, as an optimiser needs. */
function mergeRepeats(gradient: SparseRows, rowCount: number): SparseRows {
  const { distinct, places } = distinctRows(gradient.rows, rowCount);
  if (distinct.length === places.length) return gradient;
  return { rows: distinct, values: moveRows(gradient.values, { to: places }, distinct.length) };
}
