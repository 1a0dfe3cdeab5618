// Ops that rearrange one tensor. Each derivative puts the gradient back where its number came from.

import { record } from "../graph.js";
import { broadcastStrides } from "../kernels/layout.js";
import { checkTensor } from "../misuse.js";
import {
  broadcastShapes,
  checkShape,
  resolveAxis,
  type Shape,
  sameShape,
  showShape,
  sizeOf,
  stridesOf,
} from "../shape.js";
import { Tensor } from "../tensor.js";
import { readStrided } from "./loops.js";

/** A view of the same numbers in another shape. One size may be −1, for "whatever is left". */
export function reshape(x: Tensor, shape: Shape): Tensor {
  checkTensor("reshape", x);
  if (!Array.isArray(shape)) checkShape("reshape", shape);
  const free = shape.indexOf(-1);
  const resolved = free < 0 ? [...shape] : shape.with(free, x.size / sizeOf(shape.with(free, 1)));
  if (sizeOf(resolved) !== x.size || !resolved.every((length) => Number.isInteger(length) && length >= 0)) {
    throw new Error(`reshape: cannot turn shape ${showShape(x.shape)} into ${showShape(shape)}`);
  }
  return record("reshape", new Tensor(x, resolved), [x], [(g) => reshape(g, x.shape)]);
}

/** A view of `x` that a gradient can be asked for, even if `x` is frozen. What reaches it came through it alone. */
export function watch(x: Tensor): Tensor {
  const view = reshape(x, x.shape);
  view.requiresGrad = true;
  return view;
}

/** Inserts an axis of size 1. */
export function unsqueeze(x: Tensor, axis: number): Tensor {
  const { shape } = checkTensor("unsqueeze", x);
  return reshape(x, shape.toSpliced(resolveAxis("unsqueeze", shape, axis, shape.length + 1), 0, 1));
}

/** Takes away an axis of size 1 or, if none is named, all such axes. */
export function squeeze(x: Tensor, axis?: number): Tensor {
  const { shape } = checkTensor("squeeze", x);
  if (axis === undefined)
    return reshape(
      x,
      shape.filter((length) => length !== 1),
    );
  const at = resolveAxis("squeeze", shape, axis);
  if (shape[at] !== 1) throw new Error(`squeeze: axis ${axis} of shape ${showShape(shape)} does not have size 1`);
  return reshape(x, shape.toSpliced(at, 1));
}

/** Swaps two axes, by default the last two. */
export function transpose(x: Tensor, axis: number = -2, otherAxis: number = -1): Tensor {
  const [a, b] = [axis, otherAxis].map((given) => resolveAxis("transpose", checkTensor("transpose", x).shape, given));
  const swap = (sizes: Shape): number[] => sizes.with(a, sizes[b]).with(b, sizes[a]);
  const value = readStrided(x.data, swap(x.shape), swap(stridesOf(x.shape)));
  return record("transpose", value, [x], [(g) => transpose(g, a, b)]);
}

/** Puts the axes in a new order: axis `i` of the result is axis `order[i]` of `x`. */
export function permute(x: Tensor, order: readonly number[]): Tensor {
  const { shape } = checkTensor("permute", x);
  const axes = Array.isArray(order) ? order.map((axis) => resolveAxis("permute", shape, axis)) : null;
  if (axes?.length !== shape.length || new Set(axes).size < axes.length) {
    throw new Error(`permute: shape ${showShape(shape)} needs a list that names each of its ${shape.length} axes once`);
  }
  const reorder = (sizes: Shape): number[] => axes.map((axis) => sizes[axis]);
  const undone = axes.map((_, axis) => axes.indexOf(axis));
  const value = readStrided(x.data, reorder(shape), reorder(stridesOf(shape)));
  return record("permute", value, [x], [(g) => permute(g, undone)]);
}

/** Repeats `x` to fill `shape`. The backward loop sums the copies' gradients, as it does for every broadcast. */
export function broadcastTo(x: Tensor, shape: Shape): Tensor {
  checkTensor("broadcastTo", x);
  checkShape("broadcastTo", shape);
  if (!sameShape(broadcastShapes("broadcastTo", [x.shape, shape]), shape)) {
    throw new Error(`broadcastTo: shape ${showShape(x.shape)} does not fit into ${showShape(shape)}`);
  }
  const strides = broadcastStrides(x.shape, shape.length);
  const value = x.size === sizeOf(shape) ? new Tensor(x, [...shape]) : readStrided(x.data, [...shape], strides);
  return record("broadcastTo", value, [x], [(g) => g]);
}
