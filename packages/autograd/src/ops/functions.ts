// More ops that work on each number alone, in the manner of elementwise.ts.
import { record } from "../graph.js";
import { checkTensor } from "../misuse.js";
import type { Tensor } from "../tensor.js";
import { add, asTensors, div, exp, mul, neg, type Operand, sub, zeroIfForbidden } from "./elementwise.js";
import { elementwise } from "./loops.js";

/** A copy, which passes its gradient on to `x`. */
export function clone(x: Tensor): Tensor {
  const value = elementwise("copy", checkTensor("clone", x));
  return record("clone", value, [x], [(g) => g]);
}

/** log(1 + x), which stays exact where x is tiny. */
export function log1p(x: Tensor): Tensor {
  const value = elementwise("log1p", x);
  return record("log1p", value, [x], [(g) => div(g, add(x, 1))]);
}

/** log(exp(a) + exp(b)), broadcast. As with `logsumexp`, two of -Infinity give -Infinity, with gradient 0. */
export function logaddexp(left: Operand, right: Operand): Tensor {
  const [a, b] = asTensors(left, right);
  const value = elementwise("logaddexp", a, b);
  const weightOf = (x: Tensor, y: Tensor): Tensor => exp(sub(x, zeroIfForbidden(y)));
  return record("logaddexp", value, [a, b], [(g, y) => mul(g, weightOf(a, y)), (g, y) => mul(g, weightOf(b, y))]);
}

/** The sine, of radians. */
export function sin(x: Tensor): Tensor {
  const value = elementwise("sin", x);
  return record("sin", value, [x], [(g) => mul(g, cos(x))]);
}

/** The cosine, of radians. */
export function cos(x: Tensor): Tensor {
  const value = elementwise("cos", x);
  return record("cos", value, [x], [(g) => mul(g, neg(sin(x)))]);
}

/** x · Φ(x), where Φ is the standard normal distribution. This is the exact form, not the one made of tanh. */
export function gelu(x: Tensor): Tensor {
  const value = elementwise("gelu", x);
  return record("gelu", value, [x], [(g) => mul(g, geluSlope(x))]);
}

/** Φ(x) + x · Φ′(x). Its own slope is (2 − x²) · Φ′(x). */
function geluSlope(x: Tensor): Tensor {
  const value = elementwise("geluSlope", x);
  const density = (): Tensor => div(exp(mul(mul(x, x), -0.5)), Math.sqrt(2 * Math.PI));
  return record("geluSlope", value, [x], [(g) => mul(g, mul(sub(2, mul(x, x)), density()))]);
}
