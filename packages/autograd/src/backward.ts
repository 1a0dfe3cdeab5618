// The backward half of autodiff: one loop that applies the chain rule from the output to the leaves.
import { copyOf, type FloatArray } from "./data.js";
import { accumulate, densify, fitTo, type Gradient, GradientSum, isSparse } from "./gradient.js";
import { type Op, topologicalOrder, withGradEnabled } from "./graph.js";
import { cast, mul } from "./ops/elementwise.js";
import { sameShape, showShape } from "./shape.js";
import { full, Tensor, zeros } from "./tensor.js";

/** How to run a backward pass. */
export interface GradOptions {
  /** The gradient to start from, in the output's shape. An output of one number starts from 1. */
  gradOutput?: Tensor;
  /** Records the backward pass as a graph of its own, so that its gradients can be differentiated. */
  createGraph?: boolean;
}

/** A node, its whole gradient, and the share that it sent to each of its inputs. */
interface Visit {
  node: Tensor;
  gradient: Gradient;
  sent: (Gradient | null)[];
}

/** Visits the nodes of `order` from last to first. By a node's turn, all that used it have sent their share. */
function* propagate(output: Tensor, order: Tensor[], options: GradOptions): Generator<Visit> {
  const arrived = new Map(order.map((node) => [node, new GradientSum(node)]));
  arrived.get(output)?.add(startingGradient(output, options));
  for (const node of order.toReversed()) {
    yield withGradEnabled(options.createGraph ?? false, () => sendBack(node, arrived));
  }
}

/** One node's turn: it adds up what has arrived, and sends each of its inputs a share by the chain rule. */
function sendBack(node: Tensor, arrived: Map<Tensor, GradientSum>): Visit {
  const gradient = (arrived.get(node) as GradientSum).total();
  arrived.delete(node);
  const { op } = node;
  if (!op) return { node, gradient, sent: [] }; // a leaf, and only a leaf's gradient can be sparse

  checkUnchanged(node, op);
  const sent = op.inputs.map((input, i) => {
    const sum = arrived.get(input);
    if (!sum) return null; // this input needs no gradient
    const share = fitTo(input, op.derivatives[i](gradient as Tensor, node), op.name); // the chain rule
    sum.add(share);
    return share;
  });
  return { node, gradient, sent };
}

function startingGradient(output: Tensor, { gradOutput: given, createGraph = false }: GradOptions): Tensor {
  if (given ? !sameShape(given.shape, output.shape) : output.size !== 1) {
    throw new Error(`backward: an output of ${showShape(output.shape)} needs a gradient of that shape to start from`);
  }
  const start = given ?? full(output.shape, 1);
  // A copy, so that no `.grad` is ever the caller's own tensor.
  return withGradEnabled(createGraph, () => cast(mul(start, 1), output.dtype));
}

/** Derivatives read the op's values again, so those must still be the ones that the op saw. */
function checkUnchanged(node: Tensor, op: Op): void {
  const changed = ({ storage }: Tensor): boolean => storage.changedAt > node.id;
  if (changed(node) || op.inputs.some(changed)) {
    throw new Error(`backward: a tensor was changed after ${op.name} used it; run the forward pass again`);
  }
}

/** Every node between the output and the leaves that want a gradient. */
function wholeGraph(output: Tensor): Tensor[] {
  if (!output.requiresGrad) throw new Error("backward: this tensor was not made from any that has requiresGrad");
  return topologicalOrder(output, (input) => input.requiresGrad);
}

/** What `Tensor.backward` does: adds each leaf's gradient to its `grad`. */
export function backward(output: Tensor, gradOutput?: Tensor): void {
  const leaves: Visit[] = [];
  for (const visit of propagate(output, wholeGraph(output), { gradOutput })) if (!visit.node.op) leaves.push(visit);
  // Only now, so that a pass that fails leaves no trace.
  const given = new Set<FloatArray>();
  for (const { node, gradient } of leaves) {
    // `add` sends both inputs the very same gradient, but changing one `.grad` must not change another.
    const isShared = !isSparse(gradient) && given.has(gradient.data);
    accumulate(node, isShared ? new Tensor(copyOf(gradient.data), gradient.shape) : gradient);
    if (!isSparse(gradient)) given.add(gradient.data);
  }
}

/** ∂output/∂input for each of `inputs`, which need not be leaves. Every `.grad` is left alone. */
export function grad(output: Tensor, inputs: readonly Tensor[], options: GradOptions = {}): Tensor[] {
  const frozen = inputs.findIndex((input) => !input.requiresGrad);
  if (frozen >= 0) throw new Error(`grad: inputs[${frozen}] does not have requiresGrad`);

  // Only nodes on a way from an input to the output matter, and none of those is older than every input.
  const oldest = inputs.reduce((least, input) => Math.min(least, input.id), Infinity);
  const wanted = new Set(inputs);
  const onTheWay = new Set<Tensor>();
  for (const node of topologicalOrder(output, (input) => input.requiresGrad && input.id >= oldest)) {
    if (wanted.has(node) || node.op?.inputs.some((input) => onTheWay.has(input))) onTheWay.add(node);
  }

  const found = new Map<Tensor, Tensor>();
  for (const { node, gradient } of propagate(output, [...onTheWay], options)) {
    if (!wanted.has(node)) continue;
    const dense = withGradEnabled(options.createGraph ?? false, () => densify(gradient, node.shape));
    found.set(node, dense);
  }
  return inputs.map((input) => found.get(input) ?? zeros(input.shape, { dtype: input.dtype }));
}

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
  for (const { node, gradient, sent } of propagate(output, wholeGraph(output), options)) {
    const inputs = node.op?.inputs ?? [];
    yield {
      node,
      gradient: densify(gradient, node.shape),
      sent: sent.map((share, i) => share && densify(share, inputs[i].shape)),
    };
  }
}
