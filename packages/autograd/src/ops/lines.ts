// The loops behind the ops that work along an axis. Like those of loops.ts, they know nothing about gradients.
import { allocate } from "../data.js";
import { checkTensor } from "../misuse.js";
import { checkOptions } from "../options.js";
import { cornerOf, resolveAxis, type Shape, showShape } from "../shape.js";
import { Tensor } from "../tensor.js";

/** How to shape the result of a reduction. */
export interface ReduceOptions {
  /** Keeps the reduced axes, with size 1. */
  keepDim?: boolean;
}

/** One axis or several. A negative one counts from the end. */
export type Axes = number | readonly number[];

/** The lines of numbers that lie along some axes. Without any given, the whole tensor is one line. */
export class Lines {
  /** The shape of `x` with 1 along the axes. In it, a result or its gradient broadcasts against `x`. */
  readonly keptShape: Shape;
  private readonly shape: Shape;
  /** Where in `x.data` each line begins, and how far on from there each of its numbers lies. */
  private readonly firsts: Int32Array;
  private readonly offsets: Int32Array;

  constructor(
    op: string,
    private readonly x: Tensor,
    axes?: Axes,
    options?: ReduceOptions,
  ) {
    const { shape } = checkTensor(op, x);
    const along = axes === undefined ? [...shape.keys()] : [axes].flat().map((axis) => resolveAxis(op, shape, axis));
    if (new Set(along).size < along.length) throw new Error(`${op}: the axes ${showShape(along)} name one twice`);
    const keepDim = checkOptions(op, options, ["keepDim"])?.keepDim;
    this.keptShape = shape.map((length, axis) => (along.includes(axis) ? 1 : length));
    this.shape = keepDim ? this.keptShape : shape.filter((_, axis) => !along.includes(axis));
    this.firsts = cornerOf(shape, this.keptShape);
    this.offsets = cornerOf(
      shape,
      shape.map((length, axis) => (along.includes(axis) ? length : 1)),
    );
  }

  get length(): number {
    return this.offsets.length;
  }

  /** One number from each line. */
  reduce(f: (line: Float64Array) => number): Tensor {
    const data = allocate(this.x.dtype, this.firsts.length);
    let next = 0;
    this.forEach((line) => {
      data[next++] = f(line);
    });
    return new Tensor(data, this.shape);
  }

  /** A tensor like `x`, after `f` has rewritten each line in place. */
  rewrite(f: (line: Float64Array) => void): Tensor {
    const data = allocate(this.x.dtype, this.x.size);
    const { offsets } = this;
    this.forEach((line, first) => {
      f(line);
      for (let i = 0; i < line.length; i++) data[first + offsets[i]] = line[i];
    });
    return new Tensor(data, this.x.shape);
  }

  private forEach(visit: (line: Float64Array, first: number) => void): void {
    const { firsts, offsets } = this;
    const { data } = this.x;
    const line = new Float64Array(offsets.length);
    for (const first of firsts) {
      for (let i = 0; i < line.length; i++) line[i] = data[first + offsets[i]];
      visit(line, first);
    }
  }
}

export function total(line: Float64Array): number {
  let result = 0;
  for (let i = 0; i < line.length; i++) result += line[i];
  return result;
}

export function largest(line: Float64Array): number {
  let result = -Infinity;
  for (let i = 0; i < line.length; i++) result = Math.max(result, line[i]);
  return result;
}

/** Replaces each v by exp(v − shift) and returns the shift: the largest v, so that nothing overflows. */
export function exponentiate(line: Float64Array): number {
  const top = largest(line);
  const shift = Number.isFinite(top) ? top : 0;
  for (let i = 0; i < line.length; i++) line[i] = Math.exp(line[i] - shift);
  return shift;
}

/** The place of the largest number: at a tie the first, and as in PyTorch the first NaN before all. */
export function winnerOf(line: Float64Array): number {
  const top = largest(line);
  return line.findIndex((value) => value === top || Number.isNaN(value));
}
