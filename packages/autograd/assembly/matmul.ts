// The tiled matrix product. A tile of 4 rows by 8 columns of the result stays in eight registers while the inner
// axis streams past: each step is 6 loads for 16 arithmetic instructions.
import { storeLanes } from "./lanes";

/** How much of the inner axis is done in one go. It keeps the part of the right-hand matrix in use within the cache. */
const DEPTH = 512;
/** Four rows of the left-hand matrix, interleaved. */
const STRIP = memory.data(DEPTH * 16, 16);

/** Stores the four-by-four block whose columns are a to d as four rows, `step` bytes apart. */
@inline
function storeTransposed(to: usize, step: usize, a: v128, b: v128, c: v128, d: v128): void {
  const abLow = v128.shuffle<f32>(a, b, 0, 4, 1, 5), abHigh = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
  const cdLow = v128.shuffle<f32>(c, d, 0, 4, 1, 5), cdHigh = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
  v128.store(to, v128.shuffle<f64>(abLow, cdLow, 0, 2));
  v128.store(to + step, v128.shuffle<f64>(abLow, cdLow, 1, 3));
  v128.store(to + 2 * step, v128.shuffle<f64>(abHigh, cdHigh, 0, 2));
  v128.store(to + 3 * step, v128.shuffle<f64>(abHigh, cdHigh, 1, 3));
}

/**
 * Interleaves up to four lines of `depth` numbers: vector k of the result, at `to + k·step`, holds number k of each.
 * Lines are `across` bytes apart and their numbers `along` bytes apart. Missing lines give zeros.
 */
function interleave(from: usize, across: usize, along: usize, lines: i32, depth: i32, to: usize, step: usize): void {
  let k = 0;
  if (lines >= 4 && across == 4) {
    for (; k < depth; k++, from += along, to += step) v128.store(to, v128.load(from));
  } else if (lines >= 4 && along == 4) {
    for (; k + 4 <= depth; k += 4, from += 16, to += 4 * step) {
      const a = v128.load(from), b = v128.load(from + across);
      storeTransposed(to, step, a, b, v128.load(from + 2 * across), v128.load(from + 3 * across));
    }
  }
  for (; k < depth; k++, from += along, to += step) {
    v128.store(to, f32x4.splat(0));
    for (let line = 0; line < min(lines, 4); line++) store<f32>(to + 4 * line, load<f32>(from + line * across));
  }
}

/** Lays a right-hand matrix out as panels of eight columns, so that a tile reads one unbroken run of memory. */
export function pack(source: usize, rowStride: usize, columnStride: usize, rows: i32, columns: i32, packed: usize): void {
  for (let column = 0; column < ((columns + 7) & ~7); column += 4) {
    const to = packed + <usize>(column & ~7) * rows + (column & 4);
    interleave((source + column * columnStride) << 2, columnStride << 2, rowStride << 2, columns - column, rows, to << 2, 32);
  }
}

@inline
export function storeRow(to: usize, low: v128, high: v128, columns: i32, accumulate: bool): void {
  if (accumulate) {
    low = f32x4.add(low, v128.load(to));
    high = f32x4.add(high, v128.load(to, 16));
  }
  storeLanes(to, low, columns);
  if (columns > 4) storeLanes(to + 16, high, columns - 4);
}

function tileOfFour(panel: usize, depth: i32, to: usize, step: usize, rows: i32, columns: i32, accumulate: bool): void {
  let low0 = f32x4.splat(0), high0 = low0, low1 = low0, high1 = low0;
  let low2 = low0, high2 = low0, low3 = low0, high3 = low0;
  let strip = STRIP;
  const end = STRIP + 16 * depth;
  do {
    const low = v128.load(panel), high = v128.load(panel, 16);
    let left = v128.load32_splat(strip);
    low0 = f32x4.add(low0, f32x4.mul(left, low));
    high0 = f32x4.add(high0, f32x4.mul(left, high));
    left = v128.load32_splat(strip, 4);
    low1 = f32x4.add(low1, f32x4.mul(left, low));
    high1 = f32x4.add(high1, f32x4.mul(left, high));
    left = v128.load32_splat(strip, 8);
    low2 = f32x4.add(low2, f32x4.mul(left, low));
    high2 = f32x4.add(high2, f32x4.mul(left, high));
    left = v128.load32_splat(strip, 12);
    low3 = f32x4.add(low3, f32x4.mul(left, low));
    high3 = f32x4.add(high3, f32x4.mul(left, high));
    strip += 16;
    panel += 32;
  } while (strip < end);
  storeRow(to, low0, high0, columns, accumulate);
  storeRow(to + step, low1, high1, columns, accumulate);
  if (rows > 2) storeRow(to + 2 * step, low2, high2, columns, accumulate);
  if (rows > 3) storeRow(to + 3 * step, low3, high3, columns, accumulate);
}

/** A single row: a batch of one, or the last sentence left. It adds in the same order, so the result is the same. */
function tileOfOne(panel: usize, depth: i32, to: usize, columns: i32, accumulate: bool): void {
  let low = f32x4.splat(0), high = low;
  for (let strip = STRIP; strip < STRIP + 16 * depth; strip += 16, panel += 32) {
    const left = v128.load32_splat(strip);
    low = f32x4.add(low, f32x4.mul(left, v128.load(panel)));
    high = f32x4.add(high, f32x4.mul(left, v128.load(panel, 16)));
  }
  storeRow(to, low, high, columns, accumulate);
}

/** result = left · packed, or result += left · packed. The inner axis is not empty. */
export function multiply(
  left: usize, rowStride: usize, columnStride: usize, packed: usize, result: usize,
  rows: i32, inner: i32, columns: i32, accumulate: bool,
): void {
  for (let first = 0; first < inner; first += DEPTH) {
    const depth = min(DEPTH, inner - first);
    const adding = accumulate || first > 0;
    for (let row = 0; row < rows; row += 4) {
      const from = (left + row * rowStride + first * columnStride) << 2;
      interleave(from, rowStride << 2, columnStride << 2, rows - row, depth, STRIP, 16);
      for (let column = 0; column < columns; column += 8) {
        const panel = (packed + <usize>column * inner + 8 * first) << 2;
        const to = (result + <usize>row * columns + column) << 2;
        if (rows - row == 1) tileOfOne(panel, depth, to, columns - column, adding);
        else tileOfFour(panel, depth, to, columns << 2, rows - row, columns - column, adding);
      }
    }
  }
}
