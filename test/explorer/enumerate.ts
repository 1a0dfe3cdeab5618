// The definition of a CRF, sharing no code with the packages.

export interface Scores {
  emissions: number[][];
  transitions: number[][];
  start: number[];
  end: number[];
}
export const total = (values: number[]) => values.reduce((a, b) => a + b, 0);
export const logSumExp = (values: number[]) => Math.log(total(values.map(Math.exp)));
export const transpose = (table: number[][]) => table[0].map((_, column) => table.map((row) => row[column]));

export function scoreOf({ emissions, transitions, start, end }: Scores, path: number[]) {
  const steps = path.map((tag, t) => emissions[t][tag] + (t ? transitions[path[t - 1]][tag] : start[tag]));
  return total(steps) + end[path[path.length - 1]];
}

/** The log-probability of a path when each word takes its own softmax. */
export function memmScoreOf({ emissions, transitions, start, end }: Scores, path: number[]) {
  const steps = path.map((tag, t) => {
    const moves = t ? transitions[path[t - 1]] : start;
    const next = emissions[t].map((score, k) => score + moves[k] + (t === path.length - 1 ? end[k] : 0));
    return next[tag] - logSumExp(next);
  });
  return total(steps);
}

export function enumerate(scores: Scores, score = scoreOf) {
  const tags = [...scores.start.keys()];
  const all = scores.emissions.reduce<number[][]>((paths) => paths.flatMap((p) => tags.map((k) => [...p, k])), [[]]);
  const paths = all.map((path) => ({ path, score: score(scores, path) })).filter(({ score }) => score > -Infinity);
  const logZ = logSumExp(paths.map(({ score }) => score));
  const probabilityThat = (holds: (path: number[]) => boolean) =>
    total(paths.filter(({ path }) => holds(path)).map(({ score }) => Math.exp(score - logZ)));
  const marginals = scores.emissions.map((_, t) => tags.map((k) => probabilityThat((path) => path[t] === k)));
  const pairs = scores.emissions
    .slice(1)
    .map((_, t) => tags.map((i) => tags.map((j) => probabilityThat((path) => path[t] === i && path[t + 1] === j))));
  return { paths, logZ, marginals, pairs, ranked: paths.toSorted((a, b) => b.score - a.score) };
}

/** Expected counts minus gold counts. */
export function gradientOf(scores: Scores, gold: number[]): Scores {
  const { marginals, pairs } = enumerate(scores);
  const emissions = marginals.map((row, t) => row.map((p, k) => p - Number(gold[t] === k)));
  const transitions = scores.transitions.map((row, i) =>
    row.map((_, j) => total(pairs.map((pair, t) => pair[i][j] - Number(gold[t] === i && gold[t + 1] === j)))),
  );
  return { emissions, transitions, start: emissions[0], end: emissions[gold.length - 1] };
}
