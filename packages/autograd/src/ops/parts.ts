// Ops that take parts of a tensor, or put a margin around it. They are made of `slice` and `concat`.
import { checkCount, checkNumber } from "../checks.js";
import { full } from "../create.js";
import { checkTensor } from "../misuse.js";
import { resolveAxis, showShape } from "../shape.js";
import type { Tensor } from "../tensor.js";
import { concat, slice } from "./join.js";
import { squeeze } from "./reshape.js";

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
  return ends.map((end, i) => slice(x, axis, ends[i - 1] ?? 0, end));
}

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
