// Exercise 3: one step of the forward algorithm. Read docs/guide/5-forward.md first.
// Edit this file until `node examples/exercises/3-forward-step.js` says that it is solved.
import { checkForwardStep, logsumexp } from "./checks.js";

/**
 * `previous[i]` stands for all the paths so far that end in tag i, and `obs[j]` is the next word's emission for tag j.
 * With `transitions[i][j]`, return the new `previous`. These are plain arrays, and `logsumexp` takes a plain list.
 */
function forwardStep(previous, obs, transitions) {
  // Your turn. This knows only one way into tag j: from tag j.
  return obs.map((_, j) => logsumexp([previous[j] + obs[j] + transitions[j][j]]));
}

checkForwardStep(forwardStep);
