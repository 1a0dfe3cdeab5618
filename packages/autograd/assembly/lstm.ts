// The recurrence of an LSTM layer, as src/kernels/lstm.ts has it. Each direction is one task.
// `width` is the bytes in one state. A row of gates is four such blocks: input, forget, candidate and output.
import { squash } from "./functions32";
import { addTo, clear, copy, entry, flush, multiplyAdd, ONE, splat, storeLanes } from "./lanes";
import { isWorthRounding, multiplyPacked, pack, product, takeScratch } from "./matmul";

/** A step takes this many sequences at a time, so that their gates stay in the cache from product to activation. */
const ROWS_AT_ONCE: i32 = 32;

@inline function times(a: v128, b: v128, c: v128): v128 { return f32x4.mul(f32x4.mul(a, b), c); }
@inline function sigmoidSlope(y: v128): v128 { return f32x4.mul(y, f32x4.sub(splat(ONE), y)); }
@inline function tanhSlope(y: v128): v128 { return f32x4.sub(splat(ONE), f32x4.mul(y, y)); }

/** Which token a sequence reads at this step. */
@inline
function tokenAt(starts: i32, sequence: i32, time: i32, isReversed: bool): i32 {
  return isReversed ? entry(starts, sequence + 1) - 1 - time : entry(starts, sequence) + time;
}

/** One token of one sequence. It writes the gates to `saved`, and updates the two states. */
function step(saved: i32, sums: i32, input: i32, hidden: i32, cell: i32, width: i32): void {
  for (let j = 0; j < 4 * width; j += 16) v128.store(saved + j, f32x4.add(v128.load(sums + j), v128.load(input + j)));
  squash(saved, saved, 2 * width, false);
  squash(saved + 2 * width, saved + 2 * width, width, true);
  squash(saved + 3 * width, saved + 3 * width, width, false);
  for (let j = 0; j < width; j += 16) {
    const kept = f32x4.mul(v128.load(saved + width + j), v128.load(cell + j));
    storeLanes(cell + j, flush(multiplyAdd(v128.load(saved + j), v128.load(saved + 2 * width + j), kept)), width - j);
  }
  squash(hidden, cell, width, true);
  for (let j = 0; j < width; j += 16) storeLanes(hidden + j, f32x4.mul(v128.load(saved + 3 * width + j), v128.load(hidden + j)), width - j);
}

/** Writes the gradient of the gates' sums, and turns `dCell` into that of the state before. */
function stepBackward(dSums: i32, saved: i32, dHidden: i32, dCell: i32, width: i32): void {
  // tanh of the new cell is computed again, and waits where the output gate's gradient will go.
  const squashedCell = dSums + 3 * width;
  for (let j = 0; j < width; j += 16) {
    const kept = f32x4.mul(v128.load(saved + width + j), v128.load(saved + 5 * width + j));
    storeLanes(squashedCell + j, multiplyAdd(v128.load(saved + j), v128.load(saved + 2 * width + j), kept), width - j);
  }
  squash(squashedCell, squashedCell, width, true);
  for (let j = 0; j < width; j += 16) {
    const input = v128.load(saved + j), forget = v128.load(saved + width + j);
    const candidate = v128.load(saved + 2 * width + j), output = v128.load(saved + 3 * width + j);
    const squashed = v128.load(squashedCell + j), dh = v128.load(dHidden + j), left = width - j;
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
  const sums = takeScratch(scratch), spareGates = sums + ROWS_AT_ONCE * 4 * width, hidden = spareGates + 4 * width;
  const cell = hidden + sequences * width, packed = (cell + sequences * width + 63) & ~63;
  const output = band(result, outputRow, direction, directions, width);
  pack(weights, 4, width, size, 4 * size, packed, rounded);
  readStates(hidden, band(start, 0, direction, directions, width), stride, order, sequences, width);
  readStates(cell, band(start, sequences, direction, directions, width), stride, order, sequences, width);
  clear(sums, ROWS_AT_ONCE * 4 * width); // the product of a state of zeros
  for (let time: i32 = 0; time < steps; time++) {
    for (let i: i32 = 0, count = entry(running, time); i < count; i++) {
      const h = hidden + i * width, c = cell + i * width, place = i % ROWS_AT_ONCE;
      if (place == 0 && (time > 0 || start)) {
        multiplyPacked(h, width, 4, packed, sums, 4 * width, 0, 0, min(ROWS_AT_ONCE, count - i), size, 4 * size, rounded);
      }
      const token = tokenAt(starts, entry(order, i), time, direction == 1);
      if (saved) copy(saved + 4 * width, h, width), copy(saved + 5 * width, c, width);
      step(saved ? saved : spareGates, sums + place * 4 * width, inputs + entry(rows, token) * 4 * width, h, c, width);
      if (saved) saved += 6 * width;
      if (output) copy(output + token * stride, h, width);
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
      const token = tokenAt(starts, entry(order, i), time, direction == 1), own = dSums + (first + i) * 4 * width;
      if (dOutput) addTo(dHidden + i * width, dOutput + token * stride, width);
      stepBackward(own, saved + (first + i) * 6 * width, dHidden + i * width, dCell + i * width, width);
      addTo(dInputs + entry(rows, token) * 4 * width, own, 4 * width);
    }
    if (time > 0 || dStart) multiplyPacked(dSums + first * 4 * width, 4 * width, 4, packed, dHidden, width, 0, 0, count, 4 * size, size, rounded);
  }
  writeStates(band(dStart, 0, direction, directions, width), stride, dHidden, order, sequences, width);
  writeStates(band(dStart, sequences, direction, directions, width), stride, dCell, order, sequences, width);

  const skipped = dStart || !steps ? 0 : entry(running, 0), before = saved + (6 * skipped + 4) * width;
  if (tokens == skipped) clear(dWeights, 4 * size * width);
  else product(dSums + skipped * 4 * width, 4, 4 * width, before, 6 * width, 4, dWeights, width, 0, 4 * size, tokens - skipped, size, mayRound);
}
