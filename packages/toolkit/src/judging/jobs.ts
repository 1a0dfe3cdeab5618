// Sends the independent models of a cross-validation to workers, and trains them there.
import { type Backend, serveKernels, withBackend } from "@backtag/autograd";
import { currentBackend } from "@backtag/autograd/internal";
import { InputError, type Sentence } from "@backtag/corpus";
import { Tagger } from "../tagger.js";
import { train } from "../train.js";
import type { TrainingWorker, TrainOptions } from "../training/options.js";

/** `train`, on this thread or on another. */
export type Trainer = (sentences: readonly Sentence[], options: TrainOptions) => Promise<Tagger>;

/** A model to train. A tagger is sent between threads as its file. */
interface Job {
  sentences: readonly Sentence[];
  options: TrainOptions;
  from?: Uint8Array;
  backend: Backend;
}

/** The model's file, or the message of an `InputError`, since an error loses its class between threads. */
type Outcome = Uint8Array | string;

/** A trainer that uses a worker. When `signal` is aborted, the worker is told to stop, and is not waited for. */
export function trainerOn(worker: TrainingWorker, signal: AbortSignal): Trainer {
  const stopped = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  // The message null stops the worker's job. Its error is ignored, since a worker that has failed has no job.
  stopped.catch(() => worker.request(null)).catch(() => {});
  return async (sentences, { from, signal, onStart, onEncode, onStep, onEpoch, ...options }) => {
    signal?.throwIfAborted();
    const job: Job = { sentences, options, from: from?.save(), backend: currentBackend() };
    const outcome = (await Promise.race([worker.request(job), stopped])) as Outcome;
    if (typeof outcome === "string") throw new InputError(outcome);
    return Tagger.load(outcome);
  };
}

/** Makes the function that answers on a worker's thread. A message is work for the kernels, a job, or null to stop a job. */
export function workerHandler(): (message: unknown) => Promise<Outcome | undefined> {
  let stop: AbortController | undefined;
  return async (message) => {
    if (message === null) stop?.abort();
    if (message === null || serveKernels(message)) return undefined;
    const { sentences, options, from, backend } = message as Job;
    stop = new AbortController();
    const { signal } = stop;
    try {
      const all = { ...options, from: from && Tagger.load(from), signal };
      return (await withBackend(backend, () => train(sentences, all))).save();
    } catch (error) {
      if (error instanceof InputError) return error.message;
      throw error;
    }
  };
}
