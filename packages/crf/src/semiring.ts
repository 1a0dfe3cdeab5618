import { logsumexp, max, Tensor } from "@backtag/autograd";
import { sameShape, showShape } from "@backtag/autograd/internal";

/** How to merge the paths that meet in one tag. Along a path, scores are always added. */
export interface Semiring {
  /** Reduces `scores` along `axis`, and drops that axis. */
  merge(scores: Tensor, axis: number): Tensor;
  /** What the total is called in a drawing of the graph. */
  label?: string;
}

/** Adding up the paths gives log Z. */
export const ALL_PATHS: Semiring = { merge: logsumexp, label: "log Z" };

/** Keeping only the best path gives its score: the Viterbi algorithm. */
export const BEST_PATH: Semiring = { merge: max, label: "best score" };

/** Calls `semiring.merge` and checks the result's shape, since a wrong shape would broadcast into a wrong answer. */
export function merge(semiring: Semiring, scores: Tensor, axis: number): Tensor {
  if (typeof semiring?.merge !== "function") throw new Error("CRF: a semiring is an object, { merge(scores, axis) }");
  const [merged, shape] = [semiring.merge(scores, axis), scores.shape.toSpliced(axis, 1)];
  if (merged instanceof Tensor && sameShape(merged.shape, shape)) return merged;
  const found = merged instanceof Tensor ? showShape(merged.shape) : merged;
  throw new Error(
    `CRF: merging axis ${axis} of ${showShape(scores.shape)} must give a tensor of ${showShape(shape)}, not ${found}`,
  );
}
