// What runs on a worker thread: shards of a batch or whole models to train or, if it was started with a model, tagging.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Tagger } from "@backtag/ner";
import { workerHandler } from "@backtag/ner/internal";
import { createBirpc } from "birpc";
import { taggingTasks } from "./tag/tasks.js";

const port = parentPort as MessagePort;
const tasks = workerData ? taggingTasks(Tagger.load(workerData.bytes), workerData.pins) : { train: workerHandler() };
createBirpc(tasks, { post: (message) => port.postMessage(message), on: (listener) => port.on("message", listener) });
