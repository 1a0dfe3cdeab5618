// Starting a worker thread, and calling the functions that thread.ts offers on it.
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import type { Pins } from "../io/names.js";

export const DEFAULT_THREADS: number = Math.min(4, availableParallelism());

export interface Thread<Tasks extends object> {
  /** A call throws what the function threw, or else that the thread has died. */
  tasks: BirpcReturn<Tasks>;
  close(): Promise<void>;
}

/** Starts a thread that tags with `model`, or trains if none is given. An idle thread does not keep the process alive. */
export function startThread<Tasks extends object>(model?: { bytes: Uint8Array; pins?: Pins }): Thread<Tasks> {
  const script = new URL("./thread.js", import.meta.url);
  if (!existsSync(script)) {
    throw new Error("backtag/workers runs a script beside it, so keep it out of a bundle: --external:backtag/workers");
  }
  // The parent's own flags, such as --eval, are not meant for that script.
  const worker = new Worker(script, { execArgv: [], workerData: model });
  let failure: Error | undefined;
  let unanswered = 0;
  const tasks = createBirpc<Tasks>(
    {},
    {
      post: (message) => worker.postMessage(message),
      // birpc would await a result, and so send the first call only after this thread had finished its own work.
      on: (listener) => void worker.on("message", listener),
      timeout: -1,
      async onRequest(_, send) {
        if (failure) throw failure;
        if (unanswered++ === 0) worker.ref();
        // After a failure it stays referenced, so that the process lives until `close` has finished.
        await send().finally(() => --unanswered === 0 && !failure && worker.unref());
      },
    },
  );
  const fail = (cause: string): void => {
    failure ??= new Error(`a worker thread failed: ${cause}`);
    tasks.$rejectPendingCalls(({ reject }) => reject(failure));
  };
  for (const event of ["error", "messageerror"]) worker.on(event, (error: Error) => fail(error.message));
  worker.on("exit", (code) => fail(`it exited with code ${code}`)).unref();
  const close = async (): Promise<void> => {
    fail("it has been closed");
    await worker.terminate();
  };
  return { tasks, close };
}
