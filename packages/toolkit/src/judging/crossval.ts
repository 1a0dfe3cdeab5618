// Cross-validation: every sentence is tagged by a model that was trained on the others.

import {
  countTypes,
  cutAt,
  DEFAULT_SPLITTING,
  fitToLabels,
  InputError,
  judgeable,
  type Sentence,
  score,
  shifted,
} from "@backtag/corpus";
import { type Labelled, sentencesFrom } from "../labelled.js";
import { hashOf, mayHaveLearnt } from "../model/learnt.js";
import { checkSettings } from "../settings.js";
import type { Tagger } from "../tagger.js";
import { train } from "../train.js";
import { checkSentences } from "../training/data.js";
import { withPretrained } from "../training/encode.js";
import { OTHER_OPTIONS, type TrainingWorker, type TrainOptions } from "../training/options.js";
import { unlabelledTypes } from "../training/partial.js";
import { reserveWorkers } from "../training/workers.js";
import { type Assessment, assessGuesses } from "./assess.js";
import { type Difference, testDifference } from "./compare.js";
import { type Fix, weighFixes } from "./fixes.js";
import { cutIntoSentences, makeFolds, type Part, rejoin } from "./folds.js";
import { type Guess, guessEntities } from "./guesses.js";
import { type Trainer, trainerOn } from "./jobs.js";
import { rankSuspects, type Suspect } from "./suspects.js";

/** The curve is flat if the interval of the gain in F1 lies below `gain`, with at least `correct` correct entities. */
const FLAT = { gain: 2, correct: 50 };

/** The options of `train`, which hold for every fold, and those of the folds. */
export interface CrossValidationOptions extends Omit<TrainOptions, "resume" | "onCheckpoint" | "partial"> {
  /** How many stretches the sentences are cut into. The default is 5. */
  folds?: number;
  /** Whether each fold is also trained on half its sentences, to learn what labels are worth. The default is true. */
  curve?: boolean;
  /**
   * Threads that each train whole models. `onStart`, `onStep` and `onEpoch` report only the calling thread's models.
   */
  workers?: readonly TrainingWorker[];
  /** Is called before each model is trained. `fold` counts from 1, and `half` says that the model is for the curve. */
  onFold?: (report: { fold: number; folds: number; half: boolean; sentences: number }) => void;
}

/** F1 from half of the training sentences against F1 from all of them. */
export interface LearningCurve extends Difference {
  /** For the half and for the whole: how many sentences a model had on average, and the F1. */
  points: { sentences: number; f1: number }[];
  /** Whether more labels should still help, or null if these are too few to tell. */
  moreWouldHelp: boolean | null;
}

/** The scores of all the folds' predictions together, and what else they show. */
export interface CrossValidation extends Omit<Assessment, "errors"> {
  /** How many sentences each fold has, and the F1 on them. */
  folds: { sentences: number; f1: number }[];
  /** What the last doubling of the labels gained. It is null with `curve: false`. */
  curve: LearningCurve | null;
  /** The labels most likely to be wrong, the likeliest first. */
  suspects: Suspect[];
  /** Advice to show to the user. */
  warnings: string[];
}

/** Scores `train` on labelled sentences with no test set, and finds the labels that are most likely wrong. */
export async function crossValidate(
  sentences: readonly Labelled[],
  options: CrossValidationOptions = {},
): Promise<CrossValidation> {
  const { workers = [], from, encoder = from?.description.Encoder, signal } = options;
  const records = sentencesFrom(sentences, "labelled");
  checkInput(records, options);
  // The models are trained on this thread, and any workers help with their arithmetic, if the folds have a user's
  // encoder, whose class cannot be sent to a worker, or share a transformer, which then encodes each sentence once.
  if (workers.length === 0 || encoder || options.pretrained !== undefined || from?.description.pretrained) {
    return withPretrained(options, (ready) => crossValidateWith([train], records, ready));
  }
  signal?.throwIfAborted();
  return reserveWorkers(workers, () => {
    // It is aborted at the end too, so that when one thread fails, the others stop.
    const stop = new AbortController();
    signal?.addEventListener("abort", () => stop.abort(signal.reason), { signal: stop.signal });
    const trainers = [train, ...workers.map((worker) => trainerOn(worker, stop.signal))];
    const forEachModel = { ...options, workers: [], signal: stop.signal };
    return crossValidateWith(trainers, records, forEachModel).finally(() => stop.abort());
  });
}

