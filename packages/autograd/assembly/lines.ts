// Kernels that work along one axis of float32 numbers. A few numbers at a time are added in float32, and those
// sums are added in float64, so the error does not grow with the length of a line.
import { expOfNegative, log } from "./functions32";
import { clear, cut, highHalf, joinHalves, lowHalf, multiplyAdd, storeLanes } from "./lanes";

const MASKS = memory.data<i32>([-1, -1, -1, -1, 0, 0, 0, 0]);

/** `lanes`, with `rest` in place of those that lie past the `bytes` that are left of a line. */
@inline
function within(lanes: v128, bytes: i32, rest: f32 = 0): v128 {
  if (bytes >= 16) return lanes;
  return v128.bitselect(lanes, f32x4.splat(rest), v128.load(MASKS + 16 - bytes));
}

@inline function pairSums(x: v128): v128 { return f64x2.add(lowHalf(x), highHalf(x)); }
@inline function bothLanes(x: v128): f64 { return f64x2.extract_lane(x, 0) + f64x2.extract_lane(x, 1); }

/** How many bytes are added up in float32. */
const STRETCH = 256;

@inline function sumOfFour(at: i32, step: i32): v128 {
  return f32x4.add(f32x4.add(v128.load(at), v128.load(at + step)), f32x4.add(v128.load(at + 2 * step), v128.load(at + 3 * step)));
}

@inline
function total(line: i32, bytes: i32): f64 {
  let sums = f64x2.splat(0), rest = f32x4.splat(0), i = 0;
  for (; i + 128 <= bytes; i += 128) sums = f64x2.add(sums, pairSums(f32x4.add(sumOfFour(line + i, 16), sumOfFour(line + i + 64, 16))));
  for (; i < bytes; i += 16) rest = f32x4.add(rest, within(v128.load(line + i), bytes - i));
  return bothLanes(f64x2.add(sums, pairSums(rest)));
}

/** How many bytes of each row `sumRows` takes at a time. Its float64 sums need twice as many of scratch. */
const BAND: i32 = 1024;

