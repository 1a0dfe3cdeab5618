export { Crf, type CrfOptions, type LossOptions, type QueryOptions } from "./crf.js";
export type { Label } from "./labels.js";
export { type FeatureChainOptions, FeatureCrf, FeatureMemm } from "./loglinear/chains.js";
export {
  LogisticRegression,
  type LogisticRegressionOptions,
  LogLinear,
  type LogLinearOptions,
} from "./loglinear/classifiers.js";
export type { Example, FitOptions } from "./loglinear/model.js";
export { defaultFeatures } from "./loglinear/templates.js";
export type { Features } from "./loglinear/weights.js";
export { Memm } from "./memm.js";
export type { RankedPath, ScoredPath, TagSpan } from "./paths.js";
export type { Enumeration, ForwardBackward } from "./reference.js";
export type { EntitySpan, Rules, Scheme } from "./rules.js";
