import { areWorkers } from "@backtag/autograd/internal";
import { InputError } from "@backtag/corpus";
import type { TrainingWorker } from "./options.js";

const busy = new WeakSet<TrainingWorker>();

/** Keeps the workers from other runs for as long as this one lasts. */
export async function reserveWorkers<Result>(
  workers: readonly TrainingWorker[],
  run: () => Promise<Result>,
): Promise<Result> {
  if (!areWorkers(workers)) {
    throw new InputError('workers must be the list that startWorkers(count) from "backtag/workers" returns');
  }
  if (workers.some((worker, i) => busy.has(worker) || workers.indexOf(worker) < i)) {
    throw new InputError("a worker serves one run at a time; wait for the other run, or start workers for each");
  }
  for (const worker of workers) busy.add(worker);
  try {
    return await run();
  } finally {
    for (const worker of workers) busy.delete(worker);
  }
}
