export { Crf, type CrfOptions, type LossOptions, type QueryOptions } from "./crf.js";
export type { Label } from "./labels.js";
export { defaultFeatures } from "./loglinear/templates.js";
export { Memm } from "./memm.js";
export type { RankedPath, ScoredPath, TagSpan } from "./paths.js";
export type { Enumeration, ForwardBackward } from "./reference.js";
export type { EntitySpan, Rules, Scheme } from "./rules.js";
