// The forward algorithm does not return each step's `scores`. A semiring that wraps the given one can collect them.
import type { Tensor } from "@backtag/autograd";
import type { ChainScores } from "./chain.js";
import { forwardAlgorithm, type Trellis } from "./forward.js";
import { ALL_PATHS, type Semiring } from "./semiring.js";

/** The forward algorithm, with each step's `scores`, of `[batch, from, to]`. */
export function traceForward(chain: ChainScores, semiring: Semiring = ALL_PATHS): Trellis & { scoreTables: Tensor[] } {
  const scoreTables: Tensor[] = [];
  const merge = (scores: Tensor, axis: number): Tensor => {
    if (scores.shape.length === 3) scoreTables.push(scores);
    return semiring.merge(scores, axis);
  };
  return { ...forwardAlgorithm(chain, { ...semiring, merge }), scoreTables };
}
