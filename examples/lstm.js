// How far back does a gradient get? That is up to the forget gate. See docs/guide/9-lstm.md.
import { grad, Random, sum, unstack } from "backtag/autograd";
import { Lstm } from "backtag/lstm";

const words = 31;
const inputs = new Random(1).normal([1, words, 8], 1, { dtype: "float64", requiresGrad: true });
const distances = [0, 10, 20, 30];
console.log(`${"words back".padEnd(24)}${distances.map((back) => String(back).padStart(8)).join("")}`);

for (const forgetBias of [-2, 0, 3]) {
  const lstm = new Lstm({ inputSize: 8, hiddenSize: 16, forgetBias, dtype: "float64", random: new Random(2) });
  // Only the last word's output counts, so any gradient at an earlier word has come back through the loop.
  const [gradient] = grad(sum(lstm.forward(inputs).finalHidden), [inputs]);
  const sizes = unstack(gradient, 1).map((atWord) => Math.hypot(...atWord.data));

  const gate = 1 / (1 + Math.exp(-forgetBias));
  const cells = distances.map((back) => sizes[words - 1 - back].toExponential(0).padStart(8));
  console.log(`${`forget gate near ${gate.toFixed(2)}`.padEnd(24)}${cells.join("")}`);
}

// Output:
// words back                     0      10      20      30
// forget gate near 0.12       4e-1    1e-7   4e-13   9e-19
// forget gate near 0.50       4e-1    9e-4    2e-6    1e-8
// forget gate near 0.95       3e-1    5e-2    2e-2    4e-2
