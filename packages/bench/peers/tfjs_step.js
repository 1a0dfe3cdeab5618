// The fixed training step in TensorFlow.js, on its WebAssembly SIMD backend: tfjs_step.js [--batch 32] [--seconds 3]
import * as fixed from "./fixed_step.js";

const { BATCH, BETA1, BETA2, EPS, SIZE, TIME, TOKENS } = fixed;
const tf = fixed.load("@tensorflow/tfjs");
fixed.load("@tensorflow/tfjs-backend-wasm").setThreadsCount(1);
tf.enableProdMode();
if (!(await tf.setBackend("wasm"))) throw new Error("the wasm backend did not start");

/**
 * x ↦ x · weight. Only a product without transposes reaches XNNPACK, and the built-in gradient asks for transposes,
 * so this one makes them itself: the weight's once, however often it is used.
 */
function times(weight) {
  let transposed;
  const product = tf.customGrad((x, w, save) => {
    save([x, w]);
    const gradFunc = (g, [x, w]) => {
      transposed ??= tf.keep(tf.transpose(w));
      kept.add(transposed);
      return [tf.matMul(g, transposed), tf.matMul(tf.transpose(x), g)];
    };
    return { value: tf.matMul(x, w), gradFunc };
  });
  return (x) => product(x, weight);
}
const kept = new Set();

/** Broadcasting is slow on this backend, and a product with ones is fast. */
const ones = tf.ones([TOKENS, 1]);
const repeated = (bias) => times(tf.reshape(bias, [1, -1]))(ones);
const steps = (rows) => tf.split(rows, TIME);

function lstm(x, [input, recurrent, bias], reverse) {
  const projected = steps(tf.add(times(input)(x), repeated(bias)));
  const recur = times(recurrent);
  const hiddens = [];
  let hidden;
  let cell;
  for (let n = 0; n < TIME; n++) {
    const t = reverse ? TIME - 1 - n : n;
    const [i, f, g, o] = tf.split(hidden ? tf.add(projected[t], recur(hidden)) : projected[t], 4, 1);
    const written = tf.mul(tf.sigmoid(i), tf.tanh(g));
    cell = cell ? tf.add(tf.mul(tf.sigmoid(f), cell), written) : written;
    hidden = tf.mul(tf.sigmoid(o), tf.tanh(cell));
    hiddens[t] = hidden;
  }
  return tf.concat(hiddens);
}

/** The forward algorithm on scaled probabilities, which makes each step one matrix product. */
function logPartition(emissions, transitions, start, end) {
  const [first, ...rest] = steps(tf.exp(emissions));
  const move = times(tf.exp(transitions));
  const totals = [];
  let previous = tf.mul(first, tf.exp(start));
  for (const obs of rest) {
    totals.push(tf.sum(previous, 1, true));
    previous = tf.mul(move(tf.div(previous, totals.at(-1))), obs);
  }
  totals.push(tf.sum(tf.mul(previous, tf.exp(end)), 1, true));
  return tf.sum(tf.log(tf.concat(totals)));
}

const gold = fixed.goldCounts.map(({ data, shape }) => tf.tensor(data, shape));

function loss(x, ...weights) {
  const [output, bias, ...crf] = weights.slice(6);
  const states = tf.concat([lstm(x, weights.slice(0, 3), false), lstm(x, weights.slice(3, 6), true)], 1);
  const scores = [tf.add(times(output)(states), repeated(bias)), ...crf]; // the first is [TOKENS, TAGS]
  const goldScore = tf.addN(scores.map((score, i) => tf.sum(tf.mul(score, gold[i]))));
  return tf.div(tf.sub(logPartition(...scores), goldScore), BATCH);
}

const weights = fixed.weights.map(({ data, shape }, i) => tf.variable(tf.tensor(data, shape), true, `w${i}`));
const adam = tf.train.adam(fixed.LR, BETA1, BETA2, EPS);

fixed.timeSteps(`TensorFlow.js ${tf.version_core}`, (count) =>
  tf.tidy(() => {
    const { value, grads } = tf.valueAndGrads(loss)([tf.tensor(fixed.lookUp(), [TOKENS, SIZE]), ...weights]);
    adam.applyGradients(weights.map(({ name }, i) => ({ name, tensor: grads[i + 1] })));
    fixed.updateRows(grads[0].dataSync(), count);
    tf.dispose([...kept]);
    kept.clear();
    return value.dataSync()[0];
  }),
);
