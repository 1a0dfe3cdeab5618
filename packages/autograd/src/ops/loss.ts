import { checkTensor } from "../misuse.js";
import { checkOptions } from "../options.js";
import { sameShape, showShape } from "../shape.js";
import type { Tensor } from "../tensor.js";
import { div, neg } from "./elementwise.js";
import { logSoftmax, sum } from "./reduce.js";
import { reshape } from "./reshape.js";
import { checkedIndices, gather, indexTensor } from "./rows.js";

/** What to do with the losses of a batch: add them, average them, or keep them apart. */
export type Reduction = "sum" | "mean" | "none";

export function reduceLosses(losses: Tensor, reduction: Reduction): Tensor {
  if (reduction === "none") return losses;
  if (reduction === "sum") return sum(losses);
  if (reduction === "mean") return div(sum(losses), Math.max(losses.size, 1));
  throw new Error(`reduction must be "sum", "mean" or "none", not "${reduction}"`);
}

/** −log softmax(logits)[target] for each row of `[items, classes]`; averaged by default, as in PyTorch. */
export function crossEntropy(
  logits: Tensor,
  targets: readonly number[] | Tensor,
  options: { reduction?: Reduction } = {},
): Tensor {
  const { reduction = "mean" } = checkOptions("crossEntropy", options, ["reduction"]);
  const indices = indexTensor(targets);
  const items = indices.size;
  if (checkTensor("crossEntropy", logits).shape.length !== 2 || !sameShape(indices.shape, [logits.shape[0]])) {
    throw new Error(`crossEntropy: logits of ${showShape(logits.shape)} do not fit ${items} targets`);
  }
  checkedIndices("crossEntropy", indices.data, logits.shape, 1);
  const picked = gather(logSoftmax(logits), 1, reshape(indices, [items, 1]));
  return reduceLosses(neg(reshape(picked, [items])), reduction);
}
