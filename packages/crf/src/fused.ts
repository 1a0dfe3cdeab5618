// A quicker step for the loop in forward.ts. As it is written there, a step makes tags² scores for each sentence, and
// the graph keeps them. But `obs` does not depend on the previous tag, so it can be added after the merge. What is
// left is a matrix product in log space, `logMatmulExp`, which is a fused op and keeps no such table.
import { add, logsumexp, max, type Tensor } from "@backtag/autograd";
import { isGradEnabled, productWith, usesFusedOps } from "@backtag/autograd/internal";
import { isPerEdge } from "./chain.js";
import { ALL_PATHS, BEST_PATH, type Semiring } from "./semiring.js";

type Step = (previous: Tensor, obs: Tensor) => Tensor;

/** Fusing gains little on a step with fewer scores than this, so a small graph shows the plain step. */
const MIN_FUSED_SCORES = 32;

/** Returns the fused step for a loop whose first scores are `first`, or null if the plain step should be used. */
export function fusedStepFor(first: Tensor, transitions: Tensor, semiring: Semiring): Step | null {
  const canFuse = (semiring === ALL_PATHS || semiring === BEST_PATH) && !isPerEdge(transitions);
  const isSmall = first.shape[0] * transitions.size < MIN_FUSED_SCORES && isGradEnabled();
  if (!usesFusedOps() || !canFuse || isSmall) return null;
  const timesTransitions = productWith(transitions, semiring === ALL_PATHS ? logsumexp : max);
  return (previous, obs) => add(timesTransitions(previous), obs);
}
