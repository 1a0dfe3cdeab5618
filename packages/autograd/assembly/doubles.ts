// The matrix product in float64, in tiles of 2 rows by 8 columns. It takes the arguments of `multiply` in matmul.ts.
import { cut, storeLanes } from "./lanes";

/** How much of the inner axis is done in one go. */
const DEPTH: i32 = 256;

@inline function multiplyAdd(a: v128, b: v128, c: v128): v128 { return f64x2.add(f64x2.mul(a, b), c); }

/** Stores pair `pair` of a tile's row, plus the `addend` unless that is 0. */
@inline
function finish(to: i32, addend: i32, bytes: i32, pair: i32, sum: v128): void {
  const offset = 16 * pair;
  if (offset < bytes) storeLanes(to + offset, addend ? f64x2.add(sum, v128.load(addend + offset)) : sum, bytes - offset);
}

function tile(
  left: i32, below: i32, step: i32, panel: i32, depth: i32, to: i32, stride: i32, addend: i32, addendStride: i32, bytes: i32,
): void {
  let a0 = f64x2.splat(0), a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0, b3 = a0;
  for (const end = panel + 64 * depth; panel < end; panel += 64, left += step) {
    const a = v128.load64_splat(left), b = v128.load64_splat(left + below);
    const p = v128.load(panel), q = v128.load(panel, 16), r = v128.load(panel, 32), s = v128.load(panel, 48);
    a0 = multiplyAdd(a, p, a0), a1 = multiplyAdd(a, q, a1), a2 = multiplyAdd(a, r, a2), a3 = multiplyAdd(a, s, a3);
    b0 = multiplyAdd(b, p, b0), b1 = multiplyAdd(b, q, b1), b2 = multiplyAdd(b, r, b2), b3 = multiplyAdd(b, s, b3);
  }
  finish(to, addend, bytes, 0, a0), finish(to, addend, bytes, 1, a1), finish(to, addend, bytes, 2, a2), finish(to, addend, bytes, 3, a3);
  if (!below) return;
  to += stride, addend += addendStride;
  finish(to, addend, bytes, 0, b0), finish(to, addend, bytes, 1, b1), finish(to, addend, bytes, 2, b2), finish(to, addend, bytes, 3, b3);
}

/** The tasks divide the panels of 8 columns. */
export function multiplyDoubles(
  task: i32, tasks: i32, result: i32, left: i32, leftRows: i32, leftColumns: i32, right: i32, rightRows: i32,
  rightColumns: i32, bias: i32, batch: i32, rows: i32, inner: i32, columns: i32, _mayRound: bool, panel: i32,
): void {
  const panels = (columns + 7) >> 3, stride = 8 * columns;
  for (let unit = cut(batch * panels, task, tasks), end = cut(batch * panels, task + 1, tasks); unit < end; unit++) {
    const i = unit / panels, column = 8 * (unit % panels), count = min(8, columns - column);
    for (let first: i32 = 0; first < inner; first += DEPTH) {
      const depth = min(DEPTH, inner - first), from = right + 8 * i * inner * columns + first * rightRows + column * rightColumns;
      for (let k: i32 = 0; k < depth; k++) {
        for (let j: i32 = 0; j < 8; j++) store<f64>(panel + 64 * k + 8 * j, j < count ? load<f64>(from + k * rightRows + j * rightColumns) : 0);
      }
      for (let row: i32 = 0; row < rows; row += 2) {
        const a = left + 8 * i * rows * inner + row * leftRows + first * leftColumns, to = result + (i * rows + row) * stride + 8 * column;
        const addend = first ? to : bias ? bias + 8 * column : 0;
        tile(a, row + 1 < rows ? leftRows : 0, leftColumns, panel, depth, to, stride, addend, first ? stride : 0, 8 * count);
      }
    }
  }
}
