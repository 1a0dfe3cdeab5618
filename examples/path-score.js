// One path's score, and its probability among all 3,125 paths. See docs/guide/2-paths.md.
import { readFileSync } from "node:fs";
import { tensor } from "backtag/autograd";
import { Crf } from "backtag/crf";

const file = new URL("data/five-words.json", import.meta.url);
const { words, tags, gold, emissions, transitions, start, end } = JSON.parse(readFileSync(file, "utf8"));
const path = gold.map((name) => tags.indexOf(name));

const terms = [[`start in ${gold[0]}`, start[path[0]]]];
for (const [t, tag] of path.entries()) {
  if (t > 0) terms.push([`${gold[t - 1]} → ${gold[t]}`, transitions[path[t - 1]][tag]]);
  terms.push([`"${words[t]}" as ${gold[t]}`, emissions[t][tag]]);
}
terms.push([`end in ${gold.at(-1)}`, end[path.at(-1)]]);
terms.push(["score", terms.reduce((total, [, score]) => total + score, 0)]);
for (const [name, score] of terms) console.log(name.padEnd(30), score.toFixed(1).padStart(4));

const crf = new Crf({ tags });
crf.transitions.assign(transitions);
crf.start.assign(start);
crf.end.assign(end);
const batch = tensor([emissions], { dtype: "float64" });
const [{ paths, logZ }] = crf.enumerate(batch);
console.log(`\nThe best of ${paths.length} paths`);
for (const { path, score, probability } of paths.sort((a, b) => b.score - a.score).slice(0, 2)) {
  console.log(
    `score ${score.toFixed(1)}  probability ${probability.toFixed(3)} `,
    path.map((tag) => tags[tag]).join(" "),
  );
}
console.log(`log Z ${logZ.toFixed(3)}, loss ${crf.loss(batch, [path]).item().toFixed(3)}`);

// Output:
// start in B-Person               0.5
// "Ada" as B-Person               1.5
// B-Person → I-Person             1.0
// "Lovelace" as I-Person          1.0
// I-Person → O                    0.6
// "joined" as O                   1.6
// O → B-Organization              0.6
// "Acme" as B-Organization        0.9
// B-Organization → O              0.4
// "today" as O                    1.2
// end in O                        0.3
// score                           9.6
//
// The best of 3125 paths
// score 10.0  probability 0.082  B-Person I-Person O B-Person O
// score 9.6  probability 0.055  B-Person I-Person O B-Organization O
// log Z 12.497, loss 2.897
