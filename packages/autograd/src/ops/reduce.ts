// Ops that sum up one axis or several, or the whole tensor when none is given.
import { record } from "../graph.js";
import { checkTensor } from "../misuse.js";
import { resolveAxis, type Shape, sameShape, showShape } from "../shape.js";
import type { Tensor } from "../tensor.js";
import { add, cast, div, mul, neg, sub, where, zeroIfForbidden } from "./elementwise.js";
import { type Axes, Lines, type ReduceOptions } from "./lines.js";
import { broadcastTo, reshape } from "./reshape.js";

/** The sum. Every term gets the whole gradient. */
export function sum(x: Tensor, axis?: Axes, options?: ReduceOptions): Tensor {
  const lines = new Lines("sum", x, axis, options);
  const value = lines.reduce("sum");
  return record("sum", value, [lines.x], [(g) => broadcastTo(reshape(g, lines.keptShape), lines.x.shape)]);
}

/** The average. */
export function mean(x: Tensor, axis?: Axes, options?: ReduceOptions): Tensor {
  const { length } = new Lines("mean", x, axis, options);
  return div(sum(x, axis, { keepDim: options?.keepDim }), length);
}

/** The running sums along an axis. A term is in every later sum, so its gradient is a running sum from the end. */
export function cumsum(x: Tensor, axis: number): Tensor {
  return runningSums(x, resolveAxis("cumsum", checkTensor("cumsum", x).shape, axis), false);
}

function runningSums(x: Tensor, axis: number, fromEnd: boolean): Tensor {
  const value = new Lines("cumsum", x, axis).rewrite(fromEnd ? "cumsumFromEnd" : "cumsum");
  return record("cumsum", value, [x], [(g) => runningSums(g, axis, !fromEnd)]);
}

/** The largest number. The winner gets the whole gradient; at a tie, the first one wins. */
export function max(x: Tensor, axis?: Axes, options?: ReduceOptions): Tensor {
  const lines = candidates("max", x, axis, options);
  const value = lines.reduce("max");
  return record("max", value, [lines.x], [(g) => where(lines.rewrite("winner"), reshape(g, lines.keptShape), 0)]);
}

/** The smallest number, likewise. */
export function min(x: Tensor, axis?: Axes, options?: ReduceOptions): Tensor {
  candidates("min", x, axis, options);
  return neg(max(neg(x), axis, { keepDim: options?.keepDim }));
}

/** Where along an axis the largest number is, or without one, where in `x.data`. It has no gradient. */
export function argmax(x: Tensor, axis?: number, options?: ReduceOptions): Tensor {
  // Float32 holds whole numbers only up to 2²⁴.
  const exact = candidates("argmax", x, axis, options).length > 2 ** 24 ? cast(x, "float64") : x;
  return new Lines("argmax", exact, axis, options).reduce("argmax");
}

function candidates(op: string, x: Tensor, axis?: Axes, options?: ReduceOptions): Lines {
  const lines = new Lines(op, x, axis, options);
  if (lines.length === 0) throw new Error(`${op}: shape ${showShape(x.shape)} has nothing to choose from`);
  return lines;
}

/**
 * log Σ exp(x): a soft maximum. It divides its gradient by a softmax, and that one fact is all there is to
 * the backward pass of a CRF. Of nothing but -Infinity it is -Infinity, with gradient 0.
 */
export function logsumexp(x: Tensor, axis?: Axes, options?: ReduceOptions): Tensor {
  const lines = new Lines("logsumexp", x, axis, options);
  const value = lines.reduce("logsumexp");
  const derivative = (g: Tensor): Tensor => mul(reshape(g, lines.keptShape), softmaxOver(lines.x, lines.axes));
  return record("logsumexp", value, [lines.x], [derivative]);
}

/** The axes must be neighbours. */
function softmaxOver(x: Tensor, axis: Axes): Tensor {
  const value = new Lines("softmax", x, axis).rewrite("softmax");
  return record("softmax", value, [x], [(g, y) => mul(y, sub(g, sum(mul(g, y), axis, { keepDim: true })))]);
}

/** exp(x) / Σ exp(x) along an axis, by default the last. A line of nothing but -Infinity gives zeros. */
export function softmax(x: Tensor, axis: number = -1): Tensor {
  return softmaxOver(x, resolveAxis("softmax", checkTensor("softmax", x).shape, axis));
}

/** The logarithm of `softmax`, without its underflow. */
export function logSoftmax(x: Tensor, axis: number = -1): Tensor {
  const at = resolveAxis("logSoftmax", checkTensor("logSoftmax", x).shape, axis);
  return add(x, neg(zeroIfForbidden(logsumexp(x, at, { keepDim: true }))));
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
