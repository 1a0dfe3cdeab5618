// A convolution needs no derivative of its own: it is a linear layer over windows, and a window is a lookup of rows.
import { checkCount } from "../checks.js";
import { checkTensor } from "../misuse.js";
import { linear } from "../ops/matmul.js";
import { reshape, transpose } from "../ops/reshape.js";
import { applyMoves } from "../ops/rows.js";
import { checkSizes } from "../options.js";
import { defaultRandom } from "../random.js";
import { resolveLengths, type Shape, showShape } from "../shape.js";
import type { Tensor } from "../tensor.js";
import { type LayerOptions, Module } from "./module.js";

/** The sizes of a `Conv1d`, as PyTorch names them. */
export interface Conv1dOptions extends LayerOptions {
  inChannels: number;
  outChannels: number;
  /** How many tokens a window has. */
  kernelSize: number;
  /** How many tokens of zeros are put at each end. `"same"` keeps the length. Default: 0. */
  padding?: number | "same";
  /** How far apart the windows begin. Default: 1. */
  stride?: number;
  /** How far apart the tokens of a window lie. Default: 1. */
  dilation?: number;
  /** Default: true. */
  bias?: boolean;
}

/** A convolution along time. Its weights are PyTorch's, but like our other layers it takes the channels last. */
export class Conv1d extends Module {
  /** `[outChannels, inChannels, kernelSize]` */
  readonly weight: Tensor;
  /** `[outChannels]`, or null with `bias: false`. */
  readonly bias: Tensor | null;
  private readonly window: { size: number; stride: number; dilation: number; before: number; after: number };

  constructor(options: Conv1dOptions) {
    super();
    const sizes = ["inChannels", "outChannels", "kernelSize"] as const;
    checkSizes("Conv1d", options, sizes, ["padding", "stride", "dilation", "bias", "dtype", "random"]);
    const { inChannels, outChannels, kernelSize: size, padding = 0, stride = 1, dilation = 1 } = options;
    const { bias = true, dtype, random = defaultRandom() } = options;
    for (const name of [...sizes, "stride", "dilation"] as const) checkCount(`Conv1d: ${name}`, options[name] ?? 1);
    if (padding === "same" ? stride > 1 : !(Number.isInteger(padding) && padding >= 0)) {
      throw new Error(`Conv1d: padding must be a whole number from 0, or "same" with a stride of 1, not ${padding}`);
    }
    const half = padding === "same" ? (dilation * (size - 1)) / 2 : padding;
    this.window = { size, stride, dilation, before: Math.floor(half), after: Math.ceil(half) };
    const draw = (shape: Shape): Tensor =>
      random.uniform(shape, 1 / Math.sqrt(inChannels * size), { dtype, requiresGrad: true });
    this.weight = this.register("weight", draw([outChannels, inChannels, size]));
    this.bias = bias ? this.register("bias", draw([outChannels])) : null;
  }

  /** `[batch, time, inChannels]` → `[batch, windows, outChannels]`. What lies past a sequence's length is read as 0. */
  forward(x: Tensor, lengths?: ArrayLike<number | bigint>): Tensor {
    const { size, stride, dilation, before, after } = this.window;
    const [outChannels, inChannels] = this.weight.shape;
    const [batch, time, channels] = checkTensor("Conv1d", x).shape;
    if (x.shape.length !== 3 || channels !== inChannels) {
      throw new Error(
        `Conv1d: the input must be [batch, time, ${inChannels}], with the channels last, not ${showShape(x.shape)}`,
      );
    }
    const count = Math.max(0, Math.floor((before + time + after - dilation * (size - 1) - 1) / stride) + 1);
    const from: number[] = [];
    const to: number[] = [];
    resolveLengths("Conv1d", x.shape, lengths).forEach((length, i) => {
      for (let window = 0; window < count; window++) {
        for (let place = 0; place < size; place++) {
          const t = window * stride + place * dilation - before;
          if (t < 0 || t >= length) continue;
          from.push(i * time + t);
          to.push((i * count + window) * size + place);
        }
      }
    });
    const moves = { from: new Int32Array(from), to: new Int32Array(to) };
    const rows = applyMoves(reshape(x, [batch * time, inChannels]), moves, batch * count * size);
    const windows = reshape(rows, [batch, count, size * inChannels]);
    return linear(windows, reshape(transpose(this.weight), [outChannels, size * inChannels]), this.bias);
  }
}
