// Enumeration and forward-backward on plain arrays, for checking and teaching. Neither uses autograd or forward.ts.
import { type Chain, isPerEdge } from "./chain.js";
import type { RankedPath } from "./paths.js";

/** The most paths that `enumerate` lists, about a second's work. Each token multiplies them by the number of tags. */
const MOST_PATHS = 1_000_000;

/** One sentence's scores as plain arrays. */
export interface Tables {
  emissions: number[][];
  /** `[token][from][to]`: from each token to the next. */
  transitions: number[][][];
  start: number[];
  end: number[];
}

export function tablesOf(chain: Chain): Tables[] {
  const given = chain.transitions.toArray();
  const [start, end] = [chain.start.toArray<number[]>(), chain.end.toArray<number[]>()];
  const padded = chain.emissions.toArray<number[][][]>();
  return padded.map((rows, i) => {
    const transitions = isPerEdge(chain.transitions)
      ? (given as number[][][][])[i]
      : rows.map(() => given as number[][]);
    return { emissions: rows.slice(0, chain.lengths[i]), transitions, start, end };
  });
}

function logSumExp(values: number[]): number {
  const top = values.reduce((a, b) => Math.max(a, b), -Infinity);
  return top === -Infinity ? top : top + Math.log(values.reduce((total, value) => total + Math.exp(value - top), 0));
}

/** Every legal path of a sentence, in lexicographic order, and the log of their summed exp(score). */
export interface Enumeration {
  logZ: number;
  paths: RankedPath[];
}

/** The definition of a CRF: score every path, then take a softmax. */
export function enumerate({ emissions, transitions, start, end }: Tables): Enumeration {
  const [length, tags] = [emissions.length, start.length];
  if (tags ** length > MOST_PATHS) {
    throw new Error(`CRF: ${tags}^${length} paths are too many to list; the limit is ${MOST_PATHS}. Use logPartition`);
  }
  const paths: RankedPath[] = [];
  for (let number = 0; number < tags ** length; number++) {
    const path = emissions.map((_, t) => Math.floor(number / tags ** (length - 1 - t)) % tags);
    let score = length > 0 ? start[path[0]] + end[path[length - 1]] : 0;
    for (const [t, tag] of path.entries())
      score += emissions[t][tag] + (t > 0 ? transitions[t - 1][path[t - 1]][tag] : 0);
    if (score > -Infinity) paths.push({ path, score, probability: 0 });
  }
  const logZ = logSumExp(paths.map(({ score }) => score));
  for (const path of paths) path.probability = Math.exp(path.score - logZ);
  return { logZ, paths };
}

/** The textbook's tables for one sentence. All three are `[token][tag]`. */
export interface ForwardBackward {
  logZ: number;
  /** The log of the summed exp(score) of the paths from the start to a tag, its emission included. */
  logAlpha: number[][];
  /** The same for the paths from that tag to the end, without its emission. */
  logBeta: number[][];
  /** α · β / Z. */
  marginals: number[][];
}

/** The classic forward-backward algorithm, with its backward recurrence written by hand. */
export function forwardBackward({ emissions, transitions, start, end }: Tables): ForwardBackward {
  const last = emissions.length - 1;
  const overTags = (f: (tag: number) => number): number[] => start.map((_, tag) => f(tag));
  const logAlpha = new Array<number[]>(emissions.length);
  const logBeta = new Array<number[]>(emissions.length);
  for (let t = 0; t <= last; t++) {
    const arriving = (j: number): number => logSumExp(overTags((i) => logAlpha[t - 1][i] + transitions[t - 1][i][j]));
    logAlpha[t] = overTags((j) => emissions[t][j] + (t === 0 ? start[j] : arriving(j)));
  }
  for (let t = last; t >= 0; t--) {
    const leaving = (i: number): number =>
      logSumExp(overTags((j) => transitions[t][i][j] + emissions[t + 1][j] + logBeta[t + 1][j]));
    logBeta[t] = t === last ? [...end] : overTags(leaving);
  }
  const logZ = last < 0 ? 0 : logSumExp(overTags((j) => logAlpha[last][j] + end[j]));
  const marginals = emissions.map((_, t) => overTags((j) => Math.exp(logAlpha[t][j] + logBeta[t][j] - logZ)));
  return { logZ, logAlpha, logBeta, marginals };
}
