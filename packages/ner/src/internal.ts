// What the command, the page and the benchmarks need, and users do not.
export { reviewCorpus } from "./corpus/review.js";
export { CheckpointError, DivergenceError } from "./errors.js";
export { LIMITS } from "./limits.js";
export type { FeatureScorer } from "./model/features.js";
export type { Model } from "./model/model.js";
export { predict } from "./model/predict.js";
export { isSafetensors } from "./model/safetensors.js";
export { touches } from "./schemes.js";
export { judgeable } from "./scoring.js";
export { areStrings, countTokens, countTypes } from "./sentence.js";
export { KINDS } from "./settings.js";
export { decodeLines } from "./text/decode.js";
export { sentenceOf } from "./text/input.js";
export { parseJson } from "./text/json.js";
export { toCodePoints } from "./text/offsets.js";
export { progressIn } from "./training/checkpoint.js";
export { workerHandler } from "./training/shards.js";
export { countCovered } from "./vectors.js";
