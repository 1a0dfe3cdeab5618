// The backward loop a node at a time, for those who want to watch it.

import { type GradOptions, propagate, wholeGraph } from "../backward.js";
import { densify } from "../gradient.js";
import { withGradEnabled } from "../graph.js";
import { checkTensor } from "../misuse.js";
import { checkOptions } from "../options.js";
import type { Tensor } from "../tensor.js";

/** One node's turn in a backward pass. */
export interface BackwardStep {
  node: Tensor;
  /** ∂output/∂node: the sum of all that was sent to it. */
  gradient: Tensor;
  /** What it sent to each of `node.op.inputs`, or null where an input needs no gradient. */
  sent: (Tensor | null)[];
}

/** The backward pass one node at a time, for watching it work. Every `.grad` is left alone. */
export function* backwardSteps(output: Tensor, options: GradOptions = {}): Generator<BackwardStep> {
  checkTensor("backwardSteps", output);
  checkOptions("backwardSteps", options, ["gradOutput", "createGraph"]);
  for (const { node, received, sent } of propagate(output, wholeGraph(output), options)) {
    const inputs = node.op?.inputs ?? [];
    yield withGradEnabled(options.createGraph ?? false, () => ({
      node,
      gradient: received.total(),
      sent: sent.map((term, i) => term && densify(term, inputs[i].shape)),
    }));
  }
}
