// The other end of a `TrainingWorker`. It is given shards of another thread's batches, or whole models to train.
import { type Backend, withBackend } from "@backtag/autograd/fast";
import { InputError, type Sentence } from "@backtag/corpus";
import { Tagger } from "../tagger.js";
import type { TrainOptions } from "../training/options.js";
import { type SetUp, type Shard, shardTaker } from "./threads.js";
import { train } from "./training.js";

/** A model to train. Taggers travel as their files. */
export interface Job {
  sentences: readonly Sentence[];
  options: TrainOptions;
  from?: Uint8Array;
  backend: Backend;
}

/** The model's file, or the message of an `InputError`, since an error loses its class between threads. */
export type Outcome = Uint8Array | string;

/** Makes the function that answers a worker's messages on its own thread. */
export function workerHandler(): (message: unknown) => unknown {
  let takeShard: ReturnType<typeof shardTaker> | undefined;
  let stop = new AbortController();
  return (received) => {
    const message = received as SetUp | Shard | Job | null;
    if (message === null) {
      // The run is over, and its heap can go.
      stop.abort();
      [takeShard, stop] = [undefined, new AbortController()];
    } else if ("indices" in message) return withBackend(message.backend, () => takeShard?.(message));
    else if ("memory" in message) takeShard = shardTaker(message);
    else return withBackend(message.backend, () => trainWhole(message, stop.signal));
    return null;
  };
}

async function trainWhole({ sentences, options, from }: Job, signal: AbortSignal): Promise<Outcome> {
  try {
    return (await train(sentences, { ...options, from: from && Tagger.load(from), signal })).save();
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
