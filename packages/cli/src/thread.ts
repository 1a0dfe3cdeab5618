// What runs on a worker thread: shards of a training batch, or tagging jobs.
import { type MessagePort, parentPort } from "node:worker_threads";
import { Tagger } from "@backtag/ner";
import { workerHandler } from "@backtag/ner/internal";
import { type Job, runJob } from "./tag/jobs.js";

const port = parentPort as MessagePort;
const handleTraining = workerHandler();
let tagger: Tagger;

function answer(message: { job?: Job; model?: Uint8Array }): unknown {
  if (!message.job) return handleTraining(message);
  if (message.model) tagger = Tagger.load(message.model);
  return runJob(tagger, message.job);
}

port.on("message", (message) => {
  try {
    port.postMessage({ reply: answer(message) });
  } catch (error) {
    // The same error as the main thread would have met, so it gets the same message.
    port.postMessage({ error });
  }
});
