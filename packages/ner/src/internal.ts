// What the command, the page and the benchmarks need, and users do not.

export { isSafetensors } from "@backtag/autograd/internal";
export { FeatureEncoder } from "./encoders/features.js";
export { Network } from "./encoders/network.js";
export { CheckpointError, DivergenceError } from "./errors.js";
export { workerHandler } from "./fast/worker.js";
export { assessGuesses } from "./judging/assess.js";
export { compareGuesses, unsharedTypes } from "./judging/compare.js";
export { guess } from "./judging/guesses.js";
export { checkTypeSpellings } from "./labelled.js";
export { roundRows, VECTOR_BITS, VECTORS } from "./model/compact.js";
export type { Decoder } from "./model/decoder.js";
export { recipeOf, takesVectors } from "./model/recipes.js";
export { scoreInChunks } from "./model/scores.js";
export { asSeen } from "./model/seen.js";
export { makeRuleTable } from "./names/rules.js";
export { MODEL_KINDS } from "./settings.js";
export { type Found, Shortlist, sentencesIn } from "./suggest/shortlist.js";
export { progressIn } from "./training/checkpoint.js";
export { STORE_PARTS } from "./training/options.js";
export { lossOf } from "./training/step.js";
