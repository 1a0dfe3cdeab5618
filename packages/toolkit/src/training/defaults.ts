// The default settings of a run. They were chosen on dev sets: see docs/accuracy.md.
import type { EncoderClass } from "../model/encoder.js";
import { recipeOf } from "../model/recipes.js";
import { type DataProfile, type ModelKind, mapSettings, type Settings } from "../settings.js";

/** Features on their own need L2. Beside a network, dropout is the cheaper way to regularise them. */
const WITH_L2 = { featureDropout: 0.1, l2: 0.3 };

/** The network of Lample et al. (2016) and nothing more, but trained with Adam in batches, which is much quicker. */
const LAMPLE: Partial<Settings> = {
  epochs: 30,
  patience: 0,
  batchSize: 32,
  embeddingLr: 0.003,
  lrDecay: 0,
  clip: 0,
  averaging: 0,
  entitySwap: 0,
  lowerCase: 0,
  recallCost: 0,
  wordSize: 100,
  charHiddenSize: 25,
  shapeSize: 0,
  caseHint: false,
  bigramSize: 0,
  vectorScale: 0,
  tune: false,
};

/** On a transformer's vectors, the average of several small networks beats one large network. */
const SMALL_NETWORKS = { networks: 4, projectionSize: 64, hiddenSize: 64, weightDecay: 0.3 };

/** The defaults of each kind of model that differ from those in the table of settings. */
export const KIND_DEFAULTS: Partial<Record<ModelKind, Partial<Settings>>> = {
  lample: LAMPLE,
  "feature-crf": WITH_L2,
  memm: WITH_L2,
  logistic: WITH_L2,
};

/** The table's defaults, then those for a small corpus, then those of the kind of model. */
export function defaultSettings(model: ModelKind, data: DataProfile, OwnEncoder?: EncoderClass): Settings {
  const { encoders, defaults } = recipeOf(model, OwnEncoder);
  return {
    ...mapSettings((setting) => (typeof setting.default === "function" ? setting.default(data) : setting.default)),
    model,
    ...(data.isSmall && encoders.network && encoders.features && forSmallData(data)),
    ...defaults,
    ...KIND_DEFAULTS[model],
    // Augmentation makes new sentences, which lack the token vectors and other keys that a user's encoder may read.
    ...(OwnEncoder && { entitySwap: 0, lowerCase: 0 }),
    ...(data.pretrained && forPretrained(data)),
    ...(data.pretrained && !OwnEncoder && SMALL_NETWORKS),
    ...(data.characters && { charHiddenSize: 0 }),
  };
}

/** The defaults under a pretrained transformer, whose vectors leave the network much less to learn. */
function forPretrained({ isSmall, tokens, types, characters, hasLowerCase }: DataProfile): Partial<Settings> {
  // Given room to memorise the training words, the network would lean on them and find fewer new names.
  const sizes = { wordSize: 8, charHiddenSize: 0, bigramSize: 0, shapeSize: 24 };
  const epochs = Math.min(Math.max(Math.round(100_000 / tokens), isSmall ? 24 : 12), 40);
  const run = { epochs, patience: 0, batchSize: tokens < 2000 ? 4 : isSmall ? 8 : 16, averaging: 10 };
  const recallCost = characters ? 1 : 3;
  const regularisation = { dropout: 0.4, wordDropout: 0.8, recallCost, tagSharing: 1 / Math.max(types, 4) };
  // The transformer must also encode each lower-cased sentence, which is worth it only if the corpus has such text.
  const augmentation = { entitySwap: 0, lowerCase: hasLowerCase ? 0.5 : 0, lowerCaseWeight: 1 };
  return { ...sizes, ...run, ...regularisation, ...augmentation, mix: 0.85 };
}

/** The defaults of a pooled model whose corpus is too small to hold sentences out. */
function forSmallData({ types, characters, vectors, names, hasLowerCase }: DataProfile): Partial<Settings> {
  // With more types, a tag has more related tags, so each of them counts less.
  const tagSharing = 1 / Math.max(types, 4);
  if (characters) return { tagSharing };
  // In a few well-typed sentences, capitals are the best evidence, and the model must not learn to do without them.
  const lowerCaseWeight = hasLowerCase ? 1 : 0.04;
  const common = { tagSharing, lowerCaseWeight, averaging: 10, shapeSize: 24, featureDropout: 0.15, featureLr: 0.02 };
  // On so little data, pretrained vectors tell more about a word than a character LSTM can learn.
  if (vectors) return { ...common, charHiddenSize: 0, vectorScale: 1.4 };
  // The network soon memorises a few hundred words, so the features get an equal weight in the mix.
  // With a list of names the mix stays, because the network makes better use of the list.
  const features = { shapePatterns: true, rareFeatures: true, ...(!names && { mix: 0.5 }) };
  return { ...common, ...features, dropout: 0.65, wordDropout: 0.8 };
}
