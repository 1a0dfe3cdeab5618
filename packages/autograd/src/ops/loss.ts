import { checkNumber } from "../checks.js";
import { checkTensor } from "../misuse.js";
import { checkOptions } from "../options.js";
import { sameShape, showShape } from "../shape.js";
import type { Tensor } from "../tensor.js";
import { div, sub, zeroIfForbidden } from "./elementwise.js";
import { logsumexp, sum } from "./reduce.js";
import { reshape } from "./reshape.js";
import { checkedIndices, gather, indexTensor, lookup, moveRows } from "./rows.js";

/** What to do with the losses of a batch: add them, average them, or keep them apart. */
export type Reduction = "sum" | "mean" | "none";

export function reduceLosses(losses: Tensor, reduction: Reduction): Tensor {
  if (reduction === "none") return losses;
  if (reduction === "sum") return sum(losses);
  if (reduction === "mean") return div(sum(losses), Math.max(losses.size, 1));
  throw new Error(`reduction must be "sum", "mean" or "none", not "${reduction}"`);
}

/** How to compute `crossEntropy`. */
export interface CrossEntropyOptions {
  /** Default: `"mean"`, over the items that are not ignored. */
  reduction?: Reduction;
  /** An item with this target has no loss, and its logits are not read. Default: −100, as in PyTorch. */
  ignoreIndex?: number;
}

/** −log softmax(logits)[target] for each row of `[items, classes]`. */
export function crossEntropy(
  logits: Tensor,
  targets: readonly number[] | Tensor,
  options: CrossEntropyOptions = {},
): Tensor {
  const { reduction = "mean", ignoreIndex = -100 } = checkOptions("crossEntropy", options, [
    "reduction",
    "ignoreIndex",
  ]);
  checkNumber("crossEntropy: ignoreIndex", ignoreIndex);
  const { data, shape, size: items } = indexTensor(targets);
  if (checkTensor("crossEntropy", logits).shape.length !== 2 || !sameShape(shape, [logits.shape[0]])) {
    throw new Error(`crossEntropy: logits of ${showShape(logits.shape)} do not fit ${items} targets`);
  }
  const kept = Array.from(data.keys()).filter((item) => data[item] !== ignoreIndex);
  const classes = checkedIndices(
    "crossEntropy",
    kept.map((item) => data[item]),
    logits.shape,
    1,
  );
  const scores = kept.length < items ? lookup(logits, kept) : logits; // [kept, classes]
  const ofTargets = gather(scores, 1, reshape(indexTensor(classes), [kept.length, 1]));
  const losses = sub(zeroIfForbidden(logsumexp(scores, 1)), reshape(ofTargets, [kept.length]));
  return reduction === "none" ? moveRows(losses, { to: kept }, items) : reduceLosses(losses, reduction);
}
