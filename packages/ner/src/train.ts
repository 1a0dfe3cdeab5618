// The training loop and its step. Whatever else a run needs, such as a dev set or checkpoints, comes in as callbacks.
import {
  clipGradNorm,
  detectAnomaly,
  type KernelWorker,
  mul,
  NotFiniteError,
  type Optimizer,
  Random,
  withArena,
  withRounding,
  withThreads,
} from "@backtag/autograd";
import { makeBatches } from "./batches.js";
import type { Example } from "./labels.js";
import { type Model, weightsOf } from "./model.js";

export interface FitOptions {
  /** Together they hold every weight that trains. */
  optimizers: readonly Optimizer[];
  epochs: number;
  batchSize: number;
  seed: number;
  /** The greatest length of a member's gradient. The default is no limit. */
  clip?: number;
  /** How many of the epochs an earlier run has done. */
  epochsDone?: number;
  /** Threads that help with the arithmetic. They change no number. */
  workers?: readonly KernelWorker[];
  /** Changes a batch before it is trained on. */
  augment?(batch: Example[], random: Random): Example[];
  /** Is asked before each step. */
  shouldStop?(): boolean;
  /** The loop waits for a promise that either of these returns. */
  onStep?(step: Step): unknown;
  onEpoch?(epoch: number): unknown;
}

/** A step that has been taken. */
export interface Step {
  /** Epochs and steps count from 1. The epoch has `steps` steps in all. */
  epoch: number;
  step: number;
  steps: number;
  /** The sentences before `augment`, and their summed loss. */
  batch: Example[];
  loss: number;
}

/** Trains the model in place. */
export async function fit(model: Model, sentences: readonly Example[], options: FitOptions): Promise<void> {
  const { epochs, batchSize, seed, epochsDone = 0, workers = [], augment, shouldStop, onStep, onEpoch } = options;
  for (const { encoder } of model.members) encoder.study?.(sentences);

  for (let epoch = epochsDone; epoch < epochs; epoch++) {
    // Each epoch and each step has its own random stream, so a resumed run needs no random state.
    // Renaming a stream would change the model that every seed gives.
    const batches = makeBatches(sentences, batchSize, new Random(`${seed} epoch ${epoch}`));
    for (const [step, batch] of batches.entries()) {
      if (shouldStop?.()) return;
      const takeStep = (): number => {
        const random = new Random(`${seed} epoch ${epoch} step ${step} shard 0`);
        const examples = augment?.(batch, random) ?? batch;
        // The three wrappers are only for speed: more threads, memory that is used again, and 16-bit products.
        return withThreads(workers, () =>
          withArena(() => withRounding(() => trainingStep(model, examples, random, options))),
        );
      };
      const loss = findingAnomalies(takeStep);
      await onStep?.({ epoch: epoch + 1, step: step + 1, steps: batches.length, batch, loss });
    }
    await onEpoch?.(epoch + 1);
  }
}

/**
 * Moves the weights a little against the gradient of the batch's mean loss, and returns its summed loss.
 * If the loss or a gradient is not finite, it throws before any weight has changed.
 */
function trainingStep(model: Model, batch: Example[], random: Random, { optimizers, clip }: FitOptions): number {
  const loss = model.loss(batch, { training: true, random });
  if (!Number.isFinite(loss.item())) throw new NotFiniteError(`the loss is ${loss.item()}`);
  try {
    mul(loss, 1 / batch.length).backward();
    for (const member of model.members) clipGradNorm(weightsOf(member), clip || Infinity);
    for (const optimizer of optimizers) optimizer.step();
  } finally {
    for (const optimizer of optimizers) optimizer.zeroGrad();
  }
  return loss.item();
}

/** If a step meets a number that is not finite, it is run again with checks that name the op which made that number. */
function findingAnomalies(takeStep: () => number): number {
  try {
    return takeStep();
  } catch (error) {
    if (error instanceof NotFiniteError) detectAnomaly(takeStep);
    throw error;
  }
}
