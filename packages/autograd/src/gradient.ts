// Where routes meet, gradients add. This is how the terms that a tensor is sent become its gradient.
import { describe } from "./checks.js";
import type { FloatArray } from "./data.js";
import { type Gradient, noGrad, type SparseRows } from "./graph.js";
import { add, cast } from "./ops/elementwise.js";
import { clone } from "./ops/functions.js";
import { concat } from "./ops/join.js";
import { sumTo } from "./ops/reduce.js";
import { applyMoves, moveSparsely } from "./ops/rows.js";
import { type Shape, showShape } from "./shape.js";
import { Tensor } from "./tensor.js";

/** Sums the gradient over the axes that were broadcast, and casts it to the dtype of the input. */
export function fitTo(input: Tensor, term: Gradient, op: string): Gradient {
  if (!isGradient(term)) throw new Error(`${op}: its derivative must return a tensor, not ${describe(term)}`);
  if (isSparse(term)) return { rows: term.rows, values: cast(term.values, input.dtype) };
  const extra = term.shape.length - input.shape.length;
  if (extra < 0 || input.shape.some((length, axis) => length !== 1 && length !== term.shape[extra + axis])) {
    throw new Error(`${op}: its derivative gave ${showShape(term.shape)} for an input of ${showShape(input.shape)}`);
  }
  return cast(sumTo(term, input.shape), input.dtype);
}

/** Adds up the terms of one tensor's gradient. Those that are a few rows wait, and are put in place all at once. */
export class GradientSum {
  whole: Tensor | null = null;
  /** Not 0 for the numbers that the output depends on, or null for all of them. See unused.ts. */
  used: Tensor | null | undefined = undefined;
  private waiting: SparseRows[] = [];

  constructor(readonly owner: Tensor) {}

  add(term: Gradient): void {
    if (isSparse(term)) this.waiting.push(term);
    else this.whole = this.whole ? add(this.whole, term) : term;
  }

  total(): Tensor {
    if (this.waiting.length > 0) this.add(densify(this.takeRows(), this.owner.shape));
    return this.whole as Tensor;
  }

  /** Takes out the waiting terms, one under another. */
  takeRows(): SparseRows {
    const terms = this.waiting.splice(0).reverse(); // in the order of the forward pass
    const values = concat(terms.map((term) => term.values));
    const rows = new Int32Array(values.shape[0]);
    let next = 0;
    for (const term of terms) for (const row of term.rows) rows[next++] = row;
    return { rows, values };
  }
}

/** Ends a backward pass: each leaf keeps what it has received, added to the gradient that it had. */
export function leaveOnLeaves(sums: readonly GradientSum[]): void {
  const given = new Set<FloatArray>();
  // `add` sends both inputs the very same gradient, but changing one `.grad` must not change another.
  const own = (gradient: Tensor): Tensor => {
    if (given.has(gradient.data) || gradient.storage.arena?.isTemporary) return clone(gradient);
    given.add(gradient.data);
    return gradient;
  };
  for (const sum of sums) {
    const { owner } = sum;
    noGrad(() => {
      if (owner.gradient) sum.add(asRowsAgain(owner.gradient));
      const kept = gradientToKeep(sum);
      owner.gradient = isSparse(kept) ? { ...kept, values: own(kept.values) } : own(kept);
    });
  }
}

/** What becomes a leaf's `.grad`. A sparse table keeps only its rows, each once, unless it was also used whole. */
function gradientToKeep(sum: GradientSum): Gradient {
  if (!sum.owner.sparse || sum.whole) return sum.total();
  const { rows, values } = sum.takeRows();
  return moveSparsely(values, { to: rows }, sum.owner.shape[0]);
}

/** A derivative written in JavaScript may have returned anything. */
function isGradient(term: unknown): boolean {
  return term instanceof Tensor || "rows" in Object(term);
}

export function isSparse(gradient: Gradient): gradient is SparseRows {
  return !(gradient instanceof Tensor);
}

/** The gradient as an ordinary tensor of this shape. */
export function densify(gradient: Gradient, shape: Shape): Tensor {
  if (!isSparse(gradient)) return gradient;
  const { rows, values } = gradient;
  const isInOrder = rows.length === shape[0] && rows.every((row, i) => row === i);
  return isInOrder ? values : applyMoves(values, { to: rows }, shape[0]);
}

/** The rows that a sparse gradient had before `.grad` made it whole. */
const rowsOfShown = new WeakMap<Gradient, Int32Array>();

/** The whole tensor that `.grad` shows. It takes the place of a sparse gradient, so that changes to it count. */
export function shown(gradient: Gradient, shape: Shape): Tensor {
  const whole = densify(gradient, shape);
  if (isSparse(gradient)) rowsOfShown.set(whole, gradient.rows);
  return whole;
}

/** Undoes `shown`, so that looking at a gradient changes no step. The rows that were written to are included. */
export function asRowsAgain(gradient: Gradient): Gradient {
  const before = rowsOfShown.get(gradient);
  if (!before || isSparse(gradient)) return gradient;
  const found = new Set(before);
  const { data, shape } = gradient;
  const width = data.length / shape[0];
  for (let i = 0; i < data.length; i++) if (data[i] !== 0) found.add(Math.floor(i / width));
  const rows = Int32Array.from(found);
  return { rows, values: applyMoves(gradient, { from: rows }, rows.length) };
}
