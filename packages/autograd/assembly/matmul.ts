// The tiled matrix product. A tile of 4 rows by 8 columns of the result stays in eight registers while the inner
// axis streams past: each step is 6 loads for 16 arithmetic instructions.
// A `rounded` product is the same, but each lane holds two 16-bit integers, so it needs half as many steps.
import { cut, storeLanes } from "./lanes";
import { round } from "./round";

/** How much of the inner axis is done in one go. */
const DEPTH: i32 = 512;
/** How many bytes of the right-hand matrix are packed at a time. They should fit in the second-level cache. */
const BLOCK: i32 = 393216;
/** Over a shorter inner axis, rounding costs what it saves. */
const FEWEST_TO_ROUND: i32 = 20;

// Each thread has its own copy of these three addresses, which `takeScratch` sets.
/** Four rows of the left-hand matrix, interleaved. */
let strip: i32 = 0;
/** Room for a tile that overhangs the result's edge. After it comes what 1 stands for in each row of a rounded strip. */
let edge: i32 = 0;
let block: i32 = 0;

/** Gives the products their working memory, and returns where it ends. src/kernels/wasm.ts knows its size. */
export function takeScratch(scratch: i32): i32 {
  edge = scratch;
  strip = edge + 192;
  block = strip + 16 * (DEPTH + 4);
  return block + BLOCK + 32 * (DEPTH + 2);
}

@inline export function isWorthRounding(inner: i32): bool { return inner >= FEWEST_TO_ROUND; }

/** Stores the four-by-four block whose columns are a to d as four rows, `step` bytes apart. */
@inline
function storeTransposed(to: i32, step: i32, a: v128, b: v128, c: v128, d: v128): void {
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
function interleave(from: i32, across: i32, along: i32, lines: i32, depth: i32, to: i32, step: i32): void {
  let k: i32 = 0;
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
    for (let line: i32 = 0; line < min(lines, 4); line++) store<f32>(to + 4 * line, load<f32>(from + line * across));
  }
}

/** The bytes in a panel. A rounded one ends with the units of its columns. */
@inline function panelSize(rounded: bool, depth: i32): i32 { return 32 * (rounded ? ((depth + 1) >> 1) + 1 : depth); }

/** Lays a right-hand matrix out as panels of eight columns, so that a tile reads one unbroken run of memory. */
export function pack(right: i32, rowStride: i32, columnStride: i32, inner: i32, columns: i32, packed: i32, rounded: bool): void {
  for (let first: i32 = 0; first < inner; first += DEPTH) {
    const depth = min(DEPTH, inner - first), size = panelSize(rounded, depth);
    for (let column: i32 = 0; column < columns; column += 8, packed += size) {
      for (let half: i32 = 0; half < 8; half += 4) {
        const from = right + first * rowStride + (column + half) * columnStride, to = packed + 4 * half;
        interleave(from, columnStride, rowStride, columns - column - half, depth, to, 32);
        if (rounded) v128.store(to + size - 32, round(to, 32, depth));
      }
    }
  }
}

@inline
function accumulated(rounded: bool, sum: v128, left: v128, right: v128): v128 {
  return rounded ? i32x4.add(sum, i32x4.dot_i16x8_s(left, right)) : f32x4.add(sum, f32x4.mul(left, right));
}

/** Stores half a row of a tile, plus the `addend` unless that is 0. `units` is where those of its columns lie. */
@inline
function finish(rounded: bool, sum: v128, row: i32, units: i32, to: i32, addend: i32, half: i32): void {
  if (rounded) {
    const unit = v128.load32_splat(edge + 4 * row, 128);
    sum = f32x4.mul(f32x4.mul(f32x4.convert_i32x4_s(sum), unit), v128.load(units + half));
  }
  v128.store(to + half, addend ? f32x4.add(sum, v128.load(addend + half)) : sum);
}

@inline
function finishRow(rounded: bool, low: v128, high: v128, row: i32, units: i32, to: i32, step: i32, addend: i32, addendStep: i32): void {
  finish(rounded, low, row, units, to + row * step, addend + row * addendStep, 0);
  finish(rounded, high, row, units, to + row * step, addend + row * addendStep, 16);
}

