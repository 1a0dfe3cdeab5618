// Step 5. The score of a path
// Guide: chapter 2, "A path's score is a sum" (docs/guide/2-paths.md)
//
// A path gives each word a tag, and a tag is a plain number from 0. With the tags Other (0) and Person (1), the path
// [1, 1, 0] tags "Ada Lovelace joined" as Person Person Other. A path's score is the sum of the scores that it uses.
//
// From here on, `crf` is an object with four tables of scores, for a sentence of one or more words. Brackets give a
// table's shape: [words][tags] is a list with a row for each word, and each row has an entry for each tag.
//
//   crf.emissions    [words][tags]   emissions[t][k] is the score for giving word t the tag k
//   crf.transitions  [tags][tags]    transitions[from][to] is the score for the tag `to` straight after the tag `from`
//   crf.start        [tags]          start[k] is the score for giving the first word the tag k
//   crf.end          [tags]          end[k] is the score for giving the last word the tag k
//
// Here each score is a Value. Use your `add`, not +, so that the sum remembers its terms.
import { add } from "./01-values.js";

/** The score of `path`, which has a tag for each word, as a Value. */
export function pathScore(crf, path) {
  throw new Error("not written yet");
}
