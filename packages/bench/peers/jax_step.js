// The fixed training step in jax-js, compiled whole for its WebAssembly backend: jax_step.js [--batch 32] [--seconds 3]
// Each use of an array consumes it, so `.ref` marks every use but the last.
import * as fixed from "./fixed_step.js";

const { BATCH, BETA1, BETA2, EPS, SIZE, TIME, TOKENS } = fixed;
const { defaultDevice, init, jit, nn, numpy: np, valueAndGrad } = fixed.load("@jax-js/jax");
await init("wasm");
defaultDevice("wasm");

function lstm(x, [input, recurrent, bias], reverse) {
  const projected = np.split(np.matmul(x, input).add(bias), TIME);
  const hiddens = [];
  let hidden;
  let cell;
  for (let n = 0; n < TIME; n++) {
    const t = reverse ? TIME - 1 - n : n;
    const [i, f, g, o] = np.split(hidden ? projected[t].add(np.matmul(hidden.ref, recurrent.ref)) : projected[t], 4, 1);
    const written = nn.sigmoid(i).mul(np.tanh(g));
    if (!cell) f.dispose();
    cell = cell ? nn.sigmoid(f).mul(cell).add(written) : written;
    hidden = nn.sigmoid(o).mul(np.tanh(cell.ref));
    hiddens[t] = hidden;
  }
  cell.dispose();
  recurrent.dispose();
  return np.concatenate(hiddens);
}

/** The forward algorithm on scaled probabilities, which makes each step one matrix product. */
function logPartition(emissions, transitions, start, end) {
  const [first, ...rest] = np.split(np.exp(emissions), TIME);
  const moves = np.exp(transitions);
  const totals = [];
  let previous = first.mul(np.exp(start));
  for (const obs of rest) {
    totals.push(previous.ref.sum(1, { keepdims: true }));
    previous = np.matmul(previous.div(totals.at(-1).ref), moves.ref).mul(obs);
  }
  moves.dispose();
  totals.push(previous.mul(np.exp(end)).sum(1, { keepdims: true }));
  return np.log(np.concatenate(totals)).sum();
}

function loss([x, ...weights], gold) {
  const [output, bias, ...crf] = weights.slice(6);
  const states = np.concatenate([lstm(x.ref, weights.slice(0, 3), false), lstm(x, weights.slice(3, 6), true)], 1);
  const scores = [np.matmul(states, output).add(bias), ...crf]; // the first is [TOKENS, TAGS]
  const goldScore = scores.map((score, i) => score.ref.mul(gold[i]).sum()).reduce((a, b) => a.add(b));
  return logPartition(...scores)
    .sub(goldScore)
    .div(BATCH);
}

const step = jit((x, state, gold, stepSize) => {
  const [value, [rows, ...gradients]] = valueAndGrad(loss)([x, ...state.map(([weight]) => weight.ref)], gold);
  const next = state.map(([weight, oldMean, oldSquare], i) => {
    const mean = oldMean.mul(BETA1).add(gradients[i].ref.mul(1 - BETA1));
    const square = oldSquare.mul(BETA2).add(np.square(gradients[i]).mul(1 - BETA2));
    return [weight.sub(mean.ref.mul(stepSize.ref).div(np.sqrt(square.ref).add(EPS))), mean, square];
  });
  stepSize.dispose();
  return [value, rows, next];
});

const toArray = ({ data, shape }) => np.array(data, { shape });
const gold = fixed.goldCounts.map(toArray);
let state = fixed.weights.map((weight) => [toArray(weight), np.zeros(weight.shape), np.zeros(weight.shape)]);

fixed.timeSteps("jax-js 0.1.25", (count) => {
  const x = toArray({ data: fixed.lookUp(), shape: [TOKENS, SIZE] });
  const counts = gold.map((count) => count.ref);
  const [value, rows, next] = step(x, state, counts, np.array(fixed.stepSize(count)));
  state = next;
  fixed.updateRows(rows.dataSync(), count);
  return value.item();
});