/** Multiplies the strip by `count` panels, which make whole tiles side by side. */
@inline
function fourRows(rounded: bool, panel: i32, count: i32, steps: i32, to: i32, step: i32, addend: i32, addendStep: i32): void {
  for (const last = to + 32 * count; to < last; to += 32, addend += addend ? 32 : 0) {
    let low0 = f32x4.splat(0), high0 = low0, low1 = low0, high1 = low0;
    let low2 = low0, high2 = low0, low3 = low0, high3 = low0;
    let at = strip;
    const end = strip + 16 * steps;
    do {
      const low = v128.load(panel), high = v128.load(panel, 16);
      let left = v128.load32_splat(at);
      low0 = accumulated(rounded, low0, left, low);
      high0 = accumulated(rounded, high0, left, high);
      left = v128.load32_splat(at, 4);
      low1 = accumulated(rounded, low1, left, low);
      high1 = accumulated(rounded, high1, left, high);
      left = v128.load32_splat(at, 8);
      low2 = accumulated(rounded, low2, left, low);
      high2 = accumulated(rounded, high2, left, high);
      left = v128.load32_splat(at, 12);
      low3 = accumulated(rounded, low3, left, low);
      high3 = accumulated(rounded, high3, left, high);
      at += 16;
      panel += 32;
    } while (at < end);
    finishRow(rounded, low0, high0, 0, panel, to, step, addend, addendStep);
    finishRow(rounded, low1, high1, 1, panel, to, step, addend, addendStep);
    finishRow(rounded, low2, high2, 2, panel, to, step, addend, addendStep);
    finishRow(rounded, low3, high3, 3, panel, to, step, addend, addendStep);
    if (rounded) panel += 32;
  }
}

function tiles(rounded: bool, panel: i32, count: i32, steps: i32, to: i32, step: i32, addend: i32, addendStep: i32): void {
  if (rounded) fourRows(true, panel, count, steps, to, step, addend, addendStep);
  else fourRows(false, panel, count, steps, to, step, addend, addendStep);
}

/**
 * A single row: a batch of one, or the last sentence left. It adds in the same order, so the result is the same. It
 * takes two panels, since a sum must wait for the one before it, and leaves their 16 results at `edge`.
 */
function tileOfOne(rounded: bool, panel: i32, second: i32, steps: i32): void {
  let low0 = f32x4.splat(0), high0 = low0, low1 = low0, high1 = low0;
  for (let at = strip, end = strip + 16 * steps; at < end; at += 16, panel += 32, second += 32) {
    const left = v128.load32_splat(at);
    const a = v128.load(panel), b = v128.load(panel, 16), c = v128.load(second), d = v128.load(second, 16);
    if (rounded) {
      low0 = accumulated(true, low0, left, a), high0 = accumulated(true, high0, left, b);
      low1 = accumulated(true, low1, left, c), high1 = accumulated(true, high1, left, d);
    } else {
      low0 = accumulated(false, low0, left, a), high0 = accumulated(false, high0, left, b);
      low1 = accumulated(false, low1, left, c), high1 = accumulated(false, high1, left, d);
    }
  }
  finishRow(rounded, low0, high0, 0, panel, edge, 0, 0, 0);
  finishRow(rounded, low1, high1, 0, second, edge + 32, 0, 0, 0);
}

/** Copies what lies within the result of a tile that was made at `edge`. */
function copyFromEdge(rows: i32, bytes: i32, to: i32, step: i32, addend: i32, addendStep: i32): void {
  for (let row = 0; row < rows; row++, to += step, addend += addendStep) {
    for (let i = 0; i < bytes; i += 16) {
      const sum = v128.load(edge + 32 * row + i);
      storeLanes(to + i, addend ? f32x4.add(sum, v128.load(addend + i)) : sum, bytes - i);
    }
  }
}

