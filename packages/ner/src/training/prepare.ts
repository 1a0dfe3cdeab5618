// All that comes before the first step: check, settle the settings, set a dev set aside, list the words, make the model.
import type { Tensor } from "@backtag/autograd";
import { cornerOf } from "@backtag/autograd/internal";
import { countTypes, InputError, type Sentence } from "@backtag/corpus";
import { checkTypeSpellings, type Labelled, sentencesFrom } from "../labelled.js";
import { roundRows, VECTORS } from "../model/compact.js";
import { blendOf } from "../model/decoder.js";
import { checkTokenVectors, type Description, extend } from "../model/description.js";
import { FORMAT } from "../model/file.js";
import { Model } from "../model/model.js";
import { asSeen } from "../model/seen.js";
import { reviewNames, withNames } from "../names/learn.js";
import { checkSettings, type Settings } from "../settings.js";
import { type Checkpoint, describeResumed, type Progress, readCheckpoint, restore } from "./checkpoint.js";
import { checkSentences, doubtsAbout, fingerprint, split } from "./data.js";
import { Learner } from "./learner.js";
import { OTHER_OPTIONS, type TrainingWorker, type TrainOptions } from "./options.js";
import { withoutOutliers } from "./outliers.js";
import { outline } from "./outline.js";
import { unlabelledTypes, withOldTypes } from "./partial.js";
import { checkSize } from "./size.js";

/** A training run between two epochs. */
export interface Run {
  /** As the model sees them, and as the user typeset them. */
  train: readonly Sentence[];
  asGiven: readonly Sentence[];
  dev: readonly Sentence[];
  /** The training set before it was cut. */
  records: readonly Sentence[];
  learner: Learner;
  progress: Progress;
  workers: readonly TrainingWorker[];
  warnings: string[];
}

export function prepare(records: readonly Labelled[], options: TrainOptions): Run {
  const { vectors, from, resume, workers = [], encoder = from?.description.Encoder } = options;
  const settings = Object.fromEntries(Object.entries(options).filter(([name]) => !OTHER_OPTIONS.includes(name)));
  options.signal?.throwIfAborted();
  const sentences = sentencesFrom(records, "training");
  checkSentences("training", sentences, from?.description.columns ?? sentences[0]?.columns?.length ?? 0);
  if (from && encoder !== from.description.Encoder) throw new InputError("the model to go on from has another encoder");
  if (options.partial && !from)
    throw new InputError("partial needs a model to go on from, which knows the other types");
  if (encoder && workers.length > 0) {
    throw new InputError(
      "an encoder of your own cannot run on workers, since a class cannot be sent to another thread",
    );
  }
  // Vectors set the word size, whatever is asked for.
  const given = { ...checkSettings(settings, OTHER_OPTIONS), ...(vectors && { wordSize: vectors.size }) };
  const setUp = (checkpoint?: Checkpoint): Run => makeRun(sentences, given, { ...options, encoder }, checkpoint);
  return resume ? readCheckpoint(resume, setUp, encoder) : setUp();
}

