// An autograd engine, and a CRF that learns with it, from nothing. Run it: node from-scratch.js
// It gives each word of "Ada Lovelace joined" a tag, Other or Person. It is the recap of the guide's first six
// chapters, which explain every term: see docs/guide/7-one-file.md.

// 1. Autograd. A Value is a number that remembers its inputs, and its slope with respect to each of them.
class Value {
  constructor(data, inputs = [], slopes = []) {
    this.data = data;
    this.inputs = inputs;
    this.slopes = slopes;
    this.grad = 0; // how fast the loss rises with this value, once backward has run
  }
}

const total = (numbers) => numbers.reduce((a, b) => a + b, 0);
const dataOf = (values) => values.map((value) => value.data);

function add(...terms) {
  const ones = terms.map(() => 1); // it copies the gradient to every term
  return new Value(total(dataOf(terms)), terms, ones);
}

function mul(a, b) {
  return new Value(a.data * b.data, [a, b], [b.data, a.data]);
}

function logsumexp(terms) {
  const top = Math.max(...dataOf(terms));
  if (top === -Infinity) return new Value(top); // nothing but forbidden scores
  const result = top + Math.log(total(terms.map((term) => Math.exp(term.data - top)))); // so exp cannot overflow
  const softmax = terms.map((term) => Math.exp(term.data - result)); // it splits the gradient into shares
  return new Value(result, terms, softmax);
}

function max(terms) {
  const winner = dataOf(terms).indexOf(Math.max(...dataOf(terms)));
  return new Value(terms[winner].data, [terms[winner]], [1]); // the winner takes the whole gradient
}

function backward(output) {
  const order = new Set(); // each value comes after its inputs
  const visit = (value) => {
    if (order.has(value)) return;
    value.inputs.forEach(visit);
    value.grad = 0;
    order.add(value);
  };
  visit(output);
  output.grad = 1;
  // The chain rule. A value that was used twice collects from both uses.
  for (const value of [...order].reverse()) {
    for (const [i, input] of value.inputs.entries()) input.grad += value.grad * value.slopes[i];
  }
}

// 2. The CRF. A path is one tag for each word. emissions[word][tag] says how well a tag fits a word, and
// transitions[from][to] says how well one tag follows another. A path's score is the sum of those that it uses.
function pathScore({ emissions, transitions, start, end }, path) {
  const emitted = path.map((tag, t) => emissions[t][tag]);
  const moved = path.slice(1).map((tag, t) => transitions[path[t]][tag]);
  return add(start[path[0]], ...emitted, ...moved, end[path.at(-1)]);
}

// log Z, the logsumexp of every path's score. previous[j] stands for all the paths so far that end in tag j.
function forward({ emissions: [first, ...rest], transitions, start, end }, merge = logsumexp) {
  let previous = first.map((emission, j) => add(start[j], emission));
  for (const obs of rest) {
    const scores = transitions.map((row, i) => row.map((move, j) => add(previous[i], obs[j], move))); // [from][to]
    previous = obs.map((_, j) => merge(scores.map((row) => row[j])));
  }
  return merge(previous.map((score, j) => add(score, end[j])));
}

// The gold path is the right answer, and the loss is −log P(gold) = log Z − score(gold). It needs no backward code.
function loss(crf, gold) {
  return add(forward(crf), mul(new Value(-1), pathScore(crf, gold)));
}

// The Viterbi algorithm. With max, the same loop finds the best score, whose gradient is 1 along the best path.
function viterbi(crf) {
  for (const emission of crf.emissions.flat()) emission.grad = 0; // backward will not reach the losers
  backward(forward(crf, max));
  return crf.emissions.map((row) => row.findIndex((emission) => emission.grad === 1));
}

// 3. The guide's example: three words and two tags.
const words = ["Ada", "Lovelace", "joined"];
const tags = ["Other", "Person"];
const values = (...numbers) => numbers.map((number) => new Value(number));
const crf = {
  emissions: [values(1.5, 0), values(0, 2), values(1, 1)],
  transitions: [values(0.5, -1), values(2, 0)],
  start: values(0, 0),
  end: values(0, 0),
};
const gold = [1, 1, 0]; // Person, Person, Other
const parameters = Object.values(crf).flat(2);

// 4. Two checks. The loop must agree with a list of every path.
let paths = [[]];
for (const row of crf.emissions) paths = paths.flatMap((path) => row.map((_, tag) => [...path, tag]));
const listed = Math.log(total(paths.map((path) => Math.exp(pathScore(crf, path).data))));
console.log(`log Z is ${forward(crf).data.toFixed(6)} by the loop, and ${listed.toFixed(6)} by ${paths.length} paths`);

// And backward must agree with nudging each number up and down.
function slopeByNudging(parameter) {
  const { data } = parameter;
  const [above, below] = [data + 1e-5, data - 1e-5].map((nudged) => {
    parameter.data = nudged;
    return loss(crf, gold).data;
  });
  parameter.data = data;
  return (above - below) / 2e-5;
}
backward(loss(crf, gold));
const agreeing = parameters.filter((parameter) => Math.abs(parameter.grad - slopeByNudging(parameter)) < 1e-8);
console.log(`${agreeing.length} of ${parameters.length} gradients agree with nudging`);
// Each is the tag's probability at that word, minus 1 for the gold tag.
for (const [t, row] of crf.emissions.entries()) console.log(words[t], ...row.map(({ grad }) => grad.toFixed(6)));

// 5. Learning: move every number a little against its gradient.
for (let step = 0; step <= 3; step++) {
  const best = viterbi(crf).map((tag) => tags[tag]);
  const current = loss(crf, gold);
  console.log(`step ${step}: loss ${current.data.toFixed(3)}, best path ${best.join(" ")}`);
  backward(current);
  for (const parameter of parameters) parameter.data -= 0.2 * parameter.grad;
}

// Output:
// log Z is 6.267798 by the loop, and 6.267798 by 8 paths
// 14 of 14 gradients agree with nudging
// Ada 0.603646 -0.603646
// Lovelace 0.153625 -0.153625
// joined -0.128916 0.128916
// step 0: loss 1.268, best path Other Person Other
// step 1: loss 0.869, best path Person Person Other
// step 2: loss 0.649, best path Person Person Other
// step 3: loss 0.520, best path Person Person Other
