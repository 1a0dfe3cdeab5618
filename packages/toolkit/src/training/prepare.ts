// All that comes before the first step: check, choose the settings, hold out a dev set, list the words, make the model.
import type { Tensor } from "@backtag/autograd";
import { cornerOf } from "@backtag/autograd/internal";
import { countTypes, InputError, type Sentence } from "@backtag/corpus";
import { checkTypeSpellings, type Labelled, sentencesFrom } from "../labelled.js";
import { roundRows, VECTORS } from "../model/compact.js";
import { checkTokenVectors, type Description, extendVocabularies } from "../model/description.js";
import { FORMAT } from "../model/file.js";
import { asModelInput } from "../model/input.js";
import { TaggerModel } from "../model/model.js";
import { blendOf } from "../model/scores.js";
import { nameListWarnings, withNames } from "../names/learn.js";
import type { Settings } from "../settings.js";
import { type Checkpoint, describeResumed, type Progress, readCheckpoint, restore } from "./checkpoint.js";
import { checkSentences, devSetWarnings, fingerprint, split } from "./data.js";
import { describeModel } from "./describe.js";
import type { ReadyOptions } from "./options.js";
import { withoutOutliers } from "./outliers.js";
import { refuseForgetting, unlabelledTypes, withOldTypes } from "./partial.js";
import { checkSize } from "./size.js";
import { TrainingState } from "./state.js";

/** A training run between two epochs. */
export interface Run {
  /** The training sentences as the encoders are given them. */
  train: readonly Sentence[];
  /** The same sentences before their typography was normalised. */
  asGiven: readonly Sentence[];
  dev: readonly Sentence[];
  /** Whether the dev sentences were taken from the training set. */
  hasHeldOut: boolean;
  /** The training set before it was cut into sentences. */
  records: readonly Sentence[];
  state: TrainingState;
  progress: Progress;
  warnings: string[];
}

/** Sets up a new or resumed run. `settings` are those among the options, and have been checked. */
export function prepare(records: readonly Labelled[], settings: Partial<Settings>, options: ReadyOptions): Run {
  const { vectors, from, resume, encoder = from?.description.Encoder } = options;
  options.signal?.throwIfAborted();
  const sentences = sentencesFrom(records, "training");
  checkSentences("training", sentences, from?.description.columns ?? sentences[0]?.columns?.length ?? 0);
  if (from && encoder !== from.description.Encoder) throw new InputError("the model to go on from has another encoder");
  if (![undefined, true, false].includes(options.partial)) throw new InputError("partial must be true or false");
  if (options.partial && !from)
    throw new InputError("partial needs a model to go on from, which knows the other types");
  const given = { ...settings };
  // Vectors and a transformer set their own sizes, whatever is asked for.
  if (vectors) given.wordSize = vectors.size;
  if (options.pretrained) given.pretrainedLayers = options.pretrained.layers;
  const setUp = (checkpoint?: Checkpoint): Run => makeRun(sentences, given, { ...options, encoder }, checkpoint);
  return resume ? readCheckpoint(resume, setUp, encoder) : setUp();
}

