// From the text of a JSON or JSON Lines file to its records, each with its line.
import { itemLines, parseJson } from "../../text/json.js";
import type { Draft, Layout } from "../draft.js";
import { asText, type Fields, isFields } from "./fields.js";
import { examplesIn, findTextKey } from "./keys.js";
import { hasRegions, type Task, tasksIn } from "./tools.js";

/** A task, and the line on which it begins. */
export interface JsonRecord extends Task {
  line: number;
}

/** A record as it was parsed, and the line on which it begins. */
export interface JsonItem {
  value: unknown;
  line: number;
}

/** Tells JSON from columns (whose first token may be a bracket), and JSON Lines from one JSON value. */
export function detectJson(text: string): Layout | undefined {
  const start = text.trimStart();
  const [first, second = ""] = start.split(/\n+/, 2).map((line) => line.trimEnd());
  if (!/^(\{\s*["'}]|\[\s*["[\]{])/.test(start) || /[\t ,;](O|\?|[A-Z]-[^"\]}]+)$/.test(first.slice(-200))) {
    return undefined;
  }
  if (first.startsWith("{"))
    return first.endsWith("}") || (second.startsWith("{") && !first.endsWith("[")) ? "jsonl" : "json";
  return first.endsWith("]") && second.startsWith("[") ? "jsonl" : "json";
}

/** Parses the file, and leaves out the records that the annotator rejected, skipped or has yet to see. */
export function readRecords(text: string, layout: Layout, draft: Draft): JsonRecord[] {
  const all: JsonRecord[] = [];
  for (const { value, line } of draft.each(jsonItems(text, draft.options.file, layout))) {
    for (const task of tasksIn(value, draft)) all.push({ ...task, line });
  }
  // A project that is half done must not teach a model its own guesses.
  const isBegun = all.some(({ state }) => state === undefined || state === "partial");
  // Among the rows of a JSON-MIN export, a task that nobody has opened may lack even the empty keys.
  const isJsonMin = all.some(({ fields, id }) => id && "annotation_id" in fields);
  const isUnopened = ({ fields, key }: Task): boolean =>
    isJsonMin && key === undefined && "id" in fields && !Object.values(fields).some(hasRegions);
  const records: JsonRecord[] = [];
  for (const record of draft.each(all)) {
    const { fields, state = isUnopened(record) ? "unopened" : undefined } = record;
    const { tokenColumn, unchecked } = draft.options;
    if (state === "skipped") draft.skipped.push(asText(fields[findTextKey(examplesIn([record]), tokenColumn) ?? ""]));
    if (state === "skipped" || state === "unopened") {
      draft.warn("records that were rejected, ignored or never annotated were skipped");
    } else if (state !== "predicted") records.push(record);
    else if (isBegun) draft.warn("tasks that have only a model's guesses were skipped");
    else if (unchecked) {
      draft.warn("pre-labels that nobody has checked were read");
      records.push(record);
    } else {
      draft.fail("it holds only pre-labels, which nobody has checked; export the corrected tasks, or give --unchecked");
    }
  }
  return records;
}

/** The records in the whole text of a JSON or JSON Lines file. */
export function jsonItems(text: string, file?: string, layout = detectJson(text)): Iterable<JsonItem> {
  return layout === "jsonl" && text.trim().includes("\n") ? jsonLines(text, file) : jsonList(text, file);
}

function* jsonLines(text: string, file: string | undefined): Generator<JsonItem> {
  for (const [index, source] of text.split("\n").entries()) {
    if (source.trim() !== "") yield { value: parseJson(source, file, index + 1), line: index + 1 };
  }
}

/** The file is a list of records, objects around one such list, or records one after another as jq prints them. */
function jsonList(text: string, file: string | undefined): JsonItem[] {
  const source = text.trimStart().startsWith("{") ? `[${text.replace(/\n\}(?=[\r\n]+\{)/g, "\n},")}]` : text;
  const parsed = parseJson(source, file);
  const outer = Array.isArray(parsed) && typeof parsed[0] !== "string" ? parsed : [parsed];
  const [key, list = outer] = (source !== text && outer.length === 1 && wrappedList(outer[0])) || [];
  const start = key === undefined ? 0 : source.indexOf(JSON.stringify(key));
  const lines = itemLines(source, source.indexOf("[", start));
  return list.map((value, index) => ({ value, line: lines[index] ?? 1 }));
}

/** The only list of records in an object, with its key. A record's own lists hold tokens or entities instead. */
function wrappedList(wrapper: Fields): [string, unknown[]] | undefined {
  const value = isFields(wrapper.rasa_nlu_data) ? wrapper.rasa_nlu_data : wrapper;
  if ("text" in value || "tokens" in value || "paragraphs" in value || isFields(value.data)) return undefined;
  const isRecord = (item: unknown): boolean =>
    isFields(item)
      ? !["start", "start_offset", "points", "span"].some((key) => key in item)
      : Array.isArray(item) && typeof item[0] !== "number";
  const hasText = (item: unknown): boolean => isFields(item) && ("text" in item || "tokens" in item);
  const listsWith = (fits: (item: unknown) => boolean): [string, unknown[]][] =>
    Object.entries(value).filter(
      (entry): entry is [string, unknown[]] => Array.isArray(entry[1]) && entry[1].some(fits),
    );
  const candidates = [listsWith(isRecord), listsWith((item) => isRecord(item) && hasText(item))];
  return candidates.find((lists) => lists.length === 1)?.[0];
}
