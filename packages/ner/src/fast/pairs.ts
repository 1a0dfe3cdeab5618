// A word pair's feature is found by the numbers of its two words. Spelling out its name takes several times as long.
import { EDGE } from "@backtag/crf/internal";

/** The number of each word that is in a pair, from 1, and each pair's row by its `keyOf`. */
type Index = [numbers: Map<string, number>, rows: Map<number, number>];

const indexes = new WeakMap<readonly string[], Index>();

export function indexedPairs(words: readonly string[], _known: unknown, all?: readonly string[]): unknown[][] | null {
  // With a bar in a word, a name could be cut in two ways.
  if (!all || words.some((word) => word.includes("|"))) return null;
  const [numbers, rows] = indexPairs(all);
  const ids = [EDGE, ...words, EDGE].map((word) => numbers.get(word) ?? 0);
  return words.map((_, t) =>
    [rows.get(keyOf(ids[t], ids[t + 1])), rows.get(-keyOf(ids[t + 1], ids[t + 2]))].filter((row) => row !== undefined),
  );
}

/** No two pairs of numbers have the same. The feature "after=" is under the negative of that of "before=". */
function keyOf(first: number, second: number): number {
  return (first + second) ** 2 + second;
}

/** It is made once for each list. */
export function indexPairs(all: readonly string[]): Index {
  const made = indexes.get(all);
  if (made) return made;
  const [numbers, rows]: Index = [new Map(), new Map()];
  const numberOf = (word: string): number => numbers.get(word) ?? numbers.set(word, numbers.size + 1).size;
  all.forEach((name, row) => {
    const [, side, first, second] = /^(before|after)=([^|]*)\|(.*)/s.exec(name) ?? [];
    if (side) rows.set((side === "after" ? -1 : 1) * keyOf(numberOf(first), numberOf(second)), row);
  });
  indexes.set(all, [numbers, rows]);
  return [numbers, rows];
}
