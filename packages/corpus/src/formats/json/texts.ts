// Reads records that have a text and the offsets of its entities.
import { quote } from "../../errors.js";
import { areStrings } from "../../sentence.js";
import { locateTokens } from "../../text/offsets.js";
import { CODE_POINTS, type Mark, onlyFit, UTF_16 } from "../counting.js";
import type { Draft } from "../draft.js";
import { addMarkedTexts, type MarkedRecord } from "../marks.js";
import { findName, NAMES } from "../names.js";
import { marksIn } from "./entities.js";
import { asText } from "./fields.js";
import { examplesIn, findEntityKey, textKeysIn } from "./keys.js";
import type { JsonRecord } from "./records.js";
import { ifCovering, placesOf } from "./tokens.js";
import { isEntity } from "./tools.js";

/** Where the file's records have their text and, unless their tool has a key of its own, their entities. */
interface Keys {
  text: string;
  entities: string;
  /** The key of tags that were imported into the tool, and that its entities replace. */
  tags?: string;
}

type WithMarks = JsonRecord & { marks: Mark[] };

/** Adds the texts to `draft`, and returns their keys. */
export function readMarkedTexts(records: JsonRecord[], keys: Keys, draft: Draft): string[] {
  const marked = Array.from(draft.each(records), (record) => ({
    ...record,
    marks: marksIn(record.fields[entityKeyOf(record, keys, draft)], draft),
  }));
  const groups = new Set(marked.flatMap(({ marks }) => marks.map(({ group }) => group)));
  const homes = new Map([...groups].map((group) => [group, textKeyOf(group, marked, keys.text, draft)]));
  const textKeys =
    draft.options.tokenColumn === undefined && groups.size > 0 ? [...new Set(homes.values())] : [keys.text];

  const texts = new Map<string, MarkedRecord & { date: string }>();
  for (const { fields, id, line, state, date = "", marks: all, key: toolKey } of draft.each(marked)) {
    for (const key of textKeys) {
      const [text, tokens] = [fields[key], fields.tokens];
      if (typeof text !== "string") draft.fail(`${quote(key)} is missing, or is not a string`);
      const marks = all.filter(({ group }) => groups.size === 1 || homes.get(group) === key);
      const isLink =
        /^[a-z][\w-]*:\/\/\S+$/.test(text) && marks.some(({ group, quoted }) => group && !text.includes(quoted ?? " "));
      if (isLink || (toolKey !== undefined && /^\/data\/(upload|local-files)\//.test(text))) {
        draft.fail(`${quote(key)} holds a file's address, ${quote(text)}; put the file's text in its place`);
      }
      const isListed = keys.tags !== undefined && areStrings(tokens);
      const given = isListed ? ifCovering(locateTokens(tokens, text), text) : placesOf(tokens, text);
      const task = id ? `${id} ${key} ${text}` : String(texts.size);
      const earlier = texts.get(task);
      if (earlier && state === "partial") for (const mark of marks) earlier.marks.push(mark);
      else if (!earlier || date >= earlier.date)
        texts.set(task, { text, marks, given, line, date, isPartial: state === "partial" });
      if (state === "partial") draft.warn("yes-or-no answers leave the other tokens of their texts unknown");
      else if (earlier) draft.warn("tasks with several annotations were read by the newest");
    }
  }
  const isDoccano = records.filter(({ countsUtf16 }) => countsUtf16).length > records.length / 2;
  const isToolKnown = records.some(({ key }) => key !== undefined);
  addMarkedTexts([...texts.values()], draft, isDoccano ? UTF_16 : isToolKnown ? CODE_POINTS : undefined);
  return textKeys;
}

/** The key of the text that a group of entities marks. In Label Studio, a task may have several, under any names. */
function textKeyOf(group: string | undefined, records: WithMarks[], usual: string, draft: Draft): string {
  const isNamed = draft.options.tokenColumn !== undefined || findName([usual], NAMES.text) >= 0;
  if (group === undefined && isNamed) return usual;
  const textsIn = (key: string): MarkedRecord[] =>
    records.map(({ fields, marks }) => ({
      text: asText(fields[key]),
      marks: marks.filter((mark) => mark.group === group),
    }));
  const all = textKeysIn(examplesIn(records));
  const fitting = all.length < 2 ? all : all.filter((key) => onlyFit(textsIn(key), CODE_POINTS));
  const isAlone = records.every(({ marks }) => marks.every((mark) => mark.group === group));
  if (group !== undefined && (fitting.length > 0 ? fitting : all).includes(group)) return group;
  if (fitting.length < 2) return fitting[0] ?? usual;
  if (fitting.includes(usual) && (draft.options.tokenColumn !== undefined || (isNamed && isAlone))) return usual;
  const cause = `the entities fit each of ${fitting.map(quote).join(", ")}; name the text with --token-column`;
  return draft.fail(cause, records[0].line);
}

/** A tool's own key wins over the keys that it imported. In other records, only one key may hold entities. */
function entityKeyOf(record: JsonRecord, keys: Keys, draft: Draft): string {
  const { fields } = record;
  if (draft.options.tagColumn !== undefined) return keys.entities;
  // Exports of different versions, joined into one file, have different keys.
  const own = keys.entities in fields ? undefined : findEntityKey(examplesIn([record]), undefined);
  const key = record.key ?? own ?? keys.entities;
  const isRival = ([other, value]: [string, unknown]): boolean =>
    other !== key &&
    Array.isArray(value) &&
    isEntity(value[0]) &&
    findName([other], NAMES.entities) >= 0 &&
    JSON.stringify(value) !== JSON.stringify(fields[key]);
  const [rival] = Object.entries(fields).find(isRival) ?? [];
  if (rival !== undefined && (record.key === undefined || record.isLookalike)) {
    draft.fail(`${quote(key)} and ${quote(rival)} hold different entities; choose one with --tag-column`);
  }
  const imported = rival ?? (record.key && keys.tags);
  if (imported) draft.warn(`the tool's ${quote(key)} was read, and not ${quote(imported)}, which it imported`);
  return key;
}