function sumRows(to: i32, from: i32, bytes: i32, rows: i32, stride: i32, sums: i32): void {
  clear(sums, 2 * bytes + 32);
  for (let row = 0, count = 0; row < rows; row += count, from += count * stride) {
    count = rows - row < 4 ? 1 : 4;
    for (let i: i32 = 0; i < bytes; i += 16) {
      const x = count == 4 ? sumOfFour(from + i, stride) : v128.load(from + i), at = sums + 2 * i;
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

/** Σ exp(x − shift). */
function sumOfExps(line: i32, bytes: i32, shift: f32): f64 {
  let sums = f64x2.splat(0);
  for (let i = 0; i < bytes; ) {
    let some = f32x4.splat(0);
    for (const end = min(bytes, i + STRETCH); i < end; i += 16) {
      const terms = expOfNegative(f32x4.sub(within(v128.load(line + i), bytes - i, -Infinity), f32x4.splat(shift)));
      some = f32x4.add(some, terms);
    }
    sums = f64x2.add(sums, pairSums(some));
  }
  return bothLanes(sums);
}

export function logsumexp(task: i32, tasks: i32, result: i32, x: i32, lines: i32, bytes: i32): void {
  for (let i = cut(lines, task, tasks), end = cut(lines, task + 1, tasks); i < end; i++) {
    const line = x + i * bytes, shift = shiftOf(line, bytes);
    // With +Infinity in the line the answer is +Infinity, unless there is a NaN too.
    const terms = shift < Infinity ? sumOfExps(line, bytes, shift) : hasNaN(line, bytes) ? NaN : 1;
    store<f32>(result + 4 * i, shift + f32x4.extract_lane(log(f32x4.splat(<f32>terms)), 0));
  }
}

function hasNaN(line: i32, bytes: i32): bool {
  for (let i: i32 = 0; i < bytes; i += 4) if (isNaN(load<f32>(line + i))) return true;
  return false;
}

/** How many lines each pass takes in turn. A pass over one short line would wait for the pass before. */
const LINES_AT_ONCE = 16;

export function softmax(task: i32, tasks: i32, result: i32, x: i32, lines: i32, bytes: i32): void {
  for (let first = cut(lines, task, tasks), last = cut(lines, task + 1, tasks); first < last; first += LINES_AT_ONCE) {
    const start = first * bytes, end = min(last, first + LINES_AT_ONCE) * bytes;
    for (let line = start; line < end; line += bytes) {
      const shift = f32x4.splat(shiftOf(x + line, bytes));
      for (let i = line; i < line + bytes; i += 16) storeLanes(result + i, f32x4.sub(v128.load(x + i), shift), line + bytes - i);
    }
    for (let i = start; i < end; i += 16) storeLanes(result + i, expOfNegative(v128.load(result + i)), end - i);
    for (let line = result + start; line < result + end; line += bytes) {
      const divisor = <f32>total(line, bytes), scale = f32x4.splat(divisor == 0 ? 1 : 1 / divisor);
      for (let i = 0; i < bytes; i += 16) storeLanes(line + i, f32x4.mul(v128.load(line + i), scale), bytes - i);
    }
  }
}

/** The mean of (a − shift)·(b − shift) along a line. */
function meanProduct(a: i32, b: i32, bytes: i32, shift: f32): f64 {
  const shifts = f32x4.splat(shift);
  let sums = f64x2.splat(0);
  for (let i = 0; i < bytes; ) {
    let some = f32x4.splat(0);
    for (const end = min(bytes, i + STRETCH); i < end; i += 16) {
      const products = f32x4.mul(f32x4.sub(v128.load(a + i), shifts), f32x4.sub(v128.load(b + i), shifts));
      some = f32x4.add(some, within(products, bytes - i));
    }
    sums = f64x2.add(sums, pairSums(some));
  }
  return bothLanes(sums) / <f64>(bytes / 4);
}

function meanOf(line: i32, bytes: i32): f32 { return <f32>(total(line, bytes) / <f64>(bytes / 4)); }

export function layerNorm(
  task: i32, tasks: i32, y: i32, standardized: i32, scales: i32, x: i32, weight: i32, bias: i32, lines: i32, bytes: i32, eps: f64,
): void {
  for (let line = cut(lines, task, tasks), end = cut(lines, task + 1, tasks); line < end; line++) {
    const at = line * bytes, mean = meanOf(x + at, bytes), scale = <f32>(1 / sqrt(meanProduct(x + at, x + at, bytes, mean) + eps));
    store<f32>(scales + 4 * line, scale);
    for (let i = 0, means = f32x4.splat(mean), factor = f32x4.splat(scale); i < bytes; i += 16) {
      const unit = f32x4.mul(f32x4.sub(v128.load(x + at + i), means), factor);
      storeLanes(standardized + at + i, unit, bytes - i);
      storeLanes(y + at + i, multiplyAdd(unit, v128.load(weight + i), v128.load(bias + i)), bytes - i);
    }
  }
}

export function layerNormBackward(
  task: i32, tasks: i32, result: i32, g: i32, weight: i32, standardized: i32, scales: i32, lines: i32, bytes: i32,
): void {
  for (let line = cut(lines, task, tasks), end = cut(lines, task + 1, tasks); line < end; line++) {
    const d = result + line * bytes, unit = standardized + line * bytes, scale = v128.load32_splat(scales + 4 * line);
    for (let i = 0; i < bytes; i += 16) storeLanes(d + i, f32x4.mul(v128.load(g + line * bytes + i), v128.load(weight + i)), bytes - i);
    const mean = f32x4.splat(meanOf(d, bytes)), along = f32x4.splat(<f32>meanProduct(d, unit, bytes, 0));
    for (let i = 0; i < bytes; i += 16) {
      const centred = f32x4.sub(f32x4.sub(v128.load(d + i), mean), f32x4.mul(v128.load(unit + i), along));
      storeLanes(d + i, f32x4.mul(centred, scale), bytes - i);
    }
  }
}
