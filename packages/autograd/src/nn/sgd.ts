import { checkRange } from "../checks.js";
import type { Gradient } from "../graph.js";
import { checkOptions } from "../options.js";
import type { Tensor } from "../tensor.js";
import { flush, forEachStretch, Optimizer } from "./optimizer.js";

/** The settings of `Sgd`. */
export interface SgdOptions {
  /** The learning rate. */
  lr: number;
  /** How much of the last step carries into the next. Default: 0. */
  momentum?: number;
}

/** Stochastic gradient descent, with momentum as PyTorch has it. */
export class Sgd extends Optimizer {
  private readonly momentum: number;
  private readonly velocities: Tensor[];

  constructor(parameters: Iterable<Tensor>, options: SgdOptions) {
    if (options?.lr === undefined) throw new Error("Sgd needs a learning rate, as in new Sgd(parameters, { lr: 0.1 })");
    const { lr, momentum = 0 } = checkOptions("Sgd", options, ["lr", "momentum"]);
    super(parameters, lr);
    this.takesRows = true;
    this.momentum = checkRange("momentum", momentum, 1);
    this.velocities = momentum > 0 ? this.remember("momentum_buffer") : [];
  }

  protected update(parameter: Tensor, gradient: Gradient, index: number): void {
    const weights = parameter.edit();
    const velocity = this.velocities.at(index)?.data;
    forEachStretch(gradient, (numbers, from, to, size) => {
      for (let i = 0; i < size; i++) {
        let step = numbers[from + i];
        if (velocity) {
          step += this.momentum * velocity[to + i];
          velocity[to + i] = flush(step);
        }
        weights[to + i] -= this.lr * step;
      }
    });
  }
}
