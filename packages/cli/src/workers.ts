// `backtag/workers`: Node's worker threads, in the form that `train` takes.
import { Worker } from "node:worker_threads";
import type { TrainingWorker } from "@backtag/ner";

/** A thread that shares the work of `train`. It serves one run at a time, and keeps no process alive while it is idle. */
export interface WorkerThread extends TrainingWorker {
  /** Ends the thread and frees its memory. */
  close(): Promise<void>;
}

/** Starts `count` threads for the `workers` option of `train`. The calling thread works too, so 3 fill four cores. */
export function startWorkers(count: number): WorkerThread[] {
  if (!Number.isInteger(count) || count < 0) throw new RangeError(`startWorkers takes a whole number, not ${count}`);
  return Array.from({ length: count }, startWorker);
}

function startWorker(): WorkerThread {
  // The parent's own flags, such as --eval, are not meant for this script.
  const thread = new Worker(new URL("./thread.js", import.meta.url), { execArgv: [] });
  /** The thread answers in the order of the requests. */
  const waiting: { resolve(reply: unknown): void; reject(error: Error): void }[] = [];
  let failure: Error | undefined;
  const fail = (cause: string): void => {
    failure ??= new Error(`a worker thread failed: ${cause}`);
    for (const { reject } of waiting.splice(0)) reject(failure);
  };

  thread.on("message", ({ reply, error }) => {
    const request = waiting.shift();
    if (waiting.length === 0) thread.unref();
    if (error) request?.reject(error);
    else request?.resolve(reply);
  });
  thread.on("error", (error) => fail(error.message));
  thread.on("messageerror", (error) => fail(error.message));
  thread.on("exit", (code) => fail(`it exited with code ${code}`));
  thread.unref();

  return {
    request: (message) =>
      new Promise((resolve, reject) => {
        if (failure) throw failure;
        thread.postMessage(message);
        waiting.push({ resolve, reject });
        thread.ref();
      }),
    async close(): Promise<void> {
      fail("it has been closed");
      await thread.terminate();
    },
  };
}
