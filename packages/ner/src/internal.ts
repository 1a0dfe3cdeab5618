export { LIMITS } from "./corpus/limits.js";
export { countTypes, reviewCorpus } from "./corpus/review.js";
export { decodeLines } from "./text/decode.js";
export { toCodePoints } from "./text/offsets.js";
export { learnSplitting } from "./text/splitting.js";
export { type Splitting, tokenize } from "./text/tokenize.js";
export { countCovered } from "./vectors.js";
