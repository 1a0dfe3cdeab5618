// Step 7. The loss
// Guide: chapter 2, "From scores to a loss" (docs/guide/2-paths.md)
// Guide: chapter 6 (docs/guide/6-backward.md)
//
// The correct path for a sentence is called the gold path. For "Ada Lovelace joined" it is Person Person Other.
// A path's probability is exp(its score) / Z, and the loss is minus the log of the gold path's probability. Simplify
// that formula until it needs only logZ and pathScore. Your `backward` can then find all of the CRF's gradients.
//
// The gradient of log Z at emissions[t][k] is the probability that word t has the tag k, which is called a marginal.
import { sub } from "./01-values.js";
import { backward } from "./02-backward.js";
import { pathScore } from "./05-path-score.js";
import { logZ } from "./06-forward.js";

/** The loss, as a Value. `gold` has the correct tag for each word. `crf` holds Values, as in step 5. */
export function loss(crf, gold) {
  throw new Error("not written yet");
}

/** The probability of each tag at each word: plain numbers, [words][tags]. The Values in `crf` start with grad 0. */
export function marginals(crf) {
  throw new Error("not written yet");
}
