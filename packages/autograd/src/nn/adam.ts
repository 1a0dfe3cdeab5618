import { checkRange } from "../checks.js";
import { zeros } from "../create.js";
import { isSparse } from "../gradient.js";
import type { Gradient } from "../graph.js";
import { kernels } from "../kernels/index.js";
import type { AdamState } from "../kernels/kernels.js";
import { checkOptions } from "../options.js";
import type { Tensor } from "../tensor.js";
import { Optimizer, rowsOf, withPenalty } from "./optimizer.js";

/** The settings of `Adam`, with PyTorch's defaults. */
export interface AdamOptions {
  /** Default: 0.001. */
  lr?: number;
  /** How slowly the running means of the gradient and of its square forget. Default: `[0.9, 0.999]`. */
  betas?: readonly [number, number];
  /** Default: 1e-8. */
  eps?: number;
  /** Adds this much of each weight to its gradient: an L2 penalty. Default: 0. */
  weightDecay?: number;
}

/** The settings of `AdamW`. */
export interface AdamWOptions extends AdamOptions {
  /** Default: 0.01. */
  weightDecay?: number;
}

/** Steps by the running mean of the gradient over its running size. Sparse rows move as in PyTorch's SparseAdam. */
export class Adam extends Optimizer {
  /** @internal Weight decay goes through the gradient, as an L2 penalty, or shrinks the weights directly. */
  protected decay: [l2: number, direct: number];
  private readonly betas: number[];
  private readonly eps: number;
  private readonly counts = this.remember("step", () => zeros([], { dtype: "float64" }));
  private readonly means = this.remember("exp_avg");
  private readonly squares = this.remember("exp_avg_sq");

  constructor(parameters: Iterable<Tensor>, options: AdamOptions = {}) {
    checkOptions(new.target.name, options, ["lr", "betas", "eps", "weightDecay"]);
    const { lr = 1e-3, betas = [0.9, 0.999], eps = 1e-8, weightDecay = 0 } = options;
    super(parameters, lr);
    if (betas.length !== 2) throw new Error("betas must be two numbers, such as [0.9, 0.999]");
    this.takesRows = true;
    this.decay = [checkRange("weightDecay", weightDecay), 0];
    this.betas = betas.map((beta) => checkRange("each beta", beta, 1));
    this.eps = checkRange("eps", eps);
  }

  protected update(parameter: Tensor, given: Gradient, index: number): void {
    const [l2, direct] = this.decay;
    const gradient = withPenalty(given, parameter, l2);
    const [beta1, beta2] = this.betas;
    const count = ++this.counts[index].data[0];
    // Both running means start at 0, so at first they are too small by these factors.
    const meanBias = 1 - beta1 ** count;
    const sizeBias = Math.sqrt(1 - beta2 ** count);
    const state: AdamState = [parameter.edit(), this.means[index].data, this.squares[index].data];
    kernels().adam(state, rowsOf(gradient, parameter), {
      beta1,
      beta2,
      stepSize: (this.lr * sizeBias) / meanBias,
      // PyTorch's Adam adds `eps` after it has corrected the bias, and its SparseAdam before.
      eps: isSparse(gradient) ? this.eps : this.eps * sizeBias,
      shrink: 1 - this.lr * direct,
    });
  }
}

/** Adam whose weight decay leaves the gradient alone, and shrinks each weight by `lr · weightDecay` at every step. */
export class AdamW extends Adam {
  constructor(parameters: Iterable<Tensor>, options: AdamWOptions = {}) {
    super(parameters, options);
    this.decay = [0, options.weightDecay ?? 0.01];
  }
}
