// A quicker step for the loop in forward.ts. As it is written there, a step makes tags² scores for each sentence, and
// the graph keeps them. But `obs` is the same wherever a path came from, so it can be added after the merge. What is
// left is a matrix product in log space, `logMatmulExp`, which is a fused op and keeps no such table.
import { add, logsumexp, max, type Tensor } from "@backtag/autograd";
import { isGradEnabled, productWith, usesFusedOps } from "@backtag/autograd/internal";
import { hasEdges } from "./chain.js";
import { ALL_PATHS, BEST_PATH, type Semiring } from "./semiring.js";

type Step = (previous: Tensor, obs: Tensor) => Tensor;

/** A step with fewer scores than this gains little, so its graph shows the step as it is written. */
const FEWEST_SCORES = 32;

/** The fused step for a loop that begins with `first`, of `[batch, tags]`. Null if the plain step should be used. */
export function fusedStepFor(first: Tensor, transitions: Tensor, semiring: Semiring): Step | null {
  const isUsual = (semiring === ALL_PATHS || semiring === BEST_PATH) && !hasEdges(transitions);
  const isSmall = first.shape[0] * transitions.size < FEWEST_SCORES && isGradEnabled();
  if (!usesFusedOps() || !isUsual || isSmall) return null;
  const timesTransitions = productWith(transitions, semiring === ALL_PATHS ? logsumexp : max);
  return (previous, obs) => add(timesTransitions(previous), obs);
}
