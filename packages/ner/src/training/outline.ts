// The settings of a new run: the defaults for its data, then those of the model that it goes on from, then those given.
import {
  countEntities,
  countTokens,
  countTypes,
  fitToLabels,
  groupCopies,
  InputError,
  learnSplitting,
  type Sentence,
} from "@backtag/corpus";
import { FeatureEncoder } from "../encoders/features.js";
import { areColumns, type Description } from "../model/description.js";
import { NETWORK_ALONE, recipeOf, takesVectors } from "../model/recipes.js";
import { DEFAULT_KIND, faultOf, RULES, refuseChanges, type Settings } from "../settings.js";
import { clusterPaths } from "./clusters.js";
import { defaultSettings } from "./defaults.js";
import type { TrainOptions } from "./options.js";

/** A description with its settings settled, and with no vocabulary yet but that of `from`. */
export function outline(sentences: readonly Sentence[], given: Partial<Settings>, options: TrainOptions): Description {
  const { vectors, featureColumns, from, encoder: Encoder } = options;
  const old = from?.description;
  const splitting = fitToLabels(old?.splitting ?? learnSplitting(sentences), sentences);
  const kind = old?.settings.model ?? given.model ?? (Encoder ? NETWORK_ALONE : DEFAULT_KIND);
  const defaults = defaultSettings(kind, recipeOf(kind, Encoder), {
    tokens: countTokens(sentences),
    entities: countEntities(groupCopies(sentences).map(([first]) => sentences[first])),
    types: countTypes(sentences).size,
    characters: splitting.unit === "characters",
    hasLowerCase: sentences.filter(isInLowerCase).length > sentences.length / 20,
    vectors: Boolean(vectors ?? old?.vectorSize),
    names: Boolean(options.names?.length),
  });
  const { epochs, patience, devShare, finalEpochs } = defaults;
  // `lr` sets the pace of the other two rates as well, unless they are given too.
  const pace = (given.lr ?? defaults.lr) / defaults.lr;
  const rates = { embeddingLr: pace * defaults.embeddingLr, featureLr: pace * defaults.featureLr };
  const isBlendGiven = [given.mix, given.entityBias, given.temperature].some((value) => value !== undefined);
  const settings: Settings = {
    ...defaults,
    ...old?.settings,
    // How long to train, and how much can be spared, depend on this run's data.
    ...{ epochs, patience, devShare, finalEpochs },
    ...(given.lr !== undefined && rates),
    ...(isBlendGiven && { tune: false }),
    ...given,
  };
  for (const rate of ["embeddingLr", "featureLr"] as const) {
    if (faultOf(RULES[rate], settings[rate]))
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
      (Encoder && sentences.find((one) => one.tokenVectors?.length)?.tokenVectors?.[0].length) ?? 0;
    const sizes = { vectorSize: vectors?.size ?? 0, tokenVectorSize };
    const hasFeatures = recipeOf(kind, Encoder).ingredients.some((one) => one.Encoder === FeatureEncoder);
    const vocabularies: Description["vocabularies"] =
      vectors && hasFeatures ? { vectors: [...vectors.words], clusters: [clusterPaths(vectors)] } : {};
    return { settings, types: [], learnt: [], splitting, columns, featureColumns, ...sizes, vocabularies, Encoder };
  }
  if (vectors && vectors.size !== old.vectorSize) {
    const numbers = `${old.vectorSize || "no"} numbers in its vectors`;
    throw new InputError(`the model to go on from has ${numbers}, not ${vectors.size}`);
  }
  refuseChanges(old.settings, given, (name) => RULES[name].fixed === true, "the model to go on from");
  return { ...old, settings, splitting, featureColumns: featureColumns ?? old.featureColumns };
}

function isInLowerCase({ tokens }: Sentence): boolean {
  return tokens.every((token) => token === token.toLowerCase());
}
