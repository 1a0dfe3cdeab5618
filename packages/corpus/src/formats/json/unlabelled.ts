// Finds what to tag in a JSON record of any layout that can be trained on, whether it has labels or not.

import { areStrings } from "../../sentence.js";
import type { TagInput } from "../../text/input.js";
import { locateTokens } from "../../text/offsets.js";
import { type Column, Draft } from "../draft.js";
import { findName, NAMES } from "../names.js";
import { type Fields, hasCells, isFlatList, isNested, without } from "./fields.js";
import { examplesIn, findEntityKey, findKey, findTagKeys, findTextKey } from "./keys.js";
import { asCell, listOf, placesOf, unzip } from "./tokens.js";
import { hasRegions, isRejected, type Task, tasksIn } from "./tools.js";

export interface UnlabelledOptions {
  /** The key of the tokens or the text, if it is not to be found. */
  tokenColumn?: Column;
  /** The keys of the extra columns. Failing these, they are `feature1` and so on, as `formatCorpus` writes them. */
  featureColumns?: Column[];
  /** How many extra columns to look for. */
  columnCount?: number;
}

export interface Unlabelled {
  input: TagInput;
  /** The record's other keys, such as `id` and `meta`: all but its text, its tokens and its old labels. */
  rest: Fields;
}

/** Throws an `InputError`, without a place, if the record has nothing to tag. */
export function readUnlabelled(record: unknown, options: UnlabelledOptions = {}): Unlabelled {
  const draft: Draft = new Draft({ lossy: true });
  if (areStrings(record)) return { input: { tokens: record, columns: [] }, rest: {} };
  const task = joined(tasksIn(record, draft));
  const { fields } = task;
  const examples = examplesIn([task]);
  const isList = (example: unknown): boolean => Array.isArray(example);
  const listKey =
    findKey(examples, options.tokenColumn, hasCells, NAMES.tokens) ??
    findKey(examples, options.tokenColumn, isList, [/^tokens$/]);
  const [tagKey] = findTagKeys(examples, listKey);
  const isLabelled = (task.key ?? tagKey ?? findEntityKey(examples, undefined)) !== undefined;
  // Only labels show that a string without a usual name is a text, and not a title or an address.
  const textKey =
    isLabelled && listKey === undefined
      ? findTextKey(examples, options.tokenColumn)
      : findKey(examples, options.tokenColumn, (example) => typeof example === "string", [...NAMES.text, /^tokens$/]);
  const text = fields[textKey ?? ""] as string | undefined;
  const labelKeys = [task.key, tagKey, ...Object.keys(fields).filter((key) => isAboutLabels(key, fields))];
  const restWithout = (...keys: (string | undefined)[]): Fields => ({
    ...task.envelope,
    ...without(fields, [...keys, ...labelKeys]),
  });

  // A string with a tag for each word is a list of tokens.
  const tokenKey = listKey ?? (tagKey === undefined || task.key !== undefined ? undefined : textKey);
  const list = fields[tokenKey ?? ""];
  if (text !== undefined && (tokenKey === undefined || (isFlatList(list) && list.length === 0))) {
    return { input: text, rest: restWithout(textKey, tokenKey) };
  }
  const places = text === undefined ? undefined : placesOf(list, text);
  const words = places?.map((range) => text?.slice(...range)) ?? (isNested(list) ? unzip(list).tokens : list);
  if (tokenKey === undefined || !(typeof words === "string" || isFlatList(words))) {
    draft.fail('expected a record with "text", or with "tokens" as a list of strings');
  }
  const all = listOf(words, tokenKey, draft).map(asCell);
  // Prodigy and spaCy make tokens of white space, which training leaves out too.
  const isKept = (_: unknown, index: number): boolean => (places ? all[index].trim() : all[index]) !== "";
  const tokens = all.filter(isKept);
  const columns = columnsIn(fields, all.length, options, draft).map((column) => column.filter(isKept));
  const offsets = text === undefined ? undefined : (places?.filter(isKept) ?? locateTokens(tokens, text));
  const isTextUsed = offsets !== undefined || textKey === "text";
  return {
    input: { tokens, columns, ...(offsets && { text, offsets }) },
    rest: restWithout(tokenKey, isTextUsed ? textKey : undefined),
  };
}

/** A record gives one result, so the sentences of a document of spaCy's are tagged as one list. */
function joined(tasks: Task[]): Task {
  if (tasks.length < 2) return tasks[0] ?? { fields: {} };
  return { fields: { tokens: tasks.flatMap(({ fields }) => fields.tokens) }, envelope: tasks[0].envelope };
}

/** A `label` such as "spam", or `tags` such as ["news"], classify the whole text, and stay. */
function isAboutLabels(key: string, fields: Fields): boolean {
  const value = fields[key];
  if (key === "answer") return value === "accept" || isRejected(fields);
  const isClass = typeof value !== "object" || (hasCells(value) && /^labels?$/i.test(key));
  const mayHoldEntities = !isClass && findName([key], NAMES.entities) >= 0;
  return mayHoldEntities || hasRegions(value) || NAMES.aboutLabels.test(key);
}

function columnsIn(fields: Fields, length: number, options: UnlabelledOptions, draft: Draft): string[][] {
  const { featureColumns = [], columnCount = featureColumns.length } = options;
  const columns: string[][] = [];
  for (let index = 0; index < columnCount; index++) {
    const key = Object.hasOwn(fields, featureColumns[index]) ? featureColumns[index] : `feature${index + 1}`;
    if (fields[key] === undefined) break;
    const column = listOf(fields[key], String(key), draft);
    if (column.length !== length) draft.fail(`${key} needs a string a token`);
    columns.push(column.map(asCell));
  }
  return columns;
}
