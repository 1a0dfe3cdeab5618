// Ops that work on each number alone. Under each forward line stands its derivative: `g` is ∂loss/∂y.
// A derivative may answer in the broadcast shape; the backward loop sums it down to the input's.

import { describe } from "../checks.js";
import { zeros } from "../create.js";
import { copyOf, type Dtype, widest } from "../data.js";
import { type Derivative, record } from "../graph.js";
import { checkTensor } from "../misuse.js";
import { Tensor } from "../tensor.js";
import { elementwise } from "./loops.js";

/** Either side of a binary op. A plain number takes the dtype of the tensor beside it. */
export type Operand = Tensor | number;

export function asTensors(a: Operand, b: Operand): [Tensor, Tensor] {
  const lift = (operand: Operand, other: Operand): Tensor => {
    if (operand instanceof Tensor) return operand;
    if (typeof operand !== "number")
      throw new Error(`expected a tensor or a number, not ${describe(operand)}; tensor(values) makes one`);
    const data = other instanceof Tensor && other.dtype === "float64" ? new Float64Array(1) : new Float32Array(1);
    data[0] = operand;
    return new Tensor(data, []);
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
  const value = elementwise("add", a, b);
  return record("add", value, [a, b], [(g) => g, (g) => g]);
}

/** a − b, broadcast. */
export function sub(left: Operand, right: Operand): Tensor {
  const [a, b] = asTensors(left, right);
  const value = elementwise("sub", a, b);
  return record("sub", value, [a, b], [(g) => g, (g) => neg(g)]);
}

/** a · b, number by number, broadcast. */
export function mul(left: Operand, right: Operand): Tensor {
  const [a, b] = asTensors(left, right);
  const value = elementwise("mul", a, b);
  return record("mul", value, [a, b], [(g) => mul(g, b), (g) => mul(g, a)]);
}

/** a / b, broadcast. */
export function div(left: Operand, right: Operand): Tensor {
  const [a, b] = asTensors(left, right);
  const value = elementwise("div", a, b);
  return record("div", value, [a, b], [(g) => div(g, b), (g, y) => neg(div(mul(g, y), b))]);
}

/** −x. */
export function neg(x: Tensor): Tensor {
  const value = elementwise("neg", x);
  return record("neg", value, [x], [(g) => neg(g)]);
}

/** e to the power x. */
export function exp(x: Tensor): Tensor {
  const value = elementwise("exp", x);
  return record("exp", value, [x], [(g, y) => mul(g, y)]);
}

/** The natural logarithm. */
export function log(x: Tensor): Tensor {
  const value = elementwise("log", x);
  return record("log", value, [x], [(g) => div(g, x)]);
}

/** The hyperbolic tangent, between −1 and 1. */
export function tanh(x: Tensor): Tensor {
  const value = elementwise("tanh", x);
  return record("tanh", value, [x], [(g, y) => mul(g, sub(1, mul(y, y)))]);
}

/** 1 / (1 + e^−x), between 0 and 1. */
export function sigmoid(x: Tensor): Tensor {
  const value = elementwise("sigmoid", x);
  return record("sigmoid", value, [x], [(g, y) => mul(g, mul(y, sub(1, y)))]);
}

/** max(x, 0). Its gradient at 0 is 0. */
export function relu(x: Tensor): Tensor {
  const value = elementwise("relu", x);
  return record("relu", value, [x], [(g) => where(value, g, 0)]);
}

/** `ifTrue` where `condition` is not 0 and `ifFalse` elsewhere, broadcast. What is not chosen may be NaN. */
export function where(condition: Tensor, ifTrue: Operand, ifFalse: Operand): Tensor {
  const [a, b] = asTensors(ifTrue, ifFalse);
  const value = cast(elementwise("where", condition, a, b), widest([a, b]));
  const toCondition: Derivative = () => zeros(condition.shape);
  const toA: Derivative = (g) => where(condition, g, 0);
  const toB: Derivative = (g) => where(condition, 0, g);
  return record("where", value, [condition, a, b], [toCondition, toA, toB]);
}

/** The same numbers in another precision. */
export function cast(x: Tensor, dtype: Dtype): Tensor {
  if (checkTensor("cast", x).dtype === dtype) return x;
  return record("cast", new Tensor(copyOf(x.data, dtype), x.shape), [x], [(g) => g]);
}

/** `x` with 0 for each -Infinity, for where subtracting it or multiplying it by 0 would give NaN. */
export function zeroIfForbidden(x: Tensor): Tensor {
  const isAllowed = elementwise("ne", ...asTensors(x, -Infinity));
  return where(isAllowed, x, 0);
}
