// The sigmoid and tanh, good to about 2e-7. Both are made of a power of two: with p = −x·log₂e, the sigmoid is
// 1 / (1 + 2^p), and tanh is (1 − 2^2p) / (1 + 2^2p).
import { at, multiplyAdd, put } from "./lanes";

const CONSTANTS = memory.data<f32>([
  // The bounds of the power; 1.5·2²³ + 127; and the a and b for which (f² + a + bf) / (f² + a − bf) is closest to 2^f.
  -60, 60, 12583039, 25.03892777, 8.67777729,
  // For the sigmoid, and then for tanh: what x is multiplied by, and how much of the power is taken from 1.
  -1.442695041, 0, -2.885390082, 1,
]);
const OF_SIGMOID = 5, OF_TANH = 7;

@inline function constant(index: usize): v128 { return v128.load32_splat(CONSTANTS + 4 * index); }

export function squash(target: usize, source: usize, size: i32, isTanh: bool): void {
  const own = isTanh ? OF_TANH : OF_SIGMOID, factor = constant(own), taken = constant(own + 1), after = at(target, size);
  const least = constant(0), most = constant(1), shift = constant(2), a = constant(3), b = constant(4);
  for (let j = 0; j < size; j += 4) {
    const power = f32x4.pmin(f32x4.pmax(f32x4.mul(at(source, j), factor), least), most);
    // Adding the shift rounds to a whole number, and leaves that number's float exponent in the low bits.
    const whole = f32x4.add(power, shift), fraction = f32x4.sub(power, f32x4.sub(whole, shift));
    // 2^power = above / below. As a ratio it needs few terms, and shares the division that is needed anyway.
    const even = multiplyAdd(fraction, fraction, a), odd = f32x4.mul(fraction, b);
    const above = f32x4.mul(f32x4.add(even, odd), i32x4.shl(whole, 23)), below = f32x4.sub(even, odd);
    put(target, j, f32x4.div(f32x4.sub(below, f32x4.mul(above, taken)), f32x4.add(below, above)));
  }
  put(target, size, after);
}
