// The two float64 kernels, for the small products in log space. They read what `Kernels.pack` in twins.ts writes.

@inline function join(tropical: bool, sum: v128, left: v128, right: v128): v128 {
  return tropical ? f64x2.max(sum, f64x2.add(left, right)) : f64x2.add(sum, f64x2.mul(left, right));
}

@inline function finish(to: usize, sum: v128, count: i32, accumulate: bool): void {
  if (accumulate) sum = f64x2.add(sum, v128.load(to));
  if (count > 1) v128.store(to, sum);
  else if (count == 1) v128.store_lane<f64>(to, sum, 0);
}

/** Tiles of 1 row by 8 columns. If `tropical`, "plus" is max and "times" is +. */
@inline
function product(
  tropical: bool, left: usize, rowStride: usize, columnStride: usize, packed: usize, result: usize,
  rows: i32, inner: i32, columns: i32, accumulate: bool,
): void {
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column += 8) {
      let a = f64x2.splat(tropical ? -Infinity : 0), b = a, c = a, d = a;
      let from = (left + row * rowStride) << 3, right = (packed + column) << 3;
      for (let k = 0; k < inner; k++, from += columnStride << 3, right += columns << 3) {
        const value = v128.load64_splat(from);
        a = join(tropical, a, value, v128.load(right));
        b = join(tropical, b, value, v128.load(right, 16));
        c = join(tropical, c, value, v128.load(right, 32));
        d = join(tropical, d, value, v128.load(right, 48));
      }
      const to = (result + <usize>row * columns + column) << 3, count = columns - column;
      finish(to, a, count, accumulate);
      finish(to + 16, b, count - 2, accumulate);
      finish(to + 32, c, count - 4, accumulate);
      finish(to + 48, d, count - 6, accumulate);
    }
  }
}

export function multiplyDoubles(
  left: usize, rowStride: usize, columnStride: usize, packed: usize, result: usize,
  rows: i32, inner: i32, columns: i32, accumulate: bool,
): void {
  product(false, left, rowStride, columnStride, packed, result, rows, inner, columns, accumulate);
}

export function maxPlusDoubles(left: usize, right: usize, result: usize, rows: i32, inner: i32, columns: i32): void {
  product(true, left, inner, 1, right, result, rows, inner, columns, false);
}
