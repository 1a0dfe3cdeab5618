// A result may have been reached by a short cut. Whoever looks at the graph is shown the ops that the source has.
import { enableGrad, type Op, topologicalOrder } from "../graph.js";
import type { Tensor } from "../tensor.js";

type StandIn = Op & { plain?: () => Tensor };

/** Marks `result` as another way to the numbers of `plain()`. */
export function standIn(result: Tensor, plain: () => Tensor): Tensor {
  if (result.op) (result.op as StandIn).plain = plain;
  return result;
}

/** Gives every stand-in under `output` the ops that it stood for. */
export function asWritten(output: Tensor): Tensor {
  for (const node of topologicalOrder(output, () => true)) {
    const { plain } = (node.op ?? {}) as StandIn;
    if (!plain) continue;
    const written = enableGrad(plain);
    // Age orders the graph, so the new nodes are dated to just before the one that they lead to.
    const added = topologicalOrder(written, ({ id }) => id > output.id);
    for (const [i, inner] of added.entries()) Object.assign(inner, { id: node.id - 1 + (i + 1) / (added.length + 1) });
    node.op = written.op ?? node.op;
  }
  return output;
}
