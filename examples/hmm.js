// A hidden Markov model, trained by EM on sentences that have no tags. See docs/guide/13-other-models.md.
import { add, div, grad, log, lookup, sum, tensor, transpose } from "backtag/autograd";
import { forwardAlgorithm } from "backtag/crf";

const tags = ["Other", "Person"];
const vocabulary = ["Ada", "Lovelace", "joined"];
const texts = ["Ada Lovelace joined", "Ada joined", "Lovelace joined"];
const sentences = texts.map((text) => text.split(" ").map((word) => vocabulary.indexOf(word)));

// A first guess at the three tables of probabilities. Each row adds up to 1.
let tables = [
  [0.5, 0.5], // start: [tag]
  [
    [0.5, 0.5], // transitions: [from, to]
    [0.5, 0.5],
  ],
  [
    [0.2, 0.3, 0.5], // words: [tag, word]
    [0.5, 0.3, 0.2],
  ],
];

/** The log of a sentence's probability, from the logs of the three tables. */
function logZ([start, transitions, words], ids) {
  const emissions = lookup(transpose(words), [ids]); // [1, word, tag]
  return forwardAlgorithm({ emissions, transitions, start }).total;
}

/** The check: the same expected counts as the gradient gives, from a list of every path of every sentence. */
function countsByList([start, transitions, words]) {
  const counts = [tags.map(() => 0), tags.map(() => tags.map(() => 0)), tags.map(() => vocabulary.map(() => 0))];
  for (const ids of sentences) {
    const paths = ids.reduce((paths) => paths.flatMap((path) => tags.map((_, tag) => [...path, tag])), [[]]);
    const productOf = (path) =>
      path.reduce((p, tag, t) => p * (t === 0 ? start : transitions[path[t - 1]])[tag] * words[tag][ids[t]], 1);
    const Z = paths.reduce((total, path) => total + productOf(path), 0);
    for (const path of paths) {
      for (const [t, tag] of path.entries()) {
        (t === 0 ? counts[0] : counts[1][path[t - 1]])[tag] += productOf(path) / Z;
        counts[2][tag][ids[t]] += productOf(path) / Z;
      }
    }
  }
  return counts;
}

const logsOf = (tables) => tables.map((table) => log(tensor(table, { dtype: "float64", requiresGrad: true })));
const showRow = (row) => row.map((value) => value.toFixed(3)).join(" ");
const show = (name, rows) => console.log(`  ${name.padEnd(25)}${rows.map(showRow).join("  /  ")}`);

let agrees = true;
for (let round = 0; round <= 20; round++) {
  const logs = logsOf(tables);
  const total = sum(add(...sentences.map((ids) => logZ(logs, ids))));
  const counts = grad(total, logs); // the E step
  const next = counts.map((table) => div(table, sum(table, -1, { keepDim: true })).toArray()); // the M step

  const listed = countsByList(tables).flat(2);
  agrees &&= counts.flatMap(({ data }) => [...data]).every((count, i) => Math.abs(count - listed[i]) < 1e-9);
  if ([0, 1, 2, 5, 20].includes(round)) console.log(`round ${round}: log probability ${total.item().toFixed(3)}`);
  if (round === 0) show("expected counts of words", counts[2].toArray());
  if (round === 0 || round === 20) show("new table of words", next[2]);
  tables = next;
}
console.log("In every round, the list of paths gives the same counts:", agrees);

// Output:
// round 0: log probability -7.657
//   expected counts of words 0.571 1.000 2.143  /  1.429 1.000 0.857
//   new table of words       0.154 0.269 0.577  /  0.435 0.304 0.261
// round 1: log probability -6.958
// round 2: log probability -6.086
// round 5: log probability -4.232
// round 20: log probability -4.159
//   new table of words       0.000 0.250 0.750  /  0.667 0.333 0.000
// In every round, the list of paths gives the same counts: true
