// Every kind of model is a recipe: one or two encoders, each with a CRF on top. No other code asks for a kind by name.
import { Module, type Tensor } from "@backtag/autograd";
import { InputError } from "@backtag/corpus";
import { Crf, type CrfOptions, Memm } from "@backtag/crf";
import type { Encoder, EncoderClass } from "../encoders/encoder.js";
import { FeatureEncoder } from "../encoders/features.js";
import { LampleNetwork, LeftToRightNetwork, Network } from "../encoders/network.js";
import type { ModelKind, Settings } from "../settings.js";

/** The settings that are learning rates. */
export const RATES = ["lr", "embeddingLr", "featureLr"] as const;
export type Rate = (typeof RATES)[number];

export interface Ingredient {
  /** What the names of its weights begin with. */
  name: string;
  Encoder: EncoderClass;
  /** Which learning rate moves a weight of the encoder or of its CRF. */
  rateOf(weight: Tensor): Rate;
}

export interface Recipe {
  ingredients: Ingredient[];
  makeCrf(options: CrfOptions): Crf;
  /** Where it departs from the usual settings. */
  defaults?: Partial<Settings>;
}

/** Its sparse weights are its embeddings. */
function network(Encoder: EncoderClass): Ingredient {
  return { name: "network", Encoder, rateOf: ({ sparse }) => (sparse ? "embeddingLr" : "lr") };
}

const features: Ingredient = { name: "features", Encoder: FeatureEncoder, rateOf: () => "featureLr" };

const crf = (options: CrfOptions): Crf => new Crf(options);
const memm = (options: CrfOptions): Crf => new Memm(options);
/** A softmax at each token needs no code of its own: it is a CRF whose transitions are frozen at zero. */
const softmax = (options: CrfOptions): Crf => new Crf({ ...options, frozen: true });

/** Features on their own need L2. Beside a network, dropout is the cheaper way to hold them back. */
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

/** The kind that an own encoder stands alone in. */
export const NETWORK_ALONE: ModelKind = "bilstm-crf";

const RECIPES: Record<ModelKind, Recipe> = {
  pooled: { ingredients: [network(Network), features], makeCrf: crf },
  "bilstm-crf": { ingredients: [network(Network)], makeCrf: crf },
  "lstm-crf": { ingredients: [network(LeftToRightNetwork)], makeCrf: crf },
  "bilstm-softmax": { ingredients: [network(Network)], makeCrf: softmax, defaults: { trainWithRules: false } },
  lample: { ingredients: [network(LampleNetwork)], makeCrf: crf, defaults: LAMPLE },
  "feature-crf": { ingredients: [features], makeCrf: crf, defaults: WITH_L2 },
  memm: { ingredients: [features], makeCrf: memm, defaults: WITH_L2 },
  logistic: { ingredients: [features], makeCrf: softmax, defaults: { ...WITH_L2, trainWithRules: false } },
};

/** A user's own encoder takes the place of the network. */
export function recipeOf(kind: ModelKind, Own?: EncoderClass): Recipe {
  const recipe = RECIPES[kind];
  if (!Own) return recipe;
  if (!(Own.prototype instanceof Module) || typeof (Own.prototype as Encoder).forward !== "function") {
    throw new InputError(
      "encoder must be a class that extends Module and has a forward method, and not an instance of it",
    );
  }
  if (recipe.ingredients[0] === features) {
    throw new InputError(`a ${kind} model has no network for an encoder to replace; "pooled" has features as well`);
  }
  // A varied sentence would lose all that such an encoder may know of it.
  return {
    ...recipe,
    ingredients: recipe.ingredients.with(0, network(Own)),
    defaults: { ...recipe.defaults, entitySwap: 0, lowerCase: 0 },
  };
}

export function takesVectors(kind: ModelKind, Own?: EncoderClass): boolean {
  return recipeOf(kind, Own).ingredients.some(({ Encoder }) => Encoder.prototype.loadVectors);
}
