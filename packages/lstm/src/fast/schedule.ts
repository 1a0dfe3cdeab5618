import type { Layer, Part, Sequences } from "../layer.js";

/**
 * The order in which to work through ragged sequences, so that no work goes to padding. With the longest first,
 * those still running at any step are the first few. Each token gets a slot: first all of step 0, then step 1, ...
 */
export interface Schedule {
  /** For each step, its first slot and how many sequences are still running. */
  steps: { first: number; live: number }[];
  /** For each slot, the input row that it reads. */
  inputRows: number[];
  /** For each slot, its row in the output, where the sequences lie end to end in their own order. */
  outputRows: number[];
  /** For each sequence that is not empty, longest first: its number in the batch, and its last slot. */
  endings: { sequence: number; slot: number }[];
}

/** With `reverse`, each sequence is read from its own last token to its first. */
export function makeSchedule(sequences: Sequences, reverse: boolean): Schedule {
  let tokens = 0;
  const longestFirst = sequences
    .map((rows, sequence) => {
      tokens += rows.length;
      return { rows, sequence, start: tokens - rows.length };
    })
    .filter(({ rows }) => rows.length > 0)
    .sort((a, b) => b.rows.length - a.rows.length);

  const steps: Schedule["steps"] = [];
  for (let first = 0, live = longestFirst.length; first < tokens; first += live) {
    while (longestFirst[live - 1].rows.length <= steps.length) live--;
    steps.push({ first, live });
  }
  const inputRows = new Array<number>(tokens);
  const outputRows = new Array<number>(tokens);
  const endings = longestFirst.map(({ rows, sequence, start }, rank) => {
    let slot = 0;
    for (let time = 0; time < rows.length; time++) {
      const position = reverse ? rows.length - 1 - time : time;
      slot = steps[time].first + rank;
      inputRows[slot] = rows[position];
      outputRows[slot] = start + position;
    }
    return { sequence, slot };
  });
  return { steps, inputRows, outputRows, endings };
}

/** Where each part begins in a layer's result, and how many rows there are in all. */
export function layOut({ sequences, parts }: Layer): { first: Partial<Record<Part, number>>; rows: number } {
  const first: Partial<Record<Part, number>> = {};
  let rows = 0;
  for (const part of parts) {
    first[part] = rows;
    rows += part === "output" ? sequences.reduce((tokens, { length }) => tokens + length, 0) : sequences.length;
  }
  return { first, rows };
}
