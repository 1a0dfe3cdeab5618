import { describe } from "../checks.js";
import type { Dtype } from "../data.js";
import { checkTensor } from "../misuse.js";
import { checkOptions } from "../options.js";
import type { Random } from "../random.js";
import { sameShape, showShape } from "../shape.js";
import { Tensor } from "../tensor.js";

/** What every layer's constructor takes besides its sizes. */
export interface LayerOptions {
  /** Default: `"float32"`. */
  dtype?: Dtype;
  /** Where the starting weights come from. Default: the stream that `manualSeed` sets. */
  random?: Random;
}

/** How to register a part. */
export interface RegisterOptions {
  /** Keeps it from training. It is still saved and loaded. Default: false. */
  frozen?: boolean;
}

/** Something with parameters. Extend it, and `register` each tensor or layer in the constructor. */
export class Module {
  private readonly parts = new Map<string, Tensor | Module>();

  /** Lists a parameter or a layer under `name`, and returns it. */
  protected register<Part extends Tensor | Module>(name: string, part: Part, options: RegisterOptions = {}): Part {
    const { frozen = false } = checkOptions("register", options, ["frozen"]);
    if (this.parts.has(name)) throw new Error(`register: the name "${name}" is taken`);
    if (part instanceof Tensor) {
      if (part.op) throw new Error(`register: "${name}" is the result of an op, which cannot train; register a leaf`);
      if (!part.requiresGrad && !frozen) {
        throw new Error(
          `register: "${name}" would never train; make it with { requiresGrad: true }, or register it with { frozen: true }`,
        );
      }
      part.label ??= name;
    } else if (!(part instanceof Module)) throw new Error(`register: "${name}" must be one tensor or one Module`);
    if (frozen)
      for (const weight of part instanceof Module ? part.parameters() : [part as Tensor]) weight.requiresGrad = false;
    this.parts.set(name, part);
    registered.add(part);
    return part;
  }

  /** Every parameter, frozen ones too, under a dotted name as in PyTorch: `lstm.weight_ih_l0`. */
  namedParameters(): Map<string, Tensor> {
    const named = new Map<string, Tensor>();
    for (const [name, part] of this.parts) {
      if (!(part instanceof Module)) named.set(name, part);
      else for (const [inner, parameter] of part.namedParameters()) named.set(`${name}.${inner}`, parameter);
    }
    this.checkRegistered(named);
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
    for (const [parameter, value] of pairByName(this.namedParameters(), values)) parameter.assign(value.detach());
  }

  /** Every registered part, at any depth. */
  private allParts(): (Tensor | Module)[] {
    return [...this.parts.values()].flatMap((part) => (part instanceof Module ? [part, ...part.allParts()] : [part]));
  }

  /** A layer that is only kept in a field, alone or inside lists, maps and objects, would never train. */
  private checkRegistered(named: Map<string, Tensor>): void {
    // A vocabulary is slow to look through, so this is done again only when a field holds another object, or has grown.
    const fields = Object.values(this)
      .filter((value) => typeof value === "object" && !(value instanceof Tensor && value.op))
      .flatMap((value) => [value, value?.length ?? value?.size]);
    const before = checkedFields.get(this);
    if (before?.length === fields.length && fields.every((value, i) => value === before[i])) return;
    const own = new Set(named.values());
    for (const [kept, path] of objectsIn(this)) {
      if (registered.has(kept)) continue;
      const parts: object[] = kept instanceof Module ? kept.allParts() : [kept];
      const isLost = parts.some((part) => part instanceof Tensor && part.requiresGrad && !part.op && !own.has(part));
      if (!isLost || parts.includes(this)) continue; // a module may keep its parent
      throw new Error(
        `${path} is not registered, so it would be neither trained nor saved; pass it through this.register(name, part)`,
      );
    }
    checkedFields.set(this, fields);
  }
}

/** A module may keep a part that another has registered, as a decoder may keep its encoder's embedding. */
const registered = new WeakSet<object>();

/** What each module's fields held when they were last looked through. */
const checkedFields = new WeakMap<Module, unknown[]>();

/** Every object that a module keeps in its fields, or in the lists, maps, sets and plain objects there, with its path. */
function objectsIn(module: Module): Map<object, string> {
  const found = new Map<object, string>([[module, module.constructor.name]]);
  for (const [holder, path] of found) {
    const visit = (value: unknown, key: unknown): void => {
      if (typeof value !== "object" || value === null || found.has(value)) return;
      found.set(
        value,
        holder === module ? `${path}.${key}` : `${path}[${typeof key === "object" ? "…" : String(key)}]`,
      );
    };
    if (Array.isArray(holder) || holder instanceof Map || holder instanceof Set) holder.forEach(visit);
    else if (holder === module || (holder.constructor ?? Object) === Object) {
      for (const [key, value] of Object.entries(holder)) visit(value, key);
    }
  }
  return found;
}

/** Each of `own` with its namesake in `given`. The two must have the same names and shapes. */
export function pairByName(own: ReadonlyMap<string, Tensor>, given: ReadonlyMap<string, Tensor>): [Tensor, Tensor][] {
  if (!(given instanceof Map)) throw new Error(`expected a Map from stateDict(), not ${describe(given)}`);
  for (const name of given.keys()) if (!own.has(name)) throw new Error(`there is no place for the tensor "${name}"`);
  return Array.from(own, ([name, tensor]) => {
    const value = given.get(name);
    if (!value) throw new Error(`the tensor "${name}" is missing`);
    if (!sameShape(checkTensor(name, value).shape, tensor.shape)) {
      throw new Error(`the tensor "${name}" has shape ${showShape(value.shape)}, not ${showShape(tensor.shape)}`);
    }
    return [tensor, value];
  });
}
