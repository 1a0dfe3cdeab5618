// The training loop: a pass over the sentences, then a look at the dev set, until it stops improving.
import { NotFiniteError } from "@backtag/autograd/internal";
import type { Sentence } from "@backtag/corpus";
import { DivergenceError } from "../errors.js";
import type { Labelled } from "../labelled.js";
import type { Settings } from "../settings.js";
import { Tagger } from "../tagger.js";
import { giveCheckpoint } from "./checkpoint.js";
import { makeStepper, trainEpoch } from "./epoch.js";
import type { EpochReport, TrainOptions } from "./options.js";
import { prepare } from "./prepare.js";
import { chooseBlend, chooseTemperature } from "./tune.js";

/** Trains a tagger, and resolves to the epoch with the best dev F1; at a tie, the earlier. */
export async function train(sentences: readonly Labelled[], options: TrainOptions = {}): Promise<Tagger> {
  const { signal, onStart, onEpoch } = options;
  const run = prepare(sentences, options);
  const { learner, progress, dev, warnings } = run;
  const { history } = progress;
  const { settings } = learner.model.description;
  const hasHeldOut = options.dev === undefined && dev.length > 0;
  onStart?.({
    settings: { ...settings },
    train: run.asGiven,
    dev,
    history: [...history],
    warnings,
    startingF1: options.from?.evaluate(dev.length > 0 ? dev : run.records).f1,
  });
  if (!options.resume) await giveCheckpoint(learner, progress, options);
  const takeStep = await makeStepper(run);

  try {
    while (!isFinished(history, settings)) {
      const epoch = history.length + 1;
      const pass = await trainEpoch(run, takeStep, options);
      if (!pass) break;

      // A blend says how the members' scores are mixed for tagging.
      const { blend, f1: devF1 } = chooseBlend(learner.current, dev, hasHeldOut);
      const best = history[(history.at(-1)?.bestEpoch ?? 0) - 1];
      const isBest = !best || devF1 === null || devF1 > (best.devF1 ?? 0);
      if (isBest) {
        learner.keepAsBest();
        progress.blend = blend;
      }
      history.push({ epoch, devF1, bestEpoch: isBest ? epoch : best.epoch, ...pass });
      await giveCheckpoint(learner, progress, options);
      await onEpoch?.({ ...history[epoch - 1] }, new Tagger(learner.current, blend));
    }
  } catch (error) {
    throw error instanceof NotFiniteError ? new DivergenceError(history.length + 1) : error;
  }
  if (history.length === 0) learner.keepAsBest();
  if (history.length === 0 || signal?.aborted) return new Tagger(learner.best, progress.blend);
  const tagger = new Tagger(learner.best, chooseTemperature(learner.best, progress.blend, dev));
  return hasHeldOut && settings.finalEpochs > 0
    ? teachAll(tagger, [...run.asGiven, ...dev], options, history.length)
    : tagger;
}

/** Held-out sentences have done their judging, and now teach too. A resumed run does this again from its start. */
async function teachAll(
  from: Tagger,
  sentences: readonly Sentence[],
  { vectors, workers, signal, onStep }: TrainOptions,
  epoch: number,
): Promise<Tagger> {
  const { settings } = from;
  const epochs = Math.min(settings.finalEpochs, Math.ceil(epoch / 4));
  const report: TrainOptions["onStep"] = (step, tagger) =>
    onStep?.({ ...step, epoch, fraction: (step.epoch - 1 + step.fraction) / epochs, isFinal: true }, tagger);
  const { model } = await train(sentences, {
    from,
    partial: false,
    vectors,
    workers,
    signal,
    epochs,
    dev: "none",
    onStep: report,
  });
  return new Tagger(model, settings);
}

function isFinished(history: readonly EpochReport[], { epochs, patience }: Settings): boolean {
  const bestEpoch = history.at(-1)?.bestEpoch ?? 0;
  // A model that has yet to find its first entity has not stopped improving.
  const isStale = patience > 0 && history.length - bestEpoch >= patience && history[bestEpoch - 1].devF1 !== 0;
  return history.length >= epochs || isStale;
}
