export { type FormatOptions, formatCorpus } from "./corpus/format.js";
export { type Corpus, parseCorpus } from "./corpus/parse.js";
export type { CorpusOptions, Layout } from "./corpus/reading.js";
export { InputError } from "./errors.js";
export { type Scheme, spansToTags, tagsToSpans } from "./schemes.js";
export { findMistakes, type Mistake, type Scores, score, type Tally } from "./scoring.js";
export type { Sentence, Span } from "./sentence.js";
export { readVectors, type VectorOptions, type Vectors } from "./vectors.js";
