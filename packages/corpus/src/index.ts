// Sentences, their files and their scores. `backtag/ner` passes on the part of this that is public.
export { type Duplicates, findDuplicates, groupCopies } from "./duplicates.js";
export { InputError } from "./errors.js";
export { streamTokens } from "./formats/columns/stream.js";
export type { Column, CorpusOptions, Layout } from "./formats/draft.js";
export { type FormatOptions, formatCorpus } from "./formats/format.js";
export { detectJson, type JsonItem, jsonItems } from "./formats/json/records.js";
export { readUnlabelled } from "./formats/json/unlabelled.js";
export { type Name, type NameList, type NameListOptions, parseNames } from "./formats/lists.js";
export { type Corpus, parseCorpus } from "./formats/parse.js";
export { type AnnotationTool, formatRecord } from "./formats/prelabels.js";
export { reviewCorpus } from "./formats/review.js";
export { isStandoff } from "./formats/standoff/readers.js";
export { LIMITS } from "./limits.js";
export { legalSpans, SCHEMES, spansToTags, type TagScheme, tagsToSpans, touches } from "./schemes.js";
export {
  findMistakes,
  judgeable,
  type Mistake,
  notAmong,
  type Rates,
  type Scores,
  score,
  type Tally,
} from "./scoring.js";
export {
  allSpans,
  areStrings,
  countEach,
  countEntities,
  countTokens,
  countTypes,
  inLowerCase,
  type Sentence,
  type Span,
  shifted,
  spanKey,
  type Tokens,
} from "./sentence.js";
export { decodeChunks, decodeLines, LINE_END } from "./text/decode.js";
export { cutAt, excerptsAt, type Passage, placeToCut, sentenceStarts, sentencesOf } from "./text/documents.js";
export { fitToLabels } from "./text/fitting.js";
export { sentenceOf, type TagInput } from "./text/input.js";
export { parseJson } from "./text/json.js";
export { amongTokens, cutAtEdges, inText, isRawText, retokenized } from "./text/labelled.js";
export { toCodePoints } from "./text/offsets.js";
export { learnSplitting } from "./text/splitting.js";
export { DEFAULT_SPLITTING, type Splitting, tokenize } from "./text/tokenize.js";
export { isAscii, plainToken } from "./text/typography.js";
export { isLoneLetter } from "./text/unspaced.js";
export { countCovered, readVectors, type VectorOptions, type Vectors } from "./vectors.js";
