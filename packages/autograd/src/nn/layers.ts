import { linear } from "../ops/matmul.js";
import { lookup } from "../ops/rows.js";
import { checkSizes } from "../options.js";
import { defaultRandom } from "../random.js";
import type { Shape } from "../shape.js";
import type { NestedArray, Tensor } from "../tensor.js";
import { type LayerOptions, Module } from "./module.js";

/** The sizes of a `Linear` layer. */
export interface LinearOptions<HasBias extends boolean = true> extends LayerOptions {
  inFeatures: number;
  outFeatures: number;
  /** Default: true. */
  bias?: HasBias;
}

/** y = x · weightᵀ + bias. */
export class Linear<HasBias extends boolean = true> extends Module {
  /** `[outFeatures, inFeatures]` */
  readonly weight: Tensor;
  /** `[outFeatures]`, or null with `bias: false`. */
  readonly bias: HasBias extends true ? Tensor : null;

  constructor(options: LinearOptions<HasBias>) {
    super();
    checkSizes("Linear", options, ["inFeatures", "outFeatures"], ["bias", "dtype", "random"]);
    const { inFeatures, outFeatures, bias = true, dtype, random = defaultRandom() } = options;
    const draw = (shape: Shape): Tensor =>
      random.uniform(shape, 1 / Math.sqrt(inFeatures), { dtype, requiresGrad: true });
    this.weight = this.register("weight", draw([outFeatures, inFeatures]));
    this.bias = (bias ? this.register("bias", draw([outFeatures])) : null) as this["bias"];
  }

  /** `[..., inFeatures]` → `[..., outFeatures]` */
  forward(x: Tensor): Tensor {
    return linear(x, this.weight, this.bias);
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

  constructor(options: EmbeddingOptions) {
    super();
    checkSizes("Embedding", options, ["numEmbeddings", "embeddingDim"], ["sparse", "dtype", "random"]);
    const { numEmbeddings, embeddingDim, sparse = true, dtype, random = defaultRandom() } = options;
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
