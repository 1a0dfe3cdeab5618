// Step 8. The backward sweep, by hand: a solution
import { Value } from "./01-values.js";
import { logsumexp } from "./03-logsumexp.js";

/** The logsumexp of a list of plain numbers, as a plain number. */
const merge = (numbers) => logsumexp(numbers.map((x) => new Value(x))).data;

/** Each number's share of that logsumexp, as a list of plain numbers. -Infinity has the share 0. */
const softmax = (numbers) => numbers.map((x) => (x === -Infinity ? 0 : Math.exp(x - merge(numbers))));

/** Step 6's table scores[from][to], from previous[tags], obs[tags] and transitions[from][to]. */
export function scoreTable(previous, obs, transitions) {
  return previous.map((_, from) => obs.map((_, to) => previous[from] + obs[to] + transitions[from][to]));
}

/** The gradient at scores[from][to], as a table. arriving[to] is the gradient at the logsumexp of column `to`. */
export function backwardStep(scores, arriving) {
  const shares = arriving.map((_, to) => softmax(scores.map((row) => row[to]))); // [to][from]
  return scores.map((row, from) => row.map((_, to) => arriving[to] * shares[to][from]));
}

/** Part one. The gradient of log Z: { emissions, transitions, start, end }, each shaped like that table in `crf`. */
export function logZGradients(crf) {
  const { emissions, transitions, start, end } = crf;
  const tags = start.map((_, tag) => tag);

  let previous = tags.map((tag) => start[tag] + emissions[0][tag]);
  const tables = []; // tables[t] leads from word t − 1 to word t
  for (let t = 1; t < emissions.length; t++) {
    tables[t] = scoreTable(previous, emissions[t], transitions);
    previous = tags.map((to) => merge(tables[t].map((row) => row[to])));
  }

  let arriving = softmax(tags.map((tag) => previous[tag] + end[tag])); // the gradient at `previous`
  const grads = { emissions: [], transitions: tags.map(() => tags.map(() => 0)), end: [...arriving] };
  for (let t = emissions.length - 1; t > 0; t--) {
    grads.emissions[t] = [...arriving]; // a column's sum, since its shares add up to 1
    const cells = backwardStep(tables[t], arriving);
    for (const from of tags) for (const to of tags) grads.transitions[from][to] += cells[from][to];
    arriving = cells.map((row) => row.reduce((sum, cell) => sum + cell, 0));
  }
  grads.emissions[0] = [...arriving];
  grads.start = [...arriving];
  return grads;
}

/** Part two. The gradient of the loss for the correct tags gold[words], in the same form. Call logZGradients first. */
export function lossGradients(crf, gold) {
  const grads = logZGradients(crf);
  const minusGold = (row, tag) => {
    row[tag] -= 1;
  };
  minusGold(grads.start, gold[0]);
  minusGold(grads.end, gold.at(-1));
  gold.forEach((tag, t) => {
    minusGold(grads.emissions[t], tag);
    if (t > 0) minusGold(grads.transitions[gold[t - 1]], tag);
  });
  return grads;
}
