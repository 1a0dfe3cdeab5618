// Step 6. The forward sweep
// Guide: chapter 5 (docs/guide/3-forward.md)
//
// log Z is the logsumexp of the scores of all paths, and there are too many to list. But paths that reach the same tag
// at the same word have the same future, so they can be merged. Keep one Value for each tag: previous[j] is the
// logsumexp of the scores of all the paths so far that end in tag j. With `obs` for the next word's emissions:
//
//   scores[from][to] = previous[from] + obs[to] + transitions[from][to]
//
// The next `previous` merges all the ways into each tag. Every score here is a Value, and `crf` is as in step 5.
import { add } from "./01-values.js";
import { logsumexp } from "./03-logsumexp.js";

/** From previous[tags], obs[tags] and transitions[from][to], the next `previous`: a new list of Values, [tags]. */
export function forwardStep(previous, obs, transitions) {
  throw new Error("not written yet");
}

/** log Z, as a Value. Think what `previous` is at the first word, and what is left to add after the last. */
export function logZ(crf) {
  throw new Error("not written yet");
}
