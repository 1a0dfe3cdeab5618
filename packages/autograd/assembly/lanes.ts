// Four float32 lanes at a time. Addresses count bytes here; the exported kernels take theirs in floats.

/** Four numbers of an array, from `index` on. Both count floats. */
@inline export function at(array: usize, index: i32): v128 { return v128.load((array + index) << 2); }

/** Stores the first `count` lanes, or all four. Loads may run past an array's end: scratch leaves room for that. */
@inline
export function storeLanes(at: usize, lanes: v128, count: i32): void {
  if (count >= 4) {
    v128.store(at, lanes);
  } else {
    v128.store_lane<f32>(at, lanes, 0);
    if (count > 1) v128.store_lane<f32>(at, lanes, 1, 4);
    if (count > 2) v128.store_lane<f32>(at, lanes, 2, 8);
  }
}

// V8 rebuilds a vector literal with three instructions at each use, whereas a load is one.
const CONSTANTS = memory.data<f32>([
  1, 2, -1.442695041, -60, 60, 12583039, 1e-15,
  // The coefficients of f to f⁵ in the polynomial that is closest to 2^f − 1 from −0.5 to 0.5.
  0.6931469776, 0.2402224208, 0.05550733754, 0.00967151287, 0.001326472389,
]);

@inline function constant(index: usize): v128 { return v128.load32_splat(CONSTANTS + 4 * index); }
@inline export function one(): v128 { return constant(0); }
@inline export function multiplyAdd(a: v128, b: v128, c: v128): v128 { return f32x4.add(f32x4.mul(a, b), c); }

/** Zero in place of numbers so small that their squares would be subnormal, which some processors are very slow at. */
@inline
export function flush(x: v128): v128 {
  return v128.andnot(x, f32x4.lt(f32x4.abs(x), constant(6)));
}

/** 1 / (1 + 2^p), where p = −x·log₂e is split into a whole number and a fraction. Good to about 1e-7. */
@inline
export function sigmoid(x: v128): v128 {
  const power = f32x4.pmin(f32x4.pmax(f32x4.mul(x, constant(2)), constant(3)), constant(4));
  // Adding 1.5·2²³ + 127 rounds to a whole number, and leaves that number's float exponent in the low bits.
  const rounded = f32x4.add(power, constant(5));
  const fraction = f32x4.sub(power, f32x4.sub(rounded, constant(5)));
  // In pairs, because Horner's rule would make each step wait for the last.
  const square = f32x4.mul(fraction, fraction);
  const low = multiplyAdd(constant(7), fraction, one());
  const middle = multiplyAdd(constant(9), fraction, constant(8));
  const high = multiplyAdd(constant(11), fraction, constant(10));
  const series = multiplyAdd(multiplyAdd(high, square, middle), square, low);
  return f32x4.div(one(), multiplyAdd(series, i32x4.shl(rounded, 23), one()));
}

@inline
export function tanh(x: v128): v128 {
  return f32x4.sub(f32x4.mul(constant(1), sigmoid(f32x4.add(x, x))), one());
}