/** Trains and scores the models of all the folds. Each of the `trainers` takes the next model whenever it is free. */
async function crossValidateWith(
  trainers: readonly Trainer[],
  records: readonly Sentence[],
  options: CrossValidationOptions,
): Promise<CrossValidation> {
  const { folds: count = 5, curve = true, onFold, ...training } = options;
  const { from } = options;
  const parts = cutIntoSentences(records, fitToLabels(from?.description.splitting ?? DEFAULT_SPLITTING, records));
  const { unlearnt, learnt } = separateLearnt(parts, from);
  const sentences = unlearnt.map((index) => parts[index].sentence);
  const folds = makeFolds(sentences, count);
  const pick = (indices: number[]): Sentence[] => indices.map((index) => sentences[index]);
  const warnings = foldWarnings(folds.map(pick));
  if (learnt.length > 0)
    warnings.push(`sentences that the model to go on from has learnt are not scored: ${learnt.length}`);
  const unscored = unlabelledTypes(records, from);
  const placeOf = new Map(unlearnt.map((part, index) => [part, index]));

  const [guessesOfAll, guessesOfHalf] = [0, 1].map(() => sentences.map((): Guess[] => []));
  const fixes = sentences.map((): Fix[] => []);
  const sizes = { all: 0, half: 0 };
  const waiting = [...folds.keys()].flatMap((fold) =>
    (curve ? [false, true] : [false]).map((half) => ({ fold, half })),
  );
  const work = async (trainer: Trainer): Promise<void> => {
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const { fold, half } = next;
      // The other folds are taken in a circle from this one, so that each fold is in equally many halves.
      const [held, others] = [folds[fold], [...folds.slice(fold + 1), ...folds.slice(0, fold)].flat()];
      const chosen = half ? others.slice(0, Math.ceil(others.length / 2)) : others;
      const trainingSet = rejoin(records, parts, [...learnt, ...chosen.map((i) => unlearnt[i])]).map(
        ({ sentence }) => sentence,
      );
      sizes[half ? "half" : "all"] += chosen.length / count;
      // A half without entities would teach a model to find none.
      if (countTypes(trainingSet).size === 0) continue;
      onFold?.({ fold: fold + 1, folds: count, half, sentences: chosen.length });
      const heldParts = held.map((i) => unlearnt[i]);
      const rejoined = rejoin(records, parts, heldParts);
      const heldRecords = rejoined.map(({ sentence }) => sentence);
      const dev = devWithout([...heldRecords, ...pick(held)], training.dev);
      const partial = unlabelledTypes(trainingSet, from).length > 0;
      const tagger = await trainer(trainingSet, { partial, ...training, dev });
      // A stopped run gives its best model so far, whose score would mislead.
      training.signal?.throwIfAborted();
      for (const [i, found] of guessEntities(tagger, heldRecords).entries()) {
        const { sentence, members } = rejoined[i];
        const starts = members.map((part) => parts[part].offset - parts[members[0]].offset);
        const spans = found.filter(({ type }) => !unscored.includes(type));
        for (const [j, part] of cutAt({ tokens: sentence.tokens, spans }, starts).entries()) {
          (half ? guessesOfHalf : guessesOfAll)[placeOf.get(members[j]) as number] = part.spans;
        }
      }
      if (half) continue;
      const decoder = tagger.decoder();
      for (const index of held) fixes[index] = weighFixes(decoder, sentences[index]);
    }
  };
  await Promise.all(trainers.map(work));

  const { errors, ...scores } = assessGuesses(sentences, guessesOfAll);
  const [predicted, byHalves] = [guessesOfAll, guessesOfHalf].map((guesses) => judgeable(sentences, guesses));
  const points = [
    { sentences: Math.round(sizes.half), f1: score(sentences, byHalves).f1 },
    { sentences: Math.round(sizes.all), f1: scores.f1 },
  ];
  const gain = curve && testDifference(sentences, predicted, byHalves);
  const f1Of = (held: number[]): number =>
    score(
      pick(held),
      held.map((index) => predicted[index]),
    ).f1;
  return {
    ...scores,
    folds: folds.map((held) => ({ sentences: held.length, f1: f1Of(held) })),
    curve: gain ? { points, ...gain, moreWouldHelp: isRising(gain, scores.correct) } : null,
    suspects: rankSuspects(sentences, fixes).map((suspect) =>
      placeInRecord(suspect, parts[unlearnt[suspect.sentence]]),
    ),
    warnings,
  };
}

