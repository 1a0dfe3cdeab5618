// `backtag/crf` as users import it: the exports of library.ts, each with the most arguments that it takes.
import "@backtag/autograd/checked"; // for the methods that come from Module
import { strict } from "@backtag/autograd/internal";
import * as library from "./library.js";

export { ALL_PATHS, BEST_PATH } from "./library.js";

export const forwardAlgorithm = strict(library.forwardAlgorithm, 2);
export const defaultFeatures = strict(library.defaultFeatures, 1);
export const affixesOf = strict(library.affixesOf, 1);
export const shapeOf = strict(library.shapeOf, 1);
export const FeatureWeights = strict(library.FeatureWeights, 3, { encode: 1, forward: 1, strongest: 2 });

export const Crf = strict(library.Crf, 1, {
  loss: 4,
  score: 4,
  logPartition: 3,
  bestScore: 3,
  marginals: 3,
  pairMarginals: 3,
  entropy: 3,
  decode: 3,
  nBest: 3,
  sample: 3,
  spanProbabilities: 3,
  enumerate: 3,
  forwardBackward: 3,
  toTable: 0,
  loadTable: 1,
});
export const Memm = strict(library.Memm, 1);

const CLASSIFIER_METHODS = { fit: 1, loss: 1, predict: 1, probabilities: 1 };
const CHAIN_METHODS = {
  ...CLASSIFIER_METHODS,
  probabilities: 2,
  emissions: 1,
  transitions: 1,
  strongestFeatures: 2,
  strongestEdgeFeatures: 1,
  strongestTransitions: 1,
};

export const LogLinear = strict(library.LogLinear, 2, { ...CLASSIFIER_METHODS, strongestFeatures: 1 });
export const LogisticRegression = strict(library.LogisticRegression, 2, {
  ...CLASSIFIER_METHODS,
  strongestFeatures: 2,
});
export const FeatureCrf = strict(library.FeatureCrf, 2, CHAIN_METHODS);
export const FeatureMemm = strict(library.FeatureMemm, 2, CHAIN_METHODS);
