// Ops that cut tensors apart and join them together. Each is the other's derivative.

import { checkNumber } from "../checks.js";
import { allocate, copyOf, inDtype, reserve, widest } from "../data.js";
import { type Derivative, record } from "../graph.js";
import { kernels } from "../kernels/index.js";
import { checkTensor } from "../misuse.js";
import { aroundAxis, resolveAxis, sameShape, showShape, sizeOf, stridesOf } from "../shape.js";
import { Tensor } from "../tensor.js";
import { readStrided } from "./loops.js";
import { reshape, transpose, unsqueeze } from "./reshape.js";

/** The part of `x` from `start` up to `end` along an axis. As in `Array.slice`, a negative bound counts from the end. */
export function slice(x: Tensor, axis: number, start: number, end?: number): Tensor {
  const at = resolveAxis("slice", checkTensor("slice", x).shape, axis);
  const [, length, inner] = aroundAxis(x.shape, at);
  const [from, to] = [start, end ?? length].map((bound) =>
    checkNumber("slice: a bound", bound) < 0 ? bound + length : bound,
  );
  if (!Number.isInteger(from) || !Number.isInteger(to) || from < 0 || from > to || to > length) {
    throw new Error(`slice: ${start} to ${end ?? length} is outside axis ${axis} of shape ${showShape(x.shape)}`);
  }
  const value = readStrided(x.data.subarray(from * inner), x.shape.with(at, to - from), stridesOf(x.shape));
  return record("slice", value, [x], [(g) => padAlong(g, at, from, length - to)]);
}

/** Puts zeros before and after `x` along an axis. */
function padAlong(x: Tensor, axis: number, before: number, after: number): Tensor {
  const [outer, length, inner] = aroundAxis(x.shape, axis);
  const padded = before + length + after;
  const data = allocate(x.dtype, outer * padded * inner);
  kernels().copyRuns(x.data, outer, data, before * inner, padded * inner);
  return record(
    "pad",
    new Tensor(data, x.shape.with(axis, padded)),
    [x],
    [(g) => slice(g, axis, before, before + length)],
  );
}

function checkParts(op: string, parts: readonly Tensor[], fits: (part: Tensor) => boolean): void {
  if (!Array.isArray(parts)) throw new Error(`${op}: the tensors come as a list, as in ${op}([a, b])`);
  if (parts.length === 0) throw new Error(`${op}: there is nothing to join`);
  const misfit = parts.find((part) => !fits(checkTensor(op, part)));
  if (misfit) throw new Error(`${op}: shapes ${showShape(parts[0].shape)} and ${showShape(misfit.shape)} do not match`);
}

/** Joins tensors along an axis that they have. */
export function concat(parts: readonly Tensor[], axis: number = 0): Tensor {
  const rest = ({ shape }: Tensor): number[] => [
    shape.length,
    ...shape.toSpliced(resolveAxis("concat", parts[0].shape, axis), 1),
  ];
  checkParts("concat", parts, (part) => sameShape(rest(part), rest(parts[0])));
  const at = resolveAxis("concat", parts[0].shape, axis);
  if (parts.length === 1) return parts[0];

  const length = parts.reduce((total, part) => total + part.shape[at], 0);
  const shape = parts[0].shape.with(at, length);
  const [outer, , inner] = aroundAxis(shape, at);
  const dtype = widest(parts);
  const data = reserve(dtype, sizeOf(shape));
  let filled = 0;
  const derivatives = parts.map((part): Derivative => {
    const start = filled;
    kernels().copyRuns(inDtype(part.data, dtype), outer, data, start * inner, length * inner);
    filled += part.shape[at];
    return (g) => slice(g, at, start, start + part.shape[at]);
  });
  return record("concat", new Tensor(data, shape), [...parts], derivatives);
}

/** Joins tensors of one shape along a new axis. */
export function stack(parts: readonly Tensor[], axis: number = 0): Tensor {
  checkParts("stack", parts, (part) => sameShape(part.shape, parts[0].shape));
  const at = resolveAxis("stack", parts[0].shape, axis, parts[0].shape.length + 1);
  const slices = parts.map((part) => unsqueeze(part, at));
  return concat(slices, at);
}

/**
 * Splits `x` into its slices along an axis. Use it to step through a sequence: each piece sends back only its own
 * row, whereas `slice` at every step would send back a whole tensor each time.
 */
export function unstack(x: Tensor, axis: number = 0): Tensor[] {
  const at = resolveAxis("unstack", checkTensor("unstack", x).shape, axis);
  const [outer, length, inner] = aroundAxis(x.shape, at);
  const shape = x.shape.toSpliced(at, 1);
  const size = outer * inner;
  // With the axis at the front, each piece is a row.
  const rows = at === 0 ? x : reshape(transpose(reshape(x, [outer, length, inner]), 0, 1), [length, ...shape]);
  return Array.from({ length }, (_, i) => {
    const value = new Tensor(copyOf(rows.data.subarray(i * size, (i + 1) * size), x.dtype), shape);
    return record("unstack", value, [rows], [(g) => ({ rows: Int32Array.of(i), values: unsqueeze(g, 0) })]);
  });
}
