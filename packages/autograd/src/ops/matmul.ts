import { type Dtype, inDtype, widest } from "../data.js";
import { record } from "../graph.js";
import { usesFusedOps } from "../kernels/backend.js";
import { kernels } from "../kernels/index.js";
import type { Matrices } from "../kernels/kernels.js";
import { checkTensor } from "../misuse.js";
import { broadcastShapes, sameShape, showShape, sizeOf } from "../shape.js";
import { Tensor } from "../tensor.js";
import { add } from "./elementwise.js";
import { broadcastTo, reshape, unsqueeze } from "./reshape.js";

// Three products of matrices, or of equal batches of them, where T marks the one that is read transposed. Transposing
// that way copies nothing, and the derivatives of each are made of the three again.

/** y = a·b, so ∂a = g·bᵀ and ∂b = aᵀ·g. */
function ab(a: Tensor, b: Tensor): Tensor {
  return record("matmul", multiply(a, b), [a, b], [(g) => abT(g, b), (g) => aTb(a, g)]);
}

/** y = a·bᵀ, so ∂a = g·b and ∂b = gᵀ·a. */
function abT(a: Tensor, b: Tensor): Tensor {
  return record("matmul", multiply(a, b, "right"), [a, b], [(g) => ab(g, b), (g) => aTb(g, a)]);
}

/** y = aᵀ·b, so ∂a = b·gᵀ and ∂b = a·g. */
function aTb(a: Tensor, b: Tensor): Tensor {
  return record("matmul", multiply(a, b, "left"), [a, b], [(g) => abT(b, g), (g) => ab(a, g)]);
}

/** The numbers of a product: y[i][j] = Σₖ a[i][k] · b[k][j], plus bias[j] if there is one. */
export function multiply(a: Tensor, b: Tensor, transposed?: "left" | "right", bias?: Tensor): Tensor {
  const dtype = widest(bias ? [a, b, bias] : [a, b]);
  const left = matricesOf(a, dtype, transposed === "left");
  const right = matricesOf(b, dtype, transposed === "right");
  const shape = a.shape.slice();
  const last = shape.length - 1;
  const batch = last === 1 ? 1 : sizeOf(shape.slice(0, -2));
  shape[last - 1] = left.rows;
  shape[last] = right.columns;
  const sizes = [batch, left.rows, left.columns, right.columns] as const;
  return new Tensor(kernels().multiply(left, right, sizes, bias && inDtype(bias.data, dtype)), shape);
}

function matricesOf(
  { data, shape }: Tensor,
  dtype: Dtype,
  isTransposed: boolean,
): Matrices & { rows: number; columns: number } {
  const height = shape[shape.length - 2];
  const width = shape[shape.length - 1];
  return isTransposed
    ? { data: inDtype(data, dtype), rows: width, columns: height, rowStride: 1, columnStride: width }
    : { data: inDtype(data, dtype), rows: height, columns: width, rowStride: width, columnStride: 1 };
}

/** Treats all the vectors along the last axis of `x` as the rows of one matrix. */
function asRows(x: Tensor, product: (rows: Tensor) => Tensor): Tensor {
  if (x.shape.length === 2) return product(x);
  const leading = x.shape.slice(0, -1);
  const rows = product(reshape(x, [sizeOf(leading), x.shape[leading.length]]));
  return reshape(rows, [...leading, rows.shape[1]]);
}

/** The matrix product over the last two axes. As in NumPy, leading axes broadcast and either side may be a vector. */
export function matmul(a: Tensor, b: Tensor): Tensor {
  for (const x of [a, b]) checkTensor("matmul", x);
  const inner = b.shape.at(b.shape.length === 1 ? 0 : -2);
  if (inner === undefined || inner !== a.shape.at(-1)) {
    throw new Error(`matmul: shapes ${showShape(a.shape)} and ${showShape(b.shape)} do not line up`);
  }
  if (b.shape.length === 2) return asRows(a, (rows) => ab(rows, b));
  if (b.shape.length === 1) return reshape(matmul(a, unsqueeze(b, 1)), a.shape.slice(0, -1));
  if (a.shape.length === 1) return reshape(matmul(unsqueeze(a, 0), b), b.shape.toSpliced(-2, 1));

  const batches = [a.shape.slice(0, -2), b.shape.slice(0, -2)];
  if (sameShape(batches[0], batches[1])) return ab(a, b);
  const batch = broadcastShapes(`matmul of ${showShape(a.shape)} and ${showShape(b.shape)}`, batches);
  const [left, right] = [a, b].map((x) => broadcastTo(x, [...batch, ...x.shape.slice(-2)]));
  return ab(left, right);
}

/** x · weightᵀ + bias, in PyTorch's layout: `[..., in]`, `[out, in]` and perhaps `[out]` give `[..., out]`. */
export function linear(x: Tensor, weight: Tensor, bias?: Tensor | null): Tensor {
  if (weight.shape.length !== 2 || weight.shape[1] !== checkTensor("linear", x).shape.at(-1)) {
    throw new Error(`linear: an input of ${showShape(x.shape)} does not fit a weight of ${showShape(weight.shape)}`);
  }
  return asRows(x, (rows) => {
    if (!bias) return abT(rows, weight);
    if (!usesFusedOps() || !sameShape(bias.shape, [weight.shape[0]])) return add(abT(rows, weight), bias);
    const value = multiply(rows, weight, "right", bias);
    return record("linear", value, [rows, weight, bias], [(g) => ab(g, weight), (g) => aTb(g, rows), (g) => g]);
  });
}
