export type { ChainScores, Lengths } from "./chain.js";
export {
  Crf,
  type CrfOptions,
  type LossOptions,
  type QueryOptions,
  type SampleOptions,
  type ScoreOptions,
} from "./crf.js";
export { forwardAlgorithm, type Trellis } from "./forward.js";
export type { Cost, Label, Labels } from "./labels.js";
export { type FeatureChainOptions, FeatureCrf, FeatureMemm, type Sequence } from "./loglinear/chains.js";
export {
  LogisticRegression,
  type LogisticRegressionOptions,
  LogLinear,
  type LogLinearOptions,
} from "./loglinear/classifiers.js";
export type { Example, FeatureModelOptions, FitOptions } from "./loglinear/model.js";
export { affixesOf, defaultFeatures, shapeOf } from "./loglinear/templates.js";
export { type EncodedFeatures, type Features, FeatureWeights, type WeightedFeature } from "./loglinear/weights.js";
export { Memm } from "./memm.js";
export type { RankedPath, ScoredPath } from "./paths.js";
export type { Enumeration, ForwardBackward } from "./reference.js";
export type { Rules, Scheme } from "./rules.js";
export type { Path } from "./score.js";
export { ALL_PATHS, BEST_PATH, type Semiring } from "./semiring.js";
export type { EntitySpan, Spans, TagSpan } from "./spans.js";
