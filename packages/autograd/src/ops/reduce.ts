// Ops that sum up an axis, or the whole tensor when no axis is given.
import { allocate } from "../data.js";
import { record } from "../graph.js";
import { aroundAxis, resolveAxis, type Shape, sameShape, showShape } from "../shape.js";
import { Tensor } from "../tensor.js";
import { div, mul, sub, where, zeroIfForbidden } from "./elementwise.js";
import { broadcastTo, reshape } from "./reshape.js";

/** How to shape the result of a reduction. */
export interface ReduceOptions {
  /** Keeps the reduced axis, with size 1. */
  keepDim?: boolean;
}

/** The runs of numbers that lie along an axis. Without an axis, the whole tensor is one run. */
class Runs {
  private readonly block: [outer: number, length: number, inner: number];
  private readonly keptShape: Shape;
  private readonly shape: Shape;

  constructor(
    op: string,
    private readonly x: Tensor,
    axis?: number,
    { keepDim }: ReduceOptions = {},
  ) {
    const at = axis === undefined ? undefined : resolveAxis(op, x.shape, axis);
    this.block = at === undefined ? [1, x.size, 1] : aroundAxis(x.shape, at);
    this.keptShape = at === undefined ? x.shape.map(() => 1) : x.shape.with(at, 1);
    this.shape = keepDim ? this.keptShape : at === undefined ? [] : x.shape.toSpliced(at, 1);
  }

  get length(): number {
    return this.block[1];
  }

  /** One number from each run. */
  reduce(f: (run: Float64Array) => number): Tensor {
    const data = allocate(this.x.dtype, this.block[0] * this.block[2]);
    let next = 0;
    this.forEach((run) => {
      data[next++] = f(run);
    });
    return new Tensor(data, this.shape);
  }

  /** A tensor like `x`, after `f` has rewritten each run in place. */
  rewrite(f: (run: Float64Array) => void): Tensor {
    const data = allocate(this.x.dtype, this.x.size);
    const inner = this.block[2];
    this.forEach((run, first) => {
      f(run);
      for (let i = 0; i < run.length; i++) data[first + i * inner] = run[i];
    });
    return new Tensor(data, this.x.shape);
  }

  /** Gives a gradient its reduced axis back, so that it broadcasts against `x`. */
  restoreAxis(g: Tensor): Tensor {
    return reshape(g, this.keptShape);
  }

  private forEach(visit: (run: Float64Array, first: number) => void): void {
    const [outer, length, inner] = this.block;
    const { data } = this.x;
    const run = new Float64Array(length);
    for (let before = 0; before < outer; before++) {
      for (let after = 0; after < inner; after++) {
        const first = before * length * inner + after;
        for (let i = 0; i < length; i++) run[i] = data[first + i * inner];
        visit(run, first);
      }
    }
  }
}

function total(run: Float64Array): number {
  let result = 0;
  for (let i = 0; i < run.length; i++) result += run[i];
  return result;
}

function largest(run: Float64Array): number {
  let result = -Infinity;
  for (let i = 0; i < run.length; i++) result = Math.max(result, run[i]);
  return result;
}

/** Replaces each v by exp(v − shift) and returns the shift: the largest v, so that nothing overflows. */
function exponentiate(run: Float64Array): number {
  const top = largest(run);
  const shift = Number.isFinite(top) ? top : 0;
  for (let i = 0; i < run.length; i++) run[i] = Math.exp(run[i] - shift);
  return shift;
}

/** The sum. Every term gets the whole gradient. */
export function sum(x: Tensor, axis?: number, options?: ReduceOptions): Tensor {
  const runs = new Runs("sum", x, axis, options);
  const value = runs.reduce(total);
  return record("sum", value, [x], [(g) => broadcastTo(runs.restoreAxis(g), x.shape)]);
}

/** The average. */
export function mean(x: Tensor, axis?: number, options?: ReduceOptions): Tensor {
  const { length } = new Runs("mean", x, axis);
  return div(sum(x, axis, options), length);
}

/** The largest number. The winner gets the whole gradient; at a tie, the first one wins. */
export function max(x: Tensor, axis?: number, options?: ReduceOptions): Tensor {
  const runs = new Runs("max", x, axis, options);
  if (runs.length === 0) throw new Error(`max: shape ${showShape(x.shape)} has nothing to choose from`);
  const markWinner = (run: Float64Array): void => {
    const winner = run.indexOf(largest(run));
    run.fill(0);
    run[winner] = 1;
  };
  const value = runs.reduce(largest);
  return record("max", value, [x], [(g) => where(runs.rewrite(markWinner), runs.restoreAxis(g), 0)]);
}

/**
 * log Σ exp(x): a soft maximum. It shares its gradient out as a softmax, and that one fact is all there is to
 * the backward pass of a CRF. Of nothing but -Infinity it is -Infinity, with gradient 0.
 */
export function logsumexp(x: Tensor, axis?: number, options?: ReduceOptions): Tensor {
  const runs = new Runs("logsumexp", x, axis, options);
  const value = runs.reduce((run) => {
    const shift = exponentiate(run);
    return shift + Math.log(total(run));
  });
  return record("logsumexp", value, [x], [(g) => mul(runs.restoreAxis(g), softmaxOver(x, axis))]);
}

/** Without an axis, it is over the whole tensor, as `logsumexp` is. */
function softmaxOver(x: Tensor, axis: number | undefined): Tensor {
  const value = new Runs("softmax", x, axis).rewrite((run) => {
    exponentiate(run);
    const divisor = total(run);
    if (divisor !== 0) for (let i = 0; i < run.length; i++) run[i] /= divisor;
  });
  return record("softmax", value, [x], [(g, y) => mul(y, sub(g, sum(mul(g, y), axis, { keepDim: true })))]);
}

/** exp(x) / Σ exp(x) along an axis, by default the last. A run of nothing but -Infinity gives zeros. */
export function softmax(x: Tensor, axis: number = -1): Tensor {
  return softmaxOver(x, axis);
}

/** The logarithm of `softmax`, without its underflow. */
export function logSoftmax(x: Tensor, axis: number = -1): Tensor {
  const normaliser = logsumexp(x, resolveAxis("logSoftmax", x.shape, axis), { keepDim: true });
  return sub(x, zeroIfForbidden(normaliser));
}

/** The opposite of broadcasting: sums over the axes that `shape` lacks, or has with size 1. */
export function sumTo(x: Tensor, shape: Shape): Tensor {
  if (sameShape(x.shape, shape)) return x;
  const extra = x.shape.length - shape.length;
  let result = x;
  x.shape.forEach((length, axis) => {
    if (length !== (shape[axis - extra] ?? 1)) result = sum(result, axis, { keepDim: true });
  });
  return reshape(result, shape);
}
