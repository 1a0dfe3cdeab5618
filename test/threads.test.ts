// Real threads, on the built library.
import { Worker } from "node:worker_threads";
import { afterAll, expect, test } from "vitest";
import * as ag from "../dist/autograd.js";
import { Crf } from "../dist/crf.js";
import { BiLstm } from "../dist/lstm.js";

const SOURCE = `
  const { parentPort, workerData } = require("node:worker_threads");
  import(workerData).then(({ serveKernels }) => parentPort.on("message", (message) => parentPort.postMessage(serveKernels(message))));`;

const threads = [0, 1].map(
  () => new Worker(SOURCE, { eval: true, workerData: new URL("../dist/autograd.js", import.meta.url).href }),
);
const replies: Promise<unknown>[] = [];
const waiting = threads.map((thread) => {
  const resolvers: ((reply: unknown) => void)[] = [];
  thread.on("message", (reply) => resolvers.shift()?.(reply));
  return resolvers;
});
const workers = threads.map((thread, i) => ({
  request(message: unknown) {
    thread.postMessage(message);
    replies.push(new Promise((resolve) => waiting[i].push(resolve)));
    return replies[replies.length - 1];
  },
}));
afterAll(() => Promise.all(threads.map((thread) => thread.terminate())));

/** A network that is large enough for every kernel to be divided. It gives the bytes of its weights after some steps. */
function trained(around: typeof ag.withArena) {
  ag.manualSeed(1);
  const [batch, time, width] = [75, 83, 131];
  const table = new ag.Embedding({ numEmbeddings: 3000, embeddingDim: width });
  const lstm = new BiLstm({ inputSize: width, hiddenSize: 67 });
  const layer = new ag.Linear({ inFeatures: 134, outFeatures: 45 });
  const crf = new Crf({ tags: Array.from({ length: 45 }, (_, i) => `t${i}`) });
  const weights = [table, lstm, layer, crf].flatMap((part) => part.parameters());
  const adam = new ag.Adam(weights);
  const random = new ag.Random(1);
  for (let step = 0; step < 2; step++) {
    const draw = (limit: number) =>
      Array.from({ length: batch }, () => Array.from({ length: time }, () => random.int(limit)));
    const lengths = Array.from({ length: batch }, () => time - random.int(5));
    around(() => {
      const { output } = lstm.forward(ag.dropout(table.forward(draw(3000)), 0.1), lengths);
      const attention = ag.softmax(ag.matmul(output, ag.transpose(output)), 1);
      const mixed = ag.tanh(ag.add(ag.matmul(attention, output), ag.logsumexp(output, -1, { keepDim: true })));
      const doubles = ag.cast(mixed, "float64");
      const penalty = ag.mean(ag.matmul(ag.transpose(doubles), doubles));
      adam.zeroGrad();
      ag.add(crf.loss(layer.forward(mixed), draw(45), lengths), penalty).backward();
      ag.clipGradNorm(weights, 1);
      adam.step();
    });
  }
  return Buffer.concat(weights.map(({ data }) => new Uint8Array(data.slice().buffer))).toString("base64");
}

test.each([
  ["ordinary tensors", (step) => step()],
  ["an arena with rounding", (step) => ag.withArena(() => ag.withRounding(step))],
] as [string, typeof ag.withArena][])("with %s, one, two and three threads give the same bytes", async (_, around) => {
  const alone = trained(around);
  for (const count of [1, 2]) {
    replies.length = 0;
    expect(ag.withThreads(workers.slice(0, count), () => trained(around)) === alone).toBe(true);
    // Each worker was invited, and left again when the work had stopped.
    expect(replies.length).toBeGreaterThanOrEqual(count);
    expect(await Promise.all(replies)).not.toContain(false);
  }
});

const product = () => ag.sum(ag.matmul(ag.full([200, 200], 1), ag.full([200, 200], 1))).item();

test("a worker that never answers, or that runs on this very thread, holds nothing up", () => {
  const [silent, here] = [
    { request: () => new Promise(() => {}) },
    { request: async (message: unknown) => ag.serveKernels(message) },
  ];
  expect(ag.withThreads([silent, here], product)).toBe(8e6);
  expect(ag.serveKernels("another message")).toBe(false);
});

test("a worker's failure is thrown by the next call", async () => {
  const broken = { request: () => Promise.reject(new Error("the worker has ended")) };
  ag.withThreads([broken], () => ag.matmul(ag.full([200, 200], 1), ag.zeros([200, 200])));
  await new Promise(setImmediate);
  expect(() => ag.withThreads([broken], product)).toThrow("the worker has ended");
  expect(() => ag.withThreads(2 as never, product)).toThrow("withThreads takes a list of workers");
});
