import { record } from "../graph.js";
import { openScratch } from "../kernels/scratch.js";
import { defaultRandom, type Random } from "../random.js";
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
  const { training = true, random = defaultRandom() } = options;
  if (!(p >= 0 && p < 1)) throw new Error(`dropout: p must be from 0 up to 1, not ${p}`);
  return training && p > 0 ? drop(x, p, random.int(2 ** 32) | 0) : x;
}

/** x times a mask, so its derivative is g times that mask. The mask is a hash of the seed, and is never stored. */
function drop(x: Tensor, p: number, seed: number): Tensor {
  const scratch = openScratch(x.dtype);
  const block = scratch.put(x);
  scratch.kernels.drop(block.at, x.size, seed, Math.floor(p * 2 ** 30), 1 / (1 - p));
  return record("dropout", new Tensor(scratch.take(block), x.shape), [x], [(g) => drop(g, p, seed)]);
}
