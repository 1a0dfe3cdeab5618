// A batch's gradient, worked out in shards that may run on other threads. Each shard has its own random stream, and
// the shards are added in a fixed order, so the result does not depend on which thread is quicker.
import { mul, Random, Tensor } from "@backtag/autograd";
import { accumulate, type FloatArray, isSparse } from "@backtag/autograd/internal";
import type { Description } from "../model/description.js";
import { Model } from "../model/model.js";
import type { Noise } from "../model/scorer.js";
import type { Sentence } from "../sentence.js";

/** Another thread. `request` must bring the message to a `workerHandler()` there, and resolve to its `reply`. */
export interface TrainingWorker {
  request(message: unknown): Promise<unknown>;
}

interface Shard {
  /** Which sentences. */
  indices: number[];
  seed: string;
  /** One over the size of the whole batch. */
  scale: number;
}

/** A tensor as it travels between threads. With `rows`, it is a sparse gradient. */
interface Parcel {
  data: FloatArray;
  shape: readonly number[];
  rows?: Int32Array;
}

type Message = { description: Description; weights: Map<string, Parcel>; sentences: readonly Sentence[] } | Shard;
type Reply = { loss: number; gradients: (Parcel | null)[] };

/** One thread's view of the model and the training set. */
class Replica {
  readonly parameters: Tensor[];
  private readonly counts: Noise["counts"];

  constructor(
    private readonly model: Model,
    private readonly sentences: readonly Sentence[],
  ) {
    this.parameters = model.parameters();
    this.counts = new Map(model.members.flatMap(({ scorer }) => [...scorer.count(sentences)]));
  }

  /** Adds the shard's gradient to the parameters, and returns its loss. */
  backpropagate({ indices, seed, scale }: Shard): number {
    const sentences = indices.map((index) => this.sentences[index]);
    const loss = this.model.loss(sentences, { random: new Random(seed), counts: this.counts });
    mul(loss, scale).backward();
    return loss.item();
  }
}

/** Makes the function that answers a `TrainingWorker`'s messages on its own thread. `transfer` need not be copied. */
export function workerHandler(): (message: unknown) => { reply: unknown; transfer: ArrayBuffer[] } {
  let replica: Replica;
  return (received) => {
    const message = received as Message;
    if ("description" in message) {
      const weights = new Map([...message.weights].map(([name, { data, shape }]) => [name, new Tensor(data, shape)]));
      replica = new Replica(Model.withWeights(message.description, weights), message.sentences);
      return { reply: null, transfer: [] };
    }
    const loss = replica.backpropagate(message);
    const gradients = replica.parameters.map((parameter): Parcel | null => {
      const { gradient } = parameter;
      parameter.grad = null;
      if (!gradient) return null;
      const { data, shape } = isSparse(gradient) ? gradient.values : gradient;
      return { data, shape, rows: isSparse(gradient) ? gradient.rows : undefined };
    });
    const buffers = new Set(gradients.flatMap((parcel) => (parcel ? [parcel.data.buffer as ArrayBuffer] : [])));
    return { reply: { loss, gradients } satisfies Reply, transfer: [...buffers] };
  };
}

/** Leaves the gradient of a batch's mean loss on the model's parameters, and returns the summed loss. */
export type Backpropagate = (batch: number[], seed: string) => Promise<number>;

export async function shareOut(
  model: Model,
  sentences: readonly Sentence[],
  shardCount: number,
  allWorkers: readonly TrainingWorker[],
): Promise<Backpropagate> {
  const workers = allWorkers.slice(0, shardCount - 1);
  const weights = new Map<string, Parcel>();
  for (const [name, { storage, shape }] of workers.length > 0 ? model.namedParameters() : []) {
    // In shared memory, every thread sees each update at no cost.
    const data = new Float32Array(new SharedArrayBuffer(storage.data.byteLength));
    data.set(storage.data);
    storage.data = data;
    weights.set(name, { data, shape });
  }
  const ready = Promise.all(
    workers.map((worker) => worker.request({ description: model.description, weights, sentences })),
  );
  const own = new Replica(model, sentences);
  await ready;

  return async (batch, seed) => {
    const [first, ...others] = Array.from({ length: Math.min(shardCount, batch.length) }, (_, shard) => ({
      indices: batch.filter((_, i) => i % shardCount === shard),
      seed: `${seed} shard ${shard}`,
      scale: 1 / batch.length,
    }));
    // A run that is resumed with fewer threads keeps its shards, and so its result.
    if (workers.length === 0) return [first, ...others].reduce((loss, shard) => loss + own.backpropagate(shard), 0);

    const requests = others.map((shard, i) => workers[i % workers.length].request(shard) as Promise<Reply>);
    const [ownLoss, ...replies] = await Promise.all([(async () => own.backpropagate(first))(), ...requests]);
    for (const { gradients } of replies) {
      gradients.forEach((parcel, i) => {
        if (!parcel) return;
        const values = new Tensor(parcel.data, parcel.shape);
        accumulate(own.parameters[i], parcel.rows ? { rows: parcel.rows, values } : values);
      });
    }
    return replies.reduce((loss, reply) => loss + reply.loss, ownLoss);
  };
}
