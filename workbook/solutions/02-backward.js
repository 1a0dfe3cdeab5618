// Step 2. The backward loop: a solution
import { Value } from "./01-values.js";

/**
 * A list of `output` and all the Values that it was made from, directly or not.
 * Each is listed once, after all of its inputs, so `output` is last. A recursive walk and a Set will do.
 */
export function topologicalOrder(output) {
  const order = [];
  const seen = new Set();
  function visit(node) {
    if (seen.has(node)) return;
    seen.add(node);
    for (const input of node.inputs) visit(input);
    order.push(node);
  }
  visit(output);
  return order;
}

/**
 * Sets `output.grad` to 1. Then visits the Values from last to first, and adds what each Value sends to the `grad` of
 * each of its inputs. Returns nothing.
 */
export function backward(output) {
  output.grad = 1;
  for (const node of topologicalOrder(output).reverse()) {
    node.inputs.forEach((input, i) => {
      input.grad += node.grad * node.derivatives[i];
    });
  }
}

/** The gradient of f at `numbers`, as a list of plain numbers. f takes one list of Values, and returns a Value. */
export function gradient(f, numbers) {
  const leaves = numbers.map((number) => new Value(number));
  backward(f(leaves));
  return leaves.map((leaf) => leaf.grad);
}
