// Every kind of model is a recipe: one or two encoders, each with a CRF on top.
// training/defaults.ts has each kind's default sizes, rates and regularisation.
import { Module } from "@backtag/autograd";
import { InputError } from "@backtag/corpus";
import { Crf, type CrfOptions, Memm } from "@backtag/crf";
import { type Encoder, FeatureEncoder, LampleNetwork, LeftToRightNetwork, Network } from "@backtag/ner";
import type { ModelKind } from "../settings.js";
import type { EncoderClass } from "./encoder.js";

interface Recipe {
  /** Each encoder under the name that its weights begin with. */
  encoders: { network?: EncoderClass; features?: EncoderClass };
  makeCrf(options: CrfOptions): Crf;
  /** Is set if the CRF is by default trained without the BIOES rules. */
  defaults?: { trainWithRules: false };
}

const crf = (options: CrfOptions): Crf => new Crf(options);
const memm = (options: CrfOptions): Crf => new Memm(options);
/** A softmax at each token needs no code of its own: it is a CRF whose transitions are frozen at zero. */
const softmax = (options: CrfOptions): Crf => new Crf({ ...options, frozen: true });

const WITHOUT_RULES = { trainWithRules: false } as const;

/** The kind of model that a user's encoder, or a pretrained transformer, has by default. */
export const NETWORK_ALONE: ModelKind = "bilstm-crf";

const RECIPES: Record<ModelKind, Recipe> = {
  pooled: { encoders: { network: Network, features: FeatureEncoder }, makeCrf: crf },
  "bilstm-crf": { encoders: { network: Network }, makeCrf: crf },
  "lstm-crf": { encoders: { network: LeftToRightNetwork }, makeCrf: crf },
  "bilstm-softmax": { encoders: { network: Network }, makeCrf: softmax, defaults: WITHOUT_RULES },
  lample: { encoders: { network: LampleNetwork }, makeCrf: crf, defaults: WITHOUT_RULES },
  "feature-crf": { encoders: { features: FeatureEncoder }, makeCrf: crf },
  memm: { encoders: { features: FeatureEncoder }, makeCrf: memm },
  logistic: { encoders: { features: FeatureEncoder }, makeCrf: softmax, defaults: WITHOUT_RULES },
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
  return { ...recipe, encoders: { ...recipe.encoders, network: OwnEncoder } };
}

export function takesVectors(kind: ModelKind, OwnEncoder?: EncoderClass): boolean {
  return Boolean(recipeOf(kind, OwnEncoder).encoders.network?.prototype.loadVectors);
}
