// A fused step for the loop in forward.ts. As written, a step makes tags² scores for each sentence and the graph keeps
// them. But `obs` is the same wherever a path came from, so it can be added after the merge, and what is left is a
// matrix product in log space: an op whose kernel and derivative are written by hand, and which keeps no such table.
// Where no gradient is wanted, sweep.ts takes the whole loop.
import { add, logsumexp, max, type Tensor } from "@backtag/autograd";
import { accelerate, productBy, standIn } from "@backtag/autograd/fast";
import { isRecorded } from "@backtag/autograd/internal";
import { forwardOrFail, step } from "../forward.js";
import { ALL_PATHS, BEST_PATH } from "../semiring.js";
import { sweep } from "./sweep.js";

const MERGES = new Map([
  [ALL_PATHS, logsumexp],
  [BEST_PATH, max],
]);

/** A step with fewer scores than this gains little, so its gradient comes from the loop as it is written. */
const FEWEST_SCORES = 32;

/** A loop's transitions need to be prepared only once. */
const loops = new WeakMap<Tensor, { began: number; times: ReturnType<typeof productBy> }>();

accelerate(step, (previous, obs, transitions, semiring) => {
  const merge = MERGES.get(semiring);
  const isSmall = previous.shape[0] * transitions.size < FEWEST_SCORES;
  if (!merge || transitions.shape.length > 2 || (isSmall && isRecorded([previous, obs, transitions]))) return null;
  // A loop cuts all its `obs` before its first step, so a younger one belongs to another loop.
  let loop = loops.get(transitions);
  if (!loop || obs.id > loop.began) {
    loop = { began: previous.id, times: productBy(transitions, merge) };
    loops.set(transitions, loop);
  }
  const merged = loop.times(previous);
  return merged && standIn(add(merged, obs), () => step.plain(previous, obs, transitions, semiring));
});

accelerate(forwardOrFail, (chain, semiring = ALL_PATHS) => {
  const { emissions, transitions, start, end, lengths } = chain;
  const isUsual = MERGES.has(semiring) && transitions.shape.length === 2 && !lengths.includes(0);
  return isUsual && !isRecorded([emissions, transitions, start, end]) ? sweep(chain, semiring === ALL_PATHS) : null;
});
