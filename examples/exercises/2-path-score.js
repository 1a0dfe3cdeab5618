// Exercise 2: the score of a path. Read docs/guide/4-path-scores.md first.
// Edit this file until `node examples/exercises/2-path-score.js` says that it is solved.
import { checkPathScore } from "./checks.js";

/**
 * `path` has a tag, as a number, for each word. `scores` has plain arrays:
 * `emissions[word][tag]`, `transitions[from][to]`, `start[tag]` and `end[tag]`. Return the path's score.
 */
function pathScore(path, scores) {
  // Your turn. This has only the emissions so far.
  let total = 0;
  for (const [t, tag] of path.entries()) {
    total += scores.emissions[t][tag];
  }
  return total;
}

checkPathScore(pathScore);
