import { concat, lookup, Module, reshape, slice, stack, type Tensor } from "@backtag/autograd";
import { fused, moveRows, resolveLengths, showShape } from "@backtag/autograd/internal";
import { type CellWeights, checkSizes, LstmCell, type LstmCellOptions } from "./cell.js";
import { fastLstm } from "./fast.js";
import { plainLstm } from "./plain.js";
import { makeSchedule, type Sequences } from "./schedule.js";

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

    const { output, ...finals } = this.forwardRows(isFull ? table : lookup(table, places), endToEnd(checked));
    const padded = isFull ? output : moveRows(output, { to: Int32Array.from(places) }, batch * time);
    return { output: reshape(padded, [batch, time, this.outputSize]), ...finals };
  }

  /**
   * @internal The same without any padding: sequences are lists of rows of `table`, which is `[rows, inputSize]`,
   * and `output` is `[tokens, outputSize]`, sequence after sequence.
   */
  forwardRows(table: Tensor, sequences: Sequences): LstmResult {
    const lengths = sequences.map((sequence) => sequence.length);
    const passes: Pass[] = [];
    let output = table;
    this.layers.forEach((cells, layer) => {
      const rows = layer === 0 ? sequences : endToEnd(lengths);
      const both = cells.map((cell, direction) => readOneWay(output, rows, cell.weights(), direction === 1));
      const hiddens = both.map((pass) => pass.hiddens);
      output = concat(hiddens, 1);
      passes.push(...both);
    });
    return {
      output,
      finalHidden: stack(passes.map((pass) => pass.finalHidden)),
      finalCell: stack(passes.map((pass) => pass.finalCell)),
    };
  }
}

/** Two LSTMs, one reading from left to right and one from right to left, with their outputs side by side. */
export class BiLstm extends Lstm {}

/** The rows of sequences that lie one after another. */
export function endToEnd(lengths: readonly number[]): Sequences {
  let next = 0;
  return lengths.map((length) => Array.from({ length }, () => next++));
}

interface Pass {
  hiddens: Tensor; // [tokens, hiddenSize]
  finalHidden: Tensor; // [batch, hiddenSize]
  finalCell: Tensor; // [batch, hiddenSize]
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
  const tokens = schedule.outputRows.length;
  const from = Int32Array.from(schedule.endings, ({ slot }) => schedule.outputRows[slot]);
  const to = Int32Array.from(schedule.endings, ({ sequence }) => sequence);
  return {
    hiddens: slice(states, 0, 0, tokens),
    finalHidden: moveRows(states, { from, to }, batch),
    finalCell: slice(states, 0, tokens),
  };
}