/** Removes the `scored` sentences from the dev set, since they must not choose the model's epoch. */
function devWithout(scored: readonly Sentence[], dev: TrainOptions["dev"]): TrainOptions["dev"] {
  if (dev === undefined || dev === "none") return dev;
  const hashes = new Set(scored.map(hashOf));
  const given = sentencesFrom(dev, "dev");
  checkSentences("dev", given, scored[0].columns?.length ?? 0);
  const others = given.filter((sentence) => !hashes.has(hashOf(sentence)));
  return others.length > 0 ? others : "none";
}

/** Whether the learning curve still rises, or null if there are too few sentences to tell. */
function isRising({ difference, significant, interval }: Difference, correct: number): boolean | null {
  if (significant && difference > 0) return true;
  return interval[1] < FLAT.gain && correct >= FLAT.correct ? false : null;
}

function checkInput(records: readonly Sentence[], options: TrainOptions): void {
  if (options.resume || options.onCheckpoint) {
    throw new InputError("crossValidate trains many models, so it has no checkpoint to write or to resume from");
  }
  if (options.partial) throw new InputError("crossValidate scores every type, so its labels cannot be partial");
  checkSettings(options, [...OTHER_OPTIONS, "folds", "curve", "onFold"]);
  checkSentences("labelled", records, records[0]?.columns?.length ?? 0);
}

function placeInRecord(suspect: Suspect, { record, offset }: Part): Suspect {
  const [given, proposed] = [suspect.given, suspect.proposed].map((spans) =>
    spans.map((span) => shifted(span, offset)),
  );
  return { ...shifted(suspect, offset), sentence: record, given, proposed };
}

/** Sentences that the model to go on from has learnt would raise its score, so they are trained on and never scored. */
function separateLearnt(parts: Part[], from?: Tagger): { unlearnt: number[]; learnt: number[] } {
  const isLearnt = mayHaveLearnt(from?.description);
  const sets = { unlearnt: [] as number[], learnt: [] as number[] };
  for (const [i, { sentence }] of parts.entries()) sets[isLearnt(sentence) ? "learnt" : "unlearnt"].push(i);
  if (sets.learnt.length <= sets.unlearnt.length) return sets;
  const cause = `the model to go on from has learnt ${sets.learnt.length} of these ${parts.length} sentences already`;
  throw new InputError(`${cause}, so their score would be too high; leave out --from, or give only the new sentences`);
}

/** Warns of types that occur in only one fold, since the model that tags that fold has never seen them. */
function foldWarnings(folds: Sentence[][]): string[] {
  const counts = folds.map(countTypes);
  const filled = counts.filter(({ size }) => size > 0).length;
  if (filled === 0) throw new InputError("there are no entities to learn from");
  if (filled === 1) {
    throw new InputError("all the entities lie in one fold, so the others have none to learn from; label more");
  }
  const inOneFold = [...countTypes(folds.flat())]
    .filter(([type]) => counts.filter((ofFold) => ofFold.has(type)).length === 1)
    .map(([type, count]) => `${type} (${count})`);
  if (inOneFold.length === 0) return [];
  return [`types that lie in only one fold count as missed, and their labels are not judged: ${inOneFold.join(", ")}`];
}
