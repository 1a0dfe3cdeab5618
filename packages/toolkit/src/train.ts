// `train`: the sample trainer's loop, `fit`, with callbacks for averaging, the dev set, checkpoints and progress.
import { NotFiniteError, withThreads } from "@backtag/autograd";
import { countTokens } from "@backtag/corpus";
import { fit } from "@backtag/ner";
import { DivergenceError } from "./errors.js";
import type { Labelled } from "./labelled.js";
import { withTokenVectors } from "./model/pretrained.js";
import { checkSettings, type Settings } from "./settings.js";
import { Tagger } from "./tagger.js";
import { augmenter } from "./training/augment.js";
import { sendCheckpoint } from "./training/checkpoint.js";
import { encodeSentences, withPretrained } from "./training/encode.js";
import { EpochMeter, yieldToEvents } from "./training/meter.js";
import { type EpochReport, OTHER_OPTIONS, type ReadyOptions, type TrainOptions } from "./training/options.js";
import { prepare, type Run } from "./training/prepare.js";
import { chooseBlend, chooseTemperature } from "./training/tune.js";
import { reserveWorkers } from "./training/workers.js";

/** Trains a tagger, and resolves to the epoch with the best dev F1; at a tie, the earlier. */
export async function train(sentences: readonly Labelled[], options: TrainOptions = {}): Promise<Tagger> {
  const given = checkSettings(options, OTHER_OPTIONS);
  return reserveWorkers(options.workers ?? [], () =>
    withPretrained(options, (ready) => runTraining(prepare(sentences, given, ready), ready)),
  );
}

async function runTraining(run: Run, options: ReadyOptions): Promise<Tagger> {
  const { state, progress, dev } = run;
  const { settings } = state.model.description;
  options.onStart?.({
    settings: { ...settings },
    train: run.asGiven,
    dev,
    history: [...progress.history],
    warnings: run.warnings,
    startingF1: options.from?.evaluate(dev.length > 0 ? dev : run.records).f1,
  });
  if (!options.resume) await sendCheckpoint(state, progress, options);

  await encodeSentences(run, options);
  await trainEpochs(run, options);
  if (progress.history.length === 0 || options.signal?.aborted) return new Tagger(state.best, progress.blend);
  const tagger = new Tagger(state.best, chooseTemperature(state.best, progress.blend, dev));
  return run.hasHeldOut && settings.finalEpochs > 0 ? finishOnAllSentences(tagger, run, options) : tagger;
}

/** Trains until the run is finished or stopped, and leaves the best epoch's weights in `state.best`. */
async function trainEpochs(run: Run, options: TrainOptions): Promise<void> {
  const { state, progress } = run;
  const { history } = progress;
  const { description } = state.model;
  const { epochs, batchSize, seed, clip } = description.settings;
  const { workers = [], signal } = options;
  const train = withTokenVectors(run.train, description.pretrained);
  const meter = new EpochMeter(countTokens(run.train));
  state.decayRates(history.length);
  try {
    await fit(state.model, train, {
      ...{ epochs, batchSize, seed, clip, workers },
      optimizers: [...state.optimizers.values()],
      epochsDone: history.length,
      augment: augmenter(train, description),
      shouldStop: () => signal?.aborted || hasStoppedImproving(history, description.settings),
      async onStep(step) {
        withThreads(workers, () => state.updateAverage(step));
        const report = meter.addStep(step);
        await options.onStep?.(report, new Tagger(state.current, progress.blend));
        await yieldToEvents();
        meter.resume();
      },
      async onEpoch(epoch) {
        state.checkWeights();
        state.decayRates(epoch);
        const { blend, f1: devF1 } = withThreads(workers, () => chooseBlend(state.current, run.dev, run.hasHeldOut));
        const best = history[(history.at(-1)?.bestEpoch ?? 0) - 1];
        const isBest = !best || devF1 === null || devF1 > (best.devF1 ?? 0);
        if (isBest) {
          state.keepAsBest();
          progress.blend = blend;
        }
        history.push({ epoch, devF1, bestEpoch: isBest ? epoch : best.epoch, ...meter.endEpoch() });
        await sendCheckpoint(state, progress, options);
        await options.onEpoch?.({ ...history[epoch - 1] }, new Tagger(state.current, blend));
        meter.resume();
      },
    });
  } catch (error) {
    if (!(error instanceof NotFiniteError)) throw error;
    const areWeightsHuge = state.model.parameters().some(({ data }) => data.some((weight) => Math.abs(weight) > 1e4));
    throw new DivergenceError(history.length + 1, error, areWeightsHuge);
  }
  if (history.length === 0) state.keepAsBest();
}

function hasStoppedImproving(history: readonly EpochReport[], { patience }: Settings): boolean {
  const bestEpoch = history.at(-1)?.bestEpoch ?? 0;
  // A model that has yet to find its first entity has not stopped improving.
  return patience > 0 && history.length - bestEpoch >= patience && history[bestEpoch - 1].devF1 !== 0;
}

/** Trains a few more epochs on all the sentences, including those that were held out. They have no checkpoints. */
async function finishOnAllSentences(from: Tagger, firstRun: Run, given: TrainOptions): Promise<Tagger> {
  const { vectors, workers, signal } = given;
  const epoch = firstRun.progress.history.length;
  const epochs = Math.min(from.settings.finalEpochs, Math.ceil(epoch / 4));
  const onStep: TrainOptions["onStep"] = (step, tagger) =>
    given.onStep?.({ ...step, epoch, fraction: (step.epoch - 1 + step.fraction) / epochs, isFinal: true }, tagger);
  const { pretrained } = from.description;
  const options: ReadyOptions = { from, partial: false, vectors, pretrained, workers, signal, dev: "none", onStep };
  const run = prepare([...firstRun.asGiven, ...firstRun.dev], { epochs }, options);
  await encodeSentences(run, { workers });
  await trainEpochs(run, options);
  return new Tagger(run.state.best, from.settings);
}
