// The recurrence of an LSTM layer, as src/kernels/lstm.ts has it. Each direction is one task.
// `width` is the bytes in one state. A row of gates is four such blocks: input, forget, candidate and output.
import { addTo, clear, copy, entry, flush, multiplyAdd, ONE, splat, storeLanes } from "./lanes";
import { isWorthRounding, multiplyPacked, pack, product, takeScratch } from "./matmul";
import { markCandidates, squashByTanh, squashGates } from "./squash";

/** A step takes this many sequences at a time, so that their gates stay in the cache from product to activation. */
const ROWS_AT_ONCE: i32 = 16;
const SAVED_BLOCKS: i32 = 7;

@inline function times(a: v128, b: v128, c: v128): v128 { return f32x4.mul(f32x4.mul(a, b), c); }
@inline function sigmoidSlope(y: v128): v128 { return f32x4.mul(y, f32x4.sub(splat(ONE), y)); }
@inline function tanhSlope(y: v128): v128 { return f32x4.sub(splat(ONE), f32x4.mul(y, y)); }

/** Which token a sequence reads at this step. */
@inline
function tokenAt(starts: i32, sequence: i32, time: i32, isReversed: bool): i32 {
  return isReversed ? entry(starts, sequence + 1) - 1 - time : entry(starts, sequence) + time;
}

/** cell = forget · cell + input · candidate. Unless `before` is 0, the old cell is saved there. */
function updateCell(cell: i32, gates: i32, before: i32, width: i32): void {
  for (let j = 0; j < width; j += 16) {
    const old = v128.load(cell + j), kept = f32x4.mul(v128.load(gates + width + j), old);
    if (before) storeLanes(before + j, old, width - j);
    storeLanes(cell + j, flush(multiplyAdd(v128.load(gates + j), v128.load(gates + 2 * width + j), kept)), width - j);
  }
}

/** hidden = output gate · tanh(cell). It is also written to `output`, and the rest to `saved`, unless those are 0. */
function updateHidden(hidden: i32, gates: i32, squashedCell: i32, output: i32, saved: i32, width: i32): void {
  for (let j = 0; j < width; j += 16) {
    const squashed = v128.load(squashedCell + j), next = f32x4.mul(v128.load(gates + 3 * width + j), squashed);
    if (saved) storeLanes(saved + 4 * width + j, v128.load(hidden + j), width - j), storeLanes(saved + 6 * width + j, squashed, width - j);
    if (output) storeLanes(output + j, next, width - j);
    storeLanes(hidden + j, next, width - j);
  }
}

/** Writes the gradient of the gates' sums, and turns `dCell` into that of the state before. `dOutput` may be 0. */
function stepBackward(dSums: i32, saved: i32, dHidden: i32, dOutput: i32, dCell: i32, width: i32): void {
  for (let j = 0; j < width; j += 16) {
    const input = v128.load(saved + j), forget = v128.load(saved + width + j);
    const candidate = v128.load(saved + 2 * width + j), output = v128.load(saved + 3 * width + j);
    const squashed = v128.load(saved + 6 * width + j), left = width - j;
    const dh = dOutput ? f32x4.add(v128.load(dHidden + j), v128.load(dOutput + j)) : v128.load(dHidden + j);
    const dc = f32x4.add(v128.load(dCell + j), times(dh, output, tanhSlope(squashed)));
    storeLanes(dSums + j, flush(times(dc, candidate, sigmoidSlope(input))), left);
    storeLanes(dSums + width + j, flush(times(dc, v128.load(saved + 5 * width + j), sigmoidSlope(forget))), left);
    storeLanes(dSums + 2 * width + j, flush(times(dc, input, tanhSlope(candidate))), left);
    storeLanes(dSums + 3 * width + j, flush(times(dh, squashed, sigmoidSlope(output))), left);
    storeLanes(dCell + j, flush(f32x4.mul(dc, forget)), left);
  }
}

/** Reads a state for each sequence from rows `stride` apart, and puts them in the schedule's order. 0 gives zeros. */
function readStates(states: i32, from: i32, stride: i32, order: i32, sequences: i32, width: i32): void {
  if (!from) clear(states, sequences * width);
  else for (let i: i32 = 0; i < sequences; i++) copy(states + i * width, from + entry(order, i) * stride, width);
}

function writeStates(to: i32, stride: i32, states: i32, order: i32, sequences: i32, width: i32): void {
  if (to) for (let i: i32 = 0; i < sequences; i++) copy(to + entry(order, i) * stride, states + i * width, width);
}

/** Where this direction's columns begin in `row` of a result, or 0 if there is no such array or row. */
@inline
function band(array: i32, row: i32, direction: i32, directions: i32, width: i32): i32 {
  return array && row >= 0 ? array + (row * directions + direction) * width : 0;
}

