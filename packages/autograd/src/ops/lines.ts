// The calls to kernels behind the ops that work along axes.
import { kernels } from "../kernels/index.js";
import type { ReductionName, RewriteName } from "../kernels/lines.js";
import { checkTensor } from "../misuse.js";
import { checkOptions } from "../options.js";
import { type Block, resolveAxis, type Shape, showShape, sizeOf } from "../shape.js";
import { Tensor } from "../tensor.js";
import { permute } from "./reshape.js";

/** How to shape the result of a reduction. */
export interface ReduceOptions {
  /** Keeps the reduced axes, with size 1. */
  keepDim?: boolean;
}

/** One axis or several. A negative one counts from the end. */
export type Axes = number | readonly number[];

/** The lines of numbers that lie along some axes. Without any given, the whole tensor is one line. */
export class Lines {
  /** The tensor that was given. If the axes were not neighbours, they have been moved to its end. */
  readonly x: Tensor;
  /** Where the axes are in `x`. */
  readonly axes: number[];
  /** The shape of `x` with 1 along the axes. In it, a result or its gradient broadcasts against `x`. */
  readonly keptShape: Shape;
  private readonly resultShape: Shape;
  private readonly block: Block;

  constructor(op: string, given: Tensor, axes?: Axes, options?: ReduceOptions) {
    const { shape } = checkTensor(op, given);
    const all = [...shape.keys()];
    const named =
      axes === undefined ? all : (Array.isArray(axes) ? axes : [axes]).map((axis) => resolveAxis(op, shape, axis));
    const along = all.filter((axis) => named.includes(axis));
    const others = all.filter((axis) => !named.includes(axis));
    if (along.length < named.length) throw new Error(`${op}: the axes ${showShape(named)} name one twice`);
    this.resultShape = checkOptions(op, options, ["keepDim"])?.keepDim
      ? shape.map((length, axis) => (along.includes(axis) ? 1 : length))
      : others.map((axis) => shape[axis]);

    const areNeighbours = along.every((axis, i) => axis === along[0] + i);
    const first = areNeighbours ? (along[0] ?? 0) : others.length;
    const end = first + along.length;
    this.x = areNeighbours ? given : permute(given, [...others, ...along]);
    this.axes = all.slice(first, end);
    const sizes = this.x.shape;
    this.keptShape = [...sizes].fill(1, first, end);
    this.block = [sizeOf(sizes.slice(0, first)), sizeOf(sizes.slice(first, end)), sizeOf(sizes.slice(end))];
  }

  get length(): number {
    return this.block[1];
  }

  /** One number from each line, by the function of this name in kernels/lines.ts. */
  reduce(name: ReductionName): Tensor {
    return new Tensor(kernels().reduce(name, this.x.data, this.block), this.resultShape);
  }

  /** A tensor like `x`, with each line rewritten by the function of this name. */
  rewrite(name: RewriteName): Tensor {
    return new Tensor(kernels().rewrite(name, this.x.data, this.block), this.x.shape);
  }
}
