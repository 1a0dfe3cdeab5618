// Ops that work on each number alone. Under each forward line stands its derivative: `g` is ∂loss/∂y.
// A derivative may answer in the broadcast shape; the backward loop sums it down to the input's.

import { describe } from "../checks.js";
import { full } from "../create.js";
import { allocate, type Dtype, widest } from "../data.js";
import { type Derivative, record } from "../graph.js";
import { checkTensor } from "../misuse.js";
import { broadcastShapes } from "../shape.js";
import { Tensor } from "../tensor.js";
import { map, plus, stretched, times, zip } from "./loops.js";

/** Either side of a binary op. A plain number takes the dtype of the tensor beside it. */
export type Operand = Tensor | number;

export function asTensors(a: Operand, b: Operand): [Tensor, Tensor] {
  const lift = (operand: Operand, other: Operand): Tensor => {
    if (operand instanceof Tensor) return operand;
    if (typeof operand !== "number")
      throw new Error(`expected a tensor or a number, not ${describe(operand)}; tensor(values) makes one`);
    return full([], operand, { dtype: other instanceof Tensor ? other.dtype : "float32" });
  };
  return [lift(a, b), lift(b, a)];
}

/** a + b, broadcast. */
export function add(left: Operand, right: Operand): Tensor;
/** The sum of all the terms, broadcast. */
export function add(left: Operand, right: Operand, ...more: Operand[]): Tensor;
export function add(left: Operand, right: Operand, ...more: Operand[]): Tensor {
  if (more.length > 0) return more.reduce<Tensor>((total, term) => add(total, term), add(left, right));
  const [a, b] = asTensors(left, right);
  const value = zip("add", a, b, plus);
  return record("add", value, [a, b], [(g) => g, (g) => g]);
}

/** a − b, broadcast. */
export function sub(left: Operand, right: Operand): Tensor {
  const [a, b] = asTensors(left, right);
  const value = zip("sub", a, b, (p, q) => p - q);
  return record("sub", value, [a, b], [(g) => g, (g) => neg(g)]);
}

/** a · b, number by number, broadcast. */
export function mul(left: Operand, right: Operand): Tensor {
  const [a, b] = asTensors(left, right);
  const value = zip("mul", a, b, times);
  return record("mul", value, [a, b], [(g) => mul(g, b), (g) => mul(g, a)]);
}

/** a / b, broadcast. */
export function div(left: Operand, right: Operand): Tensor {
  const [a, b] = asTensors(left, right);
  const value = zip("div", a, b, (p, q) => p / q);
  return record("div", value, [a, b], [(g) => div(g, b), (g, y) => neg(div(mul(g, y), b))]);
}

/** −x. */
export function neg(x: Tensor): Tensor {
  const value = map("neg", x, (v) => -v);
  return record("neg", value, [x], [(g) => neg(g)]);
}

/** e to the power x. */
export function exp(x: Tensor): Tensor {
  const value = map("exp", x, Math.exp);
  return record("exp", value, [x], [(g, y) => mul(g, y)]);
}

/** The natural logarithm. */
export function log(x: Tensor): Tensor {
  const value = map("log", x, Math.log);
  return record("log", value, [x], [(g) => div(g, x)]);
}

/** The hyperbolic tangent, between −1 and 1. */
export function tanh(x: Tensor): Tensor {
  const value = map("tanh", x, Math.tanh);
  return record("tanh", value, [x], [(g, y) => mul(g, sub(1, mul(y, y)))]);
}

/** 1 / (1 + e^−x), between 0 and 1. */
export function sigmoid(x: Tensor): Tensor {
  const value = map("sigmoid", x, (v) => 1 / (1 + Math.exp(-v)));
  return record("sigmoid", value, [x], [(g, y) => mul(g, mul(y, sub(1, y)))]);
}

/** max(x, 0). Its gradient at 0 is 0. */
export function relu(x: Tensor): Tensor {
  const value = map("relu", x, (v) => Math.max(v, 0));
  return record("relu", value, [x], [(g) => where(value, g, 0)]);
}

/** `ifTrue` where `condition` is not 0 and `ifFalse` elsewhere, broadcast. What is not chosen may be NaN. */
export function where(condition: Tensor, ifTrue: Operand, ifFalse: Operand): Tensor {
  const [a, b] = asTensors(ifTrue, ifFalse);
  const shape = broadcastShapes("where", [checkTensor("where", condition).shape, a.shape, b.shape]);
  const [chosen, first, second] = [condition, a, b].map((x) => stretched(x, shape));
  const data = allocate(widest([a, b]), chosen.length);
  for (let i = 0; i < data.length; i++) data[i] = chosen[i] !== 0 ? first[i] : second[i];
  const toCondition: Derivative = () => map("where", condition, () => 0);
  const toA: Derivative = (g) => where(condition, g, 0);
  const toB: Derivative = (g) => where(condition, 0, g);
  return record("where", new Tensor(data, shape), [condition, a, b], [toCondition, toA, toB]);
}

/** The same numbers in another precision. */
export function cast(x: Tensor, dtype: Dtype): Tensor {
  if (checkTensor("cast", x).dtype === dtype) return x;
  const data = allocate(dtype, x.size);
  data.set(x.data);
  return record("cast", new Tensor(data, x.shape), [x], [(g) => g]);
}

/** `x` with 0 for each -Infinity, for where subtracting it or multiplying it by 0 would give NaN. */
export function zeroIfForbidden(x: Tensor): Tensor {
  const isAllowed = map("where", x, (v) => (v === -Infinity ? 0 : 1));
  return where(isAllowed, x, 0);
}
