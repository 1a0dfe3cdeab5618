import { concat, lookup, Module, reshape, slice, stack, type Tensor } from "@backtag/autograd";
import { fused, moveRows, resolveLengths, showShape } from "@backtag/autograd/internal";
import { type CellWeights, checkSizes, LstmCell, type LstmCellOptions } from "./cell.js";
import { fastLstm } from "./fast.js";
import { plainLstm } from "./plain.js";
import { makeSchedule, type Schedule, type Sequences } from "./schedule.js";

/** The sizes of an `Lstm` or a `BiLstm`. */
export interface LstmOptions extends LstmCellOptions {
  /** How many LSTMs are stacked, each reading the output of the one below. Default: 1. */
  numLayers?: number;
}

/** What an LSTM makes of a batch. */
export interface LstmResult {
  /** `[batch, time, outputSize]`: the top layer's hidden states, forward then backward, and 0 in the padding. */
  output: Tensor;
  /** `[layers · directions, batch, hiddenSize]`: each direction's hidden state after the last token that it read. */
  finalHidden: Tensor;
  /** The cell states, likewise. */
  finalCell: Tensor;
}

/** An LSTM that reads each sequence of a ragged batch from left to right. */
export class Lstm extends Module {
  readonly inputSize: number;
  /** `hiddenSize` for each direction. */
  readonly outputSize: number;
  private readonly layers: LstmCell[][];

  constructor(options: LstmOptions) {
    super();
    const { inputSize, hiddenSize, numLayers = 1 } = options;
    checkSizes({ numLayers });
    const directions = this instanceof BiLstm ? ["", "_reverse"] : [""];
    this.inputSize = inputSize;
    this.outputSize = directions.length * hiddenSize;
    this.layers = Array.from({ length: numLayers }, (_, layer) =>
      directions.map((direction) => {
        const cell = new LstmCell({ ...options, inputSize: layer === 0 ? inputSize : this.outputSize });
        for (const [name, weight] of cell.namedParameters()) this.register(`${name}_l${layer}${direction}`, weight);
        return cell;
      }),
    );
  }

  /** Reads `[batch, time, inputSize]`. Nothing past a sequence's length is read; without `lengths`, all are full. */
  forward(inputs: Tensor, lengths?: readonly number[]): LstmResult {
    const [batch, time, size] = inputs.shape;
    if (inputs.shape.length !== 3 || size !== this.inputSize) {
      throw new Error(`LSTM: inputs must be [batch, time, ${this.inputSize}], not ${showShape(inputs.shape)}`);
    }
    const checked = resolveLengths("LSTM", inputs.shape, lengths);
    const places = checked.flatMap((length, i) => Array.from({ length }, (_, t) => i * time + t));
    const table = reshape(inputs, [batch * time, size]);
    const isFull = places.length === batch * time;

    const layers = this.read(isFull ? table : lookup(table, places), endToEnd(checked));
    const output = outputOf(layers[layers.length - 1]);
    const padded = isFull ? output : moveRows(output, { to: Int32Array.from(places) }, batch * time);
    return {
      output: reshape(padded, [batch, time, this.outputSize]),
      finalHidden: stack(layers.flat().map(finalHiddenOf)),
      finalCell: stack(layers.flat().map(({ states, tokens }) => slice(states, 0, tokens))),
    };
  }

  /**
   * @internal `output` without any padding: sequences are lists of rows of `table`, which is `[rows, inputSize]`,
   * and the result is `[tokens, outputSize]`, sequence after sequence.
   */
  outputs(table: Tensor, sequences: Sequences): Tensor {
    return outputOf(this.read(table, sequences)[this.layers.length - 1]);
  }

  /** @internal Likewise `[sequences, outputSize]`: the top layer's final hidden states, side by side. */
  summaries(table: Tensor, sequences: Sequences): Tensor {
    return concat(this.read(table, sequences)[this.layers.length - 1].map(finalHiddenOf), 1);
  }

  private read(table: Tensor, sequences: Sequences): Pass[][] {
    const layers: Pass[][] = [];
    for (const cells of this.layers) {
      const below = layers.at(-1);
      const [inputs, rows] = below
        ? [outputOf(below), endToEnd(sequences.map(({ length }) => length))]
        : [table, sequences];
      layers.push(cells.map((cell, direction) => readOneWay(inputs, rows, cell.weights(), direction === 1)));
    }
    return layers;
  }
}

/** Two LSTMs, one reading from left to right and one from right to left, with their outputs side by side. */
export class BiLstm extends Lstm {}

/** The rows of sequences that lie one after another. */
export function endToEnd(lengths: readonly number[]): Sequences {
  let next = 0;
  return lengths.map((length) => Array.from({ length }, () => next++));
}

/** What one direction of one layer made of a batch. */
interface Pass {
  /** `[tokens + batch, hiddenSize]`: each token's hidden state, and then each sequence's last cell state. */
  states: Tensor;
  tokens: number;
  schedule: Schedule;
}

function readOneWay(table: Tensor, sequences: Sequences, weights: CellWeights, reverse: boolean): Pass {
  const schedule = makeSchedule(sequences, reverse);
  const batch = sequences.length;
  const states = fused(
    "lstm",
    [table, ...weights],
    ([table, ...weights]) => plainLstm(table, sequences, weights as CellWeights, reverse),
    (recorded) => fastLstm({ table, weights, schedule, batch }, recorded),
  );
  return { states, tokens: schedule.outputRows.length, schedule };
}

function outputOf(directions: Pass[]): Tensor {
  const hiddens = directions.map(({ states, tokens }) => slice(states, 0, 0, tokens));
  return concat(hiddens, 1);
}

/** An empty sequence has no last token, and keeps its zeros. */
function finalHiddenOf({ states, tokens, schedule: { endings, outputRows } }: Pass): Tensor {
  const from = new Int32Array(endings.map(({ slot }) => outputRows[slot]));
  const to = new Int32Array(endings.map(({ sequence }) => sequence));
  return moveRows(states, { from, to }, states.shape[0] - tokens);
}
