// Functions of four float32 lanes. They are good to a few units in the last place, unless a comment says otherwise.
import { multiplyAdd, ONE, polynomial, splat } from "./lanes";

const TWO = memory.data<f32>([2]), SIGN = memory.data<f32>([-0.0]);
const LOG2_E = memory.data<f32>([1.442695041]);
/** ln 2 in two parts. The first is short, so its products with whole numbers are exact. */
const LN2_HIGH = memory.data<f32>([0.693145751953125]), LN2_LOW = memory.data<f32>([1.428606820e-6]);
/** 1.5·2²³ + 127. Adding it rounds to a whole number n, and leaves the exponent of 2ⁿ in the low bits. */
const ROUNDER = memory.data<f32>([12583039]);
/** exp is 0 below the first and Infinity above the second. */
const LEAST_POWER = memory.data<f32>([-104]), MOST_POWER = memory.data<f32>([89]);
const EXP_SERIES = memory.data<f32>([1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040]);

/** exp(r) − 1, where r = x − n·ln 2 is small. `rounded` is n + ROUNDER. */
@inline
function expm1OfRest(x: v128, rounded: v128): v128 {
  const n = f32x4.sub(rounded, splat(ROUNDER));
  const r = f32x4.sub(f32x4.sub(x, f32x4.mul(n, splat(LN2_HIGH))), f32x4.mul(n, splat(LN2_LOW)));
  return multiplyAdd(f32x4.mul(r, r), polynomial<f32>(r, EXP_SERIES, 6), r);
}

/** exp(x) = 2ⁿ·exp(r). 2ⁿ is applied in two halves, since it may not be a float32 itself. */
@inline
export function exp(given: v128): v128 {
  const isZero = f32x4.lt(given, splat(LEAST_POWER));
  const x = f32x4.pmin(v128.andnot(given, isZero), splat(MOST_POWER));
  const rounded = multiplyAdd(x, splat(LOG2_E), splat(ROUNDER));
  const n = i32x4.sub(rounded, splat(ROUNDER)), half = i32x4.shr_s(n, 1);
  const scaled = i32x4.add(f32x4.add(expm1OfRest(x, rounded), splat(ONE)), i32x4.shl(half, 23));
  const result = f32x4.mul(scaled, i32x4.add(splat(ONE), i32x4.shl(i32x4.sub(n, half), 23)));
  return v128.or(v128.andnot(result, isZero), f32x4.ne(x, x));
}

const LEAST_NORMAL_POWER = memory.data<f32>([-87]);

/** A quicker exp for numbers up to 0. It gives 0 below 1e-38. */
@inline
export function expOfNegative(given: v128): v128 {
  const x = f32x4.pmax(given, splat(LEAST_NORMAL_POWER)), rounded = multiplyAdd(x, splat(LOG2_E), splat(ROUNDER));
  const power = v128.andnot(i32x4.shl(rounded, 23), f32x4.lt(given, x));
  return f32x4.mul(f32x4.add(expm1OfRest(x, rounded), splat(ONE)), power);
}

const TANH_IS_ONE = memory.data<f32>([20]);

/** tanh |x| = t / (t + 2), where t = exp(2|x|) − 1. */
@inline
export function tanh(given: v128): v128 {
  const x = f32x4.pmin(f32x4.abs(f32x4.add(given, given)), splat(TANH_IS_ONE));
  const rounded = multiplyAdd(x, splat(LOG2_E), splat(ROUNDER)), power = i32x4.shl(rounded, 23);
  const t = multiplyAdd(expm1OfRest(x, rounded), power, f32x4.sub(power, splat(ONE)));
  return v128.or(f32x4.div(t, f32x4.add(t, splat(TWO))), v128.and(given, splat(SIGN)));
}

/** With e = exp(−|x|), it is 1 / (1 + e) for a positive x, and e / (1 + e) for a negative one. It is 0 below 2e-38. */
@inline
export function sigmoid(x: v128): v128 {
  const e = expOfNegative(v128.or(x, splat(SIGN)));
  return f32x4.div(f32x4.pmax(e, v128.and(f32x4.gt(x, f32x4.splat(0)), splat(ONE))), f32x4.add(splat(ONE), e));
}

