// `backtag/ner` as users import it: the exports of library.ts, with the most arguments that each function takes.
// The PURE comments let a bundler drop the functions that a page does not use.
import { strict } from "@backtag/autograd/internal";
import * as library from "./library.js";

export * from "./library.js";

export const findDuplicates = /* @__PURE__ */ checked("findDuplicates", library.findDuplicates, 1);
export const findMistakes = /* @__PURE__ */ checked("findMistakes", library.findMistakes, 2);
export const formatCorpus = /* @__PURE__ */ checked("formatCorpus", library.formatCorpus, 2);
export const parseCorpus = /* @__PURE__ */ checked("parseCorpus", library.parseCorpus, 2);
export const parseNames = /* @__PURE__ */ checked("parseNames", library.parseNames, 2);
export const plainToken = /* @__PURE__ */ checked("plainToken", library.plainToken, 1);
export const readVectors = /* @__PURE__ */ checked("readVectors", library.readVectors, 2);
export const score = /* @__PURE__ */ checked("score", library.score, 2);
export const spansToTags = /* @__PURE__ */ checked("spansToTags", library.spansToTags, 3);
export const tagsToSpans = /* @__PURE__ */ checked("tagsToSpans", library.tagsToSpans, 2);
export const tokenize = /* @__PURE__ */ checked("tokenize", library.tokenize, 1);
export const tagWithPins = /* @__PURE__ */ checked("tagWithPins", library.tagWithPins, 3);
export const assess = /* @__PURE__ */ checked("assess", library.assess, 3);
export const compare = /* @__PURE__ */ checked("compare", library.compare, 3);
export const crossValidate = /* @__PURE__ */ checked("crossValidate", library.crossValidate, 2);
export const intervalOfF1 = /* @__PURE__ */ checked("intervalOfF1", library.intervalOfF1, 1);
export const suggest = /* @__PURE__ */ checked("suggest", library.suggest, 3);
export const suggestAsync = /* @__PURE__ */ checked("suggestAsync", library.suggestAsync, 3);
export const train = /* @__PURE__ */ checked("train", library.train, 2);

/**
 * Makes a function refuse more than `most` arguments. The build may rename it, so its name for messages is set here.
 */
function checked<Given extends object>(name: string, given: Given, most: number): Given {
  return strict(Object.defineProperty(given, "name", { value: name }), most);
}
