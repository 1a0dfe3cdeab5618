import { widest } from "../data.js";
import { type Derivative, record } from "../graph.js";
import { openScratch } from "../kernels/scratch.js";
import { broadcastShapes, showShape, sizeOf } from "../shape.js";
import type { Tensor } from "../tensor.js";
import { mul } from "./elementwise.js";
import { stack, unstack } from "./join.js";
import { sum } from "./reduce.js";
import { broadcastTo, reshape, unsqueeze } from "./reshape.js";

/** A 2-D tensor, to be read as it is or transposed. Transposing this way copies nothing. */
interface Factor {
  matrix: Tensor;
  transposed: boolean;
}

const asIs = (matrix: Tensor): Factor => ({ matrix, transposed: false });
const flipped = ({ matrix, transposed }: Factor): Factor => ({ matrix, transposed: !transposed });

/** The three nested loops themselves are `multiply` in kernels/twins.ts. */
function product(a: Factor, b: Factor): Tensor {
  const scratch = openScratch(widest([a.matrix, b.matrix]));
  const [left, right] = [a, b].map(({ matrix, transposed }) => {
    const block = scratch.put(matrix);
    return transposed ? block.transposed() : block;
  });
  const value = scratch.take(scratch.multiply(left, scratch.pack(right)));

  // For y = a·b, ∂a = g·bᵀ and ∂b = aᵀ·g. A factor that was read transposed gets the transpose of that.
  const toA: Derivative = (g) => (a.transposed ? product(b, flipped(asIs(g))) : product(asIs(g), flipped(b)));
  const toB: Derivative = (g) => (b.transposed ? product(flipped(asIs(g)), a) : product(flipped(a), asIs(g)));
  return record("matmul", value, [a.matrix, b.matrix], [toA, toB]);
}

/** Multiplies each vector along the last axis of `x` by one matrix. */
function applyToRows(x: Tensor, factor: Factor): Tensor {
  if (x.shape.length === 2) return product(asIs(x), factor);
  const leading = x.shape.slice(0, -1);
  const rows = product(asIs(reshape(x, [sizeOf(leading), x.shape[leading.length]])), factor);
  return reshape(rows, [...leading, rows.shape[1]]);
}

/** The matrix product over the last two axes. As in NumPy, leading axes broadcast and either side may be a vector. */
export function matmul(a: Tensor, b: Tensor): Tensor {
  const inner = b.shape.at(b.shape.length === 1 ? 0 : -2);
  if (inner === undefined || inner !== a.shape.at(-1)) {
    throw new Error(`matmul: shapes ${showShape(a.shape)} and ${showShape(b.shape)} do not line up`);
  }
  if (b.shape.length === 2) return applyToRows(a, asIs(b));
  if (b.shape.length === 1) return reshape(matmul(a, unsqueeze(b, 1)), a.shape.slice(0, -1));
  if (a.shape.length === 1) return reshape(matmul(unsqueeze(a, 0), b), b.shape.toSpliced(-2, 1));

  const op = `matmul of ${showShape(a.shape)} and ${showShape(b.shape)}`;
  const batch = broadcastShapes(op, [a.shape.slice(0, -2), b.shape.slice(0, -2)]);
  const [lefts, rights] = [a, b].map((x) => unstack(broadcastTo(x, [...batch, ...x.shape.slice(-2)])));
  if (lefts.length > 0) return stack(lefts.map((left, i) => matmul(left, rights[i])));
  // An empty batch has nothing to stack. The definition gives its empty result, and keeps that in the graph.
  return sum(mul(unsqueeze(a, -1), unsqueeze(b, -3)), -2);
}

/** x · weightᵀ, for a weight in PyTorch's layout: `[..., in]` and `[out, in]` give `[..., out]`. */
export function linear(x: Tensor, weight: Tensor): Tensor {
  if (weight.shape.length !== 2 || weight.shape[1] !== x.shape.at(-1)) {
    throw new Error(`linear: an input of ${showShape(x.shape)} does not fit a weight of ${showShape(weight.shape)}`);
  }
  return applyToRows(x, flipped(asIs(weight)));
}
