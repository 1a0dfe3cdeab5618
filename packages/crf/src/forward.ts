// The forward algorithm. Every question that this package answers comes from this recurrence, or from its gradient.
import { add, type Tensor, unsqueeze, unstack } from "@backtag/autograd";
import { type Chain, type ChainScores, isPerEdge, makeChain, unlessEnded } from "./chain.js";
import { fusedStepFor } from "./fused.js";
import { ALL_PATHS, merge, type Semiring } from "./semiring.js";

/**
 * Merges all the paths of each sentence, by default with `logsumexp`. Then `previous[j]` is the log of the summed
 * exp(score) of the paths so far that end in tag j, and the total is log Z. The results are float64.
 */
export function forwardAlgorithm(scores: ChainScores, semiring: Semiring = ALL_PATHS): Trellis {
  const { emissions, transitions, start, end, lengths } = makeChain(scores);
  const [first, ...rest] = unstack(emissions, 1).map((obs) => obs.named("obs")); // each is [batch, tags]
  const edges = isPerEdge(transitions) ? unstack(transitions, 1) : []; // each is [batch, from, to]
  let previous = add(start, first).named("previous"); // [batch, tags]
  const table = [previous];
  const fusedStep = fusedStepFor(previous, transitions, semiring); // null unless the step is worth fusing

  for (const [t, obs] of rest.entries()) {
    const next = fusedStep ? fusedStep(previous, obs) : step(previous, obs, edges[t] ?? transitions, semiring);
    previous = unlessEnded(lengths, t + 1, next, previous).named("previous");
    table.push(previous);
  }

  const total = merge(semiring, add(previous, end).named("final"), 1); // [batch]
  // An empty sentence has no tag to start or end with, and scores 0.
  return { table, total: unlessEnded(lengths, 0, total, 0).named(semiring.label ?? "total") };
}

/** Extends every path by one token, and merges the paths that then end in the same tag. */
function step(previous: Tensor, obs: Tensor, transitions: Tensor, semiring: Semiring): Tensor {
  const scores = add(add(column(previous), row(obs)), transitions).named("scores"); // [batch, from, to]
  return merge(semiring, scores, 1); // over `from`, which leaves [batch, to]
}

const column = (x: Tensor): Tensor => unsqueeze(x, 2); // [batch, tags, 1]
const row = (x: Tensor): Tensor => unsqueeze(x, 1); // [batch, 1, tags]

/** The result of the forward algorithm. */
export interface Trellis {
  /** `previous` after each token: `[batch, tags]`. In the padding, a sentence's last row is repeated. */
  table: Tensor[];
  /** `[batch]`: all the paths merged by the semiring, which gives log Z or the best score. */
  total: Tensor;
}

/** Runs the forward algorithm, and throws if a sentence has no legal path. The message calls a path `noun`. */
export function forwardOrFail(chain: Chain, semiring?: Semiring, noun: string = "path"): Trellis {
  const trellis = forwardAlgorithm(chain, semiring);
  const sentence = trellis.total.data.indexOf(-Infinity);
  if (sentence < 0) return trellis;
  const count = chain.tags.length;
  const unreachable = trellis.table.findIndex(({ data }) =>
    data.subarray(sentence * count, (sentence + 1) * count).every((score) => score === -Infinity),
  );
  const cause = unreachable < 0 ? "none may end it" : `none reaches token ${unreachable}`;
  throw new Error(`CRF: sentence ${sentence} has no legal ${noun}: ${cause}`);
}
