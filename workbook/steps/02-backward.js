// Step 2. The backward loop
// Guide: chapter 1, "Two rules" and "Start from the end" (docs/guide/5-gradients.md)
//
// The output has the gradient 1. Each node sends each of its inputs its own gradient times its slope for that input.
// Along a route, multiply; where routes meet, add. A node may send only when it has received everything, so the nodes
// must first be put in order.
import { Value } from "./01-values.js";

/**
 * A list of `output` and all the Values that it was made from, directly or not.
 * Each is listed once, after all of its inputs, so `output` is last. A recursive walk and a Set will do.
 */
export function topologicalOrder(output) {
  throw new Error("not written yet");
}

/** Adds to the `grad` of every Value behind `output` how fast `output` rises with it. Returns nothing. */
export function backward(output) {
  throw new Error("not written yet");
}

/** The gradient of f at numbers[n], as n plain numbers. f takes one list of n Values, and returns a Value. */
export function gradient(f, numbers) {
  throw new Error("not written yet");
}