function makeRun(
  sentences: readonly Sentence[],
  given: Partial<Settings>,
  givenOptions: ReadyOptions,
  checkpoint?: Checkpoint,
): Run {
  const format = checkpoint?.progress.format ?? FORMAT;
  const options = format < 3 ? givenOptions : withSafeDefaults(sentences, givenOptions);
  const givenDev =
    options.dev === undefined || options.dev === "none" ? options.dev : sentencesFrom(options.dev, "dev");
  const described = checkpoint
    ? describeResumed(checkpoint, given, options)
    : withNames(describeModel(sentences, given, options), options.names);
  // A run from a checkpoint of format 1 did not normalise its tokens or round its vectors, and must resume that way.
  const isFormat1 = format < 2;
  const sets = split(sentences, givenDev, described, format, options.from?.description);
  if (!checkpoint) checkTypeSpellings(described.types, [...sentences, ...sets.dev]);
  if (!checkpoint && givenOptions.partial === undefined) refuseForgetting(sets.train, options.from);
  const asGiven = withOldTypes(sets.train, sentences, options);
  const dev = withOldTypes(sets.dev, options.dev ? sets.dev : sentences, options);
  const train = isFormat1 ? asGiven : asModelInput(described, asGiven);
  const description = checkpoint ? described : extendVocabularies(described, train, options.vectors);
  const { types, settings } = description;
  if (types.length === 0) throw new InputError("the training set has no entities to learn from");
  checkTokenVectors(description, sentences, "of the training set");
  checkTokenVectors(description, dev, "of the dev set");
  if (description.tokenVectorSize > 0 && settings.entitySwap > 0) {
    throw new InputError(
      "entitySwap does not go with tokenVectors or a transformer, whose vectors belong to their own sentence",
    );
  }
  checkSize(description, [...train, ...dev]);

  const model = startingModel(description, options);
  const table = !description.Encoder && model.namedParameters().get(VECTORS);
  if (table && !isFormat1) roundRows(table);
  const state = new TrainingState(model);
  const fingerprints = {
    "training set": fingerprint(asGiven, description.tokenVectorSize > 0),
    "dev set": fingerprint(dev, description.tokenVectorSize > 0),
    "set of vectors": fingerprintOfFrozen(model),
    ...(description.pretrained && { "pretrained transformer": description.pretrained.fingerprint }),
  };
  const initial = { history: [], fingerprints, blend: blendOf(settings), format };
  const progress = checkpoint ? restore(checkpoint, state, initial) : initial;
  if (![...countTypes(train).keys()].every((type) => types.includes(type)))
    throw new Error('its "types" entry is damaged');

  const warnings = nameListWarnings(description, train, options.names);
  if (!checkpoint) warnings.push(...devSetWarnings(dev, given, options));
  const hasHeldOut = options.dev === undefined && dev.length > 0;
  return { train, asGiven, dev, hasHeldOut, records: sentences, state, progress, warnings };
}

/** Turns `partial` on by default if the sentences never label an old type, and shortens outliers among the vectors. */
function withSafeDefaults(sentences: readonly Sentence[], options: ReadyOptions): ReadyOptions {
  const { from, vectors, partial = unlabelledTypes(sentences, from).length > 0 } = options;
  return { ...options, partial, vectors: vectors && withoutOutliers(vectors) };
}

/** Makes the model to train. With `from`, it starts with that model's weights, and has room for new words and types. */
function startingModel(description: Description, { vectors, from }: ReadyOptions): TaggerModel {
  const model = new TaggerModel(description, { blank: false });
  if (vectors) for (const { encoder } of model.members) encoder.loadVectors?.(vectors);
  if (!from) return model;
  const [weights, oldWeights] = [model.namedParameters(), from.model.namedParameters()];
  // New words and tags were added at the end, so each old table is the top left corner of its new one.
  for (const [name, old] of oldWeights) {
    const { data, shape, sparse } = weights.get(name) as Tensor;
    // The weights of new tags start at 0, since tag sharing would add random ones to the old tags' scores.
    if (!sparse && shape[0] > old.shape[0]) data.fill(0);
    const places = cornerOf(shape, old.shape);
    for (let i = 0; i < places.length; i++) data[places[i]] = old.data[i];
  }
  // A new table, as for a first list of names, starts at 0, so that the model starts as the old one was.
  for (const [name, { sparse, data }] of weights) if (sparse && !oldWeights.has(name)) data.fill(0);
  return model;
}

/** A fingerprint of the weights that do not train, such as pretrained vectors. */
function fingerprintOfFrozen(model: TaggerModel): number {
  let total = 0;
  for (const { data, requiresGrad } of model.namedParameters().values()) {
    if (!requiresGrad) for (let i = 0; i < data.length; i++) total += (1 + (i % 997)) * data[i];
  }
  return total;
}
