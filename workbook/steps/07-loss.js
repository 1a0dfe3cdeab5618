// Step 7. The loss
// Guide: chapter 4, "From scores to a loss" (docs/guide/2-paths.md), and chapter 6
//
// A path's probability is exp(its score) / Z. The loss is minus the log of the probability of `gold`, the right path.
// Write it with no exp and no log. You now have a CRF's gradients too, without having derived one of them.
//
// The gradient of log Z alone has a meaning: at emissions[t][k] it is the probability that word t has the tag k.
import { sub } from "./01-values.js";
import { backward } from "./02-backward.js";
import { pathScore } from "./05-path-score.js";
import { logZ } from "./06-forward.js";

/** The loss for gold[words], as a Value. `crf` holds Values, as in step 5. */
export function loss(crf, gold) {
  throw new Error("not written yet");
}

/** The probability of each tag at each word: plain numbers, [words][tags]. The Values in `crf` start with grad 0. */
export function marginals(crf) {
  throw new Error("not written yet");
}
