// The fused twin of plain.ts. It does the same sums, but all sequences at once and as few large matrix products.
import { reshape, type Tensor, transpose } from "@backtag/autograd";
import { type Block, type FastResult, openScratch, type Scratch, widest } from "@backtag/autograd/internal";
import type { CellWeights } from "./cell.js";
import type { Schedule } from "./schedule.js";

/** One direction's work. `batch` counts the empty sequences too. */
export interface Job {
  table: Tensor;
  weights: CellWeights;
  schedule: Schedule;
  batch: number;
}

/** What backward needs from forward. `gates` and `cells` have a row for each slot. */
interface Saved {
  gates: Tensor;
  cells: Tensor;
  result: Tensor;
}

/** Gives what `plainLstm` gives. Unless it is `recorded` for a backward pass, it keeps only one step's states. */
export function fastLstm(job: Job, recorded: boolean): FastResult {
  const [inputWeight, recurrentWeight, biasVector] = job.weights;
  const { steps, inputRows, outputRows, endings } = job.schedule;
  const size = recurrentWeight.shape[1];
  const tokens = inputRows.length;
  const scratch = openScratch(widest([job.table, ...job.weights]));

  // The input's share of the gates needs no state: one product does it, once a row however often that row is read.
  const table = scratch.put(job.table);
  const projected = scratch.multiply(table, scratch.pack(scratch.put(inputWeight).transposed()));
  const bias = scratch.put(biasVector);
  for (let row = 0; row < table.rows; row++) scratch.kernels.addTo(projected.row(row), bias.at, 4 * size);

  const recurrent = scratch.pack(scratch.put(recurrentWeight).transposed());
  const gates = scratch.reserve(recorded ? tokens : endings.length, 4 * size);
  const cells = scratch.reserve(gates.rows, size);
  const hidden = scratch.reserve(endings.length, size);
  const blank = scratch.zeros(1, size);
  const result = scratch.zeros(tokens + job.batch, size);
  const { kernels } = scratch;

  steps.forEach(({ first, live }, time) => {
    const [before, now] = recorded ? [steps[Math.max(time - 1, 0)].first, first] : [0, 0];
    for (let i = 0; i < live; i++) scratch.copyRow(projected, inputRows[first + i], gates, now + i);
    if (time > 0) scratch.multiply(hidden.slice(0, live), recurrent, gates.slice(now, live));
    for (let i = 0; i < live; i++) {
      const cellBefore = time > 0 ? cells.row(before + i) : blank.at;
      kernels.lstmStep(gates.row(now + i), cellBefore, cells.row(now + i), hidden.row(i), size);
      scratch.copyRow(hidden, i, result, outputRows[first + i]);
    }
  });
  endings.forEach(({ sequence, slot }, i) => {
    scratch.copyRow(cells, recorded ? slot : i, result, tokens + sequence);
  });

  const value = scratch.take(result);
  if (!recorded) return { value };
  const saved = { gates: scratch.take(gates), cells: scratch.take(cells), result: value };
  return { value, backward: (g) => fastLstmBackward(job, saved, g) };
}

/** Backpropagation through time: the gradients of the table and of the three weights. */
function fastLstmBackward(job: Job, saved: Saved, g: Tensor): Tensor[] {
  const [inputWeight, recurrentWeight] = job.weights;
  const { steps, inputRows, outputRows, endings } = job.schedule;
  const size = recurrentWeight.shape[1];
  const tokens = inputRows.length;
  const scratch = openScratch(saved.result.dtype);

  const gates = scratch.put(saved.gates); // step by step, these turn into their own gradients
  const cells = scratch.put(saved.cells);
  const result = scratch.put(saved.result);
  const dResult = scratch.put(g);
  const recurrent = scratch.pack(scratch.put(recurrentWeight));
  const dHidden = scratch.reserve(endings.length, size);
  const dCell = scratch.reserve(endings.length, size);
  const hiddenBefore = scratch.reserve(tokens, size);
  const dProjected = scratch.zeros(job.table.shape[0], 4 * size);
  const blank = scratch.zeros(1, size);
  const { kernels } = scratch;

  endings.forEach(({ sequence }, i) => {
    scratch.copyRow(dResult, tokens + sequence, dCell, i);
  });
  for (let time = steps.length - 1; time >= 0; time--) {
    const { first, live } = steps[time];
    const [before, after] = [steps[Math.max(time - 1, 0)].first, steps.at(time + 1)];
    // A hidden state was used twice: as an output, and by the gates of the next step.
    for (let i = 0; i < live; i++) scratch.copyRow(dResult, outputRows[first + i], dHidden, i);
    if (after) scratch.multiply(gates.slice(after.first, after.live), recurrent, dHidden.slice(0, after.live));
    for (let i = 0; i < live; i++) {
      const slot = first + i;
      const cellBefore = time > 0 ? cells.row(before + i) : blank.at;
      kernels.lstmStepBackward(gates.row(slot), cellBefore, cells.row(slot), dHidden.row(i), dCell.row(i), size);
      kernels.addTo(dProjected.row(inputRows[slot]), gates.row(slot), 4 * size);
      if (time > 0) scratch.copyRow(result, outputRows[before + i], hiddenBefore, slot);
    }
  }

  // Every step used the same weights, so one product adds up the gradients of all steps. Step 0 had no state.
  const afterFirstStep = (block: Block): Block => block.slice(endings.length, tokens - endings.length);
  const product = (left: Block, right: Block): Tensor => scratch.take(scratch.multiply(left, scratch.pack(right)));
  const table = scratch.put(job.table);
  return [
    product(dProjected, scratch.put(inputWeight)),
    // Zeros are skipped only on the left.
    table.isSparse ? transpose(product(table.transposed(), dProjected)) : product(dProjected.transposed(), table),
    product(afterFirstStep(gates).transposed(), afterFirstStep(hiddenBefore)),
    sumOfRows(scratch, dProjected),
  ];
}

function sumOfRows(scratch: Scratch, block: Block): Tensor {
  const total = scratch.zeros(1, block.columns);
  for (let row = 0; row < block.rows; row++) scratch.kernels.addTo(total.at, block.row(row), block.columns);
  return reshape(scratch.take(total), [block.columns]);
}
