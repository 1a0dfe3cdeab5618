// Rounding for the product in 16-bit integers.
import { multiplyAdd } from "./lanes";

/**
 * Rounds four interleaved lines of `depth` numbers, where they lie: numbers 2k and 2k + 1 end up in vector k. It gives
 * what 1 stands for in each line. A line is scaled to a length of 32,000, so by Cauchy and Schwarz no dot product of
 * two lines can overflow 32 bits. NaN or Infinity makes the unit so too, and thereby reaches the result.
 */
export function round(at: i32, step: i32, depth: i32): v128 {
  if (depth & 1) v128.store(at + depth * step, f32x4.splat(0));
  const end = at + depth * step;
  let even = f32x4.splat(1e-30), odd = even;
  // Far less than the least length, and enough to keep the squares from being subnormal, which is slow.
  const tiny = f32x4.splat(1e-18);
  for (let from = at; from < end; from += 2 * step) {
    const a = f32x4.add(v128.load(from), tiny), b = f32x4.add(v128.load(from + step), tiny);
    even = multiplyAdd(a, a, even);
    odd = multiplyAdd(b, b, odd);
  }
  const length = f32x4.sqrt(f32x4.add(even, odd)), scale = f32x4.div(f32x4.splat(32000), length);
  // Adding 1.5·2²³ rounds to a whole number, and leaves that number in the low bits.
  const shift = f32x4.splat(12582912), lowHalf = i32x4.splat(0xffff);
  for (let from = at; from < end; from += 2 * step, at += step) {
    const a = multiplyAdd(v128.load(from), scale, shift), b = multiplyAdd(v128.load(from + step), scale, shift);
    v128.store(at, v128.or(v128.and(a, lowHalf), i32x4.shl(b, 16)));
  }
  return f32x4.div(length, f32x4.splat(32000));
}
