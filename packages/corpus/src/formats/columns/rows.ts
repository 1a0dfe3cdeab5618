// From the text of a column file to rows of cells.
import { countEach } from "../../sentence.js";
import type { CorpusOptions, Layout } from "../draft.js";
import { findName, NAMES } from "../names.js";
import { standardTag } from "../tags.js";

/** One line of a column file. A line that only ends a sentence has no cells. */
export interface Row {
  cells: string[];
  line: number;
}

/** How a file separates its cells, and whether it quotes them as spreadsheets do. */
export interface Dialect {
  separator: string;
  quoted: boolean;
  /** Set if each line is a sentence, as in `Ines|NNP|B-PER left|VBD|O`: the number of cells in each word. */
  cellsInWord?: number;
}

const SEPARATORS: Partial<Record<Layout, string[]>> = { columns: [" "], tsv: ["\t"], csv: [",", ";", "|"] };

/** Picks the separator that best divides the first lines into cells, one of which is a tag. */
export function detectDialect(text: string, { layout, tokenColumn }: CorpusOptions, needsTags: boolean): Dialect {
  const lines = text.slice(0, 100_000).split("\n", 1000);
  const content = lines.filter((line) => !/^(# |-DOCSTART-|\s*$)/.test(line));
  const candidates = (layout && SEPARATORS[layout]) ?? ["\t", " ", ",", ";", "|"];
  // Texts are full of spaces and commas, so a table of them is known by its header, which has one kind of separator.
  const isTextName = (cell: string): boolean => cell === tokenColumn || findName([cell], NAMES.text) === 0;
  for (const line of needsTags ? [] : content.slice(0, 5)) {
    const [separator, ...others] = candidates.filter((one) => one !== " " && line.includes(one));
    const cells = line.split(separator ?? ",").map((cell) => cell.replaceAll('"', "").trim());
    const isTable = separator
      ? others.length === 0
      : line === content[0] && (layout === "csv" || content.some((one) => / .* |^"\S+ /.test(one)));
    if (isTable && cells.some(isTextName)) return { separator: separator ?? ",", quoted: separator !== "\t" };
  }
  const ofWords = (layout ?? "columns") === "columns" && detectWords(content);
  if (ofWords) return ofWords;

  const merit = (separator: string): number => {
    // Without tags to go by, a comma in a few tokens, or in numbers alone, divides nothing.
    const holding = content.filter((line) => line.includes(separator) && /\p{L}/u.test(line)).length;
    if (!needsTags && /\S/.test(separator) && holding <= Math.max(1, content.length / 2)) return 0;
    let total = 0;
    for (const line of lines) {
      const cells = line.split(separator).map((cell) => cell.replaceAll('"', "").trim());
      if (cells.length < 2 || cells.every((cell) => cell === "")) continue;
      if (cells.some(standardTag)) total += 2;
      else if (!line.startsWith("#")) total += 1;
    }
    // Tokens may hold spaces, so spaces have to win clearly.
    return separator === " " ? 0.8 * total : total;
  };
  const merits = candidates.map(merit);
  const best = Math.max(...merits);
  // So far each line is a token alone. If columns follow, a space stands for tabs too.
  const separator = best === 0 && !needsTags && !layout ? " " : candidates[merits.indexOf(best)];
  return { separator, quoted: separator === "\t" ? hasQuotedCells(text) : separator !== " " };
}

/** Whether the lines are sentences whose words carry their tags, after `|` as in spaCy or `/` as in Stanford NER. */
function detectWords(lines: string[]): Dialect | undefined {
  const words = lines.flatMap(splitAtSpaces);
  if (words.length === lines.length) return undefined;
  for (const separator of ["|", "/"]) {
    const divided = words.map((word) => word.split(separator)).filter((cells) => cells.length > 1 && cells.at(-1));
    const hasTags = divided.some((cells) => standardTag(cells[cells.length - 1]));
    if (divided.length <= 0.8 * words.length || (separator === "/" && !hasTags)) continue;
    // Words such as "1/2" have more cells, and a slip has fewer.
    const counts = [...countEach(divided.map((cells) => cells.length))];
    const cellsInWord = Math.min(...counts.filter(([, count]) => count > counts[0][1] / 4).map(([length]) => length));
    return { separator, quoted: false, cellsInWord };
  }
  return undefined;
}

/** In most tab-separated files a quotation mark is a token. A spreadsheet would have written it as `""""`. */
export function hasQuotedCells(text: string): boolean {
  return !/(^|\t)"(\t|$)/m.test(text) && /(^|\t)"(""|[,O?]|[BISU]-[^"\t\n]+)"(\t|$)/m.test(text);
}

/** Yields the rows of a text whose lines end in line feeds, and whose first line has the number `line`. */
export function readRows(text: string, dialect: Dialect, line: number): Iterable<Row> {
  if (dialect.cellsInWord === undefined) return lineRows(text, dialect, line);
  return wordRows(lineRows(text, { separator: " ", quoted: false }, line), dialect.separator, dialect.cellsInWord);
}

/** Gives each word of a line a row of its own. Separators beyond the expected number belong to the token. */
function* wordRows(lines: Iterable<Row>, separator: string, width: number): Generator<Row> {
  for (const { cells: words, line } of lines) {
    if (words[0] === "#") continue;
    for (const word of words) {
      const cells = word.split(separator);
      const token = cells.splice(0, Math.max(1, cells.length - width + 1)).join(separator);
      yield { cells: [token, ...cells], line };
    }
    yield { cells: [], line };
  }
}

function* lineRows(text: string, { separator, quoted }: Dialect, firstLine: number): Generator<Row> {
  let line = firstLine;
  for (let start = 0; start < text.length; ) {
    let end = text.indexOf("\n", start);
    if (end < 0) end = text.length;
    const content = text.slice(start, end);
    let cells: string[];
    // In a file of characters, a space can be a token too.
    if (separator === " " && /^ {2}(O|[BIME]-\S+)$/.test(content)) cells = [" ", content.slice(2)];
    else if (separator === " ") cells = splitAtSpaces(content);
    else if (quoted && content.includes('"')) ({ cells, end } = splitQuoted(text, start, separator));
    else cells = content.split(separator);

    const isBlank = cells.every((cell) => cell.trim() === "");
    cells = cells.map(trimSpaces);
    const isMarker = cells.some((cell) => cell.startsWith("-DOCSTART-"));
    const isExcelHint = line === 1 && /^sep=.?$/.test(cells.join("")) && !cells[1];
    yield { cells: isBlank || isMarker || isExcelHint ? [] : cells, line };
    line += end > start + content.length ? text.slice(start, end).split("\n").length : 1;
    start = end + 1;
  }
}

/** Splits at ASCII spaces and tabs only: no-break and ideographic spaces are token text. */
export function splitAtSpaces(content: string): string[] {
  return content.split(/[ \t]+/).filter((cell) => cell !== "");
}

/** Removes ASCII padding, but leaves a token that is itself a space. */
function trimSpaces(cell: string): string {
  let [start, end] = [0, cell.length];
  while (cell[start] === " ") start++;
  while (end > start && cell[end - 1] === " ") end--;
  return start === end ? cell.slice(0, 1) : cell.slice(start, end);
}

/**
 * Reads one row by RFC 4180, except that a quotation mark that opens no well-formed cell is plain text. That mark is a
 * common token, and CSV libraries refuse it or swallow the rows after it.
 */
function splitQuoted(text: string, start: number, separator: string): { cells: string[]; end: number } {
  // The bound keeps the matcher's stack small.
  const cell = new RegExp(` *"([^"]*(?:""[^"]*){0,99999})" *(?![^${separator}\n])|[^${separator}\n]*`, "y");
  const cells: string[] = [];
  for (cell.lastIndex = start; ; cell.lastIndex++) {
    const [whole, inside] = cell.exec(text) ?? [""];
    cells.push(inside?.replaceAll('""', '"') ?? whole);
    if (text[cell.lastIndex] !== separator) return { cells, end: cell.lastIndex };
  }
}