/** result = left · packed + addend. An `addend` of 0 is none, and an `addendStride` of 0 repeats one row. */
export function multiplyPacked(
  left: i32, rowStride: i32, columnStride: i32, packed: i32, result: i32, resultStride: i32,
  addend: i32, addendStride: i32, rows: i32, inner: i32, columns: i32, rounded: bool,
): void {
  for (let first: i32 = 0; first < inner; first += DEPTH, addend = result, addendStride = resultStride) {
    const depth = min(DEPTH, inner - first), steps = rounded ? (depth + 1) >> 1 : depth, size = panelSize(rounded, depth);
    for (let row: i32 = 0; row < rows; row += 4) {
      interleave(left + row * rowStride + first * columnStride, rowStride, columnStride, rows - row, depth, strip, 16);
      if (rounded) v128.store(edge, round(strip, 16, depth), 128);
      const height = min(rows - row, 4), whole = height == 4 ? columns >> 3 : 0, width = height == 1 ? 16 : 8;
      const to = result + row * resultStride, added = addend + row * addendStride;
      tiles(rounded, packed, whole, steps, to, resultStride, added, addendStride);
      for (let column = 8 * whole; column < columns; column += width) {
        const panel = packed + (column >> 3) * size, bytes = 4 * min(width, columns - column);
        if (height == 1) tileOfOne(rounded, panel, bytes > 32 ? panel + size : panel, steps);
        else tiles(rounded, panel, 1, steps, edge, 32, 0, 0);
        copyFromEdge(height, bytes, to + 4 * column, resultStride, added ? added + 4 * column : 0, addendStride);
      }
    }
    packed += size * ((columns + 7) >> 3);
  }
}

/** result = left · right + bias, a block of `right` at a time. The inner axis is not empty. */
export function product(
  left: i32, leftRows: i32, leftColumns: i32, right: i32, rightRows: i32, rightColumns: i32,
  result: i32, resultStride: i32, bias: i32, rows: i32, inner: i32, columns: i32, mayRound: bool,
): void {
  const rounded = mayRound && isWorthRounding(inner), width = 8 * (BLOCK / panelSize(rounded, min(DEPTH, inner)));
  for (let column: i32 = 0; column < columns; column += width) {
    const count = min(width, columns - column), to = result + 4 * column;
    for (let first: i32 = 0; first < inner; first += DEPTH) {
      const depth = min(DEPTH, inner - first), addend = first ? to : bias ? bias + 4 * column : 0;
      pack(right + first * rightRows + column * rightColumns, rightRows, rightColumns, depth, count, block, rounded);
      const from = left + first * leftColumns;
      multiplyPacked(from, leftRows, leftColumns, block, to, resultStride, addend, first ? resultStride : 0, rows, depth, count, rounded);
    }
  }
}

/** A batch of products. The tasks divide the batch, or else the rows or the columns, whichever are more. */
export function multiply(
  task: i32, tasks: i32, result: i32, left: i32, leftRows: i32, leftColumns: i32, right: i32, rightRows: i32,
  rightColumns: i32, bias: i32, batch: i32, rows: i32, inner: i32, columns: i32, mayRound: bool, scratch: i32,
): void {
  takeScratch(scratch);
  let first: i32 = 0, last = batch, top: i32 = 0, bottom = rows, start: i32 = 0, end = columns;
  if (batch >= 2 * tasks) first = cut(batch, task, tasks), last = cut(batch, task + 1, tasks);
  else if (rows > columns) top = cut(rows, task, tasks, 4), bottom = cut(rows, task + 1, tasks, 4);
  else start = cut(columns, task, tasks, 16), end = cut(columns, task + 1, tasks, 16);
  for (let i = first; i < last; i++) {
    const a = left + 4 * i * rows * inner + top * leftRows, b = right + 4 * i * inner * columns + start * rightColumns;
    const to = result + 4 * ((i * rows + top) * columns + start), added = bias ? bias + 4 * start : 0;
    product(a, leftRows, leftColumns, b, rightRows, rightColumns, to, 4 * columns, added, bottom - top, inner, end - start, mayRound);
  }
}
