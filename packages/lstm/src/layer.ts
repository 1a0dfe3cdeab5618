// An LSTM layer as it is defined: one direction, one sequence and one token at a time.
import { concat, lookup, slice, type Tensor, unsqueeze, unstack } from "@backtag/autograd";
import { type LstmState, step, zeroState } from "./cell.js";

/** Each sequence, as the rows of an input table that it reads, in order. Sequences may read the same rows. */
export type Sequences = readonly ArrayLike<number>[];

/** `output` has a row for each token, sequence after sequence. The other two have a row for each sequence. */
export type Part = "output" | "finalHidden" | "finalCell";

/** The inputs and the weights of one layer, and the parts of its result that are wanted. */
export interface Layer {
  /** For each direction, `[rows, 4 · hiddenSize]`: what each row of the input adds to the gates, bias included. */
  inputs: Tensor[];
  /** `[4 · hiddenSize, hiddenSize]` for left to right, and perhaps another for right to left. */
  weights: Tensor[];
  /** `[2 · sequences, directions · hiddenSize]`: the hidden states to start from, then the cell states. Default: 0. */
  start?: Tensor;
  sequences: Sequences;
  parts: readonly Part[];
}

/** Runs the layer. The result has the rows of each wanted part in turn, with the directions side by side. */
export function plainLayer({ inputs, weights, start, sequences, parts }: Layer): Tensor {
  const directions = weights.map((recurrent, direction) => {
    const size = recurrent.shape[1];
    const starts = start && rowsOf(slice(start, 1, direction * size, (direction + 1) * size));
    const results = sequences.map((rows, i) => {
      const state = starts ? { hidden: starts[i], cell: starts[sequences.length + i] } : zeroState(1, recurrent);
      return runSequence(rowsOf(lookup(inputs[direction], rows)), state, recurrent, direction === 1);
    });
    const rows = parts.flatMap((part) => results.flatMap((result) => result[part]));
    // Without any token, a step over no rows keeps the input and the weights in the graph, with zero gradients.
    const hasTokens = sequences.some(({ length }) => length > 0);
    if (!hasTokens) rows.push(step(lookup(inputs[direction], []), zeroState(0, recurrent), recurrent).hidden);
    return concat(rows);
  });
  return concat(directions, 1);
}

/** Each row of a matrix, as a matrix of one row. */
const rowsOf = (x: Tensor): Tensor[] => unstack(unsqueeze(x, 1));

/** Runs one direction over the tokens of one sequence. */
function runSequence(tokens: Tensor[], start: LstmState, recurrent: Tensor, reverse: boolean): Record<Part, Tensor[]> {
  let state = start;
  const hiddens: Tensor[] = [];
  for (const fromInput of reverse ? tokens.toReversed() : tokens) {
    state = step(fromInput, state, recurrent);
    hiddens.push(state.hidden);
  }
  return { output: reverse ? hiddens.toReversed() : hiddens, finalHidden: [state.hidden], finalCell: [state.cell] };
}

/** Numbers the rows of sequences that are stored one after another: lengths 2 and 1 give `[[0, 1], [2]]`. */
export function consecutiveRows(lengths: readonly number[]): number[][] {
  let next = 0;
  return lengths.map((length) => new Array<number>(length).fill(0).map(() => next++));
}
