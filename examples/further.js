// The Hessian, entropy, sampling and partial labels, each checked by the list of paths. See docs/guide/14-papers.md.
import { readFileSync } from "node:fs";
import { grad, lookup, Random, reshape, sum, tensor } from "backtag/autograd";
import { Crf } from "backtag/crf";

const example = JSON.parse(readFileSync(new URL("data/three-words.json", import.meta.url), "utf8"));
const emissions = tensor([example.emissions], { dtype: "float64", requiresGrad: true }); // [1, word, tag]
const crf = new Crf({ tags: example.tags, dtype: "float64" });
crf.transitions.assign(example.transitions);

const [{ paths }] = crf.enumerate(emissions);
const average = (f) => paths.reduce((total, { path, probability }) => total + probability * f(path, probability), 0);
const show = (name, byLoop, byList) =>
  console.log(name.padEnd(27), byLoop.toFixed(3), " by the list", byList.toFixed(3));

// How the marginal of Person at "Lovelace" changes with the emission of Other at "joined".
const [marginals] = grad(sum(crf.logPartition(emissions)), [emissions], { createGraph: true });
const [second] = grad(lookup(reshape(marginals, [-1]), [3]), [emissions]); // entry 3 is [word 1][tag 1]
const [a, b] = [(path) => path[1] === 1, (path) => path[2] === 0];
show("second derivative", second.toArray()[0][2][0], average((path) => a(path) && b(path)) - average(a) * average(b));

const surprise = (_, probability) => -Math.log(probability);
show("entropy", crf.entropy(emissions).item(), average(surprise));

const [samples] = crf.sample(emissions, [3], { n: 10_000, random: new Random(1) });
const isGold = (path) => path.join() === "1,1,0";
show("fraction of PPO in samples", samples.filter(isGold).length / samples.length, average(isGold));

const partialLoss = crf.loss(emissions, [[1, null, 0]]).item();
show("loss of P ? O", partialLoss, -Math.log(average((path) => path[0] === 1 && path[2] === 0)));

// Output:
// second derivative           0.008  by the list 0.008
// entropy                     1.479  by the list 1.479
// fraction of PPO in samples  0.285  by the list 0.281
// loss of P ? O               1.066  by the list 1.066
