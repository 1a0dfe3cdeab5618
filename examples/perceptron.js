// A structured perceptron: the CRF's loss with max in the place of logsumexp. See docs/guide/13-other-models.md.
import { readFileSync } from "node:fs";
import { Sgd, sub, sum, tensor } from "backtag/autograd";
import { Crf } from "backtag/crf";

const example = JSON.parse(readFileSync(new URL("data/three-words.json", import.meta.url), "utf8"));
const gold = [example.gold.map((name) => example.tags.indexOf(name))];
const emissions = tensor([example.emissions], { dtype: "float64", requiresGrad: true }); // [1, word, tag]
const crf = new Crf({ tags: example.tags, dtype: "float64" });
crf.transitions.assign(example.transitions);
const optimizer = new Sgd([emissions, crf.transitions], { lr: 0.1 });

const showTable = (rows) => rows.map((row) => row.map((value) => String(value).padStart(2)).join(" ")).join("  / ");

for (let step = 0; step < 3; step++) {
  const bestScore = crf.bestScore(emissions); // the forward loop, with max
  const goldScore = crf.score(emissions, gold);
  const loss = sum(sub(bestScore, goldScore));
  optimizer.zeroGrad();
  loss.backward();

  // The check: list all eight paths, and take the best.
  const [listed] = crf.enumerate(emissions)[0].paths.sort((a, b) => b.score - a.score);
  const name = listed.path.map((tag) => example.tags[tag][0]).join("");
  const [best, ofGold, difference] = [bestScore, goldScore, loss].map((x) => x.item().toFixed(1));
  console.log(`step ${step}: best ${best}, gold ${ofGold}, loss ${difference}`);
  console.log(`  best in the list of paths    ${name}, ${listed.score.toFixed(1)}`);
  console.log(`  gradient of the emissions   ${showTable(emissions.grad.toArray()[0])}`);
  console.log(`  gradient of the transitions ${showTable(crf.transitions.grad.toArray())}`);
  optimizer.step();
}

// Output:
// step 0: best 5.5, gold 5.0, loss 0.5
//   best in the list of paths    OPO, 5.5
//   gradient of the emissions    1 -1  /  0  0  /  0  0
//   gradient of the transitions  0  1  /  0 -1
// step 1: best 5.3, gold 5.2, loss 0.1
//   best in the list of paths    OPO, 5.3
//   gradient of the emissions    1 -1  /  0  0  /  0  0
//   gradient of the transitions  0  1  /  0 -1
// step 2: best 5.4, gold 5.4, loss 0.0
//   best in the list of paths    PPO, 5.4
//   gradient of the emissions    0  0  /  0  0  /  0  0
//   gradient of the transitions  0  0  /  0  0