const LEAST_NORMAL = memory.data<f32>([1.17549435e-38]), INFINITY = memory.data<f32>([Infinity]);
const ROOT_HALF = memory.data<f32>([0.70710678]), TWO_TO_23 = memory.data<f32>([8388608]), EXPONENT_23 = memory.data<i32>([23]);
const ATANH_SERIES = memory.data<f32>([2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9]);

/** log(2ⁿ·m) = n·ln 2 + 2·atanh((m − 1)/(m + 1)), where m is near 1. */
@inline
export function log(given: v128): v128 {
  const isSubnormal = f32x4.lt(given, splat(LEAST_NORMAL));
  const x = v128.bitselect(f32x4.mul(given, splat(TWO_TO_23)), given, isSubnormal);
  const exponent = i32x4.shr_s(i32x4.sub(x, splat(ROOT_HALF)), 23), m = i32x4.sub(x, i32x4.shl(exponent, 23));
  const n = f32x4.convert_i32x4_s(i32x4.sub(exponent, v128.and(isSubnormal, splat(EXPONENT_23))));
  const s = f32x4.div(f32x4.sub(m, splat(ONE)), f32x4.add(m, splat(ONE)));
  const rest = multiplyAdd(s, polynomial<f32>(f32x4.mul(s, s), ATANH_SERIES, 5), f32x4.mul(n, splat(LN2_LOW)));
  const zero = f32x4.splat(0), isUsual = v128.and(f32x4.gt(x, zero), f32x4.lt(x, splat(INFINITY)));
  // A mask of ones is a NaN, which is the answer for a negative number.
  const unusual = v128.bitselect(f32x4.neg(splat(INFINITY)), v128.or(x, f32x4.lt(x, zero)), f32x4.eq(x, zero));
  return v128.bitselect(multiplyAdd(n, splat(LN2_HIGH), rest), unusual, isUsual);
}

/** log(1 + x), corrected for what rounding 1 + x has lost. */
@inline
export function log1p(x: v128): v128 {
  const sum = f32x4.add(splat(ONE), x), lost = f32x4.div(f32x4.sub(x, f32x4.sub(sum, splat(ONE))), sum);
  return f32x4.add(log(sum), v128.and(lost, f32x4.eq(lost, lost)));
}

/** The larger of the two, plus log(1 + exp(−|a − b|)). Equal infinities are 0 apart. */
@inline
export function logaddexp(a: v128, b: v128): v128 {
  const gap = v128.andnot(v128.or(f32x4.sub(a, b), splat(SIGN)), f32x4.eq(a, b));
  return f32x4.add(f32x4.max(a, b), log1p(expOfNegative(gap)));
}

// Fits of the form ½ + x·P(x²) / Q(x²), with P's six coefficients before Q's. They are good to 2e-7 up to FITTED_TO.
/** Φ, the normal distribution. */
export const NORMAL = memory.data<f32>([
  0.398942245, 0.0333722272, 0.00465085112, 0.000164321686, 6.3600204e-6, 2.33867419e-8,
  1, 0.250317857, 0.0283786867, 0.00185898144, 7.24001847e-5, 1.21659123e-6,
]);
/** Φ(x) + x·Φ′(x), the slope of GELU. */
export const GELU_SLOPE = memory.data<f32>([
  0.797885281, -0.0308999908, 0.0142079037, 2.18380012e-5, 3.56461425e-5, 1.88748749e-7,
  1, 0.294613419, 0.0409936066, 0.00352016077, 0.000192034974, 8.8201811e-6,
]);
const FITTED_TO = memory.data<f32>([5.4 * 5.4]), HALF = memory.data<f32>([0.5]);

/** One of those fits. Past their range, both functions are 0 or 1 to within 1e-6. */
@inline
export function rise(x: v128, fit: usize): v128 {
  const square = f32x4.mul(x, x), half = splat(HALF);
  const fitted = f32x4.div(f32x4.mul(x, polynomial<f32>(square, fit, 6)), polynomial<f32>(square, fit + 24, 6));
  const limit = v128.or(half, v128.and(x, splat(SIGN)));
  return f32x4.add(half, v128.bitselect(limit, fitted, f32x4.gt(square, splat(FITTED_TO))));
}
