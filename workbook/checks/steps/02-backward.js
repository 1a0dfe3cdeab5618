import { range } from "../cases.js";
import { isValue, Misuse, show } from "../measure.js";
import { slopes, sum } from "../reference.js";

/** A calculation such as { a: 2, b: "mul(a, a)" }. Each op uses the one before it, and a new or an earlier node. */
function drawGraph(draw, ops) {
  const graph = {};
  const count = () => Object.keys(graph).length;
  function define(definition) {
    const name = "abcdefghijk"[count()];
    graph[name] = definition;
    return name;
  }
  let last = define(draw.number());
  for (let i = 0; i < ops; i++) {
    const [number, isNew, earlier] = [draw.number(), draw.below(3) === 0, Object.keys(graph)[draw.below(count())]];
    const inputs = [last, isNew ? define(number) : earlier];
    if (draw.below(2)) inputs.reverse();
    last = define(`${draw.below(2) ? "mul" : "add"}(${inputs.join(", ")})`);
  }
  return graph;
}

/** The nodes by name, with the output last. */
function evaluate(graph, leaf, ops) {
  const nodes = {};
  for (const [name, definition] of Object.entries(graph)) {
    const [op, a, b] = String(definition).match(/\w+/g);
    nodes[name] = typeof definition === "number" ? leaf(definition, name) : ops[op](nodes[a], nodes[b], name);
  }
  return nodes;
}

const outputOf = (nodes) => Object.values(nodes).at(-1);

/** Carries [value, slope] forwards, which needs no order and no second pass. */
function slopeFor(graph, wanted) {
  const node = (value, slope, name) => [value, name === wanted ? 1 : slope];
  const add = ([a, da], [b, db], name) => node(a + b, da + db, name);
  const mul = ([a, da], [b, db], name) => node(a * b, da * b + a * db, name);
  return outputOf(evaluate(graph, (x, name) => node(x, 0, name), { add, mul }))[1];
}

function nodesOf({ Value, add, mul }, graph) {
  return evaluate(graph, (x) => new Value(x), { add: (a, b) => add(a, b), mul: (a, b) => mul(a, b) });
}

const graphs = { shapes: [[1], [2], [3], [4], [5]], make: drawGraph };

export const parts = [
  {
    title: "topologicalOrder(the last of these)",
    hint: "To visit a node: skip it if it has been seen, then visit its inputs, and only then list it.",
    ...graphs,
    expected: () => ({
      "number of nodes that are missing": 0,
      "some node is listed twice": false,
      "a node comes before its input": false,
    }),
    given(code, graph) {
      const nodes = nodesOf(code, graph);
      const order = code.topologicalOrder(outputOf(nodes));
      if (!Array.isArray(order) || !order.every(isValue)) {
        throw new Misuse(`Return a list of Values. Yours is ${show(order)}.`);
      }
      const nameOf = (node) => Object.keys(nodes).find((name) => nodes[name] === node) ?? "?";
      return {
        "number of nodes that are missing": Object.values(nodes).filter((node) => !order.includes(node)).length,
        "some node is listed twice": new Set(order).size < order.length,
        "a node comes before its input": order.some((node, at) =>
          node.inputs.some((input) => order.indexOf(input) > at),
        ),
        note: `for [${order.map(nameOf).join(", ")}]`,
      };
    },
  },
  {
    title: "backward(the last of these)",
    hint: "Give the output the grad 1. From last to first, each node adds grad × derivatives[i] to inputs[i].grad.",
    ...graphs,
    expected: (graph) => ({
      gradients: Object.keys(graph).map((name) => slopeFor(graph, name)),
      note: `at ${Object.keys(graph).join(", ")}`,
    }),
    given(code, graph) {
      const nodes = nodesOf(code, graph);
      code.backward(outputOf(nodes));
      return { gradients: Object.values(nodes).map(({ grad }) => grad) };
    },
  },
  {
    title: "backward(new Value(0, [x, x], derivatives))",
    hint: "A Value can be an input twice, with a different slope each time. Go through the inputs by their index.",
    shapes: [[]],
    make: (draw) => ({ derivatives: [draw.number(), 4] }),
    expected: ({ derivatives }) => ({ "gradient at x": sum(derivatives) }),
    given({ Value, backward }, { derivatives }) {
      const x = new Value(1);
      backward(new Value(0, [x, x], derivatives));
      return { "gradient at x": x.grad };
    },
  },
  {
    title: "backward(x), after x = add(x, x) has been done 50 times",
    hint: "There are 2⁵⁰ routes here. Do not follow each: visit each node once, in order.",
    shapes: [[]],
    isLarge: true,
    make: (draw) => ({ x: draw.number() }),
    expected: () => ({ "gradient at the first x": 2 ** 50 }),
    given({ Value, add, backward }, { x }) {
      const first = new Value(x);
      backward(range(50).reduce((last) => add(last, last), first));
      return { "gradient at the first x": first.grad };
    },
  },
  {
    title: "gradient(f, numbers), where f(x) is the sum of x[i] × x[0]",
    hint: "Make a Value of each number, call f on that list, go backward from its result, and read each grad.",
    shapes: [[1], [2], [3]],
    make: (draw, count) => ({ numbers: draw.list(count) }),
    expected: ({ numbers }) => ({ result: slopes((x) => sum(x) * x[0], numbers) }),
    given: ({ add, mul, gradient }, { numbers }) => ({ result: gradient((x) => mul(add(...x), x[0]), numbers) }),
  },
];

export const mistakes = [
  [
    "A node is visited twice, so it would send its gradient twice. Remember which you have seen.",
    "seen.add(node);",
    "",
  ],
  [
    "The order is wrong: a node must be listed after its inputs, not before them.",
    "order.push(node);",
    "order.unshift(node);",
  ],
  [
    "The order is wrong: reversing the order of arrival fails when a node is used twice. List a node as you leave it.",
    "order.push(node);",
    "",
    "seen.add(node);",
    "seen.add(node); order.unshift(node);",
  ],
  ["The loop runs in the wrong order. Start at the output, which is last.", ".reverse()", ""],
  [
    "A gradient is overwritten instead of added. A number that is used more than once collects a sum: +=.",
    "input.grad +=",
    "input.grad =",
  ],
  [
    "indexOf finds only an input's first use, and it may have two. Use the loop's own index.",
    "derivatives[i]",
    "derivatives[node.inputs.indexOf(input)]",
  ],
  ["The output's own gradient is never set. It is 1.", "output.grad = 1;", ""],
  ["Each slope must be multiplied by the gradient of the node that sends it.", "node.grad * ", ""],
  ["The gradient and the slope are added. Along a route, multiply them.", "node.grad * node", "node.grad + node"],
  [
    "The gradient is sent back unchanged. Multiply it by the node's slope for that input.",
    " * node.derivatives[i]",
    "",
  ],
  ["A node sends its grad times the slope, not its data times the slope.", "node.grad * ", "node.data * "],
  ["The output itself is missing from the order. List it last.", "visit(output);", "output.inputs.forEach(visit);"],
  ["The order is empty. The function that visits a node is never called on the output.", "visit(output);", ""],
  ["Those are the numbers themselves. Read each Value's grad, not its data.", "leaf.grad", "leaf.data"],
  [
    "Every grad is still 0. Call backward on the result of f, and read the same Values that f was given.",
    "backward(f(leaves))",
    "f(leaves)",
  ],
];
