// Comparisons give 1 for true and 0 for false, which is what `where` takes. They have no gradient. The ops that
// choose between numbers send the gradient to the one that they chose.
import { record } from "../graph.js";
import { checkTensor } from "../misuse.js";
import type { Tensor } from "../tensor.js";
import { add, asTensors, mul, type Operand, where } from "./elementwise.js";
import { elementwise } from "./loops.js";

/** Where a = b. */
export function eq(a: Operand, b: Operand): Tensor {
  return elementwise("eq", ...asTensors(a, b));
}

/** Where a ≠ b. */
export function ne(a: Operand, b: Operand): Tensor {
  return elementwise("ne", ...asTensors(a, b));
}

/** Where a < b. */
export function lt(a: Operand, b: Operand): Tensor {
  return elementwise("lt", ...asTensors(a, b));
}

/** Where a ≤ b. */
export function le(a: Operand, b: Operand): Tensor {
  return elementwise("le", ...asTensors(a, b));
}

/** Where a > b. */
export function gt(a: Operand, b: Operand): Tensor {
  return elementwise("gt", ...asTensors(a, b));
}

/** Where a ≥ b. */
export function ge(a: Operand, b: Operand): Tensor {
  return elementwise("ge", ...asTensors(a, b));
}

/** The larger of a and b, broadcast. At a tie each gets half of the gradient, as in PyTorch. */
export function maximum(a: Operand, b: Operand): Tensor {
  return choose("maximum", a, b);
}

/** The smaller of a and b, likewise. */
export function minimum(a: Operand, b: Operand): Tensor {
  return choose("minimum", a, b);
}

function choose(op: "maximum" | "minimum", left: Operand, right: Operand): Tensor {
  const [a, b] = asTensors(left, right);
  const value = elementwise(op, a, b);
  const against = (other: Tensor, g: Tensor): Tensor => {
    const part = where(eq(a, b), 0.5, ne(value, other));
    return mul(where(part, g, 0), part); // the loser gets 0 even of an infinite gradient
  };
  return record(op, value, [a, b], [(g) => against(b, g), (g) => against(a, g)]);
}

/** `x`, raised to `min` and lowered to `max`. Either bound may be left out. At a bound, `x` gets the gradient. */
export function clamp(x: Tensor, min?: Operand | null, max?: Operand | null): Tensor {
  checkTensor("clamp", x);
  if (min == null && max == null) throw new Error("clamp: give a bound, as in clamp(x, 0, 1) or clamp(x, null, 1)");
  // A bound that is NaN takes over too, so that it cannot go unnoticed.
  const limit = (y: Tensor, bound: Operand, isPast: typeof lt): Tensor =>
    where(add(isPast(y, bound), ne(bound, bound)), bound, y);
  const raised = min == null ? x : limit(x, min, lt);
  return max == null ? raised : limit(raised, max, gt);
}

/** |x|. Its gradient at 0 is 0. */
export function abs(x: Tensor): Tensor {
  const value = elementwise("abs", x);
  return record("abs", value, [x], [(g) => mul(g, elementwise("sign", x))]);
}
