// Step 5. The score of a path: a solution
import { add } from "./01-values.js";

/** The score of `path`, which has a tag for each word, as a Value. */
export function pathScore(crf, path) {
  const { emissions, transitions, start, end } = crf;
  const terms = [start[path[0]], end[path.at(-1)]];
  path.forEach((tag, t) => {
    terms.push(emissions[t][tag]);
    if (t > 0) terms.push(transitions[path[t - 1]][tag]);
  });
  return add(...terms);
}