export function lstm(
  direction: i32, directions: i32, result: i32, saved: i32, inputs: i32, weights: i32, start: i32,
  outputRow: i32, hiddenRow: i32, cellRow: i32, running: i32, steps: i32, order: i32, sequences: i32,
  starts: i32, rows: i32, size: i32, mayRound: bool, scratch: i32,
): void {
  const width = 4 * size, stride = directions * width, rounded = mayRound && isWorthRounding(size);
  const sums = takeScratch(scratch), marks = sums + ROWS_AT_ONCE * 4 * width, squashed = marks + 8 * width;
  const hidden = squashed + ROWS_AT_ONCE * width;
  const cell = hidden + sequences * width, packed = (cell + sequences * width + 63) & ~63;
  const output = band(result, outputRow, direction, directions, width);
  pack(weights, 4, width, size, 4 * size, packed, rounded);
  readStates(hidden, band(start, 0, direction, directions, width), stride, order, sequences, width);
  readStates(cell, band(start, sequences, direction, directions, width), stride, order, sequences, width);
  markCandidates(marks, size);
  for (let time = 0; time < steps; time++) {
    for (let top = 0, count = entry(running, time); top < count; top += ROWS_AT_ONCE) {
      const height = min(ROWS_AT_ONCE, count - top), h = hidden + top * width, c = cell + top * width;
      if (time > 0 || start) multiplyPacked(h, width, 4, packed, sums, 4 * width, 0, 0, height, size, 4 * size, rounded);
      else clear(sums, height * 4 * width);
      // Each loop goes through all the rows, so that none has to wait for what it has just written.
      const gates = saved ? saved : sums, step = (saved ? SAVED_BLOCKS : 4) * width;
      for (let i = 0; i < height; i++) {
        const token = tokenAt(starts, entry(order, top + i), time, direction == 1);
        squashGates(gates + i * step, sums + i * 4 * width, inputs + entry(rows, token) * 4 * width, marks, 4 * width);
      }
      for (let i = 0; i < height; i++) updateCell(c + i * width, gates + i * step, saved ? saved + i * step + 5 * width : 0, width);
      squashByTanh(squashed, c, height * width);
      for (let i = 0; i < height; i++) {
        const own = output ? output + tokenAt(starts, entry(order, top + i), time, direction == 1) * stride : 0;
        updateHidden(h + i * width, gates + i * step, squashed + i * width, own, saved ? saved + i * step : 0, width);
      }
      if (saved) saved += height * step;
    }
  }
  writeStates(band(result, hiddenRow, direction, directions, width), stride, hidden, order, sequences, width);
  writeStates(band(result, cellRow, direction, directions, width), stride, cell, order, sequences, width);
}

export function lstmBackward(
  direction: i32, directions: i32, dInputs: i32, dWeights: i32, dStart: i32, inputRows: i32, g: i32, saved: i32,
  weights: i32, outputRow: i32, hiddenRow: i32, cellRow: i32, running: i32, steps: i32, order: i32,
  sequences: i32, starts: i32, rows: i32, size: i32, mayRound: bool, scratch: i32,
): void {
  const width = 4 * size, stride = directions * width, rounded = mayRound && isWorthRounding(4 * size), tokens = entry(starts, sequences);
  const dSums = takeScratch(scratch), dHidden = dSums + tokens * 4 * width;
  const dCell = dHidden + sequences * width, packed = (dCell + sequences * width + 63) & ~63;
  const dOutput = band(g, outputRow, direction, directions, width);
  pack(weights, width, 4, 4 * size, size, packed, rounded);
  readStates(dHidden, band(g, hiddenRow, direction, directions, width), stride, order, sequences, width);
  readStates(dCell, band(g, cellRow, direction, directions, width), stride, order, sequences, width);
  clear(dInputs, inputRows * 4 * width);
  for (let time = steps - 1, first = tokens; time >= 0; time--) {
    const count = entry(running, time);
    first -= count;
    for (let i: i32 = 0; i < count; i++) {
      const own = dOutput ? dOutput + tokenAt(starts, entry(order, i), time, direction == 1) * stride : 0, slot = first + i;
      stepBackward(dSums + slot * 4 * width, saved + slot * SAVED_BLOCKS * width, dHidden + i * width, own, dCell + i * width, width);
    }
    for (let i = 0; i < count; i++) {
      const token = tokenAt(starts, entry(order, i), time, direction == 1);
      addTo(dInputs + entry(rows, token) * 4 * width, dSums + (first + i) * 4 * width, 4 * width);
    }
    if (time > 0 || dStart) multiplyPacked(dSums + first * 4 * width, 4 * width, 4, packed, dHidden, width, 0, 0, count, 4 * size, size, rounded);
  }
  writeStates(band(dStart, 0, direction, directions, width), stride, dHidden, order, sequences, width);
  writeStates(band(dStart, sequences, direction, directions, width), stride, dCell, order, sequences, width);

  const skipped = dStart || !steps ? 0 : entry(running, 0), before = saved + (SAVED_BLOCKS * skipped + 4) * width;
  if (tokens == skipped) clear(dWeights, 4 * size * width);
  else product(dSums + skipped * 4 * width, 4, 4 * width, before, SAVED_BLOCKS * width, 4, dWeights, width, 0, 4 * size, tokens - skipped, size, mayRound);
}
