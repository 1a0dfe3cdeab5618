// A solution to exercise 2: the score of a path.
import { checkPathScore } from "../checks.js";

/**
 * `path` has a tag, as a number, for each word. `scores` has plain arrays:
 * `emissions[word][tag]`, `transitions[from][to]`, `start[tag]` and `end[tag]`. Return the path's score.
 */
function pathScore(path, scores) {
  let total = scores.start[path[0]] + scores.end[path.at(-1)];
  for (const [t, tag] of path.entries()) {
    total += scores.emissions[t][tag];
    if (t > 0) total += scores.transitions[path[t - 1]][tag];
  }
  return total;
}

checkPathScore(pathScore);
