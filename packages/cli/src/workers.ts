// `backtag/workers`: Node's worker threads, in the form that `train` takes.
import type { TrainingWorker } from "@backtag/toolkit";
import { startThread } from "./threads/start.js";

/** A thread that shares the work of `train`. It serves one run at a time, and keeps no process alive while it is idle. */
export interface WorkerThread extends TrainingWorker {
  /** Ends the thread and frees its memory. */
  close(): Promise<void>;
}

/** Starts `count` threads for the `workers` option of `train`. The calling thread works too, so 3 fill four cores. */
export function startWorkers(count: number): WorkerThread[] {
  if (!Number.isInteger(count) || count < 0) throw new RangeError(`startWorkers takes a whole number, not ${count}`);
  return Array.from({ length: count }, () => {
    const { tasks, close } = startThread<{ train(message: unknown): unknown }>();
    return { request: tasks.train, close };
  });
}
