// The exports of `backtag/ner`, with their types and comments.
export {
  type AnnotationTool,
  type Column,
  type Corpus,
  type CorpusOptions,
  type Duplicates,
  type FormatOptions,
  findDuplicates,
  InputError,
  type Layout,
  type Mistake,
  type Name,
  type NameList,
  type NameListOptions,
  plainToken,
  type Rates,
  type Scores,
  type Sentence,
  type Span,
  spansToTags,
  type TagInput,
  type TagScheme as Scheme,
  type Tally,
  type Tokens,
  type VectorOptions,
  type Vectors,
} from "@backtag/corpus";
export type { Encoder, Pass } from "@backtag/ner";
export {
  findMistakes,
  formatCorpus,
  parseCorpus,
  parseNames,
  readVectors,
  score,
  tagsToSpans,
  tokenize,
} from "./corpus.js";
export { type Pin, tagWithPins } from "./corrections.js";
export { DivergenceError } from "./errors.js";
export { type Assessment, type AssessOptions, assess } from "./judging/assess.js";
export { type Comparison, compare, type Difference } from "./judging/compare.js";
export {
  type CrossValidation,
  type CrossValidationOptions,
  crossValidate,
  type LearningCurve,
} from "./judging/crossval.js";
export type { Fix } from "./judging/fixes.js";
export type { Guess } from "./judging/guesses.js";
export { type Counts, type Interval, intervalOfF1 } from "./judging/resampling.js";
export type { Suspect } from "./judging/suspects.js";
export type { Labelled } from "./labelled.js";
export type { EncoderClass, EncoderContext } from "./model/encoder.js";
export type { LoadOptions } from "./model/file.js";
export type { Pretrained } from "./model/pretrained.js";
export type { NameOrPattern } from "./names/rules.js";
export type { ModelKind, Settings } from "./settings.js";
export { type Suggestion, type SuggestOptions, suggest, suggestAsync } from "./suggest/suggest.js";
export { type Entity, type Reading, type Strongest, type Tagged, Tagger, type TagOptions } from "./tagger.js";
export { train } from "./train.js";
export type { EpochReport, StartReport, StepReport, TrainingWorker, TrainOptions } from "./training/options.js";
