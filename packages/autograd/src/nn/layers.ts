import { add } from "../ops/elementwise.js";
import { linear } from "../ops/matmul.js";
import { lookup } from "../ops/rows.js";
import { defaultRandom } from "../random.js";
import type { NestedArray, Tensor } from "../tensor.js";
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
  /** `[outFeatures]` */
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
    const bound = Math.sqrt(3 / embeddingDim);
    const table = random.uniform([numEmbeddings, embeddingDim], bound, { dtype, requiresGrad: true });
    table.sparse = sparse;
    this.weight = this.register("weight", table);
  }

  /** Ids of any shape → `[...that shape, embeddingDim]` */
  forward(ids: NestedArray | Tensor): Tensor {
    return lookup(this.weight, ids);
  }
}
