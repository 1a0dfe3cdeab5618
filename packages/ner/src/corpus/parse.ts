import type { Scheme } from "../schemes.js";
import type { Sentence } from "../sentence.js";
import { decodeText } from "../text/decode.js";
import { readColumns } from "./columns.js";
import { readJson } from "./json.js";
import { LIMITS } from "./limits.js";
import { type CorpusOptions, type Layout, quote, Reading } from "./reading.js";
import { detectJson } from "./records.js";
import { readTags } from "./tags.js";

/** The sentences of a file, and how it was read. */
export interface Corpus {
  sentences: Sentence[];
  layout: Layout;
  /** `"offsets"` if the file marks entities by their place in a text, and has no tags. */
  scheme: Scheme | "offsets";
  /** The columns or keys that were read, in words. */
  source: string;
  /** What was repaired, skipped or guessed. Show these to the user. */
  warnings: string[];
}

/** Reads labelled sentences from the text or bytes of a file. Throws an `InputError` that names the line at fault. */
export function parseCorpus(input: string | Uint8Array, options: CorpusOptions = {}): Corpus {
  const reading: Reading = new Reading(options);
  if (input.length > LIMITS.bytes) reading.fail(`it passes the limit of ${LIMITS.bytes / 1e6} MB`);
  const decoded = typeof input === "string" ? input : decodeText(input, options, (message) => reading.warn(message));
  // Files that were joined together have byte-order marks in the middle too. Old DOS files end in Ctrl-Z.
  const text = decoded
    .replace(/\r\r\n|\r\n?/g, "\n")
    .replace(/(^|\n)\uFEFF(?![ \t])/g, "$1")
    .replace(/\cZ\n?$/, "");

  const given = options.layout ?? detectJson(text);
  const isJson = given === "json" || given === "jsonl";
  const { layout, source } = isJson
    ? { layout: given, source: readJson(text, given, reading) }
    : readColumns(text, reading);
  if (reading.sentences.length === 0) reading.fail("there are no sentences in it");
  const scheme = reading.tags.size > 0 ? readTags(reading) : "offsets";
  checkTypes(reading);
  return { sentences: reading.sentences, layout, scheme, source, warnings: reading.warnings() };
}

function checkTypes(reading: Reading): void {
  const types = new Set<string>();
  for (const { spans, line } of reading.sentences) {
    for (const { type } of spans) {
      if (types.add(type).size <= LIMITS.types) continue;
      reading.fail(`${quote(type)} passes the limit of ${LIMITS.types} entity types; is --tag-column right?`, line);
    }
  }
}
