// A solution to exercise 5: marginals as a gradient.
import { grad } from "backtag/autograd";
import { checkMarginals } from "../checks.js";

/**
 * `emissions` is a tensor of [1, words, tags]: a batch of one sentence. Return a tensor of the same shape, with the
 * probability of each tag at each word. Do not call `crf.marginals`: use `grad(output, [input])`, which returns
 * [∂output/∂input], on one of `crf.loss(emissions, paths)`, `crf.score(emissions, paths)` or `crf.logPartition(emissions)`.
 */
function marginals(crf, emissions) {
  const output = crf.logPartition(emissions);
  return grad(output, [emissions])[0];
}

checkMarginals(marginals);
