// What runs on a worker thread: tagging, if it was started with a model, and otherwise work for `train`, `crossValidate` or `label`.
import v8 from "node:v8";
import { runInNewContext } from "node:vm";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Tagger } from "@backtag/toolkit";
import { workerHandler } from "@backtag/toolkit/internal";
import { createBirpc } from "birpc";
import { taggingTasks } from "./tag/tasks.js";

/** Before a request, the thread collects its garbage if the process has grown by this much. */
const BYTES_BETWEEN_COLLECTIONS = 32e6;
let leastBytes = process.memoryUsage.rss();

/**
 * A thread that only runs kernels makes almost no garbage, so V8 would never collect it. The thread would then keep the
 * shared memory of every run that it has served.
 */
function releaseMemory(): void {
  leastBytes = Math.min(leastBytes, process.memoryUsage.rss());
  if (process.versions.bun || process.memoryUsage.rss() < leastBytes + BYTES_BETWEEN_COLLECTIONS) return;
  v8.setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  leastBytes = process.memoryUsage.rss();
}

const handle = workerHandler();
function train(message: unknown): unknown {
  releaseMemory();
  return handle(message);
}

const callLearner: typeof import("./label/tasks.js").callLearner = async (...given) =>
  (await import("./label/tasks.js")).callLearner(...given);

const port = parentPort as MessagePort;
const tasks = workerData ? taggingTasks(Tagger.load(workerData.bytes), workerData.pins) : { train, callLearner };
createBirpc(tasks, { post: (message) => port.postMessage(message), on: (listener) => port.on("message", listener) });
