// The transformer block of src/ops/cases.ts, forward and backward, on another library's WebAssembly backend:
//   block.js tfjs|jax BATCH TIME WIDTH HEADS INNER SECONDS
import { createRequire } from "node:module";
import { resolve } from "node:path";

const load = createRequire(resolve(process.env.BACKTAG_PEERS ?? ".", "js/package.json"));
const [batch, time, width, heads, inner, seconds] = process.argv.slice(3).map(Number);
const [tokens, headShape, scale] = [batch * time, [batch, time, heads, width / heads], Math.sqrt(heads / width)];
const SWAP = [0, 2, 1, 3];

/** The input, then a weight and a bias for each of six linear layers and two layer norms. */
const arrays = [
  [tokens, width],
  ...[...new Array(4).fill([width, width]), [width, inner], [inner, width]].flatMap((shape) => [shape, [shape[1]]]),
  ...new Array(4).fill([width]),
].map((shape) => ({
  shape,
  data: Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => 0.1 * Math.sin(i * i)),
}));

async function inTensorFlow() {
  const tf = load("@tensorflow/tfjs");
  load("@tensorflow/tfjs-backend-wasm").setThreadsCount(1);
  tf.enableProdMode();
  if (!(await tf.setBackend("wasm"))) throw new Error("the wasm backend did not start");
  // Only a product of matrices without transposes reaches XNNPACK, so this gradient makes the transposes itself.
  const times = tf.customGrad((x, w, save) => {
    save([x, w]);
    return {
      value: tf.matMul(x, w),
      gradFunc: (g, [x, w]) => [tf.matMul(g, tf.transpose(w)), tf.matMul(tf.transpose(x), g)],
    };
  });
  const gradients = tf.grads((x, ...weights) => {
    const linear = (i, h) => tf.add(times(h, weights[2 * i]), weights[2 * i + 1]);
    const norm = (i, h) => {
      const centred = tf.sub(h, tf.mean(h, -1, true));
      const unit = tf.mul(centred, tf.rsqrt(tf.add(tf.mean(tf.square(centred), -1, true), 1e-5)));
      return tf.add(tf.mul(unit, weights[2 * i]), weights[2 * i + 1]);
    };
    const gelu = (h) => tf.mul(tf.mul(h, 0.5), tf.add(tf.erf(tf.mul(h, Math.SQRT1_2)), 1));
    const [query, key, value] = [0, 1, 2].map((i) => tf.transpose(tf.reshape(linear(i, x), headShape), SWAP));
    const attended = tf.matMul(tf.softmax(tf.mul(tf.matMul(query, key, false, true), scale)), value);
    const middle = norm(6, tf.add(x, linear(3, tf.reshape(tf.transpose(attended, SWAP), x.shape))));
    return tf.sum(norm(7, tf.add(middle, linear(5, gelu(linear(4, middle))))));
  });
  const inputs = arrays.map(({ data, shape }) => tf.tensor(data, shape));
  return { name: `TensorFlow.js ${tf.version_core}`, step: () => tf.tidy(() => gradients(inputs)[0].dataSync()[0]) };
}

/** Each use of an array consumes it, so `.ref` marks every use but the last. */
async function inJax() {
  const { defaultDevice, grad, init, jit, nn, numpy: np } = load("@jax-js/jax");
  await init("wasm");
  defaultDevice("wasm");
  const gradients = jit(
    grad(([x, ...weights]) => {
      const linear = (i, h) => np.matmul(h, weights[2 * i]).add(weights[2 * i + 1]);
      const norm = (i, h) =>
        nn
          .standardize(h, -1)
          .mul(weights[2 * i])
          .add(weights[2 * i + 1]);
      const [query, key, value] = [0, 1, 2].map((i) => linear(i, x.ref).reshape(headShape).transpose(SWAP));
      const attended = np.matmul(nn.softmax(np.matmul(query, key.transpose([0, 1, 3, 2])).mul(scale)), value);
      const middle = norm(6, x.add(linear(3, attended.transpose(SWAP).reshape([tokens, width]))));
      const widened = nn.gelu(linear(4, middle.ref), { approximate: false });
      return norm(7, middle.add(linear(5, widened))).sum();
    }),
  );
  const inputs = arrays.map(({ data, shape }) => np.array(data).reshape(shape));
  // Work is lazy, so every gradient must be read.
  return { name: "jax-js", step: () => gradients(inputs.map((x) => x.ref)).map((g) => g.dataSync()[0])[0] };
}

const { name, step } = await (process.argv[2] === "tfjs" ? inTensorFlow() : inJax());
if (!Number.isFinite(step())) throw new Error("the gradient is not finite");
const times = [];
for (const stop = performance.now() + 1000 * seconds; performance.now() < stop || times.length < 3; ) {
  const began = performance.now();
  step();
  times.push(performance.now() - began);
}
console.log(JSON.stringify({ name, milliseconds: times.sort((a, b) => a - b)[times.length >> 1] }));
