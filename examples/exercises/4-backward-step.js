// Exercise 4: one step of the backward pass, without autograd. Read docs/guide/6-backward.md first.
// Edit this file until `node examples/exercises/4-backward-step.js` says that it is solved.
import { checkBackwardStep, softmax } from "./checks.js";

/**
 * Going forward, scores[i][j] = previous[i] + obs[j] + transitions[i][j], and the new previous[j] was the logsumexp
 * of column j. Going back, `arrived[j]` is the gradient at the new previous[j].
 * Return the gradient at the old `previous`. These are plain arrays, and `softmax` takes a plain list.
 */
function backwardStep(scores, arrived) {
  const gradient = scores.map(() => 0);
  for (let j = 0; j < arrived.length; j++) {
    // Your turn. Box j must hand on what has arrived. Split it by what, and who gets each part?
    const shares = softmax(scores[j]);
    gradient[j] += shares[j];
  }
  return gradient;
}

checkBackwardStep(backwardStep);
