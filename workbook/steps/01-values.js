// Step 1. Values that remember
// Guide: chapter 1, "A calculation is a graph" (docs/guide/5-gradients.md)
//
// To find gradients, a program must remember how it made each number. A Value is a number that does: it keeps the
// Values that it was made from, and its own slope for each of them. That is all an op has to know.
//
// For example, the square of x would be:  new Value(x.data * x.data, [x], [2 * x.data])

export class Value {
  constructor(data, inputs = [], derivatives = []) {
    this.data = data; // a number
    this.grad = 0; // a number, which step 2 fills in: how fast the final output rises with this Value
    this.inputs = inputs; // Values
    this.derivatives = derivatives; // numbers: derivatives[i] is how fast data rises with inputs[i].data
  }
}

/** The sum of one or more Values, as a Value. */
export function add(...terms) {
  throw new Error("not written yet");
}

/** a × b. Both are Values, and so is the result. */
export function mul(a, b) {
  throw new Error("not written yet");
}

/** a − b. Both are Values, and so is the result. */
export function sub(a, b) {
  throw new Error("not written yet");
}
