// Ops that pick numbers by index. All are made of one primitive, which moves rows.

import { checkCount } from "../checks.js";
import { type TensorOptions, tensor, zeros } from "../create.js";
import { copyOf } from "../data.js";
import { type Gradient, record, type SparseRows } from "../graph.js";
import { kernels } from "../kernels/index.js";
import type { RowMoves } from "../kernels/kernels.js";
import { checkTensor } from "../misuse.js";
import { checkOptions } from "../options.js";
import { aroundAxis, resolveAxis, type Shape, showShape, sizeOf } from "../shape.js";
import { type NestedArray, Tensor } from "../tensor.js";
import { reshape } from "./reshape.js";

/** Move `i` takes row `from[i]`, scales it by `weights[i]`, and adds it to row `to[i]`. By default: i, 1 and i. */
export interface Moves {
  from?: ArrayLike<number>;
  to?: ArrayLike<number>;
  weights?: ArrayLike<number>;
}

/** Adds rows `from` of `x` into rows `to` of `rowCount` rows of zeros. This is a product with a sparse matrix. */
export function moveRows(x: Tensor, moves: Moves, rowCount: number): Tensor {
  const { from, to, weights } = checkOptions("moveRows", moves ?? null, ["from", "to", "weights"]);
  const { shape, dtype } = checkTensor("moveRows", x);
  if (rowCount !== 0) checkCount("moveRows: the number of rows", rowCount);
  const sourceRows = shape[resolveAxis("moveRows", shape, 0)];
  const counts = [from?.length ?? sourceRows, to?.length ?? rowCount, ...(weights ? [weights.length] : [])];
  if (counts.some((count) => count !== counts[0])) {
    const weighed = weights ? `, with ${weights.length} weights` : "";
    throw new Error(
      `moveRows: ${counts[0]} rows are read and ${counts[1]} are written${weighed}; these must be as many`,
    );
  }
  const checked = {
    from: from && checkedIndices("moveRows", from, shape),
    to: to && checkedIndices("moveRows", to, shape.with(0, rowCount)),
    weights: weights && copyOf(weights, dtype),
  };
  return applyMoves(x, checked, rowCount);
}

/** `moveRows` without its checks. */
export function applyMoves(x: Tensor, moves: RowMoves, rowCount: number): Tensor {
  const data = kernels().moveRows(x.data, sizeOf(x.shape.slice(1)), moves, rowCount);
  return record("moveRows", new Tensor(data, x.shape.with(0, rowCount)), [x], [(g) => moveBack(g, moves, x)]);
}

/** The gradient makes the same moves in reverse, so a row that was read twice gets the sum of two rows of `g`. */
function moveBack(g: Tensor, { from, to, weights }: RowMoves, x: Tensor): Gradient {
  const back = { from: to, to: from, weights };
  return x.sparse && from ? moveSparsely(g, { ...back, to: from }, x.shape[0]) : applyMoves(g, back, x.shape[0]);
}

/** For each row, 1 + its place in the list that is being made, or 0. A Map would take several times as long. */
let placeOf = new Int32Array(0);

/**
 * Makes moves, and gives only the rows that they write to, each once. A step reads a few rows of a `sparse` table, and
 * keeping its gradient as just those rows makes the step's cost the same whatever the size of the vocabulary.
 */
export function moveSparsely(x: Tensor, moves: RowMoves & { to: Int32Array }, rowCount: number): SparseRows {
  const { to } = moves;
  if (placeOf.length < rowCount) placeOf = new Int32Array(rowCount);
  const [written, places] = [new Int32Array(to.length), new Int32Array(to.length)];
  let count = 0;
  for (let i = 0; i < to.length; i++) {
    if (placeOf[to[i]] === 0) {
      written[count++] = to[i];
      placeOf[to[i]] = count;
    }
    places[i] = placeOf[to[i]] - 1;
  }
  for (let i = 0; i < count; i++) placeOf[written[i]] = 0;
  const movesNothing = count === to.length && !moves.from && !moves.weights;
  return {
    rows: written.subarray(0, count),
    values: movesNothing ? x : applyMoves(x, { ...moves, to: places }, count),
  };
}

/** Copies indices, having checked that each is a position along this axis of a shape. */
export function checkedIndices(op: string, indices: ArrayLike<number>, shape: Shape, axis: number = 0): Int32Array {
  const limit = shape[resolveAxis(op, shape, axis)];
  const checked = new Int32Array(indices);
  for (let i = 0; i < checked.length; i++) {
    if (checked[i] !== indices[i] || checked[i] < 0 || checked[i] >= limit) {
      throw new Error(`${op}: index ${indices[i]} is not one of 0 to ${limit - 1}, for shape ${showShape(shape)}`);
    }
  }
  return checked;
}

export function indexTensor(indices: NestedArray | Tensor): Tensor {
  return indices instanceof Tensor ? indices : tensor(indices, { dtype: "float64" });
}

/** The rows of `table` that `indices` name: `[rows, width]` and indices of any shape give `[...that shape, width]`. */
export function lookup(table: Tensor, indices: NestedArray | Tensor): Tensor {
  const { data, shape } = indexTensor(indices);
  const from = checkedIndices("lookup", data, checkTensor("lookup", table).shape);
  const rows = applyMoves(table, { from }, from.length);
  return shape.length === 1 ? rows : reshape(rows, [...shape, ...table.shape.slice(1)]);
}

/**
 * Picks along an axis, as PyTorch's `gather` does: on axis 1, `result[i][j] = x[i][indices[i][j]]`.
 * `indices` has the shape of `x`, except along that axis.
 */
export function gather(x: Tensor, axis: number, indices: NestedArray | Tensor): Tensor {
  const at = resolveAxis("gather", checkTensor("gather", x).shape, axis);
  const { data, shape } = indexTensor(indices);
  if (shape.length !== x.shape.length || shape.some((length, i) => i !== at && length !== x.shape[i])) {
    throw new Error(`gather: indices of ${showShape(shape)} do not fit shape ${showShape(x.shape)} on axis ${axis}`);
  }
  const [outer, length, inner] = aroundAxis(x.shape, at);
  const from = checkedIndices("gather", data, x.shape, at);
  for (let i = 0, next = 0; i < outer; i++) {
    for (let j = 0; j < shape[at]; j++) {
      for (let k = 0; k < inner; k++, next++) from[next] = (i * length + from[next]) * inner + k;
    }
  }
  return reshape(applyMoves(reshape(x, [x.size]), { from }, from.length), shape);
}

/** For indices of any shape, `[...that shape, numClasses]`: 1 at each index, and 0 elsewhere. */
export function oneHot(indices: NestedArray | Tensor, numClasses: number, options?: TensorOptions): Tensor {
  const { data, shape } = indexTensor(indices);
  const result = zeros([...shape, checkCount("oneHot: the number of classes", numClasses)], options);
  const marks = result.data;
  for (const [i, index] of checkedIndices("oneHot", data, result.shape, -1).entries())
    marks[i * numClasses + index] = 1;
  return result;
}
