import { inspect } from "node:util";
import { add, mul, reshape, tensor, toDot, toMermaid, zeros } from "@backtag/autograd";
import { expect, test } from "vitest";
import { leaf } from "./helpers.js";

test("a tensor prints its values, shape, dtype and origin", () => {
  expect(`${tensor(0.1)}`).toBe("tensor(0.1, shape [], float32)");
  expect(`${zeros([0, 2])}`).toBe("tensor([], shape [0, 2], float32)");
  expect(inspect(leaf([-Infinity, 1 / 3]))).toBe("tensor([-Infinity, 0.333333], shape [2], float64, requiresGrad)");
  expect(`${reshape(leaf([1, 2, 3, -40.5]), [2, 2])}`.split("\n")).toEqual([
    "tensor([[    1,     2],",
    "        [    3, -40.5]], shape [2, 2], float64, from reshape)",
  ]);
});

test("a long axis prints only its ends", () => {
  expect(`${tensor(Float64Array.from({ length: 100 }, (_, i) => i))}`).toBe(
    "tensor([0, 1, 2, …, 97, 98, 99], shape [100], float64)",
  );
  expect(`${zeros([500, 500])}`.split("\n")).toHaveLength(7);
});

const x = leaf(3).named("x");
const y = add(mul(x, x), 1).named("y");

test("toDot draws the graph with labels, values and gradients", () => {
  expect(toDot(y).split("\n")).toEqual([
    "digraph {",
    "  rankdir=LR;",
    '  n0 [shape=box, style=rounded, label="x\\nvalue 3\\ngrad 6"];',
    '  n1 [shape=box, label="mul\\nvalue 9\\ngrad 1"];',
    '  n2 [shape=box, style=rounded, label="constant\\nvalue 1"];',
    '  n3 [shape=box, label="y = add\\nvalue 10\\ngrad 1"];',
    ...["n0 -> n1", "n0 -> n1", "n1 -> n3", "n2 -> n3"].map((edge) => `  ${edge};`),
    "}",
  ]);
  expect(x.grad).toBeNull();
});

test("toMermaid draws the same graph", () => {
  expect(toMermaid(y).split("\n  ")).toEqual([
    "flowchart LR",
    'n0("x<br/>value 3<br/>grad 6")',
    'n1["mul<br/>value 9<br/>grad 1"]',
    'n2("constant<br/>value 1")',
    'n3["y = add<br/>value 10<br/>grad 1"]',
    ...["n0 --> n1", "n0 --> n1", "n1 --> n3", "n2 --> n3"],
  ]);
});

test("a label stays text, and an output of several numbers is drawn without gradients", () => {
  const odd = leaf([1, 2]).named('<b>"\\');
  expect(toDot(odd)).toContain('label="<b>\\"\\\\\\nvalue [1, 2]"');
  expect(toMermaid(odd)).toContain('("#60;b#62;#34;\\<br/>value [1, 2]")');
});
