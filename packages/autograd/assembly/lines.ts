// Kernels that work along one axis of float32 numbers. Sums are kept in float64.
import { expOfNegative, log } from "./functions32";
import { clear, cut, highHalf, joinHalves, lowHalf, storeLanes } from "./lanes";

const MASKS = memory.data<i32>([-1, -1, -1, -1, 0, 0, 0, 0]);

/** `lanes`, with `rest` in place of those that lie past the `bytes` that are left of a line. */
@inline
function within(lanes: v128, bytes: i32, rest: f32 = 0): v128 {
  if (bytes >= 16) return lanes;
  return v128.bitselect(lanes, f32x4.splat(rest), v128.load(MASKS + 16 - bytes));
}

@inline function pairSums(x: v128): v128 { return f64x2.add(lowHalf(x), highHalf(x)); }
@inline function bothLanes(x: v128): f64 { return f64x2.extract_lane(x, 0) + f64x2.extract_lane(x, 1); }

function total(line: i32, bytes: i32): f64 {
  let sums = f64x2.splat(0), i: i32 = 0;
  for (; i + 32 <= bytes; i += 32) sums = f64x2.add(sums, f64x2.add(pairSums(v128.load(line + i)), pairSums(v128.load(line + i, 16))));
  for (; i < bytes; i += 16) sums = f64x2.add(sums, pairSums(within(v128.load(line + i), bytes - i)));
  return bothLanes(sums);
}

/** How many bytes of each row `sumRows` takes at a time. Its float64 sums need twice as many of scratch. */
const BAND: i32 = 1024;

function sumRows(to: i32, from: i32, bytes: i32, rows: i32, stride: i32, sums: i32): void {
  clear(sums, 2 * bytes + 32);
  for (let row: i32 = 0; row < rows; row++, from += stride) {
    for (let i: i32 = 0; i < bytes; i += 16) {
      const x = v128.load(from + i), at = sums + 2 * i;
      v128.store(at, f64x2.add(v128.load(at), lowHalf(x)));
      v128.store(at, f64x2.add(v128.load(at, 16), highHalf(x)), 16);
    }
  }
  for (let i: i32 = 0; i < bytes; i += 16) storeLanes(to + i, joinHalves(v128.load(sums + 2 * i), v128.load(sums + 2 * i, 16)), bytes - i);
}

/** Sums `[outer, length, inner]` over its middle axis. */
export function sum(task: i32, tasks: i32, result: i32, x: i32, outer: i32, length: i32, inner: i32, scratch: i32): void {
  const width = 4 * inner, bands = (width + BAND - 1) / BAND;
  for (let unit = cut(outer * bands, task, tasks), end = cut(outer * bands, task + 1, tasks); unit < end; unit++) {
    if (inner == 1) store<f32>(result + 4 * unit, <f32>total(x + 4 * unit * length, 4 * length));
    else {
      const block = unit / bands, offset = (unit % bands) * BAND;
      sumRows(result + block * width + offset, x + block * length * width + offset, min(BAND, width - offset), length, width, scratch);
    }
  }
}

/** The largest number of a line, or 0 if it has only -Infinity. */
function shiftOf(line: i32, bytes: i32): f32 {
  let top = f32x4.splat(-Infinity);
  for (let i: i32 = 0; i < bytes; i += 16) top = f32x4.pmax(top, within(v128.load(line + i), bytes - i, -Infinity));
  top = f32x4.pmax(top, v128.shuffle<f32>(top, top, 2, 3, 0, 1));
  const largest = f32x4.extract_lane(f32x4.pmax(top, v128.shuffle<f32>(top, top, 1, 0, 3, 2)), 0);
  return largest > -Infinity ? largest : 0;
}

/** Σ exp(x − shift). Unless `to` is 0, the terms are stored there. A line with +Infinity gives NaN. */
function sumOfExps(line: i32, bytes: i32, shift: f32, to: i32): f64 {
  let sums = f64x2.splat(0);
  for (let i: i32 = 0; i < bytes; i += 16) {
    const terms = expOfNegative(f32x4.sub(within(v128.load(line + i), bytes - i, -Infinity), f32x4.splat(shift)));
    if (to) storeLanes(to + i, terms, bytes - i);
    sums = f64x2.add(sums, pairSums(terms));
  }
  return bothLanes(sums);
}

