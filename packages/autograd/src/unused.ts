// A number that `where` did not choose has no effect on the output, so its gradient is 0. But the op that made it may
// have an infinite slope there, as `log` has at 0, and 0 · Infinity is NaN. So the backward loop keeps a mask of the
// numbers that are used, for as long as the ops work number by number. A gradient that merely happens to be 0 gets
// no such help, since 0 · Infinity can then stand for anything.
import type { GradientSum } from "./gradient.js";
import { type Gradient, noGrad, type Op } from "./graph.js";
import { eq } from "./ops/compare.js";
import { where } from "./ops/elementwise.js";
import { sumTo } from "./ops/reduce.js";
import { broadcastTo } from "./ops/reshape.js";
import { sameShape } from "./shape.js";
import { Tensor } from "./tensor.js";

const NUMBER_BY_NUMBER = new Set(
  `add sub mul div neg exp log log1p logaddexp tanh sigmoid relu gelu sin cos sqrt pow abs maximum minimum cast clone
  where`.split(/\s+/),
);

/** The gradient for input `index` of `y`, with 0 where it is unused. The input's `inbox` learns which numbers are used. */
export function withoutUnused(term: Gradient, y: GradientSum, index: number, inbox: GradientSum): Gradient {
  const { op, shape } = y.owner;
  const used = usedOfInput(op as Op, index, y.used ?? null);
  if (!used || !(term instanceof Tensor) || !sameShape(term.shape, shape)) {
    inbox.used = null;
    return term;
  }
  if (inbox.used !== null) {
    const input = inbox.owner.shape;
    const mask = sameShape(input, shape) ? used : noGrad(() => sumTo(broadcastTo(where(used, 1, 0), shape), input));
    inbox.used = inbox.used ? where(inbox.used, 1, mask) : mask;
  }
  return term.data.includes(NaN) ? where(used, term, 0) : term;
}

function usedOfInput({ name, inputs }: Op, index: number, ofResult: Tensor | null): Tensor | null {
  if (name !== "where" || index === 0) return ofResult && NUMBER_BY_NUMBER.has(name) ? ofResult : null;
  const isChosen = index === 1 ? inputs[0].detach() : eq(inputs[0], 0);
  return ofResult ? where(ofResult, isChosen, 0) : isChosen;
}
