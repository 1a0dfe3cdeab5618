// Step 8. The backward sweep, by hand
// Guide: chapter 6, from "Back through the last merge" to "Minus gold" (docs/guide/6-backward.md)
//
// In step 7, `backward` found the gradients for you. Now find them by hand. Every score here is a PLAIN NUMBER, and
// there is no graph. The loss is log Z minus the gold path's score, so the work has two parts, each with its own check.
//
// Part one is the gradient of log Z:
//   1. Sweep forward as in step 6, and keep the `scores` table that leads to each word after the first.
//   2. log Z is logsumexp(previous + end). It splits its gradient of 1 among the last word's tags, by their shares.
//   3. Go back one word at a time. Each column of `scores` went into one logsumexp, which splits the gradient that has
//      arrived for that tag among the column's cells. That is backwardStep.
//   4. Each cell was a sum, so it copies its gradient to its three terms. A term that several cells used collects
//      from them all: previous[from] from its row, obs[to] from its column, and a transition from every word.
//
// Part two is minus gold: take 1 off a score's gradient each time that the gold path uses that score.
//
// A transition that the gold path does not use may be -Infinity. `merge` and `softmax` below handle that.
import { Value } from "./01-values.js";
import { logsumexp } from "./03-logsumexp.js";

/** The logsumexp of a list of plain numbers, as a plain number. */
const merge = (numbers) => logsumexp(numbers.map((x) => new Value(x))).data;

/** Each number's share of that logsumexp, as a list of plain numbers. -Infinity has the share 0. */
const softmax = (numbers) => numbers.map((x) => (x === -Infinity ? 0 : Math.exp(x - merge(numbers))));

/** Step 6's table scores[from][to], from previous[tags], obs[tags] and transitions[from][to]. */
export function scoreTable(previous, obs, transitions) {
  throw new Error("not written yet");
}

/** The gradient at scores[from][to], as a table. arriving[to] is the gradient at the logsumexp of column `to`. */
export function backwardStep(scores, arriving) {
  throw new Error("not written yet");
}

/** Part one. The gradient of log Z: { emissions, transitions, start, end }, each shaped like that table in `crf`. */
export function logZGradients(crf) {
  throw new Error("not written yet");
}

/** Part two. The gradient of the loss for the correct tags gold[words], in the same form. Call logZGradients first. */
export function lossGradients(crf, gold) {
  throw new Error("not written yet");
}
