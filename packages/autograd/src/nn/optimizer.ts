import { checkRange } from "../checks.js";
import { zeros } from "../create.js";
import { inDtype } from "../data.js";
import { asRowsAgain, densify, isSparse } from "../gradient.js";
import { type Gradient, noGrad } from "../graph.js";
import type { Rows } from "../kernels/kernels.js";
import { pin } from "../kernels/pin.js";
import { checkTensors } from "../misuse.js";
import { add, mul } from "../ops/elementwise.js";
import { lookup } from "../ops/rows.js";
import type { Tensor } from "../tensor.js";
import { pairByName } from "./module.js";

/** A gradient as the kernels take it, in the dtype of its parameter. */
export function rowsOf(gradient: Gradient, { dtype }: Tensor): Rows {
  if (isSparse(gradient)) return { data: inDtype(gradient.values.data, dtype), rows: gradient.rows };
  return { data: inDtype(gradient.data, dtype) };
}

/** The gradient after an L2 penalty has added `l2` times each weight. A sparse one gets it for its own rows only. */
export function withPenalty(gradient: Gradient, weights: Tensor, l2: number): Gradient {
  if (l2 === 0) return gradient;
  if (!isSparse(gradient)) return add(gradient, mul(weights, l2));
  return { ...gradient, values: add(gradient.values, mul(lookup(weights, gradient.rows), l2)) };
}

/** Moves parameters against their gradients. To make your own, extend it and write `update`. */
export abstract class Optimizer {
  /** The learning rate. Change it between steps for a schedule. */
  lr: number;
  /** Each one once, in the order given. */
  protected readonly parameters: readonly Tensor[];
  /** @internal Whether `update` can take a gradient that is only a few rows. */
  protected takesRows = false;
  private readonly state = new Map<string, Tensor>();

  constructor(parameters: Iterable<Tensor>, lr: number) {
    this.parameters = checkTensors(new.target.name, parameters);
    if (!this.parameters.some(({ requiresGrad }) => requiresGrad)) {
      throw new Error(`${new.target.name} was given no parameters that have requiresGrad, so nothing would train`);
    }
    if (this.parameters.some(({ op }) => op)) {
      throw new Error(`${new.target.name} was given the result of an op, which gets no gradient; only leaves train`);
    }
    this.lr = checkRange("lr", lr);
  }

  /** Updates each parameter that has a gradient. */
  step(): void {
    checkRange("lr", this.lr);
    pin([...this.parameters, ...this.state.values()].map(({ storage }) => storage));
    this.parameters.forEach((parameter, index) => {
      const { requiresGrad, gradient, shape } = parameter;
      if (!requiresGrad || !gradient) return;
      noGrad(() =>
        this.update(parameter, (this.takesRows ? asRowsAgain(gradient) : densify(gradient, shape)) as Tensor, index),
      );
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

  /** Moves the parameter at `index`, with `assign`. It runs under `noGrad`. */
  protected abstract update(parameter: Tensor, gradient: Tensor, index: number): void;

  /** Sets aside one tensor of state for each parameter, which `stateDict` then holds: by default, zeros in its shape. */
  protected remember(name: string, make = ({ shape, dtype }: Tensor): Tensor => zeros(shape, { dtype })): Tensor[] {
    return this.parameters.map((parameter, index) => {
      const state = make(parameter);
      this.state.set(`${index}.${name}`, state);
      return state;
    });
  }
}
