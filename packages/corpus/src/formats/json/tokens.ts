// Reads the lists in a JSON record: its tokens, and the tags and extra inputs beside them.
import { quote } from "../../errors.js";
import { areStrings, type Sentence } from "../../sentence.js";
import { locateTokens, type Range, toStringIndices } from "../../text/offsets.js";
import { splitAtSpaces } from "../columns/rows.js";
import type { Draft } from "../draft.js";
import { findName, NAMES } from "../names.js";
import { asText, type Fields, isFields, isFlatList, objectsIn } from "./fields.js";

/** Turns tokens such as `["Oslo", "B-LOC"]` or `{ "orth": "Oslo", "ner": "U-LOC" }` into two lists. */
export function unzip(items: unknown): Fields {
  if (!Array.isArray(items)) return {};
  // spaCy writes "-" for a tag that is not known.
  const tags = partOfEach(items, NAMES.tags, -1).map((tag) => (tag === "-" ? null : tag));
  // It also makes tokens of white space, which become empty here and are then left out.
  const tokens = partOfEach(items, NAMES.tokens, 0).map((token, index) =>
    isFields(items[index]) && typeof token === "string" && token.trim() === "" ? "" : token,
  );
  return { tokens, tags };
}

/** The tokens themselves, if each is an object that also holds other things. */
export function wordsIn(tokens: unknown): unknown {
  return Array.isArray(tokens) && isFields(tokens[0]) ? partOfEach(tokens, NAMES.tokens, 0) : tokens;
}

function partOfEach(items: unknown[], names: RegExp[], position: number): unknown[] {
  return items.map((item) => {
    if (Array.isArray(item)) return item.at(position);
    return isFields(item) ? Object.values(item)[findName(Object.keys(item), names)] : undefined;
  });
}

/** Where the token objects of Prodigy and spaCy lie in the text, if they are in order and leave out only white space. */
export function placesOf(tokens: unknown, text: string): Range[] | undefined {
  if (!Array.isArray(tokens) || tokens.length === 0) return undefined;
  if (!tokens.every((token) => Number.isInteger(token?.start) && Number.isInteger(token?.end))) return undefined;
  const toIndex = toStringIndices(text);
  const stated = tokens.map(({ start, end }): Range => [toIndex(start) ?? Number.NaN, toIndex(end) ?? Number.NaN]);
  const isInOrder = stated.every(([start, end], index) => start >= (stated[index - 1]?.[1] ?? 0) && end >= start);
  const words = tokens.map((token) => token.text);
  // Their own text tells where they are, however they were counted.
  const isOff = areStrings(words) && stated.some((range, index) => text.slice(...range) !== words[index]);
  return ifCovering((isOff ? locateTokens(words, text) : undefined) ?? (isInOrder ? stated : undefined), text);
}

/** The places of tokens, if only white space lies outside them. */
export function ifCovering(places: Range[] | undefined, text: string): Range[] | undefined {
  const gaps = [[0, 0], ...(places ?? [])].map(([, end], index) => text.slice(end, places?.[index]?.[0]));
  return gaps.join("").trim() === "" ? places : undefined;
}

export function readTagged(fields: Fields, tokenKey: string, tagKey: string, draft: Draft): void {
  const all = listOf(fields[tokenKey], tokenKey, draft).map(asCell);
  // Hugging Face marks a tag to be ignored with -100.
  const asTag = (tag: unknown): string => (tag === null || tag === -100 ? draft.unknownTag : String(tag).trim());
  const tags = listBeside(all, fields, tagKey, draft).map(asTag);
  draft.warn("empty tokens were skipped", all.length - tags.length);
  for (const tag of tags) draft.sawTag(tag);
  const sentence = sentenceIn(fields, all, draft);
  // Tags cannot show entities that overlap, so `formatCorpus` gives those their token positions in `entities`.
  const overlapping = objectsIn(fields.entities).flatMap(({ type, overlapping: range }) => {
    if (!Array.isArray(range)) return [];
    const [start, end] = range;
    const fits = range.every(Number.isInteger) && start >= 0 && start < end && end <= tags.length;
    return fits ? { type: asText(type), start, end } : draft.fail("an overlapping entity does not fit its tokens");
  });
  draft.add(overlapping.length > 0 ? { ...sentence, overlapping } : sentence, tags);
}

/** A record's sentence, as yet without entities. Empty tokens are left out. */
export function sentenceIn(fields: Fields, all: string[], draft: Draft): Sentence {
  const sentence: Sentence = { tokens: all.filter((token) => token !== ""), spans: [], line: draft.line };
  const columns = draft.options.featureColumns?.map((key) => listBeside(all, fields, String(key), draft).map(asCell));
  if (columns?.length) sentence.columns = columns;
  const { text } = fields;
  const offsets = typeof text === "string" && locateTokens(sentence.tokens, text);
  return offsets ? { ...sentence, text, offsets } : sentence;
}

/** A flat list, or the words of a string. */
export function listOf(value: unknown, key: string, draft: Draft): unknown[] {
  const list = typeof value === "string" ? splitAtSpaces(value) : value;
  return isFlatList(list) ? list : draft.fail(`${quote(key)} is missing, or is not a list of strings`);
}

/** The list that has an item for each token, less the items of empty tokens. */
function listBeside(tokens: string[], fields: Fields, key: string, draft: Draft): unknown[] {
  const list = listOf(fields[key], key, draft);
  if (list.length === tokens.length) return list.filter((_, index) => tokens[index] !== "");
  return draft.fail(`there are ${tokens.length} tokens, but ${quote(key)} has ${list.length} items`);
}

export function asCell(item: unknown): string {
  return String(item ?? "");
}
