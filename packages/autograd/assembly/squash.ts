// A quicker sigmoid and tanh for the gates of an LSTM, whose error is up to 2e-7 however small the result is. Both are
// made of a power of two: with p = −x·log₂e, the sigmoid is 1 / (1 + 2^p), and tanh is (1 − 2^2p) / (1 + 2^2p).
import { multiplyAdd, ONE, splat } from "./lanes";

const SIGMOID_FACTOR: f32 = -1.442695041;
const TANH_FACTOR = memory.data<f32>([2 * SIGMOID_FACTOR]);
/** The bounds of the power; 1.5·2²³ + 127; and the a and b for which (f² + a + bf) / (f² + a − bf) is closest to 2^f. */
const CONSTANTS = memory.data<f32>([-60, 60, 12583039, 25.03892777, 8.67777729]);

/** (1 − taken·2^p) / (1 + 2^p). The constants are passed in, so that a loop can keep them in registers. */
@inline
function squash(p: v128, taken: v128, least: v128, most: v128, rounder: v128, a: v128, b: v128): v128 {
  const power = f32x4.pmin(f32x4.pmax(p, least), most);
  // Adding the rounder gives a whole number, and leaves that number's float exponent in the low bits.
  const rounded = f32x4.add(power, rounder), fraction = f32x4.sub(power, f32x4.sub(rounded, rounder));
  // 2^power = above / below. As a ratio it needs few terms, and uses the division that is needed anyway.
  const even = multiplyAdd(fraction, fraction, a), odd = f32x4.mul(fraction, b);
  const above = f32x4.mul(f32x4.add(even, odd), i32x4.shl(rounded, 23)), below = f32x4.sub(even, odd);
  return f32x4.div(f32x4.sub(below, f32x4.mul(above, taken)), f32x4.add(below, above));
}

/** Writes a row of 1 for each candidate and 0 for each other gate, and after it a row of their factors. */
export function markCandidates(marks: i32, size: i32): void {
  for (let j = 0; j < 4 * size; j++) {
    const isTanh = j >= 2 * size && j < 3 * size;
    store<f32>(marks + 4 * j, isTanh ? 1 : 0);
    store<f32>(marks + 4 * (j + 4 * size), isTanh ? 2 * SIGMOID_FACTOR : SIGMOID_FACTOR);
  }
}

/** A row of gates: the sigmoid or tanh of `sums + input`, as `marks` says. */
export function squashGates(gates: i32, sums: i32, input: i32, marks: i32, bytes: i32): void {
  const least = splat(CONSTANTS), most = splat(CONSTANTS + 4), rounder = splat(CONSTANTS + 8), a = splat(CONSTANTS + 12), b = splat(CONSTANTS + 16);
  for (let j = 0, factors = marks + bytes; j < bytes; j += 16) {
    const p = f32x4.mul(f32x4.add(v128.load(sums + j), v128.load(input + j)), v128.load(factors + j));
    v128.store(gates + j, squash(p, v128.load(marks + j), least, most, rounder, a, b));
  }
}

/** It writes whole vectors. */
export function squashByTanh(to: i32, from: i32, bytes: i32): void {
  const least = splat(CONSTANTS), most = splat(CONSTANTS + 4), rounder = splat(CONSTANTS + 8), a = splat(CONSTANTS + 12), b = splat(CONSTANTS + 16);
  const factor = splat(TANH_FACTOR), one = splat(ONE);
  for (let j = 0; j < bytes; j += 16) v128.store(to + j, squash(f32x4.mul(v128.load(from + j), factor), one, least, most, rounder, a, b));
}
