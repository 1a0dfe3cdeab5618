// The two examples that the page is about, and the CRF that scores them.
import { type Tensor, tensor } from "@backtag/autograd";
import { Crf, type CrfOptions } from "@backtag/crf";
import { signal } from "@preact/signals";
import worked from "../../../../examples/data/three-words.json" with { type: "json" };

/** A sentence, its right tags, and every score that its paths are made of. */
export interface Example {
  words: string[];
  tags: string[];
  gold: number[];
  /** `[word][tag]` */
  emissions: number[][];
  /** `[from][to]` */
  transitions: number[][];
  start: number[];
  end: number[];
  /** The transitions that figure 6b puts back after it has set them to 0. */
  setAside: number[][];
}

/** The scores of moves, which do not depend on the words. */
export type Moves = Pick<Example, "transitions" | "start" | "end">;

/** A reader's scores stay within plus and minus this, so that they fit their cells. */
export const LARGEST_SCORE = 99;
/** Likewise for the characters of a word. */
export const LONGEST_WORD = 24;

/** The scores are made up so that the gold path is a close second. */
export const FIVE_WORDS: Example = {
  words: ["Ada", "Lovelace", "joined", "Acme", "today"],
  tags: ["B-Person", "I-Person", "B-Organization", "I-Organization", "O"],
  gold: [0, 1, 4, 2, 4],
  emissions: [
    [1.5, 0.3, 1.2, 0.1, 0.2],
    [0.4, 1, 0.3, 1.2, 0.1],
    [-0.5, 0.1, -0.4, 0.3, 1.6],
    [1.5, 0.2, 0.9, 0.1, 0.1],
    [-0.3, 0.1, -0.2, 0.5, 1.2],
  ],
  transitions: [
    [-0.6, 1, -0.5, -0.9, 0.3],
    [-0.5, 0.2, -0.4, -0.8, 0.6],
    [-0.5, -0.9, -0.6, 0.8, 0.4],
    [-0.4, -0.8, -0.5, 0.3, 0.4],
    [0.5, -1, 0.6, -1.1, 0.4],
  ],
  start: [0.5, -1, 0.4, -1, 0.3],
  end: [0, 0.1, 0, 0.1, 0.3],
  setAside: [],
};

/** Small enough to list all its paths. Its start and end scores are always 0. */
export const THREE_WORDS: Example = {
  words: worked.words,
  tags: worked.tags,
  gold: worked.gold.map((tag) => worked.tags.indexOf(tag)),
  emissions: worked.emissions,
  transitions: worked.transitions,
  start: [0, 0],
  end: [0, 0],
  setAside: worked.transitions,
};

/** The example of parts 1 and 4, as the reader has edited it. An edit replaces it with a copy. */
export const five = signal(FIVE_WORDS);
/** Likewise for parts 2 and 3. */
export const three = signal(THREE_WORDS);
/** The path through the five words that the reader has picked. */
export const chosenPath = signal(FIVE_WORDS.gold);

/** An example as the packages take it. */
export interface Scored {
  example: Example;
  crf: Crf;
  /** `[1, time, tags]` */
  emissions: Tensor;
}

/** Loads an example into a `Crf`, or into a `Memm`. A frozen one keeps its own scores at 0. */
export function load(example: Example, options: Partial<CrfOptions> = {}, Model: typeof Crf = Crf): Scored {
  const emissions = tensor([example.emissions], { dtype: "float64", requiresGrad: true, label: "emissions" });
  const crf = new Model({ ...options, tags: example.tags, dtype: "float64" });
  if (!options.frozen) {
    crf.transitions.assign(example.transitions);
    crf.start.assign(example.start);
    crf.end.assign(example.end);
  }
  return { example, crf, emissions };
}

/** The only sentence of a batch. */
export function unbatch<Sentence extends number[] | number[][] = number[][]>(batch: Tensor): Sentence {
  return batch.toArray<Sentence[]>()[0];
}

/** Tables of words and tags are kept as `[word][tag]`, but shown as a trellis is: with a row for each tag. */
export function transposed(table: number[][]): number[][] {
  return table[0].map((_, column) => table.map((row) => row[column]));
}

/** Whether two paths have the same tags. */
export function samePath(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((tag, t) => tag === b[t]);
}

/** Whether every move scores 0, so that each word's tag is independent of the others. */
export function hasNoMoves({ transitions, start, end }: Moves): boolean {
  return [...transitions, start, end].flat().every((score) => score === 0);
}

/** The words of a sentence if it has `count` of them and each fits the page, and otherwise null. */
export function splitWords(sentence: string, count: number): string[] | null {
  const words = sentence.trim().split(/\s+/);
  return words.length === count && words.every((word) => word.length <= LONGEST_WORD) ? words : null;
}
