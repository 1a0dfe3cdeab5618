// What the JavaScript peers share: the shapes of `torch_peer.py step`, its batch, its embedding, and the clock.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

const { values } = parseArgs({ options: { batch: { type: "string" }, seconds: { type: "string" } } });
export const [VOCABULARY, SIZE, HIDDEN, TAGS, TIME] = [20_000, 100, 100, 17, 16];
export const BATCH = Number(values.batch ?? 32);
export const TOKENS = TIME * BATCH;
export const [LR, BETA1, BETA2, EPS] = [1e-3, 0.9, 0.999, 1e-8];

/** Loads a package from the peers folder. */
export const load = createRequire(resolve(process.env.BACKTAG_PEERS ?? ".", "js/package.json"));

let state = 1;
function random() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}

function weight(shape, bound) {
  const length = shape.reduce((a, b) => a * b);
  return { shape, data: Float32Array.from({ length }, () => bound * (2 * random() - 1)) };
}

const direction = () => [weight([SIZE, 4 * HIDDEN], 0.1), weight([HIDDEN, 4 * HIDDEN], 0.1), weight([4 * HIDDEN], 0.1)];

/** Input, recurrent and bias of each direction; the output layer and its bias; transitions, start and end. */
export const weights = [
  ...direction(),
  ...direction(),
  ...[weight([2 * HIDDEN, TAGS], 0.07), weight([TAGS], 0.07)],
  ...[weight([TAGS, TAGS], 0), weight([TAGS], 0), weight([TAGS], 0)],
];

// Time first: token t of sentence b is at t · BATCH + b.
const words = Array.from({ length: TOKENS }, () => Math.floor(random() * VOCABULARY));
const tags = Array.from({ length: TOKENS }, () => Math.floor(random() * TAGS));

/** How often the gold paths use each emission, transition, start and end. Their score is then four dot products. */
export const goldCounts = [[TOKENS, TAGS], [TAGS, TAGS], [TAGS], [TAGS]].map((shape) => weight(shape, 0));
tags.forEach((tag, i) => {
  const [emissions, transitions, start, end] = goldCounts.map(({ data }) => data);
  emissions[i * TAGS + tag]++;
  if (i < BATCH) start[tag]++;
  else transitions[tags[i - BATCH] * TAGS + tag]++;
  if (i >= TOKENS - BATCH) end[tag]++;
});

// Neither library has a sparse optimiser, and a dense one would cost more than all the rest of the step.
// So the embedding stays outside, in plain arrays, and the library sees only the rows that are used.
const table = weight([VOCABULARY, SIZE], 0.173).data;
const [mean, square] = [new Float32Array(table.length), new Float32Array(table.length)];

export function lookUp() {
  const rows = new Float32Array(TOKENS * SIZE);
  for (const [i, word] of words.entries()) rows.set(table.subarray(word * SIZE, (word + 1) * SIZE), i * SIZE);
  return rows;
}

export function stepSize(count) {
  return (LR * Math.sqrt(1 - BETA2 ** count)) / (1 - BETA1 ** count);
}

/** Sparse Adam, from the gradient of what `lookUp` gave. */
export function updateRows(gradient, count) {
  const firstUses = new Map();
  words.forEach((word, i) => {
    if (!firstUses.has(word)) firstUses.set(word, i);
    else for (let j = 0; j < SIZE; j++) gradient[firstUses.get(word) * SIZE + j] += gradient[i * SIZE + j];
  });
  const size = stepSize(count);
  for (const [word, i] of firstUses) {
    for (let j = 0, at = word * SIZE; j < SIZE; j++, at++) {
      const g = gradient[i * SIZE + j];
      mean[at] = BETA1 * mean[at] + (1 - BETA1) * g;
      square[at] = BETA2 * square[at] + (1 - BETA2) * g * g;
      table[at] -= (size * mean[at]) / (Math.sqrt(square[at]) + EPS);
    }
  }
}

/** Times `step`, which takes its number and returns the loss, and prints one line of JSON. Compiling is not timed. */
export function timeSteps(peer, step) {
  const losses = [step(1), step(2), step(3)];
  const times = [];
  const stop = performance.now() + 1000 * Number(values.seconds ?? 3);
  while (performance.now() < stop || times.length < 5) {
    const began = performance.now();
    losses.push(step(losses.length + 1));
    times.push((performance.now() - began) / 1000);
  }
  if (!(losses.at(-1) < losses[0])) throw new Error(`the loss did not fall: ${losses[0]}, then ${losses.at(-1)}`);
  const median = times.sort((a, b) => a - b)[times.length >> 1];
  console.log(JSON.stringify({ peer, tokens_per_s: Math.round(TOKENS / median), first_losses: losses.slice(0, 8) }));
}
