// Step 7. The loss: a solution
import { sub } from "./01-values.js";
import { backward } from "./02-backward.js";
import { pathScore } from "./05-path-score.js";
import { logZ } from "./06-forward.js";

/** The loss, as a Value. `gold` has the correct tag for each word. `crf` holds Values, as in step 5. */
export function loss(crf, gold) {
  return sub(logZ(crf), pathScore(crf, gold));
}

/** The probability of each tag at each word: plain numbers, [words][tags]. The Values in `crf` start with grad 0. */
export function marginals(crf) {
  backward(logZ(crf));
  return crf.emissions.map((obs) => obs.map((score) => score.grad));
}
