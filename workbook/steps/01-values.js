// Step 1. Values that remember
// Guide: chapter 5, "A calculation is a graph" (docs/guide/5-gradients.md)
//
// To find gradients, a program must remember how it made each number. A Value holds a number, the Values that the
// number was made from (its inputs), and a slope for each input. A slope, or derivative, says how fast the number
// rises when that input rises. An op is a function that takes Values and returns a new Value.
// The field that the guide's programs call `slopes` is called `derivatives` here.
//
// For example, an op that squares x would return:  new Value(x.data * x.data, [x], [2 * x.data])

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
