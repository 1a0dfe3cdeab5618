// A solution to exercise 4: one step of the backward pass, without autograd.
import { checkBackwardStep, softmax } from "../checks.js";

/**
 * Going forward, scores[i][j] = previous[i] + obs[j] + transitions[i][j], and the new previous[j] was the logsumexp
 * of column j. Going back, `arrived[j]` is the gradient at the new previous[j].
 * Return the gradient at the old `previous`. These are plain arrays, and `softmax` takes a plain list.
 */
function backwardStep(scores, arrived) {
  const gradient = scores.map(() => 0);
  for (let j = 0; j < arrived.length; j++) {
    const shares = softmax(scores.map((row) => row[j]));
    for (const [i, share] of shares.entries()) gradient[i] += arrived[j] * share;
  }
  return gradient;
}

checkBackwardStep(backwardStep);
