// Step 2. The backward loop
// Guide: chapter 5, "Two rules" and "Start from the end" (docs/guide/5-gradients.md)
//
// The Values of a calculation form a graph, and each Value is a node. A node's gradient, `grad`, says how fast the
// final output rises when that node rises, so the output's own gradient is 1.
//
// Each node sends a number back to each of its inputs: the node's gradient times its slope for that input. An input
// that was used more than once collects the sum of what it is sent. A node must collect its whole gradient before it
// sends anything, so the nodes must first be put in order.
import { Value } from "./01-values.js";

/**
 * A list of `output` and all the Values that it was made from, directly or not.
 * Each is listed once, after all of its inputs, so `output` is last. A recursive walk and a Set will do.
 */
export function topologicalOrder(output) {
  throw new Error("not written yet");
}

/**
 * Sets `output.grad` to 1. Then visits the Values from last to first, and adds what each Value sends to the `grad` of
 * each of its inputs. Returns nothing.
 */
export function backward(output) {
  throw new Error("not written yet");
}

/** The gradient of f at `numbers`, as a list of plain numbers. f takes one list of Values, and returns a Value. */
export function gradient(f, numbers) {
  throw new Error("not written yet");
}
