import type { Dtype } from "../data.js";
import type { Random } from "../random.js";
import { sameShape, showShape } from "../shape.js";
import type { Tensor } from "../tensor.js";

/** What every layer's constructor takes besides its sizes. */
export interface LayerOptions {
  /** Default: `"float32"`. */
  dtype?: Dtype;
  /** Where the starting weights come from. Default: the stream that `manualSeed` sets. */
  random?: Random;
}

/** Something with parameters. Extend it, and `register` each tensor or layer in the constructor. */
export class Module {
  private readonly parts = new Map<string, Tensor | Module>();

  /** Lists a parameter or a layer under `name`, and returns it. */
  protected register<Part extends Tensor | Module>(name: string, part: Part): Part {
    if (this.parts.has(name)) throw new Error(`register: the name "${name}" is taken`);
    if (!(part instanceof Module)) part.label ??= name;
    this.parts.set(name, part);
    return part;
  }

  /** Every parameter, frozen ones too, under a dotted name as in PyTorch: `lstm.weight_ih_l0`. */
  namedParameters(): Map<string, Tensor> {
    const named = new Map<string, Tensor>();
    for (const [name, part] of this.parts) {
      if (!(part instanceof Module)) named.set(name, part);
      else for (const [inner, parameter] of part.namedParameters()) named.set(`${name}.${inner}`, parameter);
    }
    return named;
  }

  /** The parameters that train. */
  parameters(): Tensor[] {
    return [...new Set(this.namedParameters().values())].filter((parameter) => parameter.requiresGrad);
  }

  /** What there is to save: the same as `namedParameters()`. These are its own tensors, not copies. */
  stateDict(): Map<string, Tensor> {
    return this.namedParameters();
  }

  /** Copies in the `stateDict()` of a module like this one. If a name or a shape differs, nothing is changed. */
  loadStateDict(values: ReadonlyMap<string, Tensor>): void {
    for (const [parameter, value] of pairByName(this.namedParameters(), values)) parameter.assign(value);
  }
}

/** Each of `own` with its namesake in `given`. The two must have the same names and shapes. */
export function pairByName(own: ReadonlyMap<string, Tensor>, given: ReadonlyMap<string, Tensor>): [Tensor, Tensor][] {
  for (const name of given.keys()) if (!own.has(name)) throw new Error(`there is no place for the tensor "${name}"`);
  return Array.from(own, ([name, tensor]) => {
    const value = given.get(name);
    if (!value) throw new Error(`the tensor "${name}" is missing`);
    if (!sameShape(value.shape, tensor.shape)) {
      throw new Error(`the tensor "${name}" has shape ${showShape(value.shape)}, not ${showShape(tensor.shape)}`);
    }
    return [tensor, value];
  });
}
