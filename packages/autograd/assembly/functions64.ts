// Functions of two float64 lanes. `exp` and `log` are good to a few units in the last place.
import { polynomial } from "./lanes";

@inline function splat(constant: usize): v128 { return v128.load64_splat(constant); }
@inline function multiplyAdd(a: v128, b: v128, c: v128): v128 { return f64x2.add(f64x2.mul(a, b), c); }

const ONE = memory.data<f64>([1]), LOG2_E = memory.data<f64>([1.4426950408889634]);
/** ln 2 in two parts. The first is short, so its products with whole numbers are exact. */
const LN2_HIGH = memory.data<f64>([0.6931471803691238]), LN2_LOW = memory.data<f64>([1.9082149292705877e-10]);
/** 1.5·2⁵² + 1023. Adding it rounds to a whole number n, and leaves the exponent of 2ⁿ in the low bits. */
const ROUNDER = memory.data<f64>([6755399441056767]);
const LEAST_POWER = memory.data<f64>([-700]), MOST_POWER = memory.data<f64>([700]);
/** The terms 1/n! for even n, and for odd n. */
const EXP_EVEN = memory.data<f64>([1, 1.0 / 2, 1.0 / 24, 1.0 / 720, 1.0 / 40320, 1.0 / 3628800, 1.0 / 479001600]);
const EXP_ODD = memory.data<f64>([1, 1.0 / 6, 1.0 / 120, 1.0 / 5040, 1.0 / 362880, 1.0 / 39916800, 1.0 / 6227020800]);

/** For numbers up to 700: exp(x) = 2ⁿ·exp(r), where r = x − n·ln 2 is small. It gives 0 below −700. */
@inline
export function exp(given: v128): v128 {
  const x = f64x2.pmax(given, splat(LEAST_POWER));
  const rounded = multiplyAdd(x, splat(LOG2_E), splat(ROUNDER)), n = f64x2.sub(rounded, splat(ROUNDER));
  const r = f64x2.sub(f64x2.sub(x, f64x2.mul(n, splat(LN2_HIGH))), f64x2.mul(n, splat(LN2_LOW))), square = f64x2.mul(r, r);
  const sum = multiplyAdd(r, polynomial<f64>(square, EXP_ODD, 7), polynomial<f64>(square, EXP_EVEN, 7));
  return v128.andnot(f64x2.mul(sum, i64x2.shl(rounded, 52)), f64x2.lt(given, x));
}

const ROOT_HALF = memory.data<f64>([0.7071067811865476]);
const TWO_TO_52 = memory.data<f64>([4503599627370496]), BIAS = memory.data<f64>([4503599627371519]);
/** The terms 1/(2n + 1) for even n, and for odd n. */
const ATANH_EVEN = memory.data<f64>([1, 1.0 / 5, 1.0 / 9, 1.0 / 13, 1.0 / 17]);
const ATANH_ODD = memory.data<f64>([1.0 / 3, 1.0 / 7, 1.0 / 11, 1.0 / 15, 1.0 / 19]);

/** For positive numbers: log(2ⁿ·m) = n·ln 2 + 2·atanh((m − 1)/(m + 1)), where m is near 1. */
@inline
export function log(x: v128): v128 {
  const one = splat(ONE), biased = i64x2.shr_u(i64x2.add(x, i64x2.sub(one, splat(ROOT_HALF))), 52);
  const m = i64x2.add(i64x2.sub(x, i64x2.shl(biased, 52)), one);
  const n = f64x2.sub(v128.or(biased, splat(TWO_TO_52)), splat(BIAS));
  const s = f64x2.div(f64x2.sub(m, one), f64x2.add(m, one)), z = f64x2.mul(s, s), square = f64x2.mul(z, z);
  const series = multiplyAdd(z, polynomial<f64>(square, ATANH_ODD, 5), polynomial<f64>(square, ATANH_EVEN, 5));
  return multiplyAdd(n, splat(LN2_HIGH), multiplyAdd(f64x2.add(s, s), series, f64x2.mul(n, splat(LN2_LOW))));
}

// The rest serve float32. They answer NaN outside their range, and the caller then uses the TypeScript twin.

const INFINITY = memory.data<f64>([Infinity]);

/** For a positive, finite base. */
@inline
export function pow(base: v128, exponent: v128): v128 {
  const isInRange = v128.and(f64x2.gt(base, f64x2.splat(0)), f64x2.lt(base, splat(INFINITY)));
  return v128.or(exp(f64x2.pmin(f64x2.mul(exponent, log(base)), splat(MOST_POWER))), v128.not(isInRange));
}

const PI_HIGH = memory.data<f64>([3.1415926534682512]), PI_LOW = memory.data<f64>([1.2154201013012384e-10]);
const PER_PI = memory.data<f64>([0.3183098861837907]), MOST_ANGLE = memory.data<f64>([1e5]);
const SIN_SERIES = memory.data<f64>([1, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000]);

/** sin(x + turns·π) = ±sin(r), where r is at most π/2 from 0. With half a turn, it is the cosine. */
@inline
export function sin(x: v128, turns: v128): v128 {
  const rounded = f64x2.add(multiplyAdd(x, splat(PER_PI), turns), splat(ROUNDER));
  const n = f64x2.sub(f64x2.sub(rounded, splat(ROUNDER)), turns);
  const r = f64x2.sub(f64x2.sub(x, f64x2.mul(n, splat(PI_HIGH))), f64x2.mul(n, splat(PI_LOW)));
  const sign = i64x2.shl(i64x2.sub(rounded, splat(ROUNDER)), 63);
  const result = v128.xor(f64x2.mul(r, polynomial<f64>(f64x2.mul(r, r), SIN_SERIES, 8)), sign);
  return v128.or(result, f64x2.gt(f64x2.abs(x), splat(MOST_ANGLE)));
}
