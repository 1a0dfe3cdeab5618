// The settings of a new run: the defaults for its data, then those of the model that it goes on from, then those given.

import {
  countEntities,
  countTokens,
  countTypes,
  fitToLabels,
  InputError,
  learnSplitting,
  type Sentence,
} from "@backtag/corpus";
import { areColumns, type Description } from "../model/description.js";
import { NETWORK_ALONE, recipeOf, takesVectors } from "../model/recipes.js";
import { allows, DEFAULT_KIND, DEV_SHARE, isFixed, refuseChanges, SETTINGS, type Settings } from "../settings.js";
import { clusterPaths } from "./clusters.js";
import { MIN_DEV_ENTITIES, unlearntGroups } from "./data.js";
import { defaultSettings } from "./defaults.js";
import type { ReadyOptions } from "./options.js";

/** Describes the new model. The description has its final settings, but lacks the vocabularies of the training set. */
export function describeModel(
  sentences: readonly Sentence[],
  given: Partial<Settings>,
  options: ReadyOptions,
): Description {
  const { vectors, pretrained, featureColumns, from, encoder: Encoder } = options;
  const old = from?.description;
  const splitting = fitToLabels(old?.splitting ?? learnSplitting(sentences), sentences);
  const kind = old?.settings.model ?? given.model ?? (Encoder || pretrained ? NETWORK_ALONE : DEFAULT_KIND);
  const recipe = recipeOf(kind, Encoder);
  const entities = countEntities(unlearntGroups(sentences, old).map(([first]) => sentences[first]));
  const profile = {
    tokens: countTokens(sentences),
    isSmall: DEV_SHARE * entities < MIN_DEV_ENTITIES,
    types: countTypes(sentences).size,
    characters: splitting.unit === "characters",
    hasLowerCase: sentences.filter(isInLowerCase).length > sentences.length / 20,
    vectors: Boolean(vectors ?? old?.vectorSize),
    pretrained: Boolean(pretrained),
    names: Boolean(options.names?.length),
  };
  const defaults = defaultSettings(kind, profile, Encoder);
  const { epochs, patience, devShare, finalEpochs } = defaults;
  // `lr` scales the other two rates as well, unless they are given too.
  const factor = (given.lr ?? defaults.lr) / defaults.lr;
  const rates = { embeddingLr: factor * defaults.embeddingLr, featureLr: factor * defaults.featureLr };
  const isBlendGiven = [given.mix, given.entityBias, given.temperature].some((value) => value !== undefined);
  const settings: Settings = {
    ...defaults,
    ...old?.settings,
    // How long to train, and how much to hold out, depend on this run's data.
    ...{ epochs, patience, devShare, finalEpochs },
    ...(given.lr !== undefined && rates),
    ...(isBlendGiven && { tune: false }),
    ...given,
    pretrainedLayers: pretrained?.layers ?? 0,
  };
  for (const rate of ["embeddingLr", "featureLr"] as const) {
    if (!allows(SETTINGS[rate], settings[rate]))
      throw new InputError(`lr ${given.lr} is far too large; the default is ${defaults.lr}`);
  }

  if (vectors && !takesVectors(settings.model, Encoder)) {
    const taker = Encoder ? "an encoder without loadVectors" : `a ${settings.model} model`;
    throw new InputError(`${taker} has no use for vectors`);
  }
  const columns = sentences[0].columns?.length ?? 0;
  if (featureColumns && !areColumns(featureColumns, columns)) {
    throw new InputError(`featureColumns must name the ${columns} extra columns that the sentences have`);
  }
  if (!old) {
    const tokenVectorSize =
      pretrained?.size ?? (Encoder && sentences.find((one) => one.tokenVectors?.length)?.tokenVectors?.[0].length) ?? 0;
    const vocabularies: Description["vocabularies"] =
      vectors && recipe.encoders.features ? { vectors: [...vectors.words], clusters: [clusterPaths(vectors)] } : {};
    const inputs = { splitting, columns, featureColumns, vectorSize: vectors?.size ?? 0, tokenVectorSize };
    return { settings, types: [], learnt: [], ...inputs, vocabularies, Encoder, pretrained };
  }
  if (vectors && vectors.size !== old.vectorSize) {
    const numbers = `${old.vectorSize || "no"} numbers in its vectors`;
    throw new InputError(`the model to go on from has ${numbers}, not ${vectors.size}`);
  }
  refuseChanges(old.settings, given, isFixed, "the model to go on from");
  return { ...old, settings, splitting, featureColumns: featureColumns ?? old.featureColumns };
}

function isInLowerCase({ tokens }: Sentence): boolean {
  return tokens.every((token) => token === token.toLowerCase());
}
