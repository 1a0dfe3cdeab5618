// The Viterbi algorithm finds the best path without listing the paths. See docs/guide/4-viterbi.md.
import { readFileSync } from "node:fs";

const file = new URL("data/three-words.json", import.meta.url);
const { words, tags, emissions, transitions } = JSON.parse(readFileSync(file, "utf8"));
const argmax = (numbers) => numbers.indexOf(Math.max(...numbers));

let previous = emissions[0];
const backPointers = [];
for (const obs of emissions.slice(1)) {
  const scores = tags.map((_, i) => tags.map((_, j) => previous[i] + obs[j] + transitions[i][j]));
  const columns = tags.map((_, j) => scores.map((row) => row[j]));
  previous = columns.map((column) => Math.max(...column));
  backPointers.push(columns.map(argmax));
}

const path = [argmax(previous)];
for (const pointers of backPointers.toReversed()) path.unshift(pointers[path[0]]);

console.log("best score", Math.max(...previous));
for (const [t, word] of words.entries()) console.log(word.padEnd(9), tags[path[t]]);

// Output:
// best score 5.5
// Ada       Other
// Lovelace  Person
// joined    Other
