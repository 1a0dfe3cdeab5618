// A fused op gives the result of a plain composition of ops, only faster and as one node.

import { currentBackend } from "./backend.js";
import { grad } from "./backward.js";
import { type Derivative, enableGrad, isGradEnabled, isRecorded, record } from "./graph.js";
import { watch } from "./ops/reshape.js";
import type { Tensor } from "./tensor.js";

export interface FastResult {
  value: Tensor;
  /** The gradients of all the inputs at once. Without it, backward goes through the plain version. */
  backward?: (g: Tensor) => Tensor[];
}

/**
 * Computes `plain(inputs)` by way of `fast`, which is told whether a backward pass may follow, and gives null for
 * inputs that it cannot take. A fast backward pass is only first-order, so when gradients of gradients are wanted the
 * plain version is run again and differentiated.
 */
export function fused(
  name: string,
  inputs: Tensor[],
  plain: (inputs: Tensor[]) => Tensor,
  fast: (recorded: boolean) => FastResult | null,
): Tensor {
  const result = currentBackend() === "plain" ? null : fast(isRecorded(inputs));
  if (!result) return plain(inputs);
  const { value, backward } = result;

  const throughPlain = (g: Tensor, createGraph: boolean): Tensor[] =>
    enableGrad(() => {
      // Fresh views keep each input's gradient to itself, even when one input was made from another.
      const views = inputs.map(watch);
      return grad(plain(views), views, { gradOutput: g, createGraph });
    });

  // The backward loop asks for one input at a time, so the first answer is kept until the others have been collected.
  let answeredFor = 0;
  let shares: (Tensor | null)[] = [];
  const derivativeFor =
    (i: number): Derivative =>
    (g) => {
      if (g.id !== answeredFor || !shares[i]) {
        shares = backward && !isGradEnabled() ? backward(g) : throughPlain(g, isGradEnabled());
      }
      answeredFor = g.id;
      const share = shares[i] as Tensor;
      shares[i] = null; // so that the graph does not hold on to it
      return share;
    };
  return record(name, value, inputs, Array.from(inputs.keys(), derivativeFor));
}
