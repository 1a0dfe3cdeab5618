// Backpropagation through a graph of seven nodes, one node at a time. See docs/guide/5-gradients.md.

// A Value is a number that remembers its inputs, and its slope for each of them.
class Value {
  constructor(name, data, inputs = [], slopes = []) {
    this.name = name;
    this.data = data;
    this.inputs = inputs;
    this.slopes = slopes;
    this.grad = 0;
  }
}

const add = (name, a, b) => new Value(name, a.data + b.data, [a, b], [1, 1]);
const sub = (name, a, b) => new Value(name, a.data - b.data, [a, b], [1, -1]);
const exp = (name, a) => new Value(name, Math.exp(a.data), [a], [Math.exp(a.data)]);
const log = (name, a) => new Value(name, Math.log(a.data), [a], [1 / a.data]);

// The forward pass: the loss of the word "Ada", whose gold tag is Person.
const person = new Value("person", 0);
const other = new Value("other", 1.5);
const expPerson = exp("exp person", person);
const expOther = exp("exp other", other);
const z = add("Z", expPerson, expOther);
const logZ = log("log Z", z);
const loss = sub("loss", logZ, person);

// The backward pass visits the nodes from last to first.
const nodes = [loss, logZ, z, expOther, expPerson, other, person];
loss.grad = 1;
for (const node of nodes) {
  for (const [i, input] of node.inputs.entries()) input.grad += node.grad * node.slopes[i];
}

const show = (number) => number.toFixed(3).padStart(6);
for (const { name, data, grad, inputs, slopes } of nodes) {
  const sent = inputs.map((input, i) => `  sends ${show(grad * slopes[i])} to ${input.name}`);
  console.log(`${name.padEnd(10)}  value ${show(data)}  gradient ${show(grad)}${sent.join("")}`);
}

const lossAt = (score) => Math.log(Math.exp(score) + Math.exp(other.data)) - score;
console.log("Nudging person gives", show((lossAt(1e-6) - lossAt(-1e-6)) / 2e-6));

// Output:
// loss        value  1.701  gradient  1.000  sends  1.000 to log Z  sends -1.000 to person
// log Z       value  1.701  gradient  1.000  sends  0.182 to Z
// Z           value  5.482  gradient  0.182  sends  0.182 to exp person  sends  0.182 to exp other
// exp other   value  4.482  gradient  0.182  sends  0.818 to other
// exp person  value  1.000  gradient  0.182  sends  0.182 to person
// other       value  1.500  gradient  0.818
// person      value  0.000  gradient -0.818
// Nudging person gives -0.818
