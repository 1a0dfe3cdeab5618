import { checkRange } from "../checks.js";
import type { FloatArray } from "../data.js";
import { isSparse } from "../gradient.js";
import { type Tensor, zeros } from "../tensor.js";
import { pairByName } from "./module.js";

/** A stretch of a parameter to update: `size` numbers from `at`, whose gradients lie at `gradientAt` in `gradient`. */
export interface Run {
  at: number;
  size: number;
  gradient: FloatArray;
  gradientAt: number;
}

/** A dense gradient is one run. A sparse one has a run for each of its rows, and the other rows are left alone. */
export function forEachRun(parameter: Tensor, update: (run: Run) => void): void {
  const { gradient, size, shape } = parameter;
  if (!gradient) return;
  if (!isSparse(gradient)) {
    update({ at: 0, size, gradient: gradient.data, gradientAt: 0 });
    return;
  }
  const width = size / shape[0];
  gradient.rows.forEach((row, i) => {
    update({ at: row * width, size: width, gradient: gradient.values.data, gradientAt: i * width });
  });
}

/** Moves parameters against their gradients. */
export abstract class Optimizer {
  /** The learning rate. Change it between steps for a schedule. */
  lr: number;
  private readonly parameters: readonly Tensor[];
  private readonly state = new Map<string, Tensor>();

  constructor(parameters: Iterable<Tensor>, lr: number) {
    this.parameters = [...new Set(parameters)];
    this.lr = checkRange("lr", lr);
  }

  /** Updates each parameter that has a gradient. */
  step(): void {
    this.parameters.forEach((parameter, index) => {
      if (parameter.requiresGrad && parameter.gradient) this.update(parameter, index);
    });
  }

  /** Forgets the gradients, which `backward` would otherwise add to. */
  zeroGrad(): void {
    for (const parameter of this.parameters) parameter.grad = null;
  }

  /** What the optimiser remembers between steps. These are its own tensors, not copies. */
  stateDict(): Map<string, Tensor> {
    return new Map(this.state);
  }

  /** Copies in the `stateDict()` of an optimiser like this one. */
  loadStateDict(values: ReadonlyMap<string, Tensor>): void {
    for (const [own, value] of pairByName(this.state, values)) own.assign(value);
  }

  /** @internal Moves one parameter, the one at `index` among them all. */
  protected abstract update(parameter: Tensor, index: number): void;

  /** @internal Sets aside one tensor of state for each parameter: by default, zeros in its shape. */
  protected remember(name: string, make = ({ shape, dtype }: Tensor): Tensor => zeros(shape, { dtype })): Tensor[] {
    return this.parameters.map((parameter, index) => {
      const state = make(parameter);
      this.state.set(`${index}.${name}`, state);
      return state;
    });
  }
}

/** State that only decays would end up subnormal, and some processors are very slow at those numbers. */
export function flush(value: number): number {
  return Math.abs(value) < 1e-35 ? 0 : value;
}
