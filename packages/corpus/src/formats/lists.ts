// Lists of names: a name and its type on each line, or spaCy's patterns.
import { quote } from "../errors.js";
import { LIMITS } from "../limits.js";
import { decodeText, withPlainLines } from "../text/decode.js";
import { type Row, readRows } from "./columns/rows.js";
import { Draft, numbered } from "./draft.js";
import { isFields } from "./json/fields.js";
import { detectJson, jsonItems } from "./json/records.js";
import { PATTERN_LINE, patternOf } from "./patterns.js";

/** An entry of a list of names. */
export interface Name {
  /** As it is written in a text. */
  text: string;
  /** For a forced or forbidden name that is a regular expression. `text` then only shows it in messages. */
  pattern?: RegExp;
  /** Only a forbidden name may lack one. */
  type?: string;
  /** Whether it is forced or forbidden in any letter case, and not only as it is written. */
  anyCase?: boolean;
  /** Where it was read, for messages. */
  file?: string;
  line?: number;
}

/** How to read a list of names. */
export interface NameListOptions {
  /** The name to use in messages. */
  file?: string;
  /** Of bytes, if it is not UTF-8. */
  encoding?: string;
  /** For a list whose names may lack types: the model's types. They tell `Paris, LOC` from the name `Paris, France`. */
  types?: readonly string[];
}

/** The names of a file. */
export interface NameList {
  names: Name[];
  /** A title that was skipped, or that the list is empty. Show these to the user. */
  warnings: string[];
}

const NAME_HEADER = /^((entity|full)[ _-]?)?(names?|text|patterns?|phrases?|terms?|words?|entity)$/i;
const TYPE_HEADER = /^((entity|ner)[ _-]?)?(types?|labels?|tags?|category|class|kind)$/i;
/** How types are usually written. */
const CAPITALS = /^[A-Z][A-Z_-]+$/;
const SAMPLE_ROWS = 1000;

