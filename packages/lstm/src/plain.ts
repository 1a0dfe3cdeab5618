import { concat, lookup, slice, type Tensor, unsqueeze, unstack, zeros } from "@backtag/autograd";
import { type CellWeights, type LstmState, step } from "./cell.js";
import type { Sequences } from "./schedule.js";

/**
 * One direction of an LSTM, as it is defined: one sequence at a time, one token at a time.
 * The result has a row for each token's hidden state, sequence after sequence, and then each one's last cell state.
 */
export function plainLstm(table: Tensor, sequences: Sequences, weights: CellWeights, reverse: boolean): Tensor {
  const blank = zeros([1, weights[1].shape[1]], { dtype: table.dtype });
  const runs = sequences.map((sequence) => {
    const tokens = unstack(unsqueeze(lookup(table, sequence), 1)); // each is [1, inputSize]
    let state: LstmState = { hidden: blank, cell: blank };
    const hiddens = (reverse ? tokens.toReversed() : tokens).map((x) => {
      state = step(x, state, weights);
      return state.hidden;
    });
    return { hiddens: reverse ? hiddens.toReversed() : hiddens, lastCell: state.cell };
  });
  const rows = [...runs.flatMap((run) => run.hiddens), ...runs.map((run) => run.lastCell)];
  return rows.length > 0 ? concat(rows) : slice(blank, 0, 0, 0);
}
