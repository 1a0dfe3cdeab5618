import { concat, lookup, Module, moveRows, reshape, slice, type Tensor, transpose, unstack } from "@backtag/autograd";
import {
  checkCount,
  checkSizes,
  checkTensor,
  resolveLengths,
  sameShape,
  showShape,
  usesFusedOps,
} from "@backtag/autograd/internal";
import { LstmCell, type LstmCellOptions, type LstmState } from "./cell.js";
import { fusedLayer } from "./fused.js";
import { consecutiveRows, type Part, plainLayer, type Sequences } from "./layer.js";

const ALL_PARTS: Part[] = ["output", "finalHidden", "finalCell"];

/** The sizes of an `Lstm` or a `BiLstm`. */
export interface LstmOptions extends LstmCellOptions {
  /** How many LSTMs are stacked, each reading the output of the one below. Default: 1. */
  numLayers?: number;
}

/** The result of `Lstm.forward`. */
export interface LstmResult {
  /** `[batch, time, outputSize]`: the top layer's hidden states, forward then backward, and 0 in the padding. */
  output: Tensor;
  /** `[layers · directions, batch, hiddenSize]`: each direction's hidden state after the last token that it read. */
  finalHidden: Tensor;
  /** The final cell states, in the same shape. */
  finalCell: Tensor;
}

/** An LSTM that reads each sequence of a ragged batch from left to right. */
export class Lstm extends Module {
  /** The width of each token that it reads. */
  readonly inputSize: number;
  /** The width of each token's output: `hiddenSize` times the number of directions. */
  readonly outputSize: number;
  private readonly layers: LstmCell[][];

  constructor(options: LstmOptions) {
    super();
    const directions = this.directions();
    const name = directions.length === 1 ? "Lstm" : "BiLstm";
    checkSizes(name, options, ["inputSize", "hiddenSize"], ["numLayers", "forgetBias", "dtype", "random"]);
    const { inputSize, hiddenSize, numLayers = 1, forgetBias, dtype, random } = options;
    checkCount("LSTM: numLayers", numLayers);
    this.inputSize = inputSize;
    this.outputSize = directions.length * hiddenSize;
    this.layers = Array.from({ length: numLayers }, (_, layer) =>
      directions.map((direction) => {
        const width = layer === 0 ? inputSize : this.outputSize;
        const cell = new LstmCell({ inputSize: width, hiddenSize, forgetBias, dtype, random });
        for (const [name, weight] of cell.namedParameters()) this.register(`${name}_l${layer}${direction}`, weight);
        return cell;
      }),
    );
  }

  /**
   * Reads `[batch, time, inputSize]`. Nothing past a sequence's length is read; without `lengths`, all are full.
   * `start` holds the states to begin with, in the shape of `finalHidden` and `finalCell`. By default they are 0.
   */
  forward(inputs: Tensor, lengths?: ArrayLike<number | bigint>, start?: LstmState): LstmResult {
    const [batch, time, size] = checkTensor("LSTM", inputs).shape;
    if (inputs.shape.length !== 3 || size !== this.inputSize) {
      throw new Error(`LSTM: inputs must be [batch, time, ${this.inputSize}], not ${showShape(inputs.shape)}`);
    }
    const checked = resolveLengths("LSTM", inputs.shape, lengths);
    // The layers see no padding: only the tokens, end to end. These are their rows in the padded batch.
    const tokenRows = checked.flatMap((length, i) => new Array<number>(length).fill(0).map((_, t) => i * time + t));
    const table = reshape(inputs, [batch * time, size]);
    const isFull = tokenRows.length === batch * time;

    let output = isFull ? table : lookup(table, tokenRows); // [tokens, inputSize]
    const tokens = tokenRows.length;
    const finals: Tensor[] = []; // for each layer, [hidden or cell, batch, direction, hiddenSize]
    const starts = start == null ? [] : this.startsOfLayers(start, batch);
    for (const [layer, cells] of this.layers.entries()) {
      const result = runLayer(cells, output, consecutiveRows(checked), ALL_PARTS, starts[layer]);
      output = slice(result, 0, 0, tokens);
      finals.push(reshape(slice(result, 0, tokens), [2, batch, cells.length, cells[0].hiddenSize]));
    }
    const padded = isFull ? output : moveRows(output, { to: tokenRows }, batch * time);
    const [finalHidden, finalCell] = unstack(transpose(concat(finals, 2), 1, 2));
    return { output: reshape(padded, [batch, time, this.outputSize]), finalHidden, finalCell };
  }

  /**
   * Gives `output` without any padding. The sequences are lists of rows of `table`, which is `[rows, inputSize]`,
   * and the result is `[tokens, outputSize]`, sequence after sequence.
   */
  outputs(table: Tensor, sequences: Sequences): Tensor {
    return this.topLayer(table, sequences, "output");
  }

  /** Like `outputs`, but gives the top layer's final hidden states, side by side: `[sequences, outputSize]`. */
  summaries(table: Tensor, sequences: Sequences): Tensor {
    return this.topLayer(table, sequences, "finalHidden");
  }

  /** @internal The suffix of each direction's weight names, as in PyTorch. */
  protected directions(): string[] {
    return [""];
  }

  /** For each layer, `[2 · batch, outputSize]`: the hidden states and then the cell states, directions side by side. */
  private startsOfLayers({ hidden, cell }: LstmState, batch: number): Tensor[] {
    const [layers, directions, size] = [this.layers.length, this.layers[0].length, this.layers[0][0].hiddenSize];
    const shape = [layers * directions, batch, size];
    if (![hidden, cell].every((state) => sameShape(state?.shape ?? [], shape))) {
      throw new Error(`LSTM: the starting state must be { hidden, cell }, two tensors of ${showShape(shape)}`);
    }
    const both = reshape(concat([hidden, cell], 1), [layers, directions, 2 * batch, size]);
    return unstack(reshape(transpose(both, 1, 2), [layers, 2 * batch, this.outputSize]));
  }

  /** Runs all the layers without padding, and returns one part of the top layer's result. */
  private topLayer(table: Tensor, sequences: Sequences, part: Part): Tensor {
    const { shape } = checkTensor("LSTM", table);
    if (shape.length !== 2)
      throw new Error(`LSTM: the table must be [rows, ${this.inputSize}], not ${showShape(shape)}`);
    return this.layers.reduce((inputs, cells, layer) => {
      const rows = layer === 0 ? sequences : consecutiveRows(sequences.map(({ length }) => length));
      const parts = [layer === this.layers.length - 1 ? part : "output"] as const;
      return runLayer(cells, inputs, rows, parts);
    }, table);
  }
}

/** Runs one layer, which has a cell for each direction, over sequences of rows of `table`. */
function runLayer(
  cells: LstmCell[],
  table: Tensor,
  sequences: Sequences,
  parts: readonly Part[],
  start?: Tensor,
): Tensor {
  const inputs = cells.map((cell) => cell.project(table));
  const layer = { inputs, weights: cells.map((cell) => cell.recurrentWeight), start, sequences, parts };
  if (usesFusedOps()) return fusedLayer(layer);
  return plainLayer(layer);
}

/** Two LSTMs, one reading from left to right and one from right to left, with their outputs side by side. */
export class BiLstm extends Lstm {
  /** @internal */
  protected override directions(): string[] {
    return ["", "_reverse"];
  }
}
