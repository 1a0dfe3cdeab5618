// The forward half of autodiff: each op records its inputs, and how to send a gradient back to each of them.

import { refuseAsync } from "./checks.js";
import { Setting } from "./setting.js";
import { Tensor } from "./tensor.js";

/** The chain rule for one input: from `g` = ∂loss/∂y and the op's result `y`, it gives ∂loss/∂input. */
export type Derivative = (g: Tensor, y: Tensor) => Gradient;

/** A gradient in the shape of its tensor, or only the rows of it that are not zero. */
export type Gradient = Tensor | SparseRows;

/**
 * A gradient that is zero outside a few rows: `values[i]` is added to row `rows[i]`. With it, taking one row of
 * a big tensor (a word's embedding, a step of a sequence) costs as little backward as it did forward.
 */
export interface SparseRows {
  rows: Int32Array;
  values: Tensor;
}

/** How a tensor was made. */
export interface Op {
  readonly name: string;
  readonly inputs: readonly Tensor[];
  /** One for each input. */
  readonly derivatives: readonly Derivative[];
  /** @internal All of them in one call, for an op whose derivatives share their work. */
  readonly allDerivatives?: (g: Tensor, y: Tensor) => readonly Gradient[];
}

/** One derivative for each input, or one function that returns them all. */
export type Derivatives = readonly Derivative[] | ((g: Tensor, y: Tensor) => readonly Gradient[]);

/** Puts a computed `value` into the graph. Every op ends with this call. */
export function record(name: string, value: Tensor, inputs: readonly Tensor[], derivatives: Derivatives): Tensor {
  const isJoint = typeof derivatives === "function";
  if (!isJoint && derivatives.length !== inputs.length) {
    throw new Error(`${name}: ${inputs.length} inputs need as many derivatives, not ${derivatives.length}`);
  }
  const result = new Tensor(value, value.shape);
  watcher.value?.onValue(name, result, inputs);
  if (!isRecorded(inputs)) {
    result.lacksGraph = recording && inputs.some((input) => input.lacksGraph);
    return result;
  }
  result.requiresGrad = true;
  result.op = isJoint
    ? { name, inputs, derivatives: inputs.map((_, i) => (g, y) => derivatives(g, y)[i]), allDerivatives: derivatives }
    : { name, inputs, derivatives };
  return result;
}

/** `output` and what it was made from, each tensor after its inputs. The search stops where `follow` says no. */
export function topologicalOrder(output: Tensor, follow: (input: Tensor) => boolean): Tensor[] {
  const found = new Set([output]);
  // A Set's loop also visits what is added on the way, so a deep graph needs no recursion.
  for (const node of found) {
    for (const input of node.op?.inputs ?? []) if (follow(input)) found.add(input);
  }
  return [...found].sort((a, b) => a.id - b.id);
}

/** Is shown each op's value and gradients. `detectAnomaly` sets it. */
export const watcher = new Setting<{
  onValue(op: string, result: Tensor, inputs: readonly Tensor[]): void;
  onGradients(y: Tensor, derive: () => (Gradient | null)[]): (Gradient | null)[];
} | null>(null);

let recording = true;

export function isGradEnabled(): boolean {
  return recording;
}

/** Whether an op on these inputs would join the graph. */
export function isRecorded(inputs: readonly Tensor[]): boolean {
  return recording && inputs.some((input) => input.requiresGrad);
}

/** Runs a synchronous function with recording on or off. */
export function withGradEnabled<Result>(enabled: boolean, compute: () => Result): Result {
  const before = recording;
  recording = enabled;
  try {
    return compute();
  } finally {
    recording = before;
  }
}

/** Runs a synchronous function without recording a graph. */
export function noGrad<Result>(compute: () => Result): Result {
  return refuseAsync("noGrad", withGradEnabled(false, compute));
}

/** Runs a synchronous function with recording on, even inside `noGrad`. */
export function enableGrad<Result>(compute: () => Result): Result {
  return refuseAsync("enableGrad", withGradEnabled(true, compute));
}
