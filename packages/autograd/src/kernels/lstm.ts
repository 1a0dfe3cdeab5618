// The recurrence of an LSTM layer, for all the sequences of a batch at once. `step` in the lstm package is the same
// arithmetic written in ops. A row of gates has four blocks of `size`: input, forget, candidate and output.
// For each token, step after step, the forward pass saves a row of seven blocks: the gates, the hidden state and the
// cell before, and tanh of the new cell.
import { allocate, copyRun, dtypeOf, type FloatArray } from "../data.js";
import { FUNCTIONS } from "./functions.js";
import type { Kernels, Matrices, Recurrence, RecurrenceArrays, Schedule } from "./kernels.js";

const { sigmoid, tanh } = FUNCTIONS;

export const SAVED_BLOCKS = 7;

const matrix = (data: FloatArray, rowStride: number, columnStride: number): Matrices => ({
  data,
  rowStride,
  columnStride,
});

/** Which token the sequence of this rank reads at this step. */
function tokenAt({ order, starts }: Schedule, rank: number, time: number, direction: number): number {
  return direction === 1 ? starts[order[rank] + 1] - 1 - time : starts[order[rank]] + time;
}

/** One direction's columns of an array that has the directions side by side, such as the result. */
class Band {
  constructor(
    private readonly recurrence: Recurrence,
    private readonly direction: number,
    private readonly array: FloatArray | undefined,
  ) {}

  /** Where a row begins. */
  at(row: number): number {
    return (row * this.recurrence.weights.length + this.direction) * this.recurrence.size;
  }

  /** The sequences' states from row `first` on, in the schedule's order. They are 0 if there are no such rows. */
  readStates(first: number): FloatArray {
    const { size, schedule, weights } = this.recurrence;
    const states = allocate(dtypeOf(weights[0]), schedule.order.length * size);
    if (!this.array || first < 0) return states;
    for (const [rank, sequence] of schedule.order.entries()) {
      copyRun(this.array, this.at(first + sequence), states, rank * size, size);
    }
    return states;
  }

  writeStates(first: number, states: FloatArray): void {
    const { size, schedule } = this.recurrence;
    if (!this.array || first < 0) return;
    for (const [rank, sequence] of schedule.order.entries()) {
      copyRun(states, rank * size, this.array, this.at(first + sequence), size);
    }
  }
}

export function lstm(kernels: Kernels, recurrence: Recurrence, saves: boolean): ReturnType<Kernels["lstm"]> {
  const { size, schedule, inputs, weights, start, result: parts } = recurrence;
  const dtype = dtypeOf(weights[0]);
  const result = allocate(dtype, parts.rows * weights.length * size);
  const saved = weights.map((recurrent, direction) => {
    const [given, band] = [start, result].map((array) => new Band(recurrence, direction, array));
    const [hidden, cell] = [given.readStates(0), given.readStates(schedule.order.length)];
    const kept = allocate(dtype, (saves ? schedule.rows.length : 1) * SAVED_BLOCKS * size);
    let at = 0;
    schedule.running.forEach((count, time) => {
      const states = matrix(hidden.subarray(0, count * size), size, 1);
      const sums = kernels.multiply(states, matrix(recurrent, 1, size), [1, count, size, 4 * size]);
      for (let rank = 0; rank < count; rank++, at += saves ? SAVED_BLOCKS * size : 0) {
        const token = tokenAt(schedule, rank, time, direction);
        for (let j = 0; j < 4 * size; j++) {
          const sum = sums[rank * 4 * size + j] + inputs[direction][schedule.rows[token] * 4 * size + j];
          kept[at + j] = j >= 2 * size && j < 3 * size ? tanh(sum) : sigmoid(sum);
        }
        for (let j = at, own = rank * size; j < at + size; j++, own++) {
          kept[j + 4 * size] = hidden[own];
          kept[j + 5 * size] = cell[own];
          cell[own] = kept[j + size] * cell[own] + kept[j] * kept[j + 2 * size];
          kept[j + 6 * size] = tanh(cell[own]);
          hidden[own] = kept[j + 3 * size] * kept[j + 6 * size];
        }
        if (parts.output >= 0) copyRun(hidden, rank * size, result, band.at(parts.output + token), size);
      }
    });
    band.writeStates(parts.finalHidden, hidden);
    band.writeStates(parts.finalCell, cell);
    return kept;
  });
  return { result, saved };
}

