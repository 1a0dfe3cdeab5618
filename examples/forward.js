// The forward algorithm, beside the eight paths that it sums. See docs/guide/3-forward.md.
import { readFileSync } from "node:fs";

const file = new URL("data/three-words.json", import.meta.url);
const { words, tags, emissions, transitions } = JSON.parse(readFileSync(file, "utf8"));
const show = (numbers) => numbers.map((number) => number.toFixed(3)).join(" ");

function logsumexp(numbers) {
  const top = Math.max(...numbers);
  return top + Math.log(numbers.reduce((sum, number) => sum + Math.exp(number - top), 0));
}

let previous = emissions[0];
console.log(words[0].padEnd(9), "previous", show(previous));
for (let t = 1; t < words.length; t++) {
  const obs = emissions[t];
  const scores = tags.map((_, i) => tags.map((_, j) => previous[i] + obs[j] + transitions[i][j]));
  previous = tags.map((_, j) => logsumexp(scores.map((row) => row[j])));
  console.log(words[t].padEnd(9), "previous", show(previous), " from scores", scores.map(show).join(" / "));
}
console.log("log Z by the loop:", show([logsumexp(previous)]));

// The slow way: list every path, and add up its emissions and transitions.
let paths = [[]];
for (const _ of words) paths = paths.flatMap((path) => tags.map((_, tag) => [...path, tag]));
const scoreOf = (path) => path.reduce((sum, j, t) => sum + emissions[t][j] + (t ? transitions[path[t - 1]][j] : 0), 0);
const logZ = logsumexp(paths.map(scoreOf));
for (const path of paths) {
  const [name, score] = [path.map((tag) => tags[tag][0]).join(""), scoreOf(path)];
  console.log(`${name}  score ${score.toFixed(1)}  probability ${show([Math.exp(score - logZ)])}`);
}
console.log("log Z by the list:", show([logZ]));

// Output:
// Ada       previous 1.500 0.000
// Lovelace  previous 2.693 2.974  from scores 2.000 2.500 / 2.000 2.000
// joined    previous 6.130 4.219  from scores 4.193 2.693 / 5.974 3.974
// log Z by the loop: 6.268
// OOO  score 3.5  probability 0.063
// OOP  score 2.0  probability 0.014
// OPO  score 5.5  probability 0.464
// OPP  score 3.5  probability 0.063
// POO  score 3.5  probability 0.063
// POP  score 2.0  probability 0.014
// PPO  score 5.0  probability 0.281
// PPP  score 3.0  probability 0.038
// log Z by the list: 6.268
