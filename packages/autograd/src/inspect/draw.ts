// The real graph as text for Graphviz or Mermaid, with each node's label, value and gradient.

import { formatValues } from "../format.js";
import { topologicalOrder } from "../graph.js";
import { checkTensor } from "../misuse.js";
import type { Tensor } from "../tensor.js";
import { backwardSteps } from "./steps.js";

interface Drawing {
  /** Each node's lines of text. */
  nodes: { text: string; isLeaf: boolean }[];
  edges: [from: number, to: number][];
}

function describe(output: Tensor): Drawing {
  const gradients = new Map<Tensor, Tensor>();
  if (output.requiresGrad && output.size === 1) {
    for (const { node, gradient } of backwardSteps(output)) gradients.set(node, gradient);
  }
  const order = topologicalOrder(output, () => true);
  const numbers = new Map(order.map((node, number) => [node, number]));
  const nodes = order.map((node) => {
    const title = [node.label, node.op?.name].filter(Boolean).join(" = ") || (node.requiresGrad ? "input" : "constant");
    const gradient = gradients.get(node);
    const lines = [title, `value ${formatValues(node)}`, ...(gradient ? [`grad ${formatValues(gradient)}`] : [])];
    return { text: lines.join("\n"), isLeaf: !node.op };
  });
  const edges = order.flatMap((node, to) =>
    (node.op?.inputs ?? []).map((input): [number, number] => [numbers.get(input) as number, to]),
  );
  return { nodes, edges };
}

/** The graph that made `output`, in Graphviz's DOT language. Gradients are shown if `output` is one number. */
export function toDot(output: Tensor): string {
  const { nodes, edges } = describe(checkTensor("toDot", output));
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replace(/\r?\n/g, "\\n")}"`;
  return [
    "digraph {",
    "  rankdir=LR;",
    ...nodes.map(
      ({ text, isLeaf }, i) => `  n${i} [shape=box, ${isLeaf ? "style=rounded, " : ""}label=${quote(text)}];`,
    ),
    ...edges.map(([from, to]) => `  n${from} -> n${to};`),
    "}",
  ].join("\n");
}

/** The graph that made `output`, as a Mermaid flowchart. Gradients are shown if `output` is one number. */
export function toMermaid(output: Tensor): string {
  const { nodes, edges } = describe(checkTensor("toMermaid", output));
  const quote = (text: string): string =>
    `"${text.replace(/["#&<>`]/g, (mark) => `#${mark.charCodeAt(0)};`).replace(/\r?\n/g, "<br/>")}"`;
  return [
    "flowchart LR",
    ...nodes.map(({ text, isLeaf }, i) => (isLeaf ? `  n${i}(${quote(text)})` : `  n${i}[${quote(text)}]`)),
    ...edges.map(([from, to]) => `  n${from} --> n${to}`),
  ].join("\n");
}
