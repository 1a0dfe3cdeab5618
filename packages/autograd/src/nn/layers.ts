import { add, mul } from "../ops/elementwise.js";
import { linear } from "../ops/matmul.js";
import { lookup } from "../ops/rows.js";
import { defaultRandom, type Random } from "../random.js";
import { type NestedArray, type Tensor, zeros } from "../tensor.js";
import { type LayerOptions, Module } from "./module.js";

/** The sizes of a `Linear` layer. */
export interface LinearOptions extends LayerOptions {
  inFeatures: number;
  outFeatures: number;
}

/** y = x · weightᵀ + bias. */
export class Linear extends Module {
  /** `[outFeatures, inFeatures]` */
  readonly weight: Tensor;
  readonly bias: Tensor;

  constructor({ inFeatures, outFeatures, dtype, random = defaultRandom() }: LinearOptions) {
    super();
    const bound = 1 / Math.sqrt(inFeatures);
    const options = { dtype, requiresGrad: true };
    this.weight = this.register("weight", random.uniform([outFeatures, inFeatures], bound, options));
    this.bias = this.register("bias", random.uniform([outFeatures], bound, options));
  }

  /** `[..., inFeatures]` → `[..., outFeatures]` */
  forward(x: Tensor): Tensor {
    return add(linear(x, this.weight), this.bias);
  }
}

/** The sizes of an `Embedding`. */
export interface EmbeddingOptions extends LayerOptions {
  numEmbeddings: number;
  embeddingDim: number;
  /** Whether a step updates only the rows that were used, so that its cost ignores the table's size. Default: true. */
  sparse?: boolean;
}

/** A table with one learned vector for each id. The vectors start with a length of about 1. */
export class Embedding extends Module {
  /** `[numEmbeddings, embeddingDim]` */
  readonly weight: Tensor;

  constructor({ numEmbeddings, embeddingDim, sparse = true, dtype, random = defaultRandom() }: EmbeddingOptions) {
    super();
    const table = random.uniform([numEmbeddings, embeddingDim], Math.sqrt(3 / embeddingDim), {
      dtype,
      requiresGrad: true,
    });
    table.sparse = sparse;
    this.weight = this.register("weight", table);
  }

  /** Ids of any shape → `[...that shape, embeddingDim]` */
  forward(ids: NestedArray | Tensor): Tensor {
    return lookup(this.weight, ids);
  }
}

/** Zeroes each number with probability `p`, and scales up the rest to keep the mean. With `training: false`, it is off. */
export function dropout(
  x: Tensor,
  p: number,
  { training = true, random = defaultRandom() }: { training?: boolean; random?: Random } = {},
): Tensor {
  if (!(p >= 0 && p < 1)) throw new Error(`dropout: p must be from 0 up to 1, not ${p}`);
  if (!training || p === 0) return x;
  const mask = zeros(x.shape, { dtype: x.dtype });
  const { data } = mask;
  const scale = 1 / (1 - p);
  // Rounding down in place of an `if`, which the processor would guess wrong half of the time.
  for (let i = 0; i < data.length; i++) data[i] = scale * Math.floor(random.next() + 1 - p);
  return mul(x, mask);
}