export function lstmBackward(
  kernels: Kernels,
  recurrence: Recurrence,
  saved: readonly FloatArray[],
  g: FloatArray,
): RecurrenceArrays {
  const { size, schedule, inputs, weights, start, result: parts } = recurrence;
  const [dtype, tokens] = [dtypeOf(g), schedule.rows.length];
  const dInputs = inputs.map(({ length }) => allocate(dtype, length));
  const dStart = start && allocate(dtype, start.length);
  const dWeights = weights.map((recurrent, direction) => {
    const [band, startBand] = [g, dStart].map((array) => new Band(recurrence, direction, array));
    const [dHidden, dCell] = [band.readStates(parts.finalHidden), band.readStates(parts.finalCell)];
    const dSums = allocate(dtype, tokens * 4 * size);
    for (let time = schedule.running.length - 1, first = tokens; time >= 0; time--) {
      const count = schedule.running[time];
      first -= count;
      for (let rank = 0; rank < count; rank++) {
        const token = tokenAt(schedule, rank, time, direction);
        const [dh, dc] = [dHidden, dCell].map((all) => all.subarray(rank * size));
        const own = dSums.subarray((first + rank) * 4 * size);
        // A hidden state was used twice: by the gates of the next step, and as an output.
        if (parts.output >= 0) for (let j = 0; j < size; j++) dh[j] += g[band.at(parts.output + token) + j];
        stepBackward(own, saved[direction].subarray((first + rank) * SAVED_BLOCKS * size), dh, dc, size);
        for (let j = 0; j < 4 * size; j++) dInputs[direction][schedule.rows[token] * 4 * size + j] += own[j];
      }
      const ofStep = matrix(dSums.subarray(first * 4 * size, (first + count) * 4 * size), 4 * size, 1);
      dHidden.set(kernels.multiply(ofStep, matrix(recurrent, size, 1), [1, count, 4 * size, size]));
    }
    startBand.writeStates(0, dHidden);
    startBand.writeStates(schedule.order.length, dCell);
    // Every step used the same weights, so one product adds up the gradients of all steps.
    const hiddenBefore = matrix(saved[direction].subarray(4 * size), SAVED_BLOCKS * size, 1);
    return kernels.multiply(matrix(dSums, 1, 4 * size), hiddenBefore, [1, 4 * size, tokens, size]);
  });
  return { inputs: dInputs, weights: dWeights, start: dStart };
}

/** Writes the gradient of the gates' sums for one token, and turns `dCell` into that of the state before. */
function stepBackward(
  dSums: FloatArray,
  saved: FloatArray,
  dHidden: FloatArray,
  dCell: FloatArray,
  size: number,
): void {
  for (let j = 0; j < size; j++) {
    const input = saved[j];
    const forget = saved[size + j];
    const candidate = saved[2 * size + j];
    const output = saved[3 * size + j];
    const cellBefore = saved[5 * size + j];
    const squashed = saved[6 * size + j];
    const dState = dCell[j] + dHidden[j] * output * (1 - squashed * squashed);
    dSums[j] = dState * candidate * input * (1 - input);
    dSums[size + j] = dState * cellBefore * forget * (1 - forget);
    dSums[2 * size + j] = dState * input * (1 - candidate * candidate);
    dSums[3 * size + j] = dHidden[j] * squashed * output * (1 - output);
    dCell[j] = dState * forget;
  }
}
