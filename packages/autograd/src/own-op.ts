// `record` for users' own ops. A derivative that reads numbers gives the right gradient, but the gradient of that
// gradient would be wrong. We cannot see how a derivative is written, so its author has to say that it is made of ops.
import { densify } from "./gradient.js";
import { type Derivatives, type Gradient, isGradEnabled, record as recordOp, type SparseRows } from "./graph.js";
import { currentArena, withoutArena } from "./kernels/arena.js";
import { checkTensor } from "./misuse.js";
import { clone } from "./ops/functions.js";
import { checkedIndices } from "./ops/rows.js";
import { checkOptions } from "./options.js";
import { sameShape, showShape } from "./shape.js";
import { Tensor } from "./tensor.js";

/** What an op of your own can do. */
export interface RecordOptions {
  /** Says that the derivatives are made only of ops, so that they can be differentiated again. Default: false. */
  higherOrder?: boolean;
}

/**
 * Puts a computed `value` into the graph, as every op does at its end. Give one derivative for each input, or one
 * function that returns them all.
 */
export function record(
  name: string,
  value: Tensor,
  inputs: readonly Tensor[],
  derivatives: Derivatives,
  options: RecordOptions = {},
): Tensor {
  const { higherOrder = false } = checkOptions("record", options, ["higherOrder"]);
  if (!Array.isArray(inputs)) throw new Error("record: the inputs come as a list, as in record(name, value, [x], [f])");
  for (const x of [value, ...inputs]) checkTensor(name, x);
  const refuse = (): never => {
    throw new Error(
      `${name}: its derivative cannot be differentiated again; write it with ops, and pass { higherOrder: true } to record`,
    );
  };
  const guard = (term: Gradient, input: Tensor, g: Tensor, y: Tensor): Gradient => {
    // The backward loop has a message for a result that is no gradient.
    if (!input?.requiresGrad || !(term instanceof Tensor || term?.rows)) return term;
    const checked = term instanceof Tensor ? term : checkedRows(name, term, input);
    return higherOrder || !isGradEnabled() ? checked : recordOp(name, densify(checked, input.shape), [g, y], refuse);
  };
  const guarded: Derivatives =
    typeof derivatives === "function"
      ? (g, y) => Array.from(outsideTemporaries(derivatives, g, y), (term, i) => guard(term, inputs[i], g, y))
      : derivatives.map((derivative, i) => (g, y) => guard(outsideTemporaries(derivative, g, y), inputs[i], g, y));
  return recordOp(name, value, inputs, guarded);
}

/** A user's derivative may keep `g`, or a tensor that it makes, so these must not end with the backward pass. */
function outsideTemporaries<Result>(derive: (g: Tensor, y: Tensor) => Result, g: Tensor, y: Tensor): Result {
  return currentArena()?.isTemporary ? withoutArena(() => derive(clone(g), y)) : derive(g, y);
}

function checkedRows(op: string, { rows, values }: SparseRows, input: Tensor): SparseRows {
  const checked = checkedIndices(op, rows, input.shape);
  const shape = input.shape.with(0, checked.length);
  if (sameShape(checkTensor(op, values).shape, shape)) return { rows: checked, values };
  throw new Error(`${op}: ${checked.length} rows need values of ${showShape(shape)}, not ${showShape(values.shape)}`);
}
