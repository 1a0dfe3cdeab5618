// Backpropagation through time, by hand. The plain version needs none of this: autograd derives it from `step`.
import { reshape, type Tensor } from "@backtag/autograd";
import { type Block, openScratch, type Scratch } from "@backtag/autograd/fast";
import type { Layer } from "../layer.js";
import { layOut, type Schedule } from "./schedule.js";

/** What one direction's forward pass leaves for its backward pass. Each tensor has a row for each slot. */
export interface Saved {
  schedule: Schedule;
  gates: Tensor;
  cells: Tensor;
  hiddens: Tensor;
}

/** The gradient of the table, and then those of each direction's three weights. */
export function fastLstmBackward(layer: Layer, saved: Saved[], g: Tensor): Tensor[] {
  const scratch = openScratch(saved[0].gates.dtype);
  const table = scratch.put(layer.table);
  const inputs = scratch.pack(table);
  const dTable = scratch.zeros(table.rows, table.columns);
  const dResult = scratch.put(g);

  const dWeights = layer.directions.flatMap(([inputWeight, recurrentWeight], direction) =>
    scratch.withTemporaries(() => {
      const size = recurrentWeight.shape[1];
      const { schedule, hiddens } = saved[direction];
      const dGates = unwind(scratch, layer, saved[direction], recurrentWeight, dResult.band(direction * size, size));

      const dProjected = scratch.zeros(table.rows, 4 * size);
      const dBias = scratch.zeros(1, 4 * size);
      for (let slot = 0; slot < dGates.rows; slot++) {
        scratch.kernels.addTo(dProjected.row(schedule.inputRows[slot]), dGates.row(slot), 4 * size);
      }
      for (let row = 0; row < table.rows; row++) scratch.kernels.addTo(dBias.at, dProjected.row(row), 4 * size);
      scratch.multiply(dProjected, scratch.pack(scratch.put(inputWeight)), dTable);

      // Every step used the same weights, so one product adds up the gradients of all steps. Step 0 had no state.
      const dLaterGates = dGates.slice(schedule.endings.length, dGates.rows - schedule.endings.length);
      const states = scratch.pack(statesBefore(scratch, hiddens, schedule));
      return [
        scratch.take(scratch.multiply(dProjected.transposed(), inputs)),
        scratch.take(scratch.multiply(dLaterGates.transposed(), states)),
        reshape(scratch.take(dBias), [4 * size]),
      ];
    }),
  );
  return [scratch.take(dTable), ...dWeights];
}

/** Goes through the steps from last to first, and gives the gradient of every slot's gate sums. */
function unwind(scratch: Scratch, layer: Layer, saved: Saved, recurrentWeight: Tensor, dResult: Block): Block {
  const { steps, outputRows, endings } = saved.schedule;
  const { output, finalHidden, finalCell } = layOut(layer).first;
  const size = dResult.columns;
  const gates = scratch.put(saved.gates); // step by step, these turn into their own gradients
  const cells = scratch.put(saved.cells);
  const recurrent = scratch.pack(scratch.put(recurrentWeight));
  const [dHidden, dCell, blank] = [endings.length, endings.length, 1].map((rows) => scratch.zeros(rows, size));
  const { kernels } = scratch;

  endings.forEach(({ sequence }, i) => {
    if (finalHidden !== undefined) scratch.copyRow(dResult, finalHidden + sequence, dHidden, i);
    if (finalCell !== undefined) scratch.copyRow(dResult, finalCell + sequence, dCell, i);
  });
  for (let time = steps.length - 1; time >= 0; time--) {
    const { first, live } = steps[time];
    for (let i = 0; i < live; i++) {
      // A hidden state was used twice: as an output, and by the gates of the next step.
      if (output !== undefined) kernels.addTo(dHidden.row(i), dResult.row(output + outputRows[first + i]), size);
      const cellBefore = time > 0 ? cells.row(steps[time - 1].first + i) : blank.at;
      kernels.lstmStepBackward(
        gates.row(first + i),
        cellBefore,
        cells.row(first + i),
        dHidden.row(i),
        dCell.row(i),
        size,
      );
    }
    if (time > 0) scratch.multiply(gates.slice(first, live), recurrent, dHidden.slice(0, live), false);
  }
  return gates;
}

/** For each slot after the first step, the hidden state that it started from. */
function statesBefore(scratch: Scratch, { data, shape }: Tensor, { steps, endings }: Schedule): Block {
  const [slots, size] = shape;
  const states = scratch.reserve(slots - endings.length, size);
  for (let time = 1; time < steps.length; time++) {
    const from = steps[time - 1].first * size;
    scratch.heap.set(
      data.subarray(from, from + steps[time].live * size),
      states.row(steps[time].first - endings.length),
    );
  }
  return states;
}
