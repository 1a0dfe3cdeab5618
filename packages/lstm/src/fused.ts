// The layer of layer.ts as one node of the graph. Its kernel does the same sums, but for all the sequences at once.
import { Tensor } from "@backtag/autograd";
import {
  inDtype,
  isRecorded,
  kernels,
  type Recurrence,
  recordFused,
  type Schedule,
  widest,
} from "@backtag/autograd/internal";
import { type Layer, plainLayer, type Sequences } from "./layer.js";

/** Computes the same result as `plainLayer`, with one kernel call forward and one backward. */
export function fusedLayer(layer: Layer): Tensor {
  const { inputs, weights, sequences, parts } = layer;
  const tensors = listOperands(layer);
  const dtype = widest(tensors);
  const schedule = makeSchedule(sequences, inputs[0].shape[0]);
  // The first row of each part in the result, or -1 for a part that is not wanted.
  const layout = { rows: 0, output: -1, finalHidden: -1, finalCell: -1 };
  for (const part of parts) {
    layout[part] = layout.rows;
    layout.rows += part === "output" ? schedule.rows.length : sequences.length;
  }
  const size = weights[0].shape[1];
  const arrays = tensors.map(({ data }) => inDtype(data, dtype));
  const recurrence: Recurrence = { ...splitOperands(arrays), size, schedule, result: layout };

  const { result, saved } = kernels().lstm(recurrence, isRecorded(tensors));
  const backward = (g: Tensor): Tensor[] => {
    const gradients = listOperands(kernels().lstmBackward(recurrence, saved, g.data));
    return gradients.map((data, i) => new Tensor(data, tensors[i].shape));
  };
  const value = new Tensor(result, [layout.rows, weights.length * size]);
  return recordFused("lstm", tensors, { value, backward }, (views) =>
    plainLayer({ ...layer, ...splitOperands(views) }),
  );
}

/** Each direction's inputs, each direction's weights, and perhaps a starting state. */
type Operands<Item> = { inputs: Item[]; weights: Item[]; start?: Item };

/** The graph wants a node's inputs, and their gradients, as one list. */
function listOperands<Item>({ inputs, weights, start }: Operands<Item>): Item[] {
  return [...inputs, ...weights, ...(start ? [start] : [])];
}

/** The inverse of `listOperands`. */
function splitOperands<Item>(list: Item[]): Operands<Item> {
  const directions = Math.floor(list.length / 2);
  return {
    inputs: list.slice(0, directions),
    weights: list.slice(directions, 2 * directions),
    start: list[2 * directions],
  };
}

/** Checks the sequences' rows, and orders the sequences longest first, so that those still running are a prefix. */
function makeSchedule(sequences: Sequences, rowCount: number): Schedule {
  const starts = new Int32Array(sequences.length + 1);
  for (const [i, { length }] of sequences.entries()) starts[i + 1] = starts[i] + length;
  const order = new Int32Array([...sequences.keys()].sort((a, b) => sequences[b].length - sequences[a].length));
  const running = new Int32Array(sequences[order[0]]?.length ?? 0);
  const rows = new Int32Array(starts[sequences.length]);
  for (const [i, sequence] of sequences.entries()) {
    for (let time = 0; time < sequence.length; time++) {
      const row = sequence[time];
      if (row >>> 0 !== row || row >= rowCount)
        throw new Error(`LSTM: index ${row} is not one of 0 to ${rowCount - 1}`);
      rows[starts[i] + time] = row;
      running[time]++;
    }
  }
  return { order, running, starts, rows };
}
