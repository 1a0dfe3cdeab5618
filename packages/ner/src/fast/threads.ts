// The training step with its batch cut into shards, one for each thread. Each shard has its own random stream, and the
// gradients are added in a fixed order, so the result does not depend on which thread is quicker.
import { type FloatArray, mul, Random, Tensor } from "@backtag/autograd";
import { ARENA_BYTES, Arena, type Backend, currentBackend, Heap, withRounding } from "@backtag/autograd/fast";
import { GradientSum, isSparse, leaveOnLeaves, mixInto, NotFiniteError } from "@backtag/autograd/internal";
import type { Sentence } from "@backtag/corpus";
import type { Description } from "../model/description.js";
import { Model } from "../model/model.js";
import type { Stepper } from "../training/epoch.js";
import type { Run } from "../training/prepare.js";
import { lossOf, update } from "../training/step.js";
import { varied } from "../training/vary.js";
import { keepLists } from "./lists.js";
import { joinPenalty } from "./penalty.js";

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
  const setUp = { description: model.description, train, memory: heap.memory, weights };
  await Promise.all(workers.map((worker) => worker.request({ ...setUp, start: heap.reserve(ARENA_BYTES) })));
  const backpropagate = backpropagator(model, train, arena);
  const parameters = model.parameters();

  return async (batch, seed) => {
    const count = Math.min(workers.length + 1, batch.length);
    const [own, ...others] = Array.from({ length: count }, (_, shard) => ({
      indices: batch.filter((_, i) => i % count === shard),
      seed: `${seed} shard ${shard}`,
      scale: 1 / batch.length,
      backend: currentBackend(),
    }));
    const requests = others.map((shard, i) => workers[i].request(shard) as Promise<Reply>);
    const [ownLoss, ...replies] = await Promise.all([(async () => backpropagate(own))(), ...requests]);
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
export function shardTaker({ description, train, memory, weights, start }: SetUp): (shard: Shard) => Reply {
  joinPenalty();
  keepLists(train);
  const heap = new Heap(memory);
  const tensors = new Map([...weights].map(([name, sent]) => [name, tensorOf(sent, heap)]));
  const model = new Model(description, { blank: true }).adopt(tensors);
  for (const { encoder } of model.members) encoder.study?.(train);
  const parameters = model.parameters();
  const backpropagate = backpropagator(model, train, new Arena(heap.buffer, start));
  return (shard) => ({ loss: backpropagate(shard), gradients: parameters.map((one) => takeGradient(one, heap)) });
}

/** Makes a function that adds a shard's gradient to the model's weights, and returns its loss. */
function backpropagator(model: Model, train: readonly Sentence[], arena: Arena): (shard: Shard) => number {
  const sentencesAt = varied(train, model.description);
  return ({ indices, seed, scale }) =>
    arena.reset().use(() =>
      withRounding(() => {
        const random = new Random(seed);
        try {
          const loss = lossOf(model, sentencesAt(indices, random), { training: true, random });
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
