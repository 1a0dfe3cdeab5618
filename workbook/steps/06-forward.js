// Step 6. The forward sweep
// Guide: chapter 3, "One step" (docs/guide/3-forward.md)
//
// log Z is the logsumexp of the scores of all paths, and a long sentence has too many paths to list. But all the paths
// that reach the same tag at the same word can go on in the same ways, so logsumexp can merge them into one number.
// The sweep reads one word at a time, and uses three names. In the step from "Ada" to "Lovelace":
//
//   previous[from]     is the logsumexp of the scores of all the paths so far that give "Ada" the tag `from`
//   obs[to]            is the emission of the next word, "Lovelace", for the tag `to`
//   scores[from][to]   is previous[from] + obs[to] + transitions[from][to]
//
// The new previous[to], for "Lovelace", is the logsumexp of column `to` of `scores`: all the ways into that tag.
// Every score here is a Value, so add with your `add`. `crf` is as in step 5.
import { add } from "./01-values.js";
import { logsumexp } from "./03-logsumexp.js";

/** From previous[tags], obs[tags] and transitions[from][to], the next `previous`: a new list of Values, [tags]. */
export function forwardStep(previous, obs, transitions) {
  throw new Error("not written yet");
}

/** log Z, as a Value. The start scores count at the first word, and the end scores count after the last word. */
export function logZ(crf) {
  throw new Error("not written yet");
}
