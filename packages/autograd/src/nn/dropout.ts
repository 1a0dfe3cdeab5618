import { checkNumber } from "../checks.js";
import { record } from "../graph.js";
import { checkTensor } from "../misuse.js";
import { checkOptions } from "../options.js";
import { defaultRandom, type Random } from "../random.js";
import { replaceable } from "../replaceable.js";
import { Tensor } from "../tensor.js";

/** When and how `dropout` draws. */
export interface DropoutOptions {
  /** With false, nothing is dropped. Default: true. */
  training?: boolean;
  /** Default: the stream that `manualSeed` sets. */
  random?: Random;
}

/** Zeroes each number with probability `p`, and scales up the rest to keep the mean. */
export function dropout(x: Tensor, p: number, options: DropoutOptions = {}): Tensor {
  const { training = true, random = defaultRandom() } = checkOptions("dropout", options, ["training", "random"]);
  checkTensor("dropout", x);
  if (!(checkNumber("dropout: p", p) >= 0 && p < 1)) throw new Error(`dropout: p must be from 0 up to 1, not ${p}`);
  return training && p > 0 ? drop(x, p, random.int(2 ** 32) | 0) : x;
}

/** x times a mask, so its derivative is g times that mask. */
function drop(x: Tensor, p: number, seed: number): Tensor {
  const value = mask(x, seed, Math.floor(p * 2 ** 30), 1 / (1 - p));
  return record("dropout", value, [x], [(g) => drop(g, p, seed)]);
}

/** Zeroes each number whose 30-bit hash (MurmurHash3's mixer) is below `threshold`, so the mask need not be stored. */
export const mask = replaceable((x: Tensor, seed: number, threshold: number, scale: number): Tensor => {
  const data = x.data.map((value, i) => {
    const once = Math.imul((seed + i) ^ ((seed + i) >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return twice >>> 2 < threshold ? 0 : value * scale;
  });
  return new Tensor(data, x.shape);
});
