import { allocate } from "../data.js";
import { record } from "../graph.js";
import { defaultRandom, type Random } from "../random.js";
import { Tensor } from "../tensor.js";

/** Zeroes each number with probability `p`, and scales up the rest to keep the mean. With `training: false`, it is off. */
export function dropout(
  x: Tensor,
  p: number,
  { training = true, random = defaultRandom() }: { training?: boolean; random?: Random } = {},
): Tensor {
  if (!(p >= 0 && p < 1)) throw new Error(`dropout: p must be from 0 up to 1, not ${p}`);
  return training && p > 0 ? drop(x, p, random.int(2 ** 32) | 0) : x;
}

/** Which numbers are dropped follows from the seed alone, so no mask is stored: the gradient gets the same treatment. */
function drop(x: Tensor, p: number, seed: number): Tensor {
  const source = x.data;
  const data = allocate(x.dtype, x.size);
  const [scale, threshold] = [1 / (1 - p), Math.floor(p * 2 ** 30)];
  for (let i = 0; i < data.length; i++) {
    // The sign bit in place of an `if`, which the processor would guess wrong half of the time.
    const kept = (threshold - 1 - (scramble((seed + i) | 0) >>> 2)) >>> 31;
    data[i] = source[i] * scale * kept;
  }
  return record("dropout", new Tensor(data, x.shape), [x], [(g) => drop(g, p, seed)]);
}

/** Turns neighbouring numbers into unrelated ones, by the last step of MurmurHash3. */
function scramble(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
