// β, the best path and cross-entropy, all from the one loop. See docs/guide/12-same-loop.md.
import { readFileSync } from "node:fs";
import { add, crossEntropy, grad, log, logsumexp, max, tensor, unsqueeze, unstack, zeros } from "backtag/autograd";
import { Crf } from "backtag/crf";

const example = JSON.parse(readFileSync(new URL("data/three-words.json", import.meta.url), "utf8"));
const emissions = tensor(example.emissions, { dtype: "float64", requiresGrad: true }); // [word, tag]
const transitions = tensor(example.transitions, { dtype: "float64" }); // [from, to]
const batch = unsqueeze(emissions, 0);
const words = unstack(emissions);

/** `merge` is logsumexp or max. */
function forward(merge, [previous, ...rest]) {
  for (const obs of rest) previous = merge(add(unsqueeze(previous, 1), unsqueeze(obs, 0), transitions), 0);
  return merge(previous);
}

// Adding 0 turns the -0 that rounding can leave into 0.
const round = (value) => Math.round(value * 1000) / 1000 + 0;
const show = (name, rows) => console.log(name.padEnd(30), rows.map((row) => row.map(round).join(" ")).join(" / "));

// Starting afresh from zeros at each word works at a forbidden box too, where `previous` is -Infinity.
const logBeta = words.map((obs, t) => {
  const previous = zeros(obs.shape, { dtype: "float64", requiresGrad: true });
  const total = forward(logsumexp, [previous, ...words.slice(t + 1)]);
  return add(log(grad(total, [previous])[0]), total).toArray();
});
const crf = new Crf({ tags: example.tags });
crf.transitions.assign(transitions);
show("log β from the gradient", logBeta);
show("log β by the textbook", crf.forwardBackward(batch)[0].logBeta);

const bestScore = forward(max, words);
show(`best score ${bestScore.item()}, gradient`, grad(bestScore, [emissions])[0].toArray());
show("best path by decode", [crf.decode(batch)[0].path]);

const gold = example.gold.map((name) => example.tags.indexOf(name));
const frozen = new Crf({ tags: example.tags, frozen: true });
const losses = {
  "frozen CRF": frozen.loss(batch, [gold]),
  "cross-entropy": crossEntropy(emissions, gold, { reduction: "sum" }),
};
for (const [name, loss] of Object.entries(losses)) {
  show(`${name} ${round(loss.item())}, gradient`, grad(loss, [emissions])[0].toArray());
}

// Output:
// log β from the gradient        4.263 5.342 / 1.701 3.127 / 0 0
// log β by the textbook          4.263 5.342 / 1.701 3.127 / 0 0
// best score 5.5, gradient       1 0 / 0 1 / 1 0
// best path by decode            0 1 0
// frozen CRF 2.521, gradient     0.818 -0.818 / 0.119 -0.119 / -0.5 0.5
// cross-entropy 2.521, gradient  0.818 -0.818 / 0.119 -0.119 / -0.5 0.5
