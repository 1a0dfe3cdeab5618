// The forward algorithm. Every question that this package answers comes from this one loop, or from its gradient.
import {
  add,
  logMatmulExp,
  logsumexp,
  max,
  maxPlusMatmul,
  type Tensor,
  tensor,
  unsqueeze,
  unstack,
  where,
} from "@backtag/autograd";
import { currentBackend } from "@backtag/autograd/internal";
import type { Chain } from "./chain.js";

/** How to merge the paths that meet in one tag. `product` is the fast way to `reduce` a table of sums. */
export interface Semiring {
  reduce(scores: Tensor, axis: number): Tensor;
  product(previous: Tensor, transitions: Tensor): Tensor;
  /** What the total is called. */
  result: string;
}

/** Adding up the paths gives log Z. */
export const ALL_PATHS: Semiring = { reduce: logsumexp, product: logMatmulExp, result: "log Z" };
/** Keeping only the best path gives its score: the Viterbi algorithm. */
export const BEST_PATH: Semiring = { reduce: max, product: maxPlusMatmul, result: "best score" };

export interface Trellis {
  /** For each token, `previous` as it stood after that token: `[batch, tags]`. */
  table: Tensor[];
  /** For each token but the first, its `scores`: `[batch, from, to]`. Only the plain backend makes them. */
  scoreTables: Tensor[];
  /** `[batch]`: log Z, or the best score. */
  total: Tensor;
}

/** `previous[j]` stands for all the paths so far that end in tag j: it is the log of their summed exp(score). */
export function forwardAlgorithm(chain: Chain, { reduce, product, result }: Semiring = ALL_PATHS): Trellis {
  const { emissions, transitions, start, end, lengths } = chain;
  const scoreTables: Tensor[] = [];

  // Extend every path by one token: `previous` is spread across the columns, and `obs` down the rows.
  const plainStep = (previous: Tensor, obs: Tensor): Tensor => {
    const scores = add(add(column(previous), row(obs)), transitions).named("scores"); // [batch, from, to]
    scoreTables.push(scores);
    return reduce(scores, 1); // [batch, to]
  };
  // The same, faster: `obs` does not depend on where a path came from, so it can be added after the paths merge.
  const fastStep = (previous: Tensor, obs: Tensor): Tensor => add(product(previous, transitions), obs);
  const step = currentBackend() === "plain" ? plainStep : fastStep;

  const [first, ...rest] = unstack(emissions, 1).map((obs) => obs.named("obs")); // each is [batch, tags]
  let previous = add(start, first).named("previous"); // [batch, tags]
  const table = [previous];
  for (const obs of rest) {
    previous = unlessEnded(lengths, table.length, step(previous, obs), previous).named("previous");
    table.push(previous);
  }
  const total = reduce(add(previous, end).named("final"), 1); // [batch]
  return { table, scoreTables, total: unlessEnded(lengths, 0, total, 0).named(result) };
}

const column = (x: Tensor): Tensor => unsqueeze(x, 2); // [batch, tags, 1]
const row = (x: Tensor): Tensor => unsqueeze(x, 1); // [batch, 1, tags]

/** `fresh` for the sentences that have a token `t`, and `old` for those that have ended. */
function unlessEnded(lengths: readonly number[], t: number, fresh: Tensor, old: Tensor | number): Tensor {
  if (lengths.every((length) => t < length)) return fresh;
  const running = tensor(lengths.map((length) => (t < length ? 1 : 0)));
  return where(fresh.shape.length === 1 ? running : unsqueeze(running, 1), fresh, old);
}

/** The forward algorithm, for callers to whom a sentence without a single legal path is an error. */
export function forwardOrFail(chain: Chain, semiring: Semiring = ALL_PATHS, which: string = "path"): Trellis {
  const trellis = forwardAlgorithm(chain, semiring);
  const sentence = trellis.total.data.indexOf(-Infinity);
  if (sentence < 0) return trellis;
  const count = chain.tags.length;
  const stuck = trellis.table.findIndex(({ data }) =>
    data.subarray(sentence * count, (sentence + 1) * count).every((score) => score === -Infinity),
  );
  const cause = stuck < 0 ? "none may end it" : `none reaches token ${stuck}`;
  throw new Error(`CRF: sentence ${sentence} has no legal ${which}: ${cause}`);
}
