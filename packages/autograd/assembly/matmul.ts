// The tiled matrix product. A tile of 4 rows by 8 columns of the result stays in eight registers while the inner
// axis streams past: each step is 6 loads for 16 arithmetic instructions.
// A `rounded` product is the same, but each lane holds two 16-bit integers, so it needs half as many steps.
import { storeLanes } from "./lanes";
import { round } from "./round";

/** How much of the inner axis is done in one go. It keeps the part of the right-hand matrix in use within the cache. */
const DEPTH = 512;
/** Four rows of the left-hand matrix, interleaved. */
const STRIP = memory.data((DEPTH + 1) * 16, 16);
/** What 1 stands for in each of those rows, once they are rounded. */
const ROW_UNITS = memory.data(16, 16);
/** Where a tile leaves its sums. */
const SUMS = memory.data(128, 16);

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

/** The bytes in a panel. A rounded one ends with the units of its columns. */
@inline function panelSize(rounded: bool, rows: i32): usize { return 32 * (rounded ? ((rows + 1) >> 1) + 1 : rows); }

/** Lays a right-hand matrix out as panels of eight columns, so that a tile reads one unbroken run of memory. */
export function pack(
  source: usize, rowStride: usize, columnStride: usize, rows: i32, columns: i32, packed: usize, rounded: bool,
): void {
  const size = panelSize(rounded, rows);
  for (let column = 0; column < ((columns + 7) & ~7); column += 4) {
    const to = (packed << 2) + <usize>(column >> 3) * size + 4 * (column & 4);
    interleave((source + column * columnStride) << 2, columnStride << 2, rowStride << 2, columns - column, rows, to, 32);
    if (rounded) v128.store(to + size - 32, round(to, 32, rows));
  }
}

@inline
function accumulated(rounded: bool, sum: v128, left: v128, right: v128): v128 {
  return rounded ? i32x4.add(sum, i32x4.dot_i16x8_s(left, right)) : f32x4.add(sum, f32x4.mul(left, right));
}

/** Stores a tile's sums, or adds them to what is there. `units` is where those of its columns lie, or 0 for floats. */
@inline
function finish(sums: usize, units: usize, to: usize, step: usize, rows: i32, columns: i32, adding: bool): void {
  const lowUnits = v128.load(units), highUnits = v128.load(units, 16);
  for (let row = 0; row < rows; row++, to += step, sums += 32) {
    let low = v128.load(sums), high = v128.load(sums, 16);
    if (units) {
      const unit = v128.load32_splat(ROW_UNITS + 4 * row);
      low = f32x4.mul(f32x4.mul(f32x4.convert_i32x4_s(low), unit), lowUnits);
      high = f32x4.mul(f32x4.mul(f32x4.convert_i32x4_s(high), unit), highUnits);
    }
    if (adding) {
      low = f32x4.add(low, v128.load(to));
      high = f32x4.add(high, v128.load(to, 16));
    }
    storeLanes(to, low, columns);
    if (columns > 4) storeLanes(to + 16, high, columns - 4);
  }
}

@inline function keep(row: usize, low: v128, high: v128): void {
  v128.store(SUMS + 32 * row, low);
  v128.store(SUMS + 32 * row + 16, high);
}

@inline
function fourRows(rounded: bool, panel: usize, steps: i32): void {
  let low0 = f32x4.splat(0), high0 = low0, low1 = low0, high1 = low0;
  let low2 = low0, high2 = low0, low3 = low0, high3 = low0;
  let strip = STRIP;
  const end = STRIP + 16 * steps;
  do {
    const low = v128.load(panel), high = v128.load(panel, 16);
    let left = v128.load32_splat(strip);
    low0 = accumulated(rounded, low0, left, low);
    high0 = accumulated(rounded, high0, left, high);
    left = v128.load32_splat(strip, 4);
    low1 = accumulated(rounded, low1, left, low);
    high1 = accumulated(rounded, high1, left, high);
    left = v128.load32_splat(strip, 8);
    low2 = accumulated(rounded, low2, left, low);
    high2 = accumulated(rounded, high2, left, high);
    left = v128.load32_splat(strip, 12);
    low3 = accumulated(rounded, low3, left, low);
    high3 = accumulated(rounded, high3, left, high);
    strip += 16;
    panel += 32;
  } while (strip < end);
  keep(0, low0, high0), keep(1, low1, high1), keep(2, low2, high2), keep(3, low3, high3);
}

// Each loop needs a function to itself: written into `multiply`, it runs at half the speed.
function tileOfFloats(panel: usize, steps: i32): void { fourRows(false, panel, steps); }
function tileOfIntegers(panel: usize, steps: i32): void { fourRows(true, panel, steps); }

/**
 * A single row: a batch of one, or the last sentence left. It adds in the same order, so the result is the same. It
 * takes two panels, since a sum must wait for the one before it.
 */
function tileOfOne(panel: usize, second: usize, steps: i32, rounded: bool): void {
  let low0 = f32x4.splat(0), high0 = low0, low1 = low0, high1 = low0;
  for (let strip = STRIP; strip < STRIP + 16 * steps; strip += 16, panel += 32, second += 32) {
    const left = v128.load32_splat(strip);
    const a = v128.load(panel), b = v128.load(panel, 16), c = v128.load(second), d = v128.load(second, 16);
    if (rounded) {
      low0 = accumulated(true, low0, left, a), high0 = accumulated(true, high0, left, b);
      low1 = accumulated(true, low1, left, c), high1 = accumulated(true, high1, left, d);
    } else {
      low0 = accumulated(false, low0, left, a), high0 = accumulated(false, high0, left, b);
      low1 = accumulated(false, low1, left, c), high1 = accumulated(false, high1, left, d);
    }
  }
  keep(0, low0, high0), keep(1, low1, high1);
}

/** result = left · packed, or result += left · packed. The inner axis is not empty. */
export function multiply(
  left: usize, rowStride: usize, columnStride: usize, packed: usize, result: usize,
  rows: i32, inner: i32, columns: i32, accumulate: bool, rounded: bool,
): void {
  const size = panelSize(rounded, inner);
  for (let first = 0; first < inner; first += DEPTH) {
    const depth = min(DEPTH, inner - first), steps = rounded ? (depth + 1) >> 1 : depth;
    const adding = accumulate || first > 0;
    for (let row = 0; row < rows; row += 4) {
      const from = (left + row * rowStride + first * columnStride) << 2;
      interleave(from, rowStride << 2, columnStride << 2, rows - row, depth, STRIP, 16);
      if (rounded) v128.store(ROW_UNITS, round(STRIP, 16, depth));
      for (let column = 0; column < columns; column += 8) {
        const start = (packed << 2) + <usize>(column >> 3) * size, panel = start + (rounded ? 16 : 32) * first;
        let sums = SUMS;
        if (rows - row > 1) rounded ? tileOfIntegers(panel, steps) : tileOfFloats(panel, steps);
        else if (column & 8) sums += 32; // made with the panel before
        else tileOfOne(panel, columns - column > 8 ? panel + size : panel, steps, rounded);
        const to = (result + <usize>row * columns + column) << 2;
        finish(sums, rounded ? start + size - 32 : 0, to, columns << 2, min(rows - row, 4), columns - column, adding);
      }
    }
  }
}
