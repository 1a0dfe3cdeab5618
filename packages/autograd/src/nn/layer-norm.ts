import { checkCount, checkRange } from "../checks.js";
import { ones, zeros } from "../create.js";
import { inDtype, widest } from "../data.js";
import { usesFusedOps } from "../kernels/backend.js";
import { kernels } from "../kernels/index.js";
import { checkTensor } from "../misuse.js";
import { add, div, mul, sub } from "../ops/elementwise.js";
import { recordFused } from "../ops/fused.js";
import { sqrt } from "../ops/power.js";
import { mean } from "../ops/reduce.js";
import { checkSizes } from "../options.js";
import { type Shape, sameShape, showShape } from "../shape.js";
import { Tensor } from "../tensor.js";
import { type LayerOptions, Module } from "./module.js";

/** The sizes of a `LayerNorm`. */
export interface LayerNormOptions extends LayerOptions {
  /** The size of the last axis, or the sizes of the last few. */
  normalizedShape: number | Shape;
  /** Is added to the variance. Default: 1e-5. */
  eps?: number;
}

/** Gives the numbers along the last axes a mean of 0 and a variance of 1, and then a learned scale and shift. */
export class LayerNorm extends Module {
  /** In the `normalizedShape`. It starts as ones. */
  readonly weight: Tensor;
  /** In the `normalizedShape`. It starts as zeros. */
  readonly bias: Tensor;
  private readonly eps: number;

  constructor(options: LayerNormOptions) {
    super();
    checkSizes("LayerNorm", options, ["normalizedShape"], ["eps", "dtype", "random"]);
    const { normalizedShape, eps = 1e-5, dtype } = options;
    const shape = [normalizedShape].flat().map((size) => checkCount("LayerNorm: a size of normalizedShape", size));
    this.eps = checkRange("LayerNorm: eps", eps);
    this.weight = this.register("weight", ones(shape, { dtype, requiresGrad: true }));
    this.bias = this.register("bias", zeros(shape, { dtype, requiresGrad: true }));
  }

  /** `[..., ...normalizedShape]` → the same shape. */
  forward(x: Tensor): Tensor {
    const { shape } = this.weight;
    if (!sameShape(checkTensor("LayerNorm", x).shape.slice(x.shape.length - shape.length), shape)) {
      throw new Error(`LayerNorm: the input's shape must end in ${showShape(shape)}, but it is ${showShape(x.shape)}`);
    }
    const inputs = [x, this.weight, this.bias];
    return usesFusedOps() ? fusedLayerNorm(inputs, this.eps) : layerNorm(inputs, this.eps);
  }
}

/** (x − mean) / √(variance + eps) · weight + bias, over the axes that the weight has. */
function layerNorm([x, weight, bias]: Tensor[], eps: number): Tensor {
  const axes = weight.shape.map((_, i) => -1 - i);
  const centred = sub(x, mean(x, axes, { keepDim: true }));
  const variance = mean(mul(centred, centred), axes, { keepDim: true });
  return add(mul(div(centred, sqrt(add(variance, eps))), weight), bias);
}

function fusedLayerNorm(inputs: Tensor[], eps: number): Tensor {
  const { shape } = inputs[0];
  const [x, weight, bias] = inputs.map(({ data }) => inDtype(data, widest(inputs)));
  const forward = kernels().layerNorm(x, weight, bias, eps);
  const backward = (g: Tensor): Tensor[] => [
    new Tensor(kernels().layerNormBackward(g.data, weight, forward), shape),
    mul(g, new Tensor(forward.standardized, shape)),
    g,
  ];
  const value = new Tensor(forward.y, shape);
  return recordFused("layerNorm", inputs, { value, backward }, (views) => layerNorm(views, eps));
}
