// Exercise 5: marginals as a gradient. Read docs/guide/6-backward.md first.
// Edit this file until `node examples/exercises/5-marginals.js` says that it is solved.
import { grad } from "backtag/autograd";
import { checkMarginals } from "./checks.js";

/**
 * `emissions` is a tensor of [1, words, tags]: a batch of one sentence. Return a tensor of the same shape, with the
 * probability of each tag at each word. Do not call `crf.marginals`: use `grad(output, [input])`, which returns
 * [∂output/∂input], on one of `crf.loss(emissions, paths)`, `crf.score(emissions, paths)` or `crf.logPartition(emissions)`.
 */
function marginals(crf, emissions) {
  // Your turn. This is the gradient of the loss, for a gold path that was made up.
  const output = crf.loss(emissions, [[1, 1, 0]]);
  return grad(output, [emissions])[0];
}

checkMarginals(marginals);
