import { describe } from "./checks.js";

/** The size of each axis, outermost first. A scalar has the shape `[]`. */
export type Shape = readonly number[];

/** How many numbers a tensor of this shape holds. */
export function sizeOf(shape: Shape): number {
  let size = 1;
  for (let axis = 0; axis < shape.length; axis++) size *= shape[axis];
  return size;
}

export function sameShape(a: Shape, b: Shape): boolean {
  if (a.length !== b.length) return false;
  for (let axis = 0; axis < a.length; axis++) if (a[axis] !== b[axis]) return false;
  return true;
}

/** A shape as error messages print it: `[2, 3]`. */
export function showShape(shape: Shape): string {
  return `[${shape.join(", ")}]`;
}

export function checkShape(op: string, shape: Shape): void {
  if (typeof shape?.every !== "function")
    throw new Error(`${op}: a shape is a list of sizes, such as [2, 3], not ${describe(shape)}`);
  if (!shape.every((length) => Number.isInteger(length) && length >= 0)) {
    throw new Error(`${op}: ${showShape(shape)} is not a shape: sizes are whole numbers from 0`);
  }
}

/** Checks an axis, and counts a negative one from the end. */
export function resolveAxis(op: string, shape: Shape, axis: number, rank: number = shape.length): number {
  if (typeof axis !== "number") {
    throw new Error(`${op}: an axis is a number, given by position and not by name, but this is ${describe(axis)}`);
  }
  if (!Number.isInteger(axis) || axis < -rank || axis >= rank) {
    throw new Error(`${op}: axis ${axis} is out of range for shape ${showShape(shape)}`);
  }
  return axis < 0 ? axis + rank : axis;
}

/** Any tensor, seen from one axis, is a block of three axes. A loop along that axis needs only their sizes. */
export type Block = readonly [outer: number, length: number, inner: number];

export function aroundAxis(shape: Shape, axis: number): Block {
  return [sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1))];
}

/** How far apart neighbours along each axis lie in row-major data. */
export function stridesOf(shape: Shape): number[] {
  return shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));
}

/** NumPy's rule: line the shapes up on the right, and stretch each missing axis or axis of size 1. */
export function broadcastShapes(op: string, shapes: readonly Shape[]): Shape {
  if (shapes.every((shape) => sameShape(shape, shapes[0]))) return shapes[0];
  const result = shapes.reduce((longest, shape) => (shape.length > longest.length ? shape : longest)).slice();
  for (const shape of shapes) {
    for (let i = 0, axis = result.length - shape.length; i < shape.length; i++, axis++) {
      if (result[axis] === 1) result[axis] = shape[i];
      else if (shape[i] !== 1 && shape[i] !== result[axis]) {
        throw new Error(`${op}: shapes ${shapes.map(showShape).join(" and ")} do not broadcast`);
      }
    }
  }
  return result;
}

/** Checks the lengths of a ragged `[batch, time, ...]` batch. Without any, every sequence is full. */
export function resolveLengths(op: string, shape: Shape, given?: ArrayLike<number | bigint>): readonly number[] {
  const [batch, time] = shape;
  if (given === undefined) return new Array<number>(batch).fill(time);
  const isMask = Array.isArray(given?.[0]);
  if (typeof given !== "object" || given?.length === undefined || isMask) {
    const found = isMask ? "a mask" : describe(given);
    throw new Error(`${op}: lengths must be a list with a number for each sequence, not ${found}`);
  }
  const lengths = Array.from(given, fromBigInt);
  if (lengths.length !== batch) {
    throw new Error(`${op}: got ${lengths.length} lengths for a batch of ${batch}, of shape ${showShape(shape)}`);
  }
  const bad = lengths.findIndex((length) => !Number.isInteger(length) || length < 0 || length > time);
  if (bad >= 0) {
    throw new Error(`${op}: lengths[${bad}] is ${lengths[bad]}, but shape ${showShape(shape)} allows 0 to ${time}`);
  }
  return lengths;
}

/** Other libraries hand over lengths and ids as 64-bit integers. */
export function fromBigInt<Other>(value: Other | bigint): Other | number {
  return typeof value === "bigint" ? Number(value) : value;
}

/** Where the numbers of a corner of a tensor lie in its data, in row-major order. */
export function cornerOf(shape: Shape, corner: Shape): Int32Array {
  const found = new Int32Array(sizeOf(corner));
  const strides = stridesOf(shape);
  for (let axis = shape.length - 1, done = 1; axis >= 0 && found.length > 0; done *= corner[axis--]) {
    for (let i = done; i < done * corner[axis]; i++) found[i] = found[i - done] + strides[axis];
  }
  return found;
}
