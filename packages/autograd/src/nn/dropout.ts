import { checkNumber } from "../checks.js";
import { record } from "../graph.js";
import { kernels } from "../kernels/index.js";
import { checkTensor } from "../misuse.js";
import { checkOptions } from "../options.js";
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
  const { training = true, random = defaultRandom() } = checkOptions("dropout", options, ["training", "random"]);
  checkTensor("dropout", x);
  if (!(checkNumber("dropout: p", p) >= 0 && p < 1)) throw new Error(`dropout: p must be from 0 up to 1, not ${p}`);
  return training && p > 0 ? drop(x, p, random.int(2 ** 32) | 0) : x;
}

/** x times a mask, so its derivative is g times that mask. The mask is a hash of the seed, and need not be stored. */
function drop(x: Tensor, p: number, seed: number): Tensor {
  const value = new Tensor(kernels().dropout(x.data, seed, Math.floor(p * 2 ** 30), 1 / (1 - p)), x.shape);
  return record("dropout", value, [x], [(g) => drop(g, p, seed)]);
}
