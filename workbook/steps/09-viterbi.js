// Step 9. Viterbi
// Guide: chapter 7, "With max, it is Viterbi" (docs/guide/12-same-loop.md)
//
// To tag a sentence, find the path with the highest score. It is the forward sweep with max for logsumexp, so that
// previous[j] is the score of the best path so far that ends in tag j. At each word, also note for each tag which
// `from` won: its back-pointer. After the last word, choose the best tag, and follow the pointers back.
//
// Every score here is a plain number, as in step 8, and a transition may be -Infinity.
import { scoreTable } from "./08-backward-sweep.js";

/** The index of the largest of some plain numbers. */
const argmax = (numbers) => numbers.indexOf(Math.max(...numbers));

/** The best path: a list of tags, [words]. Where paths tie, any of them will do. */
export function viterbi(crf) {
  throw new Error("not written yet");
}
