// Step 9. Viterbi
// Guide: chapter 4 (docs/guide/4-viterbi.md)
//
// To tag a sentence, find the path with the highest score. The Viterbi algorithm is the forward sweep with max in place
// of logsumexp, so previous[j] is the score of the best path so far that ends in tag j. At each word, also record for
// each tag which `from` gave the max. That record is called a back-pointer. After the last word, add the end scores,
// choose the best tag, and follow the back-pointers to the first word.
//
// Every score here is a plain number, as in step 8, and a transition may be -Infinity.
import { scoreTable } from "./08-backward-sweep.js";

/** The index of the largest of some plain numbers. */
const argmax = (numbers) => numbers.indexOf(Math.max(...numbers));

/** The best path: a list of tags, [words]. Where paths tie, any of them will do. */
export function viterbi(crf) {
  throw new Error("not written yet");
}