export function logsumexp(task: i32, tasks: i32, result: i32, x: i32, lines: i32, bytes: i32): void {
  for (let i = cut(lines, task, tasks), end = cut(lines, task + 1, tasks); i < end; i++) {
    const line = x + i * bytes, shift = shiftOf(line, bytes);
    // With +Infinity in the line the answer is +Infinity, unless there is a NaN too.
    const terms = shift < Infinity ? sumOfExps(line, bytes, shift, 0) : hasNaN(line, bytes) ? NaN : 1;
    store<f32>(result + 4 * i, shift + f32x4.extract_lane(log(f32x4.splat(<f32>terms)), 0));
  }
}

function hasNaN(line: i32, bytes: i32): bool {
  for (let i: i32 = 0; i < bytes; i += 4) if (isNaN(load<f32>(line + i))) return true;
  return false;
}

/** to = (from − shift)·scale. */
function rescale(to: i32, from: i32, bytes: i32, shift: f32, scale: f32): void {
  const shifts = f32x4.splat(shift), scales = f32x4.splat(scale);
  for (let i: i32 = 0; i < bytes; i += 16) storeLanes(to + i, f32x4.mul(f32x4.sub(v128.load(from + i), shifts), scales), bytes - i);
}

export function softmax(task: i32, tasks: i32, result: i32, x: i32, lines: i32, bytes: i32): void {
  for (let at = bytes * cut(lines, task, tasks), end = bytes * cut(lines, task + 1, tasks); at < end; at += bytes) {
    const divisor = sumOfExps(x + at, bytes, shiftOf(x + at, bytes), result + at);
    if (divisor != 0) rescale(result + at, result + at, bytes, 0, <f32>(1 / divisor));
  }
}

/** The mean of (a − shift)·(b − shift) along a line. */
function meanProduct(a: i32, b: i32, bytes: i32, shift: f32): f64 {
  const shifts = f32x4.splat(shift);
  let sums = f64x2.splat(0);
  for (let i: i32 = 0; i < bytes; i += 16) {
    const products = f32x4.mul(f32x4.sub(v128.load(a + i), shifts), f32x4.sub(v128.load(b + i), shifts));
    sums = f64x2.add(sums, pairSums(within(products, bytes - i)));
  }
  return bothLanes(sums) / <f64>(bytes / 4);
}

@inline function meanOf(line: i32, bytes: i32): f32 { return <f32>(total(line, bytes) / <f64>(bytes / 4)); }

export function standardize(task: i32, tasks: i32, result: i32, scales: i32, x: i32, lines: i32, bytes: i32, eps: f64): void {
  for (let i = cut(lines, task, tasks), end = cut(lines, task + 1, tasks); i < end; i++) {
    const line = x + i * bytes, mean = meanOf(line, bytes);
    const scale = <f32>(1 / sqrt(meanProduct(line, line, bytes, mean) + eps));
    store<f32>(scales + 4 * i, scale);
    rescale(result + i * bytes, line, bytes, mean, scale);
  }
}

export function standardizeBackward(task: i32, tasks: i32, result: i32, g: i32, y: i32, scales: i32, lines: i32, bytes: i32): void {
  for (let line = cut(lines, task, tasks), end = cut(lines, task + 1, tasks); line < end; line++) {
    const at = line * bytes, scale = v128.load32_splat(scales + 4 * line);
    const mean = f32x4.splat(meanOf(g + at, bytes)), along = f32x4.splat(<f32>meanProduct(g + at, y + at, bytes, 0));
    for (let i = at; i < at + bytes; i += 16) {
      const centred = f32x4.sub(f32x4.sub(v128.load(g + i), mean), f32x4.mul(v128.load(y + i), along));
      storeLanes(result + i, f32x4.mul(centred, scale), at + bytes - i);
    }
  }
}
