import type { Tensor } from "@backtag/autograd";
import type { CellWeights } from "./cell.js";

/** Each sequence, as the rows of an input table that it reads, in order. Sequences may share rows. */
export type Sequences = readonly ArrayLike<number>[];

/** The rows of sequences that lie one after another. */
export function endToEnd(lengths: readonly number[]): Sequences {
  let next = 0;
  return lengths.map((length) => new Array<number>(length).fill(0).map(() => next++));
}

/** `output` has a row for each token, sequence after sequence. The other two have a row for each sequence. */
export type Part = "output" | "finalHidden" | "finalCell";

/** One layer's work. Its result has the wanted `parts` one under another, and the directions side by side. */
export interface Job {
  /** `[rows, inputSize]` */
  table: Tensor;
  sequences: Sequences;
  /** Left to right, and perhaps also right to left. */
  directions: CellWeights[];
  parts: readonly Part[];
}

/** Where each part begins in the result, and how many rows there are in all. */
export function layOut({ sequences, parts }: Job): { first: Partial<Record<Part, number>>; rows: number } {
  const first: Partial<Record<Part, number>> = {};
  let rows = 0;
  for (const part of parts) {
    first[part] = rows;
    rows += part === "output" ? sequences.reduce((tokens, { length }) => tokens + length, 0) : sequences.length;
  }
  return { first, rows };
}
