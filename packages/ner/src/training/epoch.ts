// One pass over the training set. Each epoch and step draws from a stream of its own, so a resumed run needs no
// random state.
import { type Module, Random } from "@backtag/autograd";
import { allFinite, NotFiniteError, replaceable } from "@backtag/autograd/internal";
import { countTokens, InputError } from "@backtag/corpus";
import { Tagger } from "../tagger.js";
import { dealBatches } from "./data.js";
import { AVERAGES_IN_EPOCH } from "./learner.js";
import type { EpochReport, TrainOptions } from "./options.js";
import type { Run } from "./prepare.js";
import { trainingStep } from "./step.js";
import { varied } from "./vary.js";

/** Trains on the sentences with these numbers, and gives their summed loss. */
export type Stepper = (batch: number[], seed: string) => Promise<number>;

export const makeStepper = /* @__PURE__ */ replaceable(async ({ learner, train }: Run): Promise<Stepper> => {
  const { model, optimizers } = learner;
  const sentencesAt = varied(train, model.description);
  return async (batch, seed) => {
    const random = new Random(`${seed} shard 0`); // the name is part of what a seed gives
    return trainingStep(model, optimizers, sentencesAt(batch, random), random);
  };
});

/** Null if it was stopped. */
export async function trainEpoch(
  { train, learner, progress }: Run,
  takeStep: Stepper,
  { signal, onStep }: TrainOptions,
): Promise<Pick<EpochReport, "loss" | "seconds" | "tokensPerSecond"> | null> {
  const done = progress.history.length;
  const { seed, batchSize } = learner.model.description.settings;
  let began = performance.now();
  const batches = dealBatches(train, batchSize, new Random(`${seed} epoch ${done}`));
  const averageEvery = Math.ceil(batches.length / AVERAGES_IN_EPOCH);
  const allTokens = countTokens(train);
  const total = { loss: 0, sentences: 0, tokens: 0, seconds: 0 };
  const tagger = new Tagger(learner.current, progress.blend);
  learner.decayRates(done);

  for (const [step, batch] of batches.entries()) {
    await yieldToEvents();
    if (signal?.aborted) return null;
    total.loss += await takeStep(batch, `${seed} epoch ${done} step ${step}`);
    if (!Number.isFinite(total.loss)) throw new NotFiniteError(`the loss is ${total.loss}`);
    const stepsLeft = batches.length - step - 1;
    if (stepsLeft % averageEvery === 0)
      learner.average(averageEvery / batches.length, done + (step + 1) / batches.length);

    total.sentences += batch.length;
    for (const index of batch) total.tokens += train[index].tokens.length;
    total.seconds = (performance.now() - began) / 1000;
    const [loss, tokensPerSecond] = [total.loss / total.sentences, total.tokens / total.seconds];
    await onStep?.({ epoch: done + 1, fraction: total.tokens / allTokens, loss, tokensPerSecond }, tagger);
    began = performance.now() - 1000 * total.seconds; // a pause is not training time
  }
  if (!learner.model.parameters().every(({ data }) => allFinite(data))) throw new NotFiniteError("a weight overflowed");
  if (learner.model.description.Encoder) checkMoved(learner.model.members[0].encoder);
  return { loss: total.loss / total.sentences, seconds: total.seconds, tokensPerSecond: allTokens / total.seconds };
}

function checkMoved(encoder: Module): void {
  const unmoved = [...encoder.namedParameters()].filter(
    ([, { requiresGrad, storage }]) => requiresGrad && !storage.changedAt,
  );
  if (unmoved.length === 0) return;
  const names = unmoved.map(([name]) => name).join(", ");
  throw new InputError(`no gradient reached ${names} in a whole epoch; use each in forward, through ops, or freeze it`);
}

let lastYield = 0;

/** Lets the event loop run now and then, so that Ctrl-C, timers and messages are heard. */
async function yieldToEvents(): Promise<void> {
  if (performance.now() - lastYield < 100) return;
  const { setImmediate = setTimeout } = globalThis as { setImmediate?: (resume: () => void) => void };
  await new Promise<void>((resume) => setImmediate(resume));
  lastYield = performance.now();
}
