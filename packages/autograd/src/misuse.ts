// Ways to lose a gradient without noticing, and the error for each.
import { describe } from "./checks.js";
import { isGradEnabled, topologicalOrder } from "./graph.js";
import { showShape } from "./shape.js";
import { Tensor } from "./tensor.js";

export const NEEDS_CREATE_GRAPH = "take the gradient with grad(output, inputs, { createGraph: true })";

export function checkTensor(op: string, x: Tensor): Tensor {
  if (x instanceof Tensor) return x;
  throw new Error(`${op}: expected a tensor, not ${describe(x)}; tensor(values) makes one`);
}

/** Each of the tensors once. */
export function checkTensors(caller: string, tensors: Iterable<Tensor>): Tensor[] {
  const list = Symbol.iterator in Object(tensors) ? [...new Set(tensors)] : null;
  if (list?.every((x) => x instanceof Tensor)) return list;
  throw new Error(`${caller} takes a list of tensors, such as [x] or model.parameters()`);
}

export function refuseConstantGradient(op: string): never {
  const remedy = `To differentiate through it, ${NEEDS_CREATE_GRAPH}; to keep it constant, detach() it`;
  throw new Error(`${op} was given a gradient that has no graph. ${remedy}`);
}

export function refuseEndedArena({ label, shape }: Tensor): never {
  throw new Error(
    `${label ?? "a tensor"} of ${showShape(shape)} was made inside withArena, which has ended. Take out plain numbers with ` +
      "item() or toArray(), or make what should last inside withoutArena. A gradient ends too, so call zeroGrad() before backward()",
  );
}

/** What is made from the target itself or from a gradient is an update, as in `w.assign(sub(w, step))`, and loses nothing. */
export function checkCopying(source: Tensor, target: Tensor): void {
  if (!source.op || !isGradEnabled()) return;
  const nodes = topologicalOrder(source, () => true);
  if (nodes.some((node) => node === target || node.lacksGraph)) return;
  const leaves = nodes.filter(({ op, requiresGrad }) => !op && requiresGrad);
  const labels = leaves.flatMap(({ label }) => label ?? []);
  const names = labels.slice(0, 5).join(", ") || "the tensors that they were made from";
  const remedy = "Use the computed tensor itself, as in crf.loss(emissions, gold, lengths, { transitions })";
  throw new Error(
    `assign copies only numbers into ${target.label ?? "a tensor"}, so no gradient would reach ${names}. ${remedy}, or detach() it to copy on purpose`,
  );
}

/** What JavaScript's own operators get of a tensor. `+` and `==` give the hint "default". */
export function asPrimitive(x: Tensor, hint: string): number | string {
  if (hint === "string") return x.toString();
  if (hint === "default")
    throw new Error("+ and == do not work on a tensor; use add or eq, item() for the number, or String(x) for text");
  const remedy = "use ops such as mul and lt, or item() for the number";
  if (x.size !== 1)
    throw new Error(`operators such as * and < do not work on a tensor of ${showShape(x.shape)}; ${remedy}`);
  if (x.requiresGrad && isGradEnabled())
    throw new Error(`operators such as * and < give plain numbers, which no gradient passes through; ${remedy}`);
  return x.item();
}
