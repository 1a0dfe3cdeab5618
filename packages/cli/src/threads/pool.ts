import { withThreads } from "@backtag/autograd";
import type { Tagger } from "@backtag/toolkit";
import type { LoadedModel } from "../io/models.js";
import type { Pins } from "../io/names.js";
import { type TaggingTasks, taggingTasks } from "../tag/tasks.js";
import { startWorkers, type WorkerThread } from "../workers.js";
import { startThread, type Thread } from "./start.js";

/** Starts workers that divide a transformer's matrix products, since it is too large to copy. Other models get none. */
export function startKernelWorkers(tagger: Tagger, threads: number): WorkerThread[] {
  return startWorkers(tagger.description.pretrained ? threads - 1 : 0);
}

/**
 * Threads that tag with one model. For a transformer they divide the kernels' work. Otherwise they take batches in
 * turn, and each thread is started when its first turn comes.
 */
export class TaggerPool {
  private readonly workers: Thread<TaggingTasks>[] = [];
  private readonly kernelWorkers: WorkerThread[];
  private turns = 0;

  constructor(
    private readonly model: LoadedModel,
    mostThreads: number,
    private readonly pins?: Pins,
  ) {
    this.kernelWorkers = startKernelWorkers(model.tagger, mostThreads);
  }

  /** Picks the next of `threads` threads. The main thread comes last, so that the workers are busy while it tags. */
  next(threads: number): TaggingTasks | Thread<TaggingTasks>["tasks"] {
    const here = taggingTasks(this.model.tagger, this.pins);
    if (this.kernelWorkers.length > 0) {
      return {
        tag: (batch) => withThreads(this.kernelWorkers, () => here.tag(batch)),
        guess: (...given) => withThreads(this.kernelWorkers, () => here.guess(...given)),
      };
    }
    const turn = threads === 1 ? 0 : this.turns++ % threads;
    if (turn === threads - 1) return here;
    this.workers[turn] ??= startThread({ bytes: this.model.bytes, pins: this.pins });
    return this.workers[turn].tasks;
  }
}
