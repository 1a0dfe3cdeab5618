// The backward loop as a function that returns its gradients, instead of leaving them on the leaves.
import { type GradOptions, propagate } from "./backward.js";
import { zeros } from "./create.js";
import { topologicalOrder, withGradEnabled } from "./graph.js";
import { checkTensor, NEEDS_CREATE_GRAPH } from "./misuse.js";
import { checkOptions } from "./options.js";
import type { Tensor } from "./tensor.js";

/** ∂output/∂input for each of `inputs`, which need not be leaves. Every `.grad` is left alone. */
export function grad(output: Tensor, inputs: readonly Tensor[], options: GradOptions = {}): Tensor[] {
  const { createGraph = false } = checkOptions("grad", options, ["gradOutput", "createGraph"]);
  if (checkTensor("grad", output).lacksGraph && !output.requiresGrad) {
    throw new Error(`grad: the output comes from a gradient that has no graph; ${NEEDS_CREATE_GRAPH}`);
  }
  if (!Array.isArray(inputs)) throw new Error("grad: the inputs come as a list, as in grad(y, [x])");
  const frozen = inputs.findIndex((input) => !checkTensor("grad", input).requiresGrad);
  if (frozen >= 0) throw new Error(`grad: inputs[${frozen}] does not have requiresGrad`);

  // Only nodes on a way from an input to the output matter, and none of those is older than every input.
  const oldest = inputs.reduce((least, input) => Math.min(least, input.id), Infinity);
  const wanted = new Set(inputs);
  const onTheWay = new Set<Tensor>();
  for (const node of topologicalOrder(output, (input) => input.requiresGrad && input.id >= oldest)) {
    if (wanted.has(node) || node.op?.inputs.some((input) => onTheWay.has(input))) onTheWay.add(node);
  }

  const found = new Map<Tensor, Tensor>();
  withGradEnabled(createGraph, () => {
    for (const { node, received } of propagate(output, [...onTheWay], options)) {
      if (wanted.has(node)) found.set(node, received.total());
    }
  });
  const gradients = inputs.map((input) => found.get(input) ?? zeros(input.shape, { dtype: input.dtype }));
  for (const gradient of gradients) gradient.lacksGraph ||= !createGraph;
  return gradients;
}
