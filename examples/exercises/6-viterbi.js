// Exercise 6: the best path, from a gradient. Read docs/guide/7-same-loop.md first.
// Edit this file until `node examples/exercises/6-viterbi.js` says that it is solved.
import * as ops from "backtag/autograd";
import { checkViterbi } from "./checks.js";

/** From tensors of [word, tag] and [from, to], return the best path: a plain list with a tag for each word. */
function bestPath(emissions, transitions) {
  // Your turn. This picks the likeliest tag of each word. Change it so that the gradient marks one whole path.
  const [first, ...rest] = ops.unstack(emissions);
  let previous = first;
  for (const obs of rest) {
    const scores = ops.add(ops.add(ops.unsqueeze(previous, 1), ops.unsqueeze(obs, 0)), transitions); // [from, to]
    previous = ops.logsumexp(scores, 0);
  }
  const [gradient] = ops.grad(ops.logsumexp(previous), [emissions]);
  return gradient.toArray().map((row) => row.indexOf(Math.max(...row)));
}

checkViterbi(bestPath);
