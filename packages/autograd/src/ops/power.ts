import { record } from "../graph.js";
import type { Tensor } from "../tensor.js";
import { abs, eq, ge, gt } from "./compare.js";
import { asTensors, div, log, mul, type Operand, sub, where } from "./elementwise.js";
import { elementwise } from "./loops.js";

/** √x. */
export function sqrt(x: Tensor): Tensor {
  const value = elementwise("sqrt", x);
  return record("sqrt", value, [x], [(g, y) => div(g, mul(y, 2))]);
}

/** a to the power b, broadcast. */
export function pow(base: Operand, exponent: Operand): Tensor {
  const [a, b] = asTensors(base, exponent);
  const value = power(a, b);
  // b · aᵇ⁻¹ and aᵇ · log a. Where a is 0 they can meet 0 · Infinity, and the right answer there is 0.
  const toBase = (g: Tensor): Tensor => {
    const safe = b.data.includes(0) ? where(mul(eq(b, 0), eq(gt(abs(a), 0), 0)), 1, a) : a;
    return mul(g, mul(b, pow(safe, sub(b, 1))));
  };
  const toExponent = (g: Tensor, y: Tensor): Tensor => mul(g, mul(y, log(where(mul(eq(a, 0), ge(b, 0)), 1, a))));
  return record("pow", value, [a, b], [toBase, toExponent]);
}

/** Squares and cubes are the usual powers, and multiplying is many times quicker. */
function power(a: Tensor, b: Tensor): Tensor {
  const exponent = b.shape.length === 0 && b.dtype === a.dtype ? b.item() : Number.NaN;
  if (exponent === 1) return elementwise("copy", a);
  if (exponent === 2) return elementwise("mul", a, a);
  if (exponent === 3) return elementwise("mul", elementwise("mul", a, a), a);
  return elementwise("pow", a, b);
}
