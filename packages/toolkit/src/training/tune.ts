// Tunes a model's blend (mix, entity bias and temperature) on the dev set. The emissions are computed once, so each
// blend that is tried costs only a decoding.
import { countEntities, judgeable, type Sentence, score, spanKey } from "@backtag/corpus";
import { Memm } from "@backtag/crf";
import { type Blend, Decoder } from "@backtag/ner";
import type { TaggerModel } from "../model/model.js";
import { blendOf, scoreInChunks } from "../model/scores.js";

/** With fewer entities than this, a dev set cannot tell one blend from another. */
const MIN_ENTITIES = 50;
const MIX_STEP = 0.125;
const BIAS_STEP = 0.5;
/** At a tie, the first is kept. */
const TEMPERATURES = [1, 0.8, 1.25, 1.6, 2, 2.5, 3.2];

/** A blend that was tried, and how many steps it is from the settings. Each step lowers `penalisedF1`. */
interface Trial {
  mixSteps: number;
  biasSteps: number;
  blend: Blend;
  f1: number;
  penalisedF1: number;
}

/**
 * Finds the mix and bias with the best F1, by hill climbing from those of the settings. Sentences `heldOut` of the
 * training set favour the features, which memorise names best, so they may not lower the mix.
 */
export function chooseBlend(
  model: TaggerModel,
  dev: readonly Sentence[],
  heldOut: boolean,
): { blend: Blend; f1: number | null } {
  const start = blendOf(model.description.settings);
  if (dev.length === 0) return { blend: start, f1: null };
  const chunks = [...scoreInChunks(model, dev)];
  // A step away from the settings must gain more than luck would on a dev set of this size.
  const stepPenalty = 5 / Math.sqrt(countEntities(dev));
  const trials = new Map<string, Trial>();
  const attempt = (mixSteps: number, biasSteps: number): void => {
    const mix = start.mix + mixSteps * MIX_STEP;
    if (trials.has(`${mixSteps} ${biasSteps}`) || mix < (heldOut ? start.mix : 0) || mix > 1) return;
    const blend = { ...start, mix, entityBias: start.entityBias + biasSteps * BIAS_STEP };
    const decoder = new Decoder(model, blend);
    const guesses = chunks.flatMap((chunk) => decoder.spans(chunk));
    const { f1 } = score(dev, judgeable(dev, guesses));
    const penalisedF1 = f1 - stepPenalty * (Math.abs(mixSteps) + Math.abs(biasSteps));
    trials.set(`${mixSteps} ${biasSteps}`, { mixSteps, biasSteps, blend, f1, penalisedF1 });
  };
  const bestTrial = (): Trial =>
    [...trials.values()].reduce((best, trial) => (trial.penalisedF1 > best.penalisedF1 ? trial : best));

  attempt(0, 0);
  for (let tried = 0; mayTune(model, dev) && tried < trials.size; ) {
    tried = trials.size;
    const { mixSteps, biasSteps } = bestTrial();
    for (const step of [1, -1]) {
      attempt(mixSteps, biasSteps + step);
      if (model.members.length > model.description.settings.networks) attempt(mixSteps + step, biasSteps);
    }
  }
  return bestTrial();
}

/** Chooses the temperature that gives the confidences the least squared error. The best paths do not change. */
export function chooseTemperature(model: TaggerModel, blend: Blend, dev: readonly Sentence[]): Blend {
  // A MEMM normalises at each token, so a temperature would change its best paths.
  if (!mayTune(model, dev) || model.members[0].crf instanceof Memm) return blend;
  const chunks = [...scoreInChunks(model, dev)];
  const gold = dev.map(({ spans }) => new Set(spans.map(spanKey)));
  const squaredErrors = TEMPERATURES.map((temperature) => {
    const decoder = new Decoder(model, { ...blend, temperature });
    const found = chunks.flatMap((chunk) => decoder.readings(chunk));
    const errors = found.flatMap(([{ spans, confidences }], i) =>
      dev[i].unknown?.length ? [] : spans.map((span, j) => confidences[j] - Number(gold[i].has(spanKey(span)))),
    );
    return errors.reduce((total, error) => total + error ** 2, 0);
  });
  return { ...blend, temperature: TEMPERATURES[squaredErrors.indexOf(Math.min(...squaredErrors))] };
}

function mayTune({ description }: TaggerModel, dev: readonly Sentence[]): boolean {
  return description.settings.tune && countEntities(dev) >= MIN_ENTITIES;
}
