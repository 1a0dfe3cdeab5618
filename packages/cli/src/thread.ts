// What runs on a worker thread: tagging, if it was started with a model, and otherwise work for `train` or `crossValidate`.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Tagger } from "@backtag/toolkit";
import { workerHandler } from "@backtag/toolkit/internal";
import { createBirpc } from "birpc";
import { taggingTasks } from "./tag/tasks.js";

const port = parentPort as MessagePort;
const tasks = workerData ? taggingTasks(Tagger.load(workerData.bytes), workerData.pins) : { train: workerHandler() };
createBirpc(tasks, { post: (message) => port.postMessage(message), on: (listener) => port.on("message", listener) });
