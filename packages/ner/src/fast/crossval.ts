// Joins cross-validation to the fast trainer. Its models are independent, so each thread trains whole ones.
import { currentBackend } from "@backtag/autograd/fast";
import { InputError } from "@backtag/corpus";
import {
  type CrossValidation,
  type CrossValidationOptions,
  crossValidateWith,
  type Trainer,
} from "../judging/crossval.js";
import type { Labelled } from "../labelled.js";
import { Tagger } from "../tagger.js";
import type { TrainingWorker } from "../training/options.js";
import { train, withWorkers } from "./training.js";
import type { Job, Outcome } from "./worker.js";

/** Scores `train` on labelled sentences with no test set, and finds the labels that are most likely wrong. */
export async function crossValidate(
  sentences: readonly Labelled[],
  options: CrossValidationOptions = {},
): Promise<CrossValidation> {
  const { workers = [], encoder = options.from?.description.Encoder, signal } = options;
  // `train` says why an own encoder can have no workers.
  if (workers.length === 0 || encoder) return crossValidateWith([train], sentences, options);
  // When one thread fails, this one stops too.
  const over = new AbortController();
  signal?.throwIfAborted();
  signal?.addEventListener("abort", () => over.abort(signal.reason), { signal: over.signal });
  const alone = { ...options, workers: [], signal: over.signal };
  const stopped = new Promise((_, reject) => over.signal.addEventListener("abort", () => reject(over.signal.reason)));
  stopped.catch(() => {});
  const trainers = [train, ...workers.map((worker) => trainerOn(worker, stopped))];
  return withWorkers(workers, () => crossValidateWith(trainers, sentences, alone)).finally(() => over.abort());
}

function trainerOn(worker: TrainingWorker, stopped: Promise<unknown>): Trainer {
  return async (sentences, { from, signal, onStart, onStep, onEpoch, ...options }) => {
    const job: Job = { sentences, options, from: from?.save(), backend: currentBackend() };
    const outcome = (await Promise.race([worker.request(job), stopped])) as Outcome;
    if (typeof outcome === "string") throw new InputError(outcome);
    return Tagger.load(outcome);
  };
}
