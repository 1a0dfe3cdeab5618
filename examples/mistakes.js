// Mistakes that tutorials make, each beside the right answer. See docs/guide/11-mistakes.md.
import { readFileSync } from "node:fs";
import { add, logsumexp, softmax, sum, tensor, transpose, unsqueeze, unstack } from "backtag/autograd";
import { Crf } from "backtag/crf";

const example = JSON.parse(readFileSync(new URL("data/three-words.json", import.meta.url), "utf8"));
const emissions = tensor(example.emissions, { dtype: "float64" }); // [word, tag]
const transitions = tensor(example.transitions, { dtype: "float64" }); // [from, to]
const gold = [example.gold.map((name) => example.tags.indexOf(name))];
const batch = (sentence) => unsqueeze(sentence, 0);
const show = (name, value) => console.log(`  ${name.padEnd(42)}${value.item().toFixed(3)}`);

const crf = new Crf({ tags: example.tags });
crf.transitions.assign(transitions);
const noTransitions = new Crf({ tags: example.tags, frozen: true });

console.log("1. log Z");
const [first, ...rest] = unstack(emissions);
let single = logsumexp(first);
for (const obs of rest) single = add(single, logsumexp(add(transitions, obs)));
show("wrong: carry one number", single);
show("right: carry one for each tag", crf.logPartition(batch(emissions)));

console.log("2. The gold path's score, without transitions");
show("wrong: the whole emission table", sum(emissions));
show("right: one entry from each row", noTransitions.score(batch(emissions), gold));

console.log("3. The loss when the emissions are sure, and right");
const sure = tensor(
  [
    [0, 100],
    [0, 100],
    [100, 0],
  ],
  { dtype: "float64" },
);
show("wrong: a softmax before the CRF", noTransitions.loss(batch(softmax(sure)), gold));
show("right: raw scores", noTransitions.loss(batch(sure), gold));

console.log("4. The gold path's score");
const flipped = new Crf({ tags: example.tags });
flipped.transitions.assign(transpose(transitions));
show("wrong: the table read as [to][from]", flipped.score(batch(emissions), gold));
show("right: as [from][to]", crf.score(batch(emissions), gold));

// Output:
// 1. log Z
//   wrong: carry one number                   7.996
//   right: carry one for each tag             6.268
// 2. The gold path's score, without transitions
//   wrong: the whole emission table           5.500
//   right: one entry from each row            3.000
// 3. The loss when the emissions are sure, and right
//   wrong: a softmax before the CRF           0.940
//   right: raw scores                         0.000
// 4. The gold path's score
//   wrong: the table read as [to][from]       2.000
//   right: as [from][to]                      5.000
