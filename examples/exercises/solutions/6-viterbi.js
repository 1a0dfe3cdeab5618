// A solution to exercise 6: the best path, from a gradient.
import * as ops from "backtag/autograd";
import { checkViterbi } from "../checks.js";

/** From tensors of [word, tag] and [from, to], return a table of [word][tag] with 1 on the best path and 0 elsewhere. */
function markBestPath(emissions, transitions) {
  const [first, ...rest] = ops.unstack(emissions);
  let previous = first;
  for (const obs of rest) {
    const scores = ops.add(ops.add(ops.unsqueeze(previous, 1), ops.unsqueeze(obs, 0)), transitions); // [from, to]
    previous = ops.max(scores, 0);
  }
  const [gradient] = ops.grad(ops.max(previous), [emissions]);
  return gradient.toArray();
}

checkViterbi(markBestPath);