/** Reads a list of names from the text or bytes of a file. Throws an `InputError` that names the line at fault. */
export function parseNames(input: string | Uint8Array, options: NameListOptions = {}): NameList {
  const draft: Draft = new Draft(options);
  if (input.length > LIMITS.bytes) draft.fail(`it passes the limit of ${LIMITS.bytes / 1e6} MB`);
  const decoded = typeof input === "string" ? input : decodeText(input, options);
  const text = withPlainLines(decoded).replace(/^((?:#|\/\/) [^\t\n]*|```\w*)$/gm, "");
  const names: Name[] = [];
  const types = new Set<string | undefined>();
  for (const name of detectJson(text) ? readPatterns(text, draft) : readLines(text, draft, options.types)) {
    if (types.add(name.type).size > LIMITS.types) {
      draft.fail(`it passes the limit of ${LIMITS.types} types; each line should have a name, a tab and a type`);
    }
    names.push(name);
  }
  const isEmpty = names.length === 0;
  const ofEmpty = `${options.file === undefined ? "" : `${options.file}: `}there are no names in it`;
  return { names, warnings: [...draft.warnings(), ...(isEmpty ? [ofEmpty] : [])] };
}

/** The regular expressions that have a line to themselves, and then the table of the other lines. */
function* readLines(text: string, draft: Draft, types?: readonly string[]): Generator<Name> {
  if (!/^ *\//m.test(text)) return yield* readTable(text, draft, types);
  const others: string[] = [];
  for (const { content, line } of draft.each(numbered(text))) {
    const [, written, type] = PATTERN_LINE.exec(content) ?? [];
    others.push(written ? "" : content);
    if (written) yield { text: written, pattern: patternOf(written, draft), type, file: draft.options.file, line };
  }
  yield* readTable(others.join("\n"), draft, types);
}

function* readTable(text: string, draft: Draft, types?: readonly string[]): Generator<Name> {
  const separator = separatorOf(text, types);
  const table = separator === " " ? text.replace(/(?<! ) +(\S+) *$/gm, "\t$1") : text;
  function* rows(): Generator<Row> {
    for (const { cells, line } of readRows(table, { separator: separator.trim() || "\t", quoted: true }, 1)) {
      if (cells.length > 0) yield { cells: cells.map((cell) => cell.trim()), line };
    }
  }
  const sample: Row[] = [];
  for (const row of rows()) if (sample.push(row) === SAMPLE_ROWS) break;
  const { header, name, type } = rolesOf(sample);
  const typesBelow = new Set(sample.flatMap(({ cells, line }) => (line > (header?.line ?? 0) && cells[type]) || []));
  const { file } = draft.options;
  for (const { cells, line } of draft.each(rows())) {
    if (header && cells[name] === header.cells[name] && cells[type] === header.cells[type]) continue;
    // Sorting a list moves its header down among the names.
    if (header && line < header.line && !typesBelow.has(cells[type]) && !CAPITALS.test(cells[type] ?? "")) {
      draft.warn("lines above the header were skipped");
      continue;
    }
    // Without a header, cells may be padded or lined up with more separators.
    const filled = header || cells.length <= 2 ? cells : cells.filter((cell, i) => cell !== "" || i === 0);
    if (filled.length > (header?.cells.length ?? 2) && filled.at(-1) !== "") {
      const ofQuotes = separator.trim() && `, or put a name that holds ${quote(separator)} in quotation marks`;
      draft.fail(`this line has ${filled.length} cells; add a header with "name" and "type"${ofQuotes}`);
    }
    const text = filled[name];
    if (!text) draft.fail("this line has no name");
    if (text.includes("\n")) draft.fail("a quotation mark here is not closed on its line");
    if (types && cells.length === 1 && endsInType(text, types)) {
      draft.fail(`${quote(text)} may end in a type; put a tab before the type, or after the whole name`);
    }
    const pattern = patternOf(text, draft);
    yield { text, ...(pattern && { pattern }), type: filled[type] || undefined, file, line };
  }
}

/** A tab, unless there is none and something else comes before what look like types. Names hold commas too. */
function separatorOf(text: string, types?: readonly string[]): string {
  if (text.includes("\t")) return "\t";
  const lines = text.split("\n", 10 * SAMPLE_ROWS).flatMap((line) => line.trim() || []);
  const holdsForMost = (test: (line: string) => boolean): boolean => lines.filter(test).length > lines.length / 2;
  const mark = [";", "|", ","].find((one) => holdsForMost((line) => line.includes(one)));
  if (!mark) {
    const isTyped = (line: string): boolean => (types ? endsInType(line, types) : / [A-Z][A-Z_-]+$/.test(line));
    return holdsForMost(isTyped) ? " " : "\t";
  }
  if (!types) return mark;
  // Where types may be missing, a mark with a space after it is part of the name unless a type or a title is beside it.
  const isCell = (cell: string, i: number): boolean =>
    (i > 0 && !cell.startsWith(" ")) || isType(cell.trim(), types) || TYPE_HEADER.test(cell.trim());
  return lines.some((line) =>
    line
      .replace(/"[^"]*"/g, "x")
      .split(mark)
      .some(isCell),
  )
    ? mark
    : "\t";
}

/** Whether a word is one of the types or a slip for one, as `loc` and `LOCATION` are for `LOC`. */
function isType(word: string, types: readonly string[]): boolean {
  const upper = word.toUpperCase();
  return types.some((type) =>
    CAPITALS.test(word) ? upper.startsWith(type.toUpperCase()) : upper === type.toUpperCase(),
  );
}

function endsInType(line: string, types: readonly string[]): boolean {
  const words = line.split(/[\s,;|]+/);
  return words.length > 1 && isType(words[words.length - 1], types);
}

/** Which cell is the name and which the type. Without a header the name is first, unless types plainly are. */
function rolesOf(rows: Row[]): { header?: Row; name: number; type: number } {
  for (const header of rows.slice(0, 10)) {
    const [name, type] = [NAME_HEADER, TYPE_HEADER].map((title) => header.cells.findIndex((cell) => title.test(cell)));
    if (name >= 0 && type >= 0) return { header, name, type };
  }
  const areTypes = (column: number): boolean => rows.every(({ cells }) => CAPITALS.test(cells[column] ?? ""));
  const distinct = (column: number): number => new Set(rows.map(({ cells }) => cells[column])).size;
  const isReversed = areTypes(0) && rows.every(({ cells }) => cells[1]) && distinct(0) < distinct(1);
  return isReversed ? { name: 1, type: 0 } : { name: 0, type: 1 };
}

/** The patterns of spaCy's EntityRuler, if each spells out a name. */
function* readPatterns(text: string, draft: Draft): Generator<Name> {
  // On its own, a record with a list of tokens would be taken for a wrapper around that list.
  const isAlone = /^\s*\{.*\s*$/.test(text);
  const [listed, layout] = isAlone ? [text.replace(/\{.*/, "[$&]"), "json" as const] : [text, undefined];
  for (const { value, line } of draft.each(jsonItems(listed, draft.options.file, layout))) {
    const { pattern, label } = isFields(value) ? value : ({} as Record<string, unknown>);
    const isPattern = (typeof pattern === "string" && pattern.trim()) || (Array.isArray(pattern) && pattern.length > 0);
    if (!isPattern || typeof (label ?? "") !== "string") {
      draft.fail('a record here should be like {"label": "LOC", "pattern": "New York"}');
    }
    const words = Array.isArray(pattern) ? pattern.map(wordOf) : [{ text: pattern as string, anyCase: false }];
    if (!words.every((word) => word !== undefined)) {
      draft.fail(
        "this pattern asks more of a token than one ORTH, TEXT or LOWER string; spell the name out, or put /a regular expression/ in a table of names",
      );
    }
    const anyCase = words.some((word) => word.anyCase);
    if (anyCase && words.some((word) => !word.anyCase && /\p{Cased}/u.test(word.text))) {
      draft.fail("this pattern has LOWER for only some of its words; use LOWER for all of them, or for none");
    }
    const type = (label as string | undefined)?.trim();
    const text = words.map((word) => word.text).join(" ");
    yield { text, type: type || undefined, ...(anyCase && { anyCase }), file: draft.options.file, line };
  }
}

function wordOf(token: unknown): { text: string; anyCase: boolean } | undefined {
  const [[key, text] = ["", ""], ...others] = isFields(token) ? Object.entries(token) : [];
  if (others.length > 0 || typeof text !== "string" || !/^(orth|text|lower)$/i.test(key)) return undefined;
  return { text, anyCase: /lower/i.test(key) };
}
