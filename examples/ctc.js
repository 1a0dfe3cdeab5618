// CTC: the forward loop adds up every way to spell a text. See docs/guide/13-other-models.md.
import { gather, grad, log, tensor, unsqueeze } from "backtag/autograd";
import { forwardAlgorithm } from "backtag/crf";

const BLANK = "-";
const symbols = [BLANK, "a", "d"];
// What a network might say about three frames of handwriting: [frame, symbol].
const probabilities = [
  [0.2, 0.7, 0.1],
  [0.3, 0.4, 0.3],
  [0.3, 0.1, 0.6],
];
const logProbabilities = log(tensor(probabilities, { dtype: "float64", requiresGrad: true }));

/** The log of the summed probability of all the paths that spell `text`. */
function logProbabilityOf(text) {
  const slots = [BLANK, ...[...text].flatMap((letter) => [letter, BLANK])]; // "ad" gives - a - d -
  const mayMove = (from, to) => to === from || to === from + 1 || (to === from + 2 && slots[to] !== slots[from]);
  const scoreIf = (allowed) => (allowed ? 0 : -Infinity);
  const columns = probabilities.map(() => slots.map((symbol) => symbols.indexOf(symbol))); // [frame, slot]
  return forwardAlgorithm({
    emissions: unsqueeze(gather(logProbabilities, 1, columns), 0), // [1, frame, slot]
    transitions: tensor(slots.map((_, from) => slots.map((_, to) => scoreIf(mayMove(from, to))))),
    start: tensor(slots.map((_, slot) => scoreIf(slot < 2))),
    end: tensor(slots.map((_, slot) => scoreIf(slot >= slots.length - 2))),
  }).total;
}

// The check: list all 27 paths, and keep those that spell the text.
const allPaths = probabilities.reduce((paths) => paths.flatMap((path) => symbols.map((next) => path + next)), [""]);
const spell = (path) => [...path].filter((symbol, t) => symbol !== path[t - 1] && symbol !== BLANK).join("");
const pathsOf = (text) => allPaths.filter((path) => spell(path) === text);
const probabilityOf = (path) => probabilities.reduce((product, row, t) => product * row[symbols.indexOf(path[t])], 1);
const totalOf = (paths) => paths.reduce((total, path) => total + probabilityOf(path), 0);
const show = (...values) => values.map((value) => value.toFixed(3)).join(" ");

for (const text of ["ad", "aa"]) {
  const [byLoop, paths] = [Math.exp(logProbabilityOf(text).item()), pathsOf(text)];
  console.log(`P(${text})    ${show(byLoop)}   by the list ${show(totalOf(paths))}   ${paths.join(" ")}`);
}

console.log(`\nThe gradient of log P(ad), for the symbols ${symbols.join(" ")}`);
const [gradient] = grad(logProbabilityOf("ad"), [logProbabilities]);
const goldPaths = pathsOf("ad");
for (const [t, row] of gradient.toArray().entries()) {
  const listed = symbols.map((symbol) => totalOf(goldPaths.filter((path) => path[t] === symbol)) / totalOf(goldPaths));
  console.log(`frame ${t + 1}  ${show(...row)}   by the list ${show(...listed)}`);
}

// Output:
// P(ad)    0.531   by the list 0.531   -ad a-d aad ad- add
// P(aa)    0.021   by the list 0.021   a-a
//
// The gradient of log P(ad), for the symbols - a d
// frame 1  0.090 0.910 0.000   by the list 0.090 0.910 0.000
// frame 2  0.237 0.407 0.356   by the list 0.237 0.407 0.356
// frame 3  0.119 0.000 0.881   by the list 0.119 0.000 0.881
