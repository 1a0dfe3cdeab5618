// Helpers for vectors of 16 bytes, which hold four float32 lanes or two float64 lanes.

/** Where part `task` of `tasks` begins among `count` items. Parts begin at multiples of `unit`. */
@inline
export function cut(count: i32, task: i32, tasks: i32, unit: i32 = 1): i32 {
  return task == tasks ? count : <i32>(<i64>(count / unit) * task / tasks) * unit;
}

/** Stores a vector, or only its first `bytes` if those are fewer than 16. */
@inline
export function storeLanes(at: i32, lanes: v128, bytes: i32): void {
  if (bytes >= 16) {
    v128.store(at, lanes);
  } else {
    v128.store_lane<f32>(at, lanes, 0);
    if (bytes > 4) v128.store_lane<f32>(at, lanes, 1, 4);
    if (bytes > 8) v128.store_lane<f32>(at, lanes, 2, 8);
  }
}

// These three take several vectors at a turn, since counting costs more than their work does.

export function clear(at: i32, bytes: i32): void {
  const end = at + bytes, zero = f32x4.splat(0);
  for (; at + 64 <= end; at += 64) v128.store(at, zero), v128.store(at, zero, 16), v128.store(at, zero, 32), v128.store(at, zero, 48);
  for (; at < end; at += 16) storeLanes(at, zero, end - at);
}

export function copy(to: i32, from: i32, bytes: i32): void {
  const end = to + bytes;
  for (; to + 32 <= end; to += 32, from += 32) v128.store(to, v128.load(from)), v128.store(to, v128.load(from, 16), 16);
  for (; to < end; to += 16, from += 16) storeLanes(to, v128.load(from), end - to);
}

export function addTo(to: i32, from: i32, bytes: i32): void {
  const end = to + bytes;
  for (; to + 64 <= end; to += 64, from += 64) {
    v128.store(to, f32x4.add(v128.load(to), v128.load(from)));
    v128.store(to, f32x4.add(v128.load(to, 16), v128.load(from, 16)), 16);
    v128.store(to, f32x4.add(v128.load(to, 32), v128.load(from, 32)), 32);
    v128.store(to, f32x4.add(v128.load(to, 48), v128.load(from, 48)), 48);
  }
  for (; to < end; to += 16, from += 16) storeLanes(to, f32x4.add(v128.load(to), v128.load(from)), end - to);
}

/** Entry `index` of a list of 32-bit integers. */
@inline export function entry(list: i32, index: i32): i32 { return load<i32>(list + 4 * index); }

// Constants are kept in memory, because V8 rebuilds a vector literal with three instructions at each use.
@inline export function splat(constant: usize): v128 { return v128.load32_splat(constant); }

export const ONE = memory.data<f32>([1]);
const TINY = memory.data<f32>([1e-15]);

@inline export function multiplyAdd(a: v128, b: v128, c: v128): v128 { return f32x4.add(f32x4.mul(a, b), c); }

/** Zero in place of numbers so small that their squares would be subnormal, which some processors are very slow at. */
@inline export function flush(x: v128): v128 { return v128.andnot(x, f32x4.lt(f32x4.abs(x), splat(TINY))); }

/** The first two and the last two lanes of float32, as float64; and back again. */
@inline export function lowHalf(x: v128): v128 { return f64x2.promote_low_f32x4(x); }
@inline export function highHalf(x: v128): v128 { return f64x2.promote_low_f32x4(v128.shuffle<f64>(x, x, 1, 1)); }
@inline
export function joinHalves(low: v128, high: v128): v128 {
  return v128.shuffle<f64>(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high), 0, 2);
}

@inline
function horner<T>(sum: v128, x: v128, coefficients: usize, index: i32): v128 {
  return v128.add<T>(v128.mul<T>(sum, x), v128.load_splat<T>(coefficients + index * sizeof<T>()));
}

/** Σ coefficients[k]·xᵏ over 5 to 8 coefficients. `count` is a constant, so the compiler removes the tests. */
@inline
export function polynomial<T>(x: v128, coefficients: usize, count: i32): v128 {
  let sum = v128.load_splat<T>(coefficients + (count - 1) * sizeof<T>());
  if (count > 7) sum = horner<T>(sum, x, coefficients, 6);
  if (count > 6) sum = horner<T>(sum, x, coefficients, 5);
  if (count > 5) sum = horner<T>(sum, x, coefficients, 4);
  sum = horner<T>(horner<T>(sum, x, coefficients, 3), x, coefficients, 2);
  return horner<T>(horner<T>(sum, x, coefficients, 1), x, coefficients, 0);
}
