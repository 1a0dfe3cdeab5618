// What the command, the page and the benchmarks need, and users do not.

export { isSafetensors } from "@backtag/autograd/internal";
export { CheckpointError } from "./errors.js";
export { assessGuesses } from "./judging/assess.js";
export { compareGuesses, unsharedTypes } from "./judging/compare.js";
export { guessEntities, inputOf } from "./judging/guesses.js";
export { workerHandler } from "./judging/jobs.js";
export { checkTypeSpellings } from "./labelled.js";
export { roundRows, VECTOR_BITS, VECTORS } from "./model/compact.js";
export { partsOfModel } from "./model/file.js";
export { asModelInput } from "./model/input.js";
export { hashOf } from "./model/learnt.js";
export { recipeOf, takesVectors } from "./model/recipes.js";
export type { TaggerDecoder } from "./model/scores.js";
export { namesInExcerpt } from "./names/pins.js";
export { makeRuleTable } from "./names/rules.js";
export { type Found, Shortlist, sentencesIn } from "./suggest/shortlist.js";
export { progressIn } from "./training/checkpoint.js";
export { STORE_PARTS } from "./training/options.js";
