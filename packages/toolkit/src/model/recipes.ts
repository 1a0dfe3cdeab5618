// Every kind of model is a recipe: one or two encoders, each with a CRF on top. No other code asks for a kind by name.
import { Module } from "@backtag/autograd";
import { InputError } from "@backtag/corpus";
import { Crf, type CrfOptions, Memm } from "@backtag/crf";
import { type Encoder, FeatureEncoder, LampleNetwork, LeftToRightNetwork, Network } from "@backtag/ner";
import type { ModelKind, Settings } from "../settings.js";
import type { EncoderClass } from "./encoder.js";

export interface Recipe {
  /** Each encoder under the name that its weights begin with. */
  encoders: { network?: EncoderClass; features?: EncoderClass };
  makeCrf(options: CrfOptions): Crf;
  /** The defaults that differ from those in the table of settings. */
  defaults?: Partial<Settings>;
}

const crf = (options: CrfOptions): Crf => new Crf(options);
const memm = (options: CrfOptions): Crf => new Memm(options);
/** A softmax at each token needs no code of its own: it is a CRF whose transitions are frozen at zero. */
const softmax = (options: CrfOptions): Crf => new Crf({ ...options, frozen: true });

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
  trainWithRules: false,
  wordSize: 100,
  charHiddenSize: 25,
  shapeSize: 0,
  caseHint: false,
  bigramSize: 0,
  vectorScale: 0,
  tune: false,
};

/** The kind of model that a user's encoder, or a pretrained transformer, has by default. */
export const NETWORK_ALONE: ModelKind = "bilstm-crf";

const RECIPES: Record<ModelKind, Recipe> = {
  pooled: { encoders: { network: Network, features: FeatureEncoder }, makeCrf: crf },
  "bilstm-crf": { encoders: { network: Network }, makeCrf: crf },
  "lstm-crf": { encoders: { network: LeftToRightNetwork }, makeCrf: crf },
  "bilstm-softmax": { encoders: { network: Network }, makeCrf: softmax, defaults: { trainWithRules: false } },
  lample: { encoders: { network: LampleNetwork }, makeCrf: crf, defaults: LAMPLE },
  "feature-crf": { encoders: { features: FeatureEncoder }, makeCrf: crf, defaults: WITH_L2 },
  memm: { encoders: { features: FeatureEncoder }, makeCrf: memm, defaults: WITH_L2 },
  logistic: {
    encoders: { features: FeatureEncoder },
    makeCrf: softmax,
    defaults: { ...WITH_L2, trainWithRules: false },
  },
};

/** Gives the recipe for a kind of model. A user's own encoder takes the place of the network. */
export function recipeOf(kind: ModelKind, OwnEncoder?: EncoderClass): Recipe {
  const recipe = RECIPES[kind];
  if (!OwnEncoder) return recipe;
  if (!(OwnEncoder.prototype instanceof Module) || typeof (OwnEncoder.prototype as Encoder).forward !== "function") {
    throw new InputError(
      "encoder must be a class that extends Module and has a forward method, and not an instance of it",
    );
  }
  if (!recipe.encoders.network) {
    throw new InputError(`a ${kind} model has no network for an encoder to replace; "pooled" has features as well`);
  }
  // Augmentation makes new sentences, which lack the token vectors and other keys that a user's encoder may read.
  return {
    ...recipe,
    encoders: { ...recipe.encoders, network: OwnEncoder },
    defaults: { ...recipe.defaults, entitySwap: 0, lowerCase: 0 },
  };
}

export function takesVectors(kind: ModelKind, OwnEncoder?: EncoderClass): boolean {
  return Boolean(recipeOf(kind, OwnEncoder).encoders.network?.prototype.loadVectors);
}
