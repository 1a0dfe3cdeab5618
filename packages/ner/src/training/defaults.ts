// The settings that a run has unless it is told otherwise. They were chosen on dev sets: see docs/accuracy.md.
import type { Recipe } from "../model/recipes.js";
import type { ModelKind, Settings } from "../settings.js";
import { FEWEST_TO_JUDGE } from "./data.js";

const DEV_SHARE = 0.1;

/** What the defaults may adapt to. */
interface DataProfile {
  tokens: number;
  entities: number;
  types: number;
  /** Whether each token is a single character, as in much Chinese data. */
  characters: boolean;
  /** Whether some of the sentences were typed without capitals. */
  hasLowerCase: boolean;
  /** Whether there are pretrained vectors. */
  vectors: boolean;
  /** Whether there is a list of names. */
  names: boolean;
}

export function defaultSettings(model: ModelKind, recipe: Recipe, data: DataProfile): Settings {
  const { tokens, entities, characters, vectors } = data;
  // A small corpus needs more passes to get as many steps.
  const epochs = Math.min(Math.max(Math.round(500_000 / tokens), 14), 80);
  const isSmall = DEV_SHARE * entities < FEWEST_TO_JUDGE;
  return {
    model,
    seed: 1,
    epochs,
    patience: Math.ceil(epochs / 2),
    devShare: isSmall ? 0 : DEV_SHARE,
    finalEpochs: 3,
    batchSize: 16,
    optimizer: "adam",
    lr: 0.003,
    // Vectors are tuned gently, or the training words would drift away from their unseen neighbours.
    embeddingLr: vectors ? 0.003 : 0.01,
    featureLr: 0.04,
    lrDecay: vectors && !isSmall ? 0.1 : 0,
    momentum: 0,
    clip: 5,
    averaging: 2,
    dropout: 0.5,
    wordDropout: 0.5,
    featureDropout: 0.3,
    rareFeatures: false,
    entitySwap: 0.3,
    lowerCase: isSmall ? 0.25 : 0.1,
    lowerCaseWeight: 1,
    nameCoverage: 0.5,
    l2: 0,
    recallCost: 2,
    trainWithRules: true,
    wordSize: 64,
    charSize: 25,
    charHiddenSize: 24,
    shapeSize: 8,
    caseHint: true,
    shapePatterns: false,
    bigramSize: characters ? 32 : 0,
    columnSize: 16,
    hiddenSize: 100,
    layers: 1,
    vectorScale: 1,
    tagSharing: 0,
    mix: 0.75,
    entityBias: 0,
    temperature: 1,
    tune: true,
    ...(isSmall && recipe.ingredients.length > 1 && forSmallData(data)),
    ...recipe.defaults,
    ...(characters && { charHiddenSize: 0 }),
  };
}

/** What suits a network and features together, when there is too little to hold any out. */
function forSmallData({ types, characters, vectors, names, hasLowerCase }: DataProfile): Partial<Settings> {
  // With more types a tag has more relatives, so each gives less.
  const tagSharing = 1 / Math.max(types, 4);
  if (characters) return { tagSharing };
  // In a few well-typed sentences, capitals are the best evidence, and the model must not learn to do without them.
  const lowerCaseWeight = hasLowerCase ? 1 : 0.04;
  const steadier = { tagSharing, lowerCaseWeight, averaging: 10, shapeSize: 24, featureDropout: 0.15, featureLr: 0.02 };
  // Vectors say more about a word than so few spellings can.
  if (vectors) return { ...steadier, charHiddenSize: 0, vectorScale: 1.4 };
  // The network soon learns a few hundred words by heart, and the features then know as much. It makes more of a list, though.
  const features = { shapePatterns: true, rareFeatures: true, ...(!names && { mix: 0.5 }) };
  return { ...steadier, ...features, dropout: 0.65, wordDropout: 0.8 };
}
