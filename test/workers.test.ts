import { spawnSync } from "node:child_process";
import { Worker } from "node:worker_threads";
import { expect, test, vi } from "vitest";
import { startWorkers } from "../dist/command/workers.js";

/** What a program prints, if it ends by itself. A request that is no part of a run is answered with an error. */
function outputOf(program: string) {
  const source = `import { startWorkers } from "backtag/workers";
    const [worker] = startWorkers(2);
    const ask = () => worker.request({}).catch(({ message }) => console.log(message));
    ${program}`;
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["--expose-gc", "--input-type=module", "--eval", source],
    {
      encoding: "utf8",
      timeout: 120_000,
    },
  );
  expect(status, stderr).toBe(0);
  return stdout.trimEnd().split("\n");
}

test("a program waits for a worker's answers, and not for an idle worker", () => {
  const answer = expect.not.stringContaining("a worker thread failed");
  expect(outputOf("await Promise.all([ask(), ask()]); await ask();")).toEqual([answer, answer, answer]);
});

test("closing a worker rejects the request under way and every later one, and finishes", () => {
  const closed = "a worker thread failed: it has been closed";
  expect(outputOf('ask(); await worker.close(); await ask(); console.log("end");')).toEqual([closed, closed, "end"]);
});

test("a request is sent before it returns, so the worker does not wait for this thread's share", async () => {
  const post = vi.spyOn(Worker.prototype, "postMessage");
  const [worker] = startWorkers(1);
  const answer = worker.request({});
  expect(post).toHaveBeenCalledOnce();
  await Promise.allSettled([answer, worker.close()]);
});

const TRAINING = `import { Embedding, Linear, Module } from "backtag/autograd";
  import { train } from "backtag/ner";
  const tokens = "we met Ines in the old town".split(" ");
  const sentences = Array(64).fill({ tokens, spans: [{ type: "PER", start: 2, end: 3 }] });`;

test("an encoder of one's own trains on workers, to the same bytes", () => {
  const program = `${TRAINING}
    class Own extends Module {
      constructor({ tags }) {
        super();
        this.table = this.register("table", new Embedding({ numEmbeddings: 9, embeddingDim: 256 }));
        this.hidden = this.register("hidden", new Linear({ inFeatures: 256, outFeatures: 256 }));
        this.output = this.register("output", new Linear({ inFeatures: 256, outFeatures: tags.length }));
      }
      forward(batch) {
        const ids = batch.flatMap(({ tokens }) => tokens.map(({ length }) => length));
        return this.output.forward(this.hidden.forward(this.table.forward(ids)));
      }
    }
    const saved = async (workers) => Buffer.from((await train(sentences, { encoder: Own, epochs: 8, workers })).save());
    console.log((await saved([worker])).equals(await saved([])));`;
  expect(outputOf(program)).toEqual(["true"]);
});

test("a worker that serves many runs does not keep their memory", () => {
  // Each run has about 4 MB of weights and optimiser state, so 60 runs that were kept would add over 200 MB.
  const program = `${TRAINING}
    for (let run = 1; run <= 80; run++) {
      await train(sentences.slice(0, 4), { epochs: 1, hiddenSize: 150, workers: [worker] });
      if (run % 10 === 0) gc();
      await new Promise(setImmediate);
      if (run === 20 || run === 80) console.log(process.memoryUsage.rss() / 1e6);
    }`;
  const [early, late] = outputOf(program).map(Number);
  expect(late - early).toBeLessThan(80);
});
