// A fused op is one node of the graph that stands for a stretch of plain ops. A kernel computes it.
import { grad } from "../grad.js";
import { enableGrad, type Gradient, isGradEnabled, record } from "../graph.js";
import type { Tensor } from "../tensor.js";
import { watch } from "./reshape.js";

export interface KernelResult {
  value: Tensor;
  /** The gradients of all the inputs, derived by hand. Without it, backward goes through the plain version. */
  backward?: (g: Tensor) => Gradient[];
}

/**
 * Records what a kernel made of `inputs` as one node. A kernel's backward pass is only first-order, so when gradients
 * of gradients are wanted, `plain` is run and differentiated instead.
 */
export function recordFused(
  name: string,
  inputs: Tensor[],
  { value, backward }: KernelResult,
  plain: (inputs: Tensor[]) => Tensor,
): Tensor {
  return record(name, value, inputs, (g) => {
    const createGraph = isGradEnabled();
    if (backward && !createGraph) return backward(g);
    return enableGrad(() => {
      // Fresh views keep each input's gradient to itself, even when one input was made from another.
      const views = inputs.map(watch);
      return grad(plain(views), views, { gradOutput: g, createGraph });
    });
  });
}
