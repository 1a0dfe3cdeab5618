// The gradient of a log-linear model is expected features minus observed features. See docs/guide/8-features.md.
import { LogLinear } from "backtag/crf";

const tags = ["name", "other"];
const examples = [
  ["Ada", "name"],
  ["Acme", "name"],
  ["Porto", "name"],
  ["Today", "other"],
  ["joined", "other"],
];

// F(x, y): one feature, which says something about the word and the tag together.
const features = (word, tag) => (/^[A-Z]/.test(word) && tag === "name" ? ["capital and name"] : []);
const model = new LogLinear(examples, { features, candidates: () => tags });

function report(when) {
  const count = (word, tag) => features(word, tag).length;
  let [expected, observed] = [0, 0];
  for (const [word, gold] of examples) {
    observed += count(word, gold);
    for (const { output, probability } of model.probabilities(word)) expected += probability * count(word, output);
  }
  const [weight] = model.parameters();
  model.loss().backward();
  const figures = { weight: weight.item(), expected, observed, gradient: weight.grad.item() };
  // Rounding first, and adding 0, keeps a tiny negative number from printing as -0.00.
  const show = ([name, value]) => `${name} ${(Math.round(value * 100) / 100 + 0).toFixed(2)}`;
  console.log(when.padEnd(16), Object.entries(figures).map(show).join("  "));
}

report("before training");
model.fit({ epochs: 300 });
report("after training");

// Output:
// before training  weight 0.00  expected 2.00  observed 3.00  gradient -1.00
// after training   weight 1.10  expected 3.00  observed 3.00  gradient 0.00
