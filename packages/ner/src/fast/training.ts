// Joins the trainer to its speed when it is first called, so that a page that only tags can leave all of it out.

import { ARENA_BYTES, Arena, Heap, withRounding } from "@backtag/autograd/fast";
import { InputError } from "@backtag/corpus";
import type { Labelled } from "../labelled.js";
import type { Tagger } from "../tagger.js";
import { makeStepper, type Stepper } from "../training/epoch.js";
import type { TrainingWorker, TrainOptions } from "../training/options.js";
import type { Run } from "../training/prepare.js";
import { train as plainTrain } from "../training/train.js";
import { stillTraining } from "./inputs.js";
import { keepLists } from "./lists.js";
import { indexPairs } from "./pairs.js";
import { joinPenalty } from "./penalty.js";
import { shareSteps } from "./threads.js";

const busy = new WeakSet<TrainingWorker>();

/** Trains a tagger, and resolves to the epoch with the best dev F1; at a tie, the earlier. */
export async function train(sentences: readonly Labelled[], options: TrainOptions = {}): Promise<Tagger> {
  joinPenalty();
  makeStepper.fast = makeFastStepper;
  return withWorkers(options.workers ?? [], () => plainTrain(sentences, options));
}

/** Keeps the workers for one run, and tells them when it is over. */
export async function withWorkers<Result>(
  workers: readonly TrainingWorker[],
  run: () => Promise<Result>,
): Promise<Result> {
  if (workers.some((worker, i) => busy.has(worker) || workers.indexOf(worker) < i)) {
    throw new InputError("a worker serves one run at a time; wait for the other run, or start workers for each");
  }
  for (const worker of workers) busy.add(worker);
  try {
    return await run();
  } finally {
    for (const worker of workers) {
      busy.delete(worker);
      // A worker that has failed has nothing to let go of.
      void (async () => worker.request(null))().catch(() => {});
    }
  }
}

/** Moves all that a step changes into one heap, with an arena for each thread. The best weights outlive it. */
async function makeFastStepper(run: Run): Promise<Stepper> {
  const { learner, workers } = run;
  // Made during the first step, its garbage would bring on a collection amid the first graph. V8 would then take all
  // later graphs for long-lived, which costs a third more memory.
  indexPairs(learner.model.description.vocabularies.features ?? []);
  if (learner.model.description.Encoder) {
    // A user's encoder may keep a tensor, or its numbers, from one step to the next.
    const takeStep = await makeStepper.plain(run);
    return (...step) => withRounding(() => takeStep(...step));
  }
  for (const { encoder } of learner.current.members) stillTraining.add(encoder);
  keepLists(run.train);
  const changing = [...learner.state()].flatMap(([name, tensor]) =>
    name.startsWith("best.") || tensor.dtype !== "float32" ? [] : tensor,
  );
  const arenas = new Array(workers.length + 1).fill(ARENA_BYTES);
  const heap = Heap.withRoomFor([...changing.map(({ data }) => data.byteLength), ...arenas], workers.length > 0);
  for (const tensor of changing) heap.adopt(tensor);
  const arena = new Arena(heap.buffer, heap.reserve(ARENA_BYTES));
  if (workers.length > 0) return shareSteps(run, heap, arena);

  const takeStep = await makeStepper.plain(run);
  return (...step) => arena.reset().use(() => withRounding(() => takeStep(...step)));
}
