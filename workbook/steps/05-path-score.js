// Step 5. The score of a path
// Guide: chapter 4, "A path's score is a sum" (docs/guide/2-paths.md)
//
// A path gives each word a tag, as a plain number from 0. Its score is the sum of the scores that it uses. From here
// on, `crf` is an object of four tables of scores, for a sentence of one or more words:
//
//   crf.emissions    [words][tags]   emissions[t][k] is for giving word t the tag k
//   crf.transitions  [tags][tags]    transitions[from][to] is for the tag `to` straight after the tag `from`
//   crf.start        [tags]          for the first word's tag
//   crf.end          [tags]          for the last word's tag
//
// Here each score is a Value. Use your `add`, not +, so that the sum remembers its terms.
import { add } from "./01-values.js";

/** The score of path[words], as a Value. */
export function pathScore(crf, path) {
  throw new Error("not written yet");
}
