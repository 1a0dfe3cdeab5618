// Gradient steps on the scores themselves, until the gold path wins. See docs/guide/6-backward.md.
import { readFileSync } from "node:fs";
import { Sgd, tensor } from "backtag/autograd";
import { Crf } from "backtag/crf";

const example = JSON.parse(readFileSync(new URL("data/three-words.json", import.meta.url), "utf8"));
const emissions = tensor([example.emissions], { requiresGrad: true }); // [sentence, word, tag]
const crf = new Crf({ tags: example.tags });
crf.transitions.assign(example.transitions);
const gold = [example.gold.map((name) => example.tags.indexOf(name))];

const optimizer = new Sgd([emissions, crf.transitions], { lr: 0.5 });
for (let step = 0; step <= 5; step++) {
  const loss = crf.loss(emissions, gold);
  const [best] = crf.decode(emissions);
  const probability = Math.exp(-loss.item()).toFixed(3);
  const names = best.path.map((tag) => example.tags[tag]).join(" ");
  console.log(`step ${step}  loss ${loss.item().toFixed(3)}  probability of gold ${probability}  best path ${names}`);

  optimizer.zeroGrad();
  loss.backward();
  optimizer.step();
}

// Output:
// step 0  loss 1.268  probability of gold 0.281  best path Other Person Other
// step 1  loss 0.668  probability of gold 0.513  best path Person Person Other
// step 2  loss 0.457  probability of gold 0.633  best path Person Person Other
// step 3  loss 0.356  probability of gold 0.700  best path Person Person Other
// step 4  loss 0.295  probability of gold 0.744  best path Person Person Other
// step 5  loss 0.253  probability of gold 0.776  best path Person Person Other