function makeRun(
  sentences: readonly Sentence[],
  given: Partial<Settings>,
  asGivenOptions: TrainOptions,
  checkpoint?: Checkpoint,
): Run {
  const format = checkpoint?.progress.format ?? FORMAT;
  const options = format < 3 ? asGivenOptions : withSafeDefaults(sentences, asGivenOptions);
  const { workers = [] } = options;
  const givenDev =
    options.dev === undefined || options.dev === "none" ? options.dev : sentencesFrom(options.dev, "dev");
  const outlined = checkpoint
    ? describeResumed(checkpoint, given, options)
    : withNames(outline(sentences, given, options), options.names);
  // A run in a checkpoint of format 1 took each record and each vector as it came, and must go on so.
  const readsAsIs = format < 2;
  const sets = split(sentences, givenDev, outlined, format);
  if (!checkpoint) checkTypeSpellings(outlined.types, [...sentences, ...sets.dev]);
  const asGiven = withOldTypes(sets.train, sentences, options);
  const dev = withOldTypes(sets.dev, options.dev ? sets.dev : sentences, options);
  const train = readsAsIs ? asGiven : asSeen(outlined, asGiven);
  const description = checkpoint ? outlined : extend(outlined, train, options.vectors);
  const { types, settings } = description;
  if (types.length === 0) throw new InputError("the training set has no entities to learn from");
  checkTokenVectors(description, sentences, "of the training set");
  checkTokenVectors(description, dev, "of the dev set");
  if (description.tokenVectorSize > 0 && settings.entitySwap > 0) {
    throw new InputError("entitySwap does not go with tokenVectors, which belong to their own sentence");
  }
  checkSize(description, [...train, ...dev]);

  const model = startingModel(description, options);
  const table = !description.Encoder && model.namedParameters().get(VECTORS);
  if (table && !readsAsIs) roundRows(table);
  const learner = new Learner(model);
  const fingerprints = {
    "training set": fingerprint(asGiven, description.tokenVectorSize > 0),
    "dev set": fingerprint(dev, description.tokenVectorSize > 0),
    "set of vectors": sumFrozen(model),
  };
  const fresh = {
    history: [],
    fingerprints,
    threads: workers.length + 1,
    blend: blendOf(settings),
    format,
  };
  const progress = checkpoint ? restore(checkpoint, learner, fresh) : fresh;
  if (![...countTypes(train).keys()].every((type) => types.includes(type)))
    throw new Error('its "types" entry is damaged');
  for (const { encoder } of model.members) encoder.study?.(train);

  const warnings = reviewNames(description, train, options.names);
  if (!checkpoint) warnings.push(...doubtsAbout(dev, given, options));
  if (checkpoint && checkpoint.progress.threads !== progress.threads) {
    const change = `the checkpoint's thread count is ${checkpoint.progress.threads} and this run's is ${progress.threads}`;
    warnings.push(`${change}, so the weights will differ from an unbroken run's`);
  }
  return { train, asGiven, dev, records: sentences, learner, progress, workers, warnings };
}

/** Types that the sentences never label are kept, unless `partial` is false, and no one vector sets the others' scale. */
function withSafeDefaults(sentences: readonly Sentence[], options: TrainOptions): TrainOptions {
  const { from, vectors, partial = unlabelledTypes(sentences, from).length > 0 } = options;
  return { ...options, partial, vectors: vectors && withoutOutliers(vectors) };
}

/** A new model, or an old one grown to take in new words and types. */
function startingModel(description: Description, { vectors, from }: TrainOptions): Model {
  const model = new Model(description, { blank: false });
  if (vectors) for (const { encoder } of model.members) encoder.loadVectors?.(vectors);
  // New words and tags were added at the end, so each old table is the top left corner of its new one.
  const weights = model.namedParameters();
  for (const [name, old] of from?.model.namedParameters() ?? []) {
    const { data, shape, sparse } = weights.get(name) as Tensor;
    // New tags start with no scores of their own, which they would share with the old ones.
    if (!sparse && shape[0] > old.shape[0]) data.fill(0);
    const places = cornerOf(shape, old.shape);
    for (let i = 0; i < places.length; i++) data[places[i]] = old.data[i];
  }
  // A new table, as for a first list of names, starts at 0, so that the model starts as the old one was.
  const known = from?.model.namedParameters();
  for (const [name, { sparse, data }] of weights) if (known && sparse && !known.has(name)) data.fill(0);
  return model;
}

/** A fingerprint of the weights that do not train, such as pretrained vectors. */
function sumFrozen(model: Model): number {
  let total = 0;
  for (const { data, requiresGrad } of model.namedParameters().values()) {
    if (!requiresGrad) for (let i = 0; i < data.length; i++) total += (1 + (i % 997)) * data[i];
  }
  return total;
}
