// The training step on several threads, as shards.ts divides it. Each shard of the batch has its own random stream, and
// the gradients are added in a fixed order, so the result does not depend on which thread is quicker.
import { type FloatArray, mul, Random, Tensor } from "@backtag/autograd";
import { ARENA_BYTES, Arena, type Backend, currentBackend, Heap, withRounding } from "@backtag/autograd/fast";
import { GradientSum, isSparse, leaveOnLeaves, mixInto, NotFiniteError } from "@backtag/autograd/internal";
import type { Sentence } from "@backtag/corpus";
import type { Description } from "../model/description.js";
import { type Member, Model } from "../model/model.js";
import type { Stepper } from "../training/epoch.js";
import type { Run } from "../training/prepare.js";
import { lossOf, update } from "../training/step.js";
import { varied } from "../training/vary.js";
import { keepLists } from "./lists.js";
import { joinPenalty } from "./penalty.js";
import { deal, planOf } from "./shards.js";

export interface Shard {
  /** Which sentences. */
  indices: number[];
  seed: string;
  /** One over the size of the whole batch. */
  scale: number;
  backend: Backend;
}

/** A tensor as it travels between threads: its numbers, or where they lie in the heap. With `rows`, it is sparse. */
interface SentTensor {
  data: FloatArray | { byteOffset: number; length: number };
  shape: readonly number[];
  rows?: Int32Array;
}

export interface SetUp {
  description: Description;
  train: readonly Sentence[];
  threads: number;
  memory: Heap["memory"];
  weights: Map<string, SentTensor>;
  /** Where the worker's arena begins. */
  start: number;
}

type Reply = { loss: number; gradients: (SentTensor | null)[] };

/** Gives each worker the model and the training set. This thread takes a shard of each batch too. */
export async function shareSteps({ learner, train, workers }: Run, heap: Heap, arena: Arena): Promise<Stepper> {
  const { model, optimizers } = learner;
  const weights = new Map([...model.namedParameters()].map(([name, weight]) => [name, shared(weight, heap)]));
  const threads = workers.length + 1;
  const setUp = { description: model.description, train, threads, memory: heap.memory, weights };
  await Promise.all(workers.map((worker) => worker.request({ ...setUp, start: heap.reserve(ARENA_BYTES) })));
  const plan = planOf(model, threads);
  const backpropagate = backpropagator(model, train, arena);
  const parameters = model.parameters();
  const takeOwnPart = async (batch: number[], own: Shard): Promise<number> => {
    let loss = 0;
    if (plan.apart.length > 0) {
      // No worker reads these weights, and the others have no gradient yet, so the update need not wait.
      loss += backpropagate(plan.apart, { ...own, indices: batch, seed: `${own.seed} apart` });
      arena.use(() => update(model, optimizers));
    }
    return own.indices.length > 0 ? loss + backpropagate(plan.shared, own) : loss;
  };

  return async (batch, seed) => {
    const dealt = deal(batch, (index) => train[index].tokens.length, threads, plan.headStart);
    const [own, ...others] = dealt.map((indices, thread) => ({
      indices,
      seed: `${seed} shard ${thread}`,
      scale: 1 / batch.length,
      backend: currentBackend(),
    }));
    const requests = others.flatMap((shard, i) =>
      shard.indices.length > 0 ? (workers[i].request(shard) as Promise<Reply>) : [],
    );
    const [ownLoss, ...replies] = await Promise.all([takeOwnPart(batch, own), ...requests]);
    arena.use(() => {
      for (const { gradients } of replies) {
        for (const [i, sent] of gradients.entries())
          if (sent) addGradient(parameters[i], tensorOf(sent, heap), sent.rows);
      }
      update(model, optimizers);
    });
    return replies.reduce((loss, reply) => loss + reply.loss, ownLoss);
  };
}

/** Makes the function with which a worker answers each shard. */
export function shardTaker({ description, train, threads, memory, weights, start }: SetUp): (shard: Shard) => Reply {
  joinPenalty();
  keepLists(train);
  const heap = new Heap(memory);
  const tensors = new Map([...weights].map(([name, sent]) => [name, tensorOf(sent, heap)]));
  const model = new Model(description, { blank: true }).adopt(tensors);
  const plan = planOf(model, threads);
  for (const { encoder } of plan.shared) encoder.study?.(train);
  const parameters = model.parameters();
  const backpropagate = backpropagator(model, train, new Arena(heap.buffer, start));
  return (shard) => ({
    loss: backpropagate(plan.shared, shard),
    gradients: parameters.map((one) => takeGradient(one, heap)),
  });
}

/** Makes a function that adds a shard's gradient to the weights of some members, and returns its loss. */
function backpropagator(
  model: Model,
  train: readonly Sentence[],
  arena: Arena,
): (members: Member[], shard: Shard) => number {
  const sentencesAt = varied(train, model.description);
  return (members, { indices, seed, scale }) =>
    arena.reset().use(() =>
      withRounding(() => {
        const random = new Random(seed);
        try {
          const loss = lossOf({ ...model, members }, sentencesAt(indices, random), { training: true, random });
          mul(loss, scale).backward();
          return loss.item();
        } catch (error) {
          // An error loses its class between threads, but a loss of NaN tells the same.
          if (error instanceof NotFiniteError) return Number.NaN;
          throw error;
        }
      }),
    );
}

function send({ data, shape }: Tensor, heap: Heap): SentTensor {
  return { data: data.buffer === heap.buffer ? { byteOffset: data.byteOffset, length: data.length } : data, shape };
}

function tensorOf({ data, shape }: SentTensor, heap: Heap): Tensor {
  return new Tensor(ArrayBuffer.isView(data) ? data : heap.floats(data.byteOffset, data.length), shape);
}

/** The weights that train are in the heap already. The frozen ones are large, so no thread gets a copy of its own. */
function shared(weight: Tensor, heap: Heap): SentTensor {
  if (weight.requiresGrad) return send(weight, heap);
  const data = new Float32Array(new SharedArrayBuffer(weight.data.byteLength));
  data.set(weight.data);
  return { data, shape: weight.shape };
}

function takeGradient(parameter: Tensor, heap: Heap): SentTensor | null {
  const { gradient } = parameter;
  parameter.grad = null;
  return (
    gradient && (isSparse(gradient) ? { ...send(gradient.values, heap), rows: gradient.rows } : send(gradient, heap))
  );
}

function addGradient(parameter: Tensor, values: Tensor, rows?: Int32Array): void {
  const { gradient } = parameter;
  if (gradient && !isSparse(gradient) && !rows) mixInto(gradient.data, 1, values.data, 1);
  else {
    const sum = new GradientSum(parameter);
    sum.add(rows ? { rows, values } : values);
    leaveOnLeaves([sum]);
  }
}
