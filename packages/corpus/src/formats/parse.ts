import { quote } from "../errors.js";
import { LIMITS } from "../limits.js";
import type { TagScheme } from "../schemes.js";
import type { Sentence } from "../sentence.js";
import { decodeText, withPlainLines } from "../text/decode.js";
import { readColumns } from "./columns/table.js";
import { type CorpusOptions, Draft, type Layout } from "./draft.js";
import { readJson } from "./json/read.js";
import { detectJson } from "./json/records.js";
import { standoffReader } from "./standoff/readers.js";
import { readTags } from "./tags.js";

/** The sentences of a file, and how it was read. */
export interface Corpus {
  sentences: Sentence[];
  layout: Layout;
  /** `"offsets"` if the file marks entities by their place in a text or among tokens, and has no tags. */
  scheme: TagScheme | "offsets";
  /** The columns or keys that were read, in words. */
  source: string;
  /** The texts of the records that a person rejected or skipped. */
  skipped?: string[];
  /** What was repaired or left out. Show these to the user. */
  warnings: string[];
}

/** Reads labelled sentences from the text or bytes of a file. Throws an `InputError` that names the line at fault. */
export function parseCorpus(input: string | Uint8Array, options: CorpusOptions = {}): Corpus {
  const draft: Draft = new Draft(options);
  if (input.length > LIMITS.bytes) draft.fail(`it passes the limit of ${LIMITS.bytes / 1e6} MB`);
  const decoded = typeof input === "string" ? input : decodeText(input, options);
  const { layout, source } = readSentences(tidy(decoded), draft);
  const { sentences, skipped } = draft;
  if (sentences.length === 0 && !options.allowEmpty) draft.fail("there are no sentences in it");
  const scheme = draft.tags.size > 0 ? readTags(draft) : "offsets";
  checkTypes(draft);
  return { sentences, skipped, layout, scheme, source, warnings: draft.warnings() };
}

/** Removes what editors and copying add, and keeps every line's number. */
function tidy(decoded: string): string {
  const text = withPlainLines(decoded);
  const isFenced = /^```\w*\n/.test(text) && text.trimEnd().endsWith("\n```");
  return isFenced ? text.trimEnd().slice(text.indexOf("\n"), -3) : text;
}

function readSentences(text: string, draft: Draft): Pick<Corpus, "layout" | "source"> {
  const reader = standoffReader(text, draft);
  if (reader) return { layout: reader.layout, source: reader.read(text, draft) };
  // JSON has no comments, but people put them at the top.
  const json = text.replace(/^\n*(?:(?:\/\/|#) [^\t\n]*\n){1,100}/, (comments) => comments.replace(/[^\n]/g, ""));
  const layout = draft.options.layout ?? detectJson(json);
  if (layout === "json" || layout === "jsonl") return { layout, source: readJson(json, layout, draft) };
  return readColumns(text, draft);
}

function checkTypes(draft: Draft): void {
  const types = new Set<string>();
  for (const { spans, line } of draft.sentences) {
    for (const { type } of spans) {
      if (types.add(type).size <= LIMITS.types) continue;
      draft.fail(`${quote(type)} passes the limit of ${LIMITS.types} entity types; is --tag-column right?`, line);
    }
  }
}
