// The backward half of autodiff: one loop that applies the chain rule from the output to the leaves.

import { full } from "./create.js";
import { fitTo, GradientSum, leaveOnLeaves } from "./gradient.js";
import { type Gradient, type Op, topologicalOrder, watcher, withGradEnabled } from "./graph.js";
import { withTemporaries } from "./kernels/arena.js";
import { checkTensor, NEEDS_CREATE_GRAPH, refuseConstantGradient, refuseEndedArena } from "./misuse.js";
import { cast, mul } from "./ops/elementwise.js";
import { sameShape, showShape } from "./shape.js";
import type { Tensor } from "./tensor.js";
import { withoutUnused } from "./unused.js";

/** How to run a backward pass. */
export interface GradOptions {
  /** The gradient to start from, in the output's shape. An output of one number starts from 1. */
  gradOutput?: Tensor;
  /** Records the backward pass as a graph of its own, so that its gradients can be differentiated. */
  createGraph?: boolean;
}

/** One node's turn: what it had received, and the gradient that it sent to each input that wants one. */
interface Visit {
  node: Tensor;
  received: GradientSum;
  sent: (Gradient | null)[];
}

/** What `Tensor.backward` does: adds each leaf's gradient to its `grad`. */
export function backward(output: Tensor, gradOutput?: Tensor): void {
  const reachLeaves = (): GradientSum[] => {
    const ofLeaves: GradientSum[] = [];
    for (const { node, received } of propagate(output, wholeGraph(output), { gradOutput })) {
      if (!node.op) ofLeaves.push(received);
    }
    return ofLeaves;
  };
  // Only the leaves' gradients outlast the pass. They are stored at its end, so a pass that fails leaves no trace.
  withTemporaries(reachLeaves, leaveOnLeaves);
}

/** Visits the nodes of `order` from last to first. By a node's turn, all that used it have sent their gradient. */
export function* propagate(output: Tensor, order: Tensor[], options: GradOptions): Generator<Visit> {
  const { gradOutput, createGraph = false } = options;
  const inboxes = new Map(order.map((node) => [node, new GradientSum(node)]));
  withGradEnabled(createGraph, () => inboxes.get(output)?.add(startingGradient(output, gradOutput)));
  for (const node of order.toReversed()) {
    const { op } = node;
    const received = inboxes.get(node) as GradientSum;
    inboxes.delete(node);
    const send = (): Visit["sent"] => (op ? withGradEnabled(createGraph, () => sendBack(op, received, inboxes)) : []);
    const sent = op && watcher.value ? watcher.value.onGradients(node, send) : send();
    yield { node, received, sent };
  }
}

/** The chain rule at one node: its op turns the gradient `g` of its result `y` into a gradient for each input. */
function sendBack(op: Op, received: GradientSum, inboxes: Map<Tensor, GradientSum>): (Gradient | null)[] {
  const y = received.owner;
  const g = received.total();
  checkUnchanged(y, op);
  const all = op.inputs.some((input) => inboxes.has(input)) && op.allDerivatives?.(g, y);
  return op.inputs.map((input, i) => {
    const inbox = inboxes.get(input);
    if (input.lacksGraph && !input.requiresGrad) refuseConstantGradient(op.name);
    if (!inbox) return null; // this input needs no gradient
    const derived = all ? all[i] : op.derivatives[i](g, y);
    const sent = fitTo(input, withoutUnused(derived, received, i, inbox), op.name);
    inbox.add(sent);
    return sent;
  });
}

/** Every node between the output and the leaves that want a gradient. */
export function wholeGraph(output: Tensor): Tensor[] {
  if (output.requiresGrad) return topologicalOrder(output, (input) => input.requiresGrad);
  const remedy = output.lacksGraph ? `; ${NEEDS_CREATE_GRAPH}` : "";
  throw new Error(`backward: this tensor was not made from any that has requiresGrad${remedy}`);
}

/** ∂output/∂output is 1. A gradient that is given instead is copied, so that no `.grad` is the caller's own tensor. */
function startingGradient(output: Tensor, given?: Tensor): Tensor {
  if (given !== undefined ? !sameShape(checkTensor("backward", given).shape, output.shape) : output.size !== 1) {
    throw new Error(`backward: an output of ${showShape(output.shape)} needs a gradient of that shape to start from`);
  }
  return cast(given ? mul(given, 1) : full(output.shape, 1), output.dtype);
}

/** Derivatives read the op's values again, so those must still be the ones that the op saw. */
function checkUnchanged(y: Tensor, op: Op): void {
  if (y.storage.arena?.hasEnded) refuseEndedArena(y);
  const changed = ({ storage }: Tensor): boolean => storage.changedAt > y.id;
  if (changed(y) || op.inputs.some(changed)) {
    throw new Error(`backward: a tensor was changed after ${op.name} used it; run the forward pass again`);
  }
}
