// The forward half of autodiff: each op records its inputs, and how to send a gradient back to each of them.
import type { Gradient } from "./gradient.js";
import { Tensor } from "./tensor.js";

/** The chain rule for one input: from `g` = ∂loss/∂y and the op's result `y`, it gives ∂loss/∂input. */
export type Derivative = (g: Tensor, y: Tensor) => Gradient;

/** How a tensor was made. */
export interface Op {
  readonly name: string;
  readonly inputs: readonly Tensor[];
  /** One for each input. */
  readonly derivatives: readonly Derivative[];
}

let recording = true;

export function isGradEnabled(): boolean {
  return recording;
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
  return withGradEnabled(false, compute);
}

/** Runs a synchronous function with recording on, even inside `noGrad`. */
export function enableGrad<Result>(compute: () => Result): Result {
  return withGradEnabled(true, compute);
}

/** Whether an op on these inputs would join the graph. */
export function isRecorded(inputs: readonly Tensor[]): boolean {
  return recording && inputs.some((input) => input.requiresGrad);
}

/**
 * Puts a computed `value` into the graph, with one derivative for each of its inputs. Every op ends with this
 * call, and yours can too. A derivative that is written with ops can itself be differentiated.
 */
export function record(
  name: string,
  value: Tensor,
  inputs: readonly Tensor[],
  derivatives: readonly Derivative[],
): Tensor {
  if (derivatives.length !== inputs.length) {
    throw new Error(`${name}: ${inputs.length} inputs need as many derivatives, not ${derivatives.length}`);
  }
  const result = new Tensor(value, value.shape);
  if (isRecorded(inputs)) {
    result.requiresGrad = true;
    result.op = { name, inputs, derivatives };
  }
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
