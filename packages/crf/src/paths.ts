// Paths are read off the forward table from right to left. Given the tag that follows, each tag of a token scores
// `previous[tag] + transitions[tag][next]`: take the largest to decode, or draw by their softmax to sample.
import type { Random, Tensor } from "@backtag/autograd";
import { type Chain, transitionsOffset } from "./chain.js";
import { forwardOrFail } from "./forward.js";
import { BEST_PATH } from "./semiring.js";

/** A tag index for each token, and the sum of the scores along the way. */
export interface ScoredPath {
  path: number[];
  score: number;
}

/** A path with its score and its probability. */
export interface RankedPath extends ScoredPath {
  probability: number;
}

/** Gives the score of each tag at token `t`. `next` is the next token's tag, or undefined at the sentence's end. */
type TagScores = (t: number, next: number | undefined) => number[];

/** Reads one sentence's tag scores from the forward table. */
function tagScoresOf(table: Tensor[], chain: Chain, sentence: number): TagScores {
  const { transitions, end, tags } = chain;
  const count = tags.length;
  return (t, next) => {
    const previous = table[t].data;
    const [outgoing, first, stride] =
      next === undefined ? [end.data, 0, 1] : [transitions.data, transitionsOffset(chain, sentence, t) + next, count];
    const scores = new Array<number>(count);
    for (let tag = 0; tag < count; tag++) {
      scores[tag] = previous[sentence * count + tag] + outgoing[first + tag * stride];
    }
    return scores;
  };
}

/** Fills in `path` from token `from − 1` back to token 0. `choose` picks each tag from the tags' scores. */
function walkBack(scoresAt: TagScores, path: number[], from: number, choose: (scores: number[]) => number): number[] {
  for (let t = from - 1; t >= 0; t--) path[t] = choose(scoresAt(t, path[t + 1]));
  return path;
}

/** The index of the largest value. At a tie the first wins, as in `max`. */
function argmax(values: number[]): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

/** Draws an index with its probability under the softmax of `scores`. */
function drawFromSoftmax(scores: number[], random: Random): number {
  const best = argmax(scores);
  const weights = scores.map((score) => Math.exp(score - scores[best]));
  const total = weights.reduce((a, b) => a + b);
  let remaining = random.next();
  for (const [i, weight] of weights.entries()) {
    remaining -= weight / total;
    if (remaining < 0) return i;
  }
  return best; // rounding can leave the sum of the probabilities just below 1
}

/** The Viterbi algorithm: each sentence's best path. */
export function bestPaths(chain: Chain): ScoredPath[] {
  const { table, total } = forwardOrFail(chain, BEST_PATH);
  return chain.lengths.map((length, i) => ({
    path: walkBack(tagScoresOf(table, chain, i), new Array(length), length, argmax),
    score: total.data[i],
  }));
}

/** A path that follows `base` after token `t`, has `tag` at token `t`, and takes the best tags before it. */
interface Detour {
  base: number[];
  t: number;
  tag: number;
  score: number;
}

/**
 * Finds each sentence's `n` best paths. Every path but the best is a detour from a better path, and the forward table
 * gives a detour's score before its tags are filled in. So only the best candidate is filled in each time.
 */
export function nBestPaths(chain: Chain, n: number): RankedPath[][] {
  const { table, total: bestScores } = forwardOrFail(chain, BEST_PATH);
  const logZ = forwardOrFail(chain).total.data;
  return chain.lengths.map((length, i) => {
    const scoresAt = tagScoresOf(table, chain, i);
    const found: RankedPath[] = [];
    let candidates: Detour[] = [{ base: new Array(length), t: length, tag: 0, score: bestScores.data[i] }];
    while (found.length < n && candidates.length > 0) {
      const { base, t: branch, tag, score } = candidates.shift() as Detour;
      const path = walkBack(scoresAt, branch < length ? base.with(branch, tag) : base, branch, argmax);
      found.push({ path, score, probability: Math.min(1, Math.exp(score - logZ[i])) });

      for (let t = branch - 1; t >= 0; t--) {
        const scores = scoresAt(t, path[t + 1]);
        scores.forEach((value, other) => {
          if (other === path[t] || value === -Infinity) return;
          candidates.push({ base: path, t, tag: other, score: score - (scores[path[t]] - value) });
        });
      }
      candidates = candidates.sort((a, b) => b.score - a.score).slice(0, n - found.length);
    }
    return found;
  });
}

/** `count` paths for each sentence, each drawn with exactly its probability. */
export function samplePaths(chain: Chain, count: number, random: Random): number[][][] {
  const { table } = forwardOrFail(chain);
  const draw = (scores: number[]): number => drawFromSoftmax(scores, random);
  return chain.lengths.map((length, i) =>
    Array.from({ length: count }, () => walkBack(tagScoresOf(table, chain, i), new Array(length), length, draw)),
  );
}
