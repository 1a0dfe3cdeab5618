// Paths are read off the forward table from right to left. Given the tag that follows, each tag of a token is worth
// `previous[tag] + transitions[tag][next]`: take the largest to decode, or draw by their softmax to sample.
import type { Random, Tensor } from "@backtag/autograd";
import { type Chain, tableStart } from "./chain.js";
import { forwardOrFail } from "./forward.js";
import { BEST_PATH } from "./semiring.js";

/** A tag index for each token, and the sum of the scores along the way. */
export interface ScoredPath {
  path: number[];
  score: number;
}

/** A path with its share of all the paths of its sentence. */
export interface RankedPath extends ScoredPath {
  probability: number;
}

/** What each tag of token `t` is worth, given the next token's tag, or undefined at the end of the sentence. */
type Choices = (t: number, next: number | undefined) => number[];

function choicesIn(table: Tensor[], chain: Chain, sentence: number): Choices {
  const { transitions, end, tags } = chain;
  const count = tags.length;
  return (t, next) => {
    const previous = table[t].data;
    const [onward, first, stride] =
      next === undefined ? [end.data, 0, 1] : [transitions.data, tableStart(chain, sentence, t) + next, count];
    const choices = new Array<number>(count);
    for (let tag = 0; tag < count; tag++) {
      choices[tag] = previous[sentence * count + tag] + onward[first + tag * stride];
    }
    return choices;
  };
}

/** Fills in the tags before position `from`. */
function walkBack(choices: Choices, path: number[], from: number, choose: (worth: number[]) => number): number[] {
  for (let t = from - 1; t >= 0; t--) path[t] = choose(choices(t, path[t + 1]));
  return path;
}

/** At a tie the first wins, as in `max`. */
function argmax(values: number[]): number {
  let best = 0;
  for (let i = 1; i < values.length; i++) if (values[i] > values[best]) best = i;
  return best;
}

/** The softmax of plain numbers. */
function shares(worth: number[]): number[] {
  const top = worth[argmax(worth)];
  const weights = worth.map((value) => Math.exp(value - top));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

/** The Viterbi algorithm: each sentence's best path. */
export function bestPaths(chain: Chain): ScoredPath[] {
  const { table, total } = forwardOrFail(chain, BEST_PATH);
  return chain.lengths.map((length, i) => ({
    path: walkBack(choicesIn(table, chain, i), new Array(length), length, argmax),
    score: total.data[i],
  }));
}

/** Follows `base` from the end back to token `t`, takes `tag` there, and from then on the best way. */
interface Detour {
  base: number[];
  t: number;
  tag: number;
  score: number;
}

/** Each sentence's `n` best paths. Every path is a detour from a better one, and the table knows what a detour costs. */
export function nBestPaths(chain: Chain, n: number): RankedPath[][] {
  const { table, total: bestScores } = forwardOrFail(chain, BEST_PATH);
  const logZ = forwardOrFail(chain).total.data;
  return chain.lengths.map((length, i) => {
    const choices = choicesIn(table, chain, i);
    const found: RankedPath[] = [];
    let waiting: Detour[] = [{ base: new Array(length), t: length, tag: 0, score: bestScores.data[i] }];
    while (found.length < n && waiting.length > 0) {
      const { base, t: turn, tag, score } = waiting.shift() as Detour;
      const path = walkBack(choices, turn < length ? base.with(turn, tag) : base, turn, argmax);
      found.push({ path, score, probability: Math.min(1, Math.exp(score - logZ[i])) });

      for (let t = turn - 1; t >= 0; t--) {
        const worth = choices(t, path[t + 1]);
        worth.forEach((value, other) => {
          if (other === path[t] || value === -Infinity) return;
          waiting.push({ base: path, t, tag: other, score: score - (worth[path[t]] - value) });
        });
      }
      waiting = waiting.sort((a, b) => b.score - a.score).slice(0, n - found.length);
    }
    return found;
  });
}

/** `count` paths for each sentence, each drawn with exactly its probability. */
export function samplePaths(chain: Chain, count: number, random: Random): number[][][] {
  const { table } = forwardOrFail(chain);
  const draw = (worth: number[]): number => {
    let left = random.next();
    const drawn = shares(worth).findIndex((share) => {
      left -= share;
      return left < 0;
    });
    // Rounding can leave the shares a hair short of 1.
    return drawn < 0 ? argmax(worth) : drawn;
  };
  return chain.lengths.map((length, i) =>
    Array.from({ length: count }, () => walkBack(choicesIn(table, chain, i), new Array(length), length, draw)),
  );
}
