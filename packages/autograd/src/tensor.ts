import { backward } from "./backward.js";
import { floatsOf, tensor } from "./create.js";
import { type Dtype, dtypeOf, type FloatArray } from "./data.js";
import { formatValues } from "./format.js";
import { shown } from "./gradient.js";
import type { Gradient, Op } from "./graph.js";
import { type Arena, currentArena } from "./kernels/arena.js";
import { asPrimitive, checkCopying, checkTensor, refuseEndedArena } from "./misuse.js";
import { type Shape, sameShape, showShape, sizeOf } from "./shape.js";

/** A number, or arrays of them nested to any depth. */
export type NestedArray = number | ArrayLike<NestedArray>;

/** Numbers that a tensor shares with its views, and the time of their last change. */
interface Storage {
  data: FloatArray;
  changedAt: number;
  /** The call of `withArena` that they were made in, and end with. */
  readonly arena: Arena | null;
}

/** Ticks for each new tensor and for each change to one. */
let clock = 0;

/** An N-dimensional array of numbers, and a node of the graph: it remembers the op that made it. */
export class Tensor {
  /** @internal When it was made. A result is always younger than its inputs, so this orders the graph. */
  readonly id: number = ++clock;
  /** The size of each axis. */
  readonly shape: Shape;
  /** @internal */
  readonly storage: Storage;
  /** Whether gradients flow to it. Set it to false to freeze a parameter. */
  requiresGrad = false;
  /** What made it, or null for a leaf. */
  op: Op | null = null;
  /** Its name in a drawing of the graph. */
  label: string | undefined = undefined;
  /** @internal Whether it is a table of which a step reads, and should update, only a few rows. */
  sparse = false;
  /** @internal What `backward` has left here, in whichever form it came. */
  gradient: Gradient | null = null;
  /** @internal Whether it is, or was made from, a gradient whose own graph was not kept. */
  lacksGraph = false;

  /** Wraps `source` without copying it. Given a tensor, it makes a view of the same numbers, outside the graph. */
  constructor(source: FloatArray | Tensor, shape: Shape) {
    if (typeof shape !== "object")
      throw new Error("Tensor: pass a shape too, as in new Tensor(data, [2, 3]), or use tensor(values)");
    this.storage =
      source instanceof Tensor ? source.storage : { data: floatsOf(source), changedAt: 0, arena: currentArena() };
    this.shape = shape;
    if (this.size !== sizeOf(shape)) throw new Error(`Tensor: ${this.size} numbers do not fill ${showShape(shape)}`);
  }

  /** The numbers, in row-major order. To change them use `assign`, so that `backward` can tell. */
  get data(): FloatArray {
    if (this.storage.arena?.hasEnded) refuseEndedArena(this);
    return this.storage.data;
  }

  /** The precision of its numbers. */
  get dtype(): Dtype {
    return dtypeOf(this.data);
  }

  /** How many numbers it holds. */
  get size(): number {
    return this.data.length;
  }

  /** The sum of the gradients that `backward` has left on this leaf, or null. Set it to null to start again. */
  get grad(): Tensor | null {
    if (!this.gradient) return null;
    const whole = shown(this.gradient, this.shape);
    whole.lacksGraph = true;
    this.gradient = whole;
    return whole;
  }

  set grad(gradient: Tensor | null) {
    if (gradient != null && !sameShape(checkTensor("grad", gradient).shape, this.shape)) {
      throw new Error(`grad: shape ${showShape(gradient.shape)} does not fit a tensor of ${showShape(this.shape)}`);
    }
    this.gradient = gradient ?? null;
  }

  /** Adds ∂this/∂leaf to the `grad` of every leaf. Unless this is one number, pass the gradient to start from. */
  backward(gradient?: Tensor): void {
    backward(this, gradient);
  }

  /** The same numbers, cut off from the graph. */
  detach(): Tensor {
    return new Tensor(this, this.shape);
  }

  /** Overwrites the numbers in place. A graph that used the old ones will refuse to run backward. */
  assign(values: Tensor | NestedArray): this {
    const source = values instanceof Tensor ? values : tensor(values, { dtype: this.dtype });
    if (!sameShape(source.shape, this.shape)) {
      throw new Error(`assign: shape ${showShape(source.shape)} does not fit a tensor of ${showShape(this.shape)}`);
    }
    checkCopying(source, this);
    this.edit().set(source.data);
    return this;
  }

  /** @internal The numbers, for a caller that is about to change them. */
  edit(): FloatArray {
    this.storage.changedAt = ++clock;
    return this.data;
  }

  /** Sets the label, and returns the tensor. */
  named(label: string): this {
    this.label = label;
    return this;
  }

  /** The value of a tensor that holds one number. */
  item(): number {
    if (this.size !== 1) throw new Error(`item: shape ${showShape(this.shape)} is not one number`);
    return this.data[0];
  }

  /** The numbers as nested arrays. Name the depth if you know it: `toArray<number[][]>()`. */
  toArray<Result extends NestedArray = NestedArray>(): Result {
    let next = 0;
    const build = (axis: number): NestedArray =>
      axis === this.shape.length ? this.data[next++] : Array.from({ length: this.shape[axis] }, () => build(axis + 1));
    return build(0) as Result;
  }

  /** The values in aligned rows, with the shape and the dtype. */
  toString(): string {
    const notes = [`shape ${showShape(this.shape)}`, this.dtype];
    if (this.requiresGrad) notes.push(this.op ? `from ${this.op.name}` : "requiresGrad");
    return `tensor(${formatValues(this, "tensor(".length)}, ${notes.join(", ")})`;
  }

  /** @internal Without this, `a < b` would compare the two as text. */
  [Symbol.toPrimitive](hint: string): number | string {
    return asPrimitive(this, hint);
  }

  /** Makes `console.log` in Node print the same as `toString`. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }
}
