// A module's weights as a safetensors file, under PyTorch's names.

import { checkOptions } from "../options.js";
import type { Tensor } from "../tensor.js";
import { Module } from "./module.js";
import { type Bytes, readSafetensors, writeSafetensors } from "./safetensors.js";

/** How to read weights. */
export interface LoadWeightsOptions {
  /** Gives the module's name for each name in the file, where they differ. */
  rename?: (name: string) => string;
}

/** All of a module's parameters, frozen ones too, as the bytes of a safetensors file. */
export function saveWeights(module: Module): Bytes {
  if (!(module instanceof Module)) throw new Error("saveWeights takes a Module");
  return writeSafetensors({ metadata: { format: "pt" }, tensors: module.stateDict() });
}

/** Copies in what `saveWeights` or PyTorch wrote for the same layers. If a name or a shape differs, nothing is changed. */
export function loadWeights(module: Module, bytes: Uint8Array | ArrayBuffer, options: LoadWeightsOptions = {}): void {
  const { rename = (name: string): string => name } = checkOptions("loadWeights", options, ["rename"]);
  if (!(module instanceof Module) || !(ArrayBuffer.isView(bytes) || bytes instanceof ArrayBuffer)) {
    throw new Error("loadWeights takes a Module and then bytes, as in loadWeights(model, readFileSync(path))");
  }
  try {
    const { tensors, byteTables } = readSafetensors(ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes));
    for (const name of byteTables.keys()) {
      throw new Error(`the tensor "${name}" is of type "U8", and not of floating-point numbers`);
    }
    const values = new Map<string, Tensor>();
    for (const [stored, tensor] of tensors) {
      const name = rename(stored);
      if (values.has(name)) throw new Error(`rename gives two tensors the name "${name}"`);
      values.set(name, tensor);
    }
    // PyTorch may store a weight that two layers share under only one of its names.
    const named = [...module.stateDict()];
    for (const [name, own] of named) {
      if (values.has(name)) continue;
      const alias = named.find(([other, tensor]) => tensor === own && values.has(other));
      if (alias) values.set(name, values.get(alias[0]) as Tensor);
    }
    module.loadStateDict(values);
  } catch (cause) {
    throw new Error(`loadWeights cannot use this file: ${(cause as Error).message}`, { cause });
  }
}
