import { add, moveRows, reshape, type Tensor } from "@backtag/autograd";
import { type Chain, tableStart } from "./chain.js";

/** One tag for each token, as indices into the list of tags. */
export type Path = readonly number[];

/**
 * `[batch]`: start[y₁] + Σ emissions[t][yₜ] + Σ transitions[yₜ₋₁][yₜ] + end[y_T] for one path y in each sentence.
 * The score is a plain sum, so its gradient counts how often the path uses each entry.
 */
export function pathScore(chain: Chain, paths: readonly Path[]): Tensor {
  const { emissions, transitions, start, end } = chain;
  const [, time, tags] = emissions.shape;
  const started = sumOfEntries(start, paths, (path) => path.slice(0, 1));
  const emitted = sumOfEntries(emissions, paths, (path, i) => path.map((tag, t) => (i * time + t) * tags + tag));
  const moved = sumOfEntries(transitions, paths, (path, i) =>
    path.slice(1).map((tag, t) => tableStart(chain, i, t) + path[t] * tags + tag),
  );
  const ended = sumOfEntries(end, paths, (path) => path.slice(-1));
  return add(add(started, emitted), add(moved, ended));
}

/** `[batch]`: for each path, the sum of the entries of `table` that it uses, counted in row-major order. */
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
export function describeFault(chain: Chain, path: Path, sentence: number): string {
  const { emissions, transitions, start, tags } = chain;
  const time = emissions.shape[1];
  for (const [t, tag] of path.entries()) {
    const place = `at token ${t}, ${tags[tag]}`;
    if (emissions.data[(sentence * time + t) * tags.length + tag] === -Infinity) return `${place} is forbidden`;
    if (t === 0 && start.data[tag] === -Infinity) return `${place} may not begin a sentence`;
    if (t > 0 && transitions.data[tableStart(chain, sentence, t - 1) + path[t - 1] * tags.length + tag] === -Infinity) {
      return `${place} may not follow ${tags[path[t - 1]]}`;
    }
  }
  return `at token ${path.length - 1}, ${tags[path[path.length - 1]]} may not end a sentence`;
}
