// Features cannot use word vectors directly, so the words are clustered by k-means, and each cluster is clustered again.
import { add, argmax, div, lookup, matmul, moveRows, mul, sqrt, sum, Tensor, transpose } from "@backtag/autograd";
import type { Vectors } from "@backtag/corpus";
import { BRANCHES, FIRST_LETTER } from "@backtag/ner";

/** The centres are fitted to this many words from the top of the file, which are the commonest. */
const SAMPLE = 20_000;
const ROUNDS = 8;
const ROWS_AT_ONCE = 10_000;

/**
 * Gives each word's path through the tree of clusters, as a letter for each level. The paths are joined into one
 * string.
 */
export function clusterPaths({ words, size, values }: Vectors): string {
  const table = new Tensor(values, [words.length, size]);
  const letters = new Uint8Array(words.length * BRANCHES.length).fill(FIRST_LETTER);
  const divide = (rows: number[], level: number): void => {
    const sample = rows.filter((row) => row < SAMPLE);
    if (level === BRANCHES.length || sample.length === 0) return;
    const centres = fitCentres(lookup(table, sample), BRANCHES[level]);
    const groups = Array.from({ length: BRANCHES[level] }, (): number[] => []);
    for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
      const some = rows.slice(start, start + ROWS_AT_ONCE);
      for (const [i, group] of nearest(lookup(table, some), centres).entries()) {
        groups[group].push(some[i]);
        letters[some[i] * BRANCHES.length + level] += group;
      }
    }
    for (const group of groups) divide(group, level + 1);
  };
  divide([...words.keys()], 0);
  return new TextDecoder().decode(letters);
}

/** Runs spherical k-means from evenly spaced rows, and returns the centres as `[count, size]`. */
function fitCentres(rows: Tensor, count: number): Tensor {
  const spaced = Array.from({ length: count }, (_, i) => Math.floor(((i + 0.5) * rows.shape[0]) / count));
  let centres = toUnitLength(lookup(rows, spaced));
  for (let round = 0; round < ROUNDS; round++) {
    centres = toUnitLength(moveRows(rows, { to: nearest(rows, centres) }, count));
  }
  return centres;
}

function nearest(rows: Tensor, centres: Tensor): Int32Array {
  return Int32Array.from(argmax(matmul(rows, transpose(centres)), 1).data);
}

function toUnitLength(rows: Tensor): Tensor {
  return div(rows, sqrt(add(sum(mul(rows, rows), 1, { keepDim: true }), 1e-12)));
}
