// An LSTM layer as it is defined: one direction, one sequence and one token at a time.
import { concat, lookup, type Tensor, unsqueeze, unstack } from "@backtag/autograd";
import { blankState, type CellWeights, step } from "./cell.js";
import type { Job, Part } from "./job.js";

/** Reads one sequence of `[1, inputSize]` tokens from a state of zeros. */
function read(tokens: Tensor[], weights: CellWeights, reverse: boolean): Record<Part, Tensor[]> {
  let state = blankState(1, weights);
  const hiddens: Tensor[] = [];
  for (const x of reverse ? tokens.toReversed() : tokens) {
    state = step(x, state, weights);
    hiddens.push(state.hidden);
  }
  return { output: reverse ? hiddens.toReversed() : hiddens, finalHidden: [state.hidden], finalCell: [state.cell] };
}

export function plainLstm({ table, sequences, directions, parts }: Job): Tensor {
  const sentences = sequences.map((rows) => unstack(unsqueeze(lookup(table, rows), 1)));
  const hasTokens = sentences.some((tokens) => tokens.length > 0);
  const sides = directions.map((weights, direction) => {
    const runs = sentences.map((tokens) => read(tokens, weights, direction === 1));
    const rows = parts.flatMap((part) => runs.flatMap((run) => run[part]));
    // A step over no rows adds nothing, but ties a result without tokens to the input and the weights.
    if (!hasTokens) rows.push(step(lookup(table, []), blankState(0, weights), weights).hidden);
    return concat(rows);
  });
  return concat(sides, 1);
}
