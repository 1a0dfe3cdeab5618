// `record` for users' own ops. A derivative that reads numbers gives the right gradient, but the gradient of that
// gradient would be wrong. We cannot see how a derivative is written, so its author has to say that it is made of ops.
import { densify } from "./gradient.js";
import { type Derivatives, type Gradient, isGradEnabled, record as recordOp } from "./graph.js";
import { checkTensor } from "./misuse.js";
import { checkedIndices } from "./ops/rows.js";
import { checkOptions } from "./options.js";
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
  const guard = (share: Gradient, input: Tensor, g: Tensor, y: Tensor): Gradient => {
    // The backward loop has a message for a share that is no gradient.
    if (!input?.requiresGrad || !(share instanceof Tensor || share?.rows)) return share;
    if (!(share instanceof Tensor)) checkedIndices(name, share.rows, input);
    return higherOrder || !isGradEnabled() ? share : recordOp(name, densify(share, input.shape), [g, y], refuse);
  };
  const guarded: Derivatives =
    typeof derivatives === "function"
      ? (g, y) => Array.from(derivatives(g, y), (share, i) => guard(share, inputs[i], g, y))
      : derivatives.map((derivative, i) => (g, y) => guard(derivative(g, y), inputs[i], g, y));
  return recordOp(name, value, inputs, guarded);
}
