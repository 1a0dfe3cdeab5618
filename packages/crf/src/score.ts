import { add, moveRows, reshape, type Tensor } from "@backtag/autograd";
import { type Chain, transitionsOffset } from "./chain.js";

/** One tag for each token, as indices into the list of tags. */
export type Path = readonly number[];

/**
 * `[batch]`: start[y₁] + Σ emissions[t][yₜ] + Σ transitions[yₜ₋₁][yₜ] + end[y_T] for one path y in each sentence.
 * The score is a plain sum, so its gradient counts how often the path uses each entry.
 */
export function pathScore(chain: Chain, paths: readonly Path[]): Tensor {
  const { emissions, transitions, start, end } = chain;
  const [, time, tags] = emissions.shape;
  const startScore = sumOfEntries(start, paths, (path) => path.slice(0, 1));
  const emissionScore = sumOfEntries(emissions, paths, (path, i) => path.map((tag, t) => (i * time + t) * tags + tag));
  const transitionScore = sumOfEntries(transitions, paths, (path, i) =>
    path.slice(1).map((tag, t) => transitionsOffset(chain, i, t) + path[t] * tags + tag),
  );
  const endScore = sumOfEntries(end, paths, (path) => path.slice(-1));
  return add(add(startScore, emissionScore), add(transitionScore, endScore));
}

/** `[batch]`: for each path, the sum of the entries of `table` at the row-major indices that `used` gives. */
function sumOfEntries(table: Tensor, paths: readonly Path[], used: (path: Path, sentence: number) => Path): Tensor {
  const from: number[] = [];
  const to: number[] = [];
  paths.forEach((path, sentence) => {
    for (const entry of used(path, sentence)) {
      from.push(entry);
      to.push(sentence);
    }
  });
  return moveRows(reshape(table, [table.size]), { from, to }, paths.length);
}

/** Says where a path that scores -Infinity first breaks a rule. */
export function describeBrokenRule(chain: Chain, path: Path, sentence: number): string {
  const { emissions, transitions, start, tags } = chain;
  const time = emissions.shape[1];
  for (const [t, tag] of path.entries()) {
    const place = `at token ${t}, ${tags[tag]}`;
    if (emissions.data[(sentence * time + t) * tags.length + tag] === -Infinity) return `${place} is forbidden`;
    if (t === 0 && start.data[tag] === -Infinity) return `${place} may not begin a sentence`;
    const move = transitionsOffset(chain, sentence, t - 1) + path[t - 1] * tags.length + tag;
    if (t > 0 && transitions.data[move] === -Infinity) return `${place} may not follow ${tags[path[t - 1]]}`;
  }
  return `at token ${path.length - 1}, ${tags[path[path.length - 1]]} may not end a sentence`;
}
