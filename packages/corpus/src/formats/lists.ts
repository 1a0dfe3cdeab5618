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

/** Adds the name on the line that is being read. */
type Add = (text: string, type: string | undefined, more?: Partial<Name>) => void;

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
  const types = new Map<string, string>();
  const add: Add = (text, type, more) => {
    // All names of a type share one string.
    if (type && !types.has(type) && types.set(type, type).size > LIMITS.types) {
      draft.fail(`it passes the limit of ${LIMITS.types} types; each line should have a name, a tab and a type`);
    }
    const name = { text, type: types.get(type ?? ""), file: options.file, line: draft.line };
    names.push(more ? { ...name, ...more } : name);
  };
  if (detectJson(text)) readPatterns(text, draft, add);
  else readTable(withoutPatternLines(text, draft, add), draft, add, options.types);
  const isEmpty = names.length === 0;
  const ofEmpty = `${options.file === undefined ? "" : `${options.file}: `}there are no names in it`;
  return { names, warnings: [...draft.warnings(), ...(isEmpty ? [ofEmpty] : [])] };
}

/** Reads the regular expressions that have a line to themselves, and leaves their lines blank. */
function withoutPatternLines(text: string, draft: Draft, add: Add): string {
  if (!/^ *\//m.test(text)) return text;
  return Array.from(draft.each(numbered(text)), ({ content }) => {
    const [, written, type] = PATTERN_LINE.exec(content) ?? [];
    if (written) add(written, type, { pattern: patternOf(written, draft) });
    return written ? "" : content;
  }).join("\n");
}

function readTable(text: string, draft: Draft, add: Add, types?: readonly string[]): void {
  const separator = separatorOf(text, types);
  const table = separator === " " ? text.replace(/(?<! ) +(\S+) *$/gm, "\t$1") : text;
  const rows = (): Iterable<Row> => readRows(table, { separator: separator.trim() || "\t", quoted: true }, 1);
  const sample: Row[] = [];
  for (const { cells, line } of rows()) {
    if (cells.length > 0 && sample.push({ cells: cells.map((cell) => cell.trim()), line }) === SAMPLE_ROWS) break;
  }
  const json = sample.find(({ cells }) => /^\[?\s*\{\s*"/.test(cells[0]));
  if (json) draft.fail('this line is JSON, and the file does not begin as JSON; put "# " before a title', json.line);
  const header = sample.slice(0, 10).find((row) => columnsOf(row).every((column) => column >= 0));
  const body = sample.slice(header ? sample.indexOf(header) + 1 : countTitles(sample, draft, types));
  const [name, type] = header ? columnsOf(header) : hasTypesFirst(body) ? [1, 0] : [0, 1];
  const typesBelow = new Set(body.flatMap(({ cells }) => cells[type] || []));
  for (const { cells, line } of draft.each(rows())) {
    if (cells.length === 0) continue;
    for (let i = 0; i < cells.length; i++) cells[i] = cells[i].trim();
    if (header && cells[name] === header.cells[name] && cells[type] === header.cells[type]) continue;
    // Sorting a list moves its header down among the names.
    if (
      line < (header?.line ?? body[0].line) &&
      !(header && (typesBelow.has(cells[type]) || CAPITALS.test(cells[type] ?? "")))
    ) {
      draft.warn(`lines above the ${header ? "header" : "names"} were skipped`);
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
    add(text, filled[type], pattern && { pattern });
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

/** The columns that a header would give to the name and the type, or -1. */
function columnsOf({ cells }: Row): number[] {
  return [NAME_HEADER, TYPE_HEADER].map((title) => cells.findIndex((cell) => title.test(cell)));
}

/** Without a header the name is first, unless types plainly are. */
function hasTypesFirst(rows: Row[]): boolean {
  const distinct = (column: number): number => new Set(rows.map(({ cells }) => cells[column])).size;
  return rows.every(({ cells }) => CAPITALS.test(cells[0]) && cells[1]) && distinct(0) < distinct(1);
}

/** The number of title rows in a list without a header. Throws if they may be names as well. */
function countTitles(rows: Row[], draft: Draft, types?: readonly string[]): number {
  const hasType = ({ cells }: Row): boolean => cells.filter(Boolean).length > 1;
  const known = [...(types ?? []), ...rows.slice(-2).flatMap(({ cells }) => cells.filter((one) => CAPITALS.test(one)))];
  const hasUsualType = (row: Row): boolean =>
    hasType(row) && row.cells.some((cell) => /^[A-Z][A-Z\d_-]+$/.test(cell) || isType(cell, known));
  for (const isName of [hasUsualType, hasType]) {
    const count = rows.findIndex(isName);
    const [titles, below] = [rows.slice(0, count), rows.slice(count)];
    if (count < 1 || below.length < Math.max(2, count) || !below.every(isName)) continue;
    // Where every name needs a type, lines that have none and stand apart can only be a title.
    const isApart = below[0].line - titles[count - 1].line > below[1].line - below[0].line;
    if (!types && isApart && !titles.some(hasType)) return count;
    const cause = `${quote(rows[0].cells.join(" ").trim())} may be a title, since it has no type like those below it`;
    const ofName = 'give a name such a type, or add a header with "name" and "type"';
    draft.fail(`${cause}; put "# " before a title, ${ofName}`, rows[0].line);
  }
  return 0;
}

/** The patterns of spaCy's EntityRuler, if each spells out a name. */
function readPatterns(text: string, draft: Draft, add: Add): void {
  // On its own, a record with a list of tokens would be taken for a wrapper around that list.
  const isAlone = /^\s*\{.*\s*$/.test(text);
  const [listed, layout] = isAlone ? [text.replace(/\{.*/, "[$&]"), "json" as const] : [text, undefined];
  for (const { value } of draft.each(jsonItems(listed, draft.options.file, layout))) {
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
    const text = words.map((word) => word.text).join(" ");
    add(text, (label as string | undefined)?.trim(), anyCase ? { anyCase } : undefined);
  }
}

function wordOf(token: unknown): { text: string; anyCase: boolean } | undefined {
  const [[key, text] = ["", ""], ...others] = isFields(token) ? Object.entries(token) : [];
  if (others.length > 0 || typeof text !== "string" || !/^(orth|text|lower)$/i.test(key)) return undefined;
  return { text, anyCase: /lower/i.test(key) };
}
