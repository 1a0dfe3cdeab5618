// The fused twin of layer.ts. It does the same sums, but for all sequences at once and as a few large matrix products.
import { type Block, type KernelResult, openScratch, type Scratch } from "@backtag/autograd/fast";
import { widest } from "@backtag/autograd/internal";
import type { Layer } from "../layer.js";
import { fastLstmBackward, type Saved } from "./backward.js";
import { project } from "./project.js";
import { layOut, makeSchedule } from "./schedule.js";

/** A step takes this many sequences at a time, so that their gates stay in the cache from product to activation. */
const ROWS_AT_ONCE = 32;

/** Gives what `runLayer` gives. Unless it is `recorded` for a backward pass, it keeps only the latest states. */
export function fastLstm(layer: Layer, recorded: boolean): KernelResult {
  const size = layer.directions[0][1].shape[1];
  const scratch = openScratch(widest([layer.table, ...layer.directions.flat()]));
  const result = scratch.zeros(layOut(layer).rows, layer.directions.length * size);
  const saved = layer.directions.map((_, direction) =>
    scratch.withTemporaries(() => recur(scratch, layer, direction, result.band(direction * size, size), recorded)),
  );
  return { value: scratch.take(result), backward: (g) => fastLstmBackward(layer, saved as Saved[], g) };
}

function recur(scratch: Scratch, layer: Layer, direction: number, result: Block, recorded: boolean): Saved | null {
  const projected = project(scratch, layer, direction);
  const schedule = makeSchedule(layer.sequences, direction === 1);
  const { steps, inputRows, outputRows, endings } = schedule;
  const { output, finalHidden, finalCell } = layOut(layer).first;
  const size = result.columns;
  const recurrent = scratch.packTransposed(layer.directions[direction][1]);
  const gates = scratch.reserve(recorded ? inputRows.length : ROWS_AT_ONCE, 4 * size);
  const cells = scratch.reserve(recorded ? inputRows.length : endings.length, size);
  const hiddens = scratch.reserve(cells.rows, size);
  const blank = scratch.zeros(1, size);

  let before = 0;
  steps.forEach(({ first, live }, time) => {
    const now = recorded ? first : 0;
    for (let top = 0; top < live; top += ROWS_AT_ONCE) {
      const sums = gates.slice(recorded ? now + top : 0, Math.min(ROWS_AT_ONCE, live - top));
      if (time > 0) scratch.multiply(hiddens.slice(before + top, sums.rows), recurrent, sums, false);
      else scratch.view(sums).fill(0);
      for (let i = top; i < top + sums.rows; i++) {
        const cellBefore = time > 0 ? cells.row(before + i) : blank.at;
        const input = projected[inputRows[first + i]];
        scratch.kernels.lstmStep(sums.row(i - top), input, cellBefore, cells.row(now + i), hiddens.row(now + i), size);
        if (output !== undefined) scratch.copyRow(hiddens, now + i, result, output + outputRows[first + i]);
      }
    }
    before = now;
  });
  endings.forEach(({ sequence, slot }, i) => {
    if (finalHidden !== undefined) scratch.copyRow(hiddens, recorded ? slot : i, result, finalHidden + sequence);
    if (finalCell !== undefined) scratch.copyRow(cells, recorded ? slot : i, result, finalCell + sequence);
  });
  if (!recorded) return null;
  return { schedule, gates: scratch.take(gates), cells: scratch.take(cells), hiddens: scratch.take(hiddens) };
}
