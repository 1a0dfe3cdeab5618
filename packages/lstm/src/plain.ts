// An LSTM layer as it is defined: one direction, one sequence and one token at a time.
import { concat, lookup, slice, type Tensor, unsqueeze, unstack, zeros } from "@backtag/autograd";
import { type CellWeights, type LstmState, step } from "./cell.js";
import type { Job, Part } from "./job.js";

/** Reads one sequence of `[1, inputSize]` tokens from a state of zeros. */
function read(tokens: Tensor[], weights: CellWeights, reverse: boolean): Record<Part, Tensor[]> {
  const blank = zeros([1, weights[1].shape[1]], { dtype: weights[1].dtype });
  let state: LstmState = { hidden: blank, cell: blank };
  const hiddens = (reverse ? tokens.toReversed() : tokens).map((x) => {
    state = step(x, state, weights);
    return state.hidden;
  });
  return { output: reverse ? hiddens.toReversed() : hiddens, finalHidden: [state.hidden], finalCell: [state.cell] };
}

export function plainLstm({ table, sequences, directions, parts }: Job): Tensor {
  const sentences = sequences.map((rows) => unstack(unsqueeze(lookup(table, rows), 1)));
  const sides = directions.map((weights, direction) => {
    const runs = sentences.map((tokens) => read(tokens, weights, direction === 1));
    // Starting from no rows of a weight gives even an empty result its width, and a place in the graph.
    return concat([slice(weights[1], 0, 0, 0), ...parts.flatMap((part) => runs.flatMap((run) => run[part]))]);
  });
  return concat(sides, 1);
}
