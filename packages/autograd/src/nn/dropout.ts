import { record } from "../graph.js";
import { openScratch } from "../kernels/scratch.js";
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
  const scratch = openScratch(x.dtype);
  const block = scratch.put(x);
  scratch.kernels.drop(block.at, x.size, seed, Math.floor(p * 2 ** 30), 1 / (1 - p));
  return record("dropout", new Tensor(scratch.take(block), x.shape), [x], [(g) => drop(g, p, seed)]);
}
