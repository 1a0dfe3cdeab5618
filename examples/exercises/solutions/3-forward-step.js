// A solution to exercise 3: one step of the forward algorithm.
import { checkForwardStep, logsumexp } from "../checks.js";

/**
 * `previous[i]` stands for all the paths so far that end in tag i, and `obs[j]` is the next word's emission for tag j.
 * With `transitions[i][j]`, return the new `previous`. These are plain arrays, and `logsumexp` takes a plain list.
 */
function forwardStep(previous, obs, transitions) {
  return obs.map((_, j) => logsumexp(previous.map((_, i) => previous[i] + obs[j] + transitions[i][j])));
}

checkForwardStep(forwardStep);
