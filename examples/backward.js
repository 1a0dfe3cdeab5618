// The gradient at every cell of the forward algorithm. See docs/guide/6-backward.md.
import { readFileSync } from "node:fs";
import { add, backwardSteps, gradcheck, logsumexp, mul, sub, sum, tensor, unsqueeze, unstack } from "backtag/autograd";

const example = JSON.parse(readFileSync(new URL("data/three-words.json", import.meta.url), "utf8"));
const options = { dtype: "float64", requiresGrad: true };
const emissions = tensor(example.emissions, options).named("emissions"); // [word, tag]
const transitions = tensor(example.transitions, options).named("transitions"); // [from, to]

function logZ() {
  const [first, ...rest] = unstack(emissions);
  let previous = first.named(`previous at ${example.words[0]}`);
  for (const [i, obs] of rest.entries()) {
    const word = example.words[i + 1];
    const scores = add(unsqueeze(previous, 1), unsqueeze(obs, 0), transitions).named(`scores at ${word}`);
    previous = logsumexp(scores, 0).named(`previous at ${word}`);
  }
  return logsumexp(previous).named("log Z");
}

// How often the gold path, Person Person Other, uses each emission and each transition.
const goldEmissions = tensor([
  [0, 1],
  [0, 1],
  [1, 0],
]);
const goldTransitions = tensor([
  [0, 0],
  [1, 1],
]);
const goldScore = () => add(sum(mul(goldEmissions, emissions)), sum(mul(goldTransitions, transitions)));
const loss = () => sub(logZ(), goldScore());

const showRow = (x) => Array.from(x.data, (value) => value.toFixed(3).padStart(6)).join(" ");
const show = (name, x) =>
  console.log(name.padEnd(21), (x.shape.length === 2 ? unstack(x) : [x]).map(showRow).join("  / "));

console.log("The gradient of log Z, in the order that autograd finds it");
for (const { node, gradient } of backwardSteps(logZ())) if (node.label) show(node.label, gradient);

console.log("\nThe gradient of the loss: the same, minus gold");
loss().backward();
show("transitions", transitions.grad);
show("emissions", emissions.grad);
console.log("Nudging each number agrees:", gradcheck(loss, [emissions, transitions]).ok);

// Output:
// The gradient of log Z, in the order that autograd finds it
// log Z                  1.000
// previous at joined     0.871  0.129
// scores at joined       0.126  0.028  /  0.745  0.101
// previous at Lovelace   0.154  0.846
// scores at Lovelace     0.077  0.527  /  0.077  0.320
// previous at Ada        0.604  0.396
// transitions            0.202  0.555  /  0.822  0.420
// emissions              0.604  0.396  /  0.154  0.846  /  0.871  0.129
//
// The gradient of the loss: the same, minus gold
// transitions            0.202  0.555  / -0.178 -0.580
// emissions              0.604 -0.604  /  0.154 -0.154  / -0.129  0.129
// Nudging each number agrees: true
