// Ops that take parts of a tensor, or put a margin around it.
import { checkCount, checkNumber } from "../checks.js";
import { full } from "../create.js";
import { record, type SparseRows } from "../graph.js";
import { checkTensor } from "../misuse.js";
import { aroundAxis, resolveAxis, showShape } from "../shape.js";
import type { Tensor } from "../tensor.js";
import { concat, slice } from "./join.js";
import { reshape, squeeze } from "./reshape.js";

/** The slice at `index` along an axis, without that axis. A negative index counts from the end. */
export function select(x: Tensor, axis: number, index: number): Tensor {
  const { shape } = checkTensor("select", x);
  const length = shape[resolveAxis("select", shape, axis)];
  if (!Number.isInteger(checkNumber("select: the index", index)) || index < -length || index >= length) {
    throw new Error(`select: index ${index} is outside axis ${axis} of shape ${showShape(shape)}`);
  }
  const start = index < 0 ? index + length : index;
  return squeeze(slice(x, axis, start, start + 1), axis);
}

/** Cuts `x` along an axis into pieces of these sizes. Given one size, all pieces have it but perhaps the last. */
export function split(x: Tensor, sizes: number | readonly number[], axis: number = 0): Tensor[] {
  const { shape } = checkTensor("split", x);
  const length = shape[resolveAxis("split", shape, axis)];
  const ends: number[] = [];
  if (Array.isArray(sizes)) {
    for (const size of sizes) ends.push((ends.at(-1) ?? 0) + size);
    if (!sizes.every(isSize) || (ends.at(-1) ?? 0) !== length) {
      throw new Error(`split: the sizes ${showShape(sizes)} do not make up axis ${axis} of shape ${showShape(shape)}`);
    }
  } else {
    const size = checkCount("split: the size", sizes as number);
    for (let start = 0; start < Math.max(length, 1); start += size) ends.push(Math.min(start + size, length));
  }
  return piecesOf(x, resolveAxis("split", shape, axis), ends);
}

/** Each piece sends back only its own rows of `x`. With `slice`, each would send back a whole tensor. */
function piecesOf(x: Tensor, axis: number, ends: number[]): Tensor[] {
  const [outer, length, inner] = aroundAxis(x.shape, axis);
  // Rows of `unit` slices are the longest that no cut falls within.
  const unit = ends.reduce(greatestCommonDivisor, 0) || 1;
  const table = reshape(x, [(outer * length) / unit, unit * inner]);
  return ends.map((end, piece) => {
    const start = ends[piece - 1] ?? 0;
    const count = (end - start) / unit;
    const derivative = (g: Tensor): SparseRows => {
      const rows = new Int32Array(outer * count);
      for (let i = 0; i < rows.length; i++) rows[i] = (Math.floor(i / count) * length + start) / unit + (i % count);
      return { rows, values: reshape(g, [rows.length, unit * inner]) };
    };
    return record("split", slice(x.detach(), axis, start, end), [table], [derivative]);
  });
}

const greatestCommonDivisor = (a: number, b: number): number => (b === 0 ? a : greatestCommonDivisor(b, a % b));

/** Puts `value` around `x`. As in PyTorch, `padding` is `[before, after]` for the last axis, then for the one before. */
export function pad(x: Tensor, padding: readonly number[], value: number = 0): Tensor {
  const { shape, dtype } = checkTensor("pad", x);
  if (!Array.isArray(padding) || padding.length % 2 || padding.length > 2 * shape.length || !padding.every(isSize)) {
    throw new Error(
      `pad: shape ${showShape(shape)} takes a list of up to ${shape.length} pairs of sizes, such as [0, 2]`,
    );
  }
  let padded = x;
  for (let i = 0; i < padding.length; i += 2) {
    const axis = -1 - i / 2;
    const margin = (size: number): Tensor => full(padded.shape.with(axis, size), value, { dtype });
    padded = concat([margin(padding[i]), padded, margin(padding[i + 1])], axis);
  }
  return padded;
}

const isSize = (size: number): boolean => Number.isInteger(size) && size >= 0;
