// Exercise 6: the best path, from a gradient. Read docs/guide/7-same-loop.md first.
// Edit this file until `node examples/exercises/6-viterbi.js` says that it is solved.
import * as ops from "backtag/autograd";
import { checkViterbi } from "./checks.js";

/** From tensors of [word, tag] and [from, to], return a table of [word][tag] with 1 on the best path and 0 elsewhere. */
function markBestPath(emissions, transitions) {
  // Your turn. Here the gradient is shared among all the paths. Make it follow just one.
  const [first, ...rest] = ops.unstack(emissions);
  let previous = first;
  for (const obs of rest) {
    const scores = ops.add(ops.add(ops.unsqueeze(previous, 1), ops.unsqueeze(obs, 0)), transitions); // [from, to]
    previous = ops.logsumexp(scores, 0);
  }
  const [gradient] = ops.grad(ops.logsumexp(previous), [emissions]);
  return gradient.toArray();
}

checkViterbi(markBestPath);
