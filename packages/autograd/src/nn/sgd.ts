import { checkRange } from "../checks.js";
import type { Gradient } from "../graph.js";
import { kernels } from "../kernels/index.js";
import { lookup } from "../ops/rows.js";
import { checkOptions } from "../options.js";
import type { Tensor } from "../tensor.js";
import { Optimizer, rowsOf, withPenalty } from "./optimizer.js";

/** The settings of `Sgd`. */
export interface SgdOptions {
  /** The learning rate. */
  lr: number;
  /** How much of the last step carries into the next. Default: 0. */
  momentum?: number;
  /** Adds this much of each weight to its gradient: an L2 penalty. Default: 0. */
  weightDecay?: number;
}

/** Stochastic gradient descent, with momentum as PyTorch has it. */
export class Sgd extends Optimizer {
  private readonly momentum: number;
  private readonly weightDecay: number;
  private readonly velocities: Tensor[];

  constructor(parameters: Iterable<Tensor>, options: SgdOptions) {
    if (options?.lr === undefined) throw new Error("Sgd needs a learning rate, as in new Sgd(parameters, { lr: 0.1 })");
    const { lr, momentum = 0, weightDecay = 0 } = checkOptions("Sgd", options, ["lr", "momentum", "weightDecay"]);
    super(parameters, lr);
    this.takesRows = true;
    this.momentum = checkRange("momentum", momentum, 1);
    this.weightDecay = checkRange("weightDecay", weightDecay);
    this.velocities = momentum > 0 ? this.remember("momentum_buffer") : [];
  }

  protected update(parameter: Tensor, gradient: Gradient, index: number): void {
    const step = rowsOf(withPenalty(gradient, parameter, this.weightDecay), parameter);
    const velocity = this.velocities.at(index);
    if (velocity) {
      kernels().mix(velocity.data, this.momentum, step, 1); // velocity = momentum · velocity + gradient
      step.data = (step.rows ? lookup(velocity, step.rows) : velocity).data;
    }
    kernels().mix(parameter.edit(), 1, step, -this.lr); // weights = weights − lr · step
  }
}
