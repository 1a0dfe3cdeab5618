// From the lines of a CoNLL, CoNLL-U, CSV or TSV file to sentences, all at once or a stretch at a time.

import { quote } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import type { Sentence } from "../../sentence.js";
import type { Draft, Layout } from "../draft.js";
import { fitRow, isComment } from "./fit.js";
import { detectHabits, type Habits, UNDO } from "./quirks.js";
import { detectRoles, type Roles } from "./roles.js";
import { type Dialect, detectDialect, type Row, readRows } from "./rows.js";

const SAMPLE_ROWS = 10_000;

/** A sentence, and its tags as the file spells them. */
export interface Tagged {
  sentence: Sentence;
  tags: string[];
  /** In a table of texts, the row's other cells. */
  fields?: Record<string, string>;
}

/** Adds the sentences of a column file to `draft`, and says what it took the file for. */
export function readColumns(text: string, draft: Draft): { layout: Layout; source: string } {
  const table = new ColumnFile(text, draft);
  for (const { sentence, tags } of table.read(text, 1)) draft.add(sentence, tags);
  for (const { sentence, tags } of table.close()) draft.add(sentence, tags);

  const { token, tag, features, prefix } = table.roles;
  const tokens = `tokens in column ${token + 1}${prefix && ` after "${prefix}"`}`;
  const extras = features.map((column) => `, an extra input in column ${column + 1}`).join("");
  const lines = table.dialect.cellsInWord ? "a sentence a line, " : "";
  return { layout: layoutOf(table), source: `${lines}${tokens}, tags in column ${tag + 1}${extras}` };
}

function layoutOf({ habits, dialect }: ColumnFile): Layout {
  if (habits === "conllu") return "conllu";
  if (dialect.separator === " " || dialect.cellsInWord) return "columns";
  return dialect.separator === "\t" ? "tsv" : "csv";
}

export class ColumnFile {
  readonly dialect: Dialect;
  readonly habits: Habits;
  readonly roles: Roles;
  private readonly needsTags: boolean;
  /** The latest value in each column of ids. */
  private readonly ids: string[] = [];
  private open?: Tagged;

  /** Settles the layout on `text`, the file or its start. A file to be tagged comes with the model's `columnCount`. */
  constructor(
    text: string,
    private readonly draft: Draft,
    columnCount?: number,
  ) {
    for (let start = 0, end = 0, line = 1; start < text.length; start = end, line++) {
      end = text.indexOf("\n", start) + 1 || text.length;
      if (end - start <= LIMITS.charactersInText + 1) continue;
      draft.fail(`this line passes the limit of ${LIMITS.charactersInText / 1e6} million characters`, line);
    }
    this.needsTags = columnCount === undefined;
    this.dialect = detectDialect(text, draft.options, this.needsTags);
    this.habits = detectHabits(text, draft.options.layout);
    const sample: Row[] = [];
    for (const row of this.rows(text, 1)) {
      if (row.cells.length > 0 && sample.push(row) === SAMPLE_ROWS) break;
    }
    this.roles = detectRoles(sample, this.dialect.separator, draft, columnCount);
    if (this.habits === "conllu" && draft.options.tokenColumn === undefined) this.roles.token = 1;
    if (this.roles.holdsTexts) this.dialect.quoted = true;
  }

  /** Yields the sentences that these lines complete. */
  *read(text: string, firstLine: number): Generator<Tagged> {
    const { roles, draft, ids } = this;
    const header = roles.header?.cells.join();
    for (const { cells: given, line } of draft.each(this.rows(text, firstLine))) {
      if (given.length === 0) {
        if (!roles.hasSentenceIds) yield* this.close();
        continue;
      }
      if (roles.header && (line <= roles.header.line || given.join() === header)) continue;
      // A text may begin with #. Its table may have been copied with a Markdown fence.
      if (roles.holdsTexts ? given.join() === "```" : isComment(given, roles, !this.open, draft)) continue;
      const cells = fitRow(given, roles, this.dialect.separator, this.needsTags, draft);
      if (roles.holdsTexts) {
        const named = cells.map((cell, column) => [roles.header?.cells[column] || `column${column + 1}`, cell]);
        const fields = Object.fromEntries(named.toSpliced(roles.token, 1));
        yield { sentence: { tokens: [], spans: [], text: cells[roles.token], line }, tags: [], fields };
        continue;
      }
      for (const column of roles.ids) {
        if (cells[column].trim() === "" || cells[column] === ids[column]) continue;
        ids[column] = cells[column];
        yield* this.close();
      }
      this.addToken(cells, line);
    }
  }

  /** Ends the sentence that is being read, if there is one. */
  close(): Tagged[] {
    const ended = this.open ? [this.open] : [];
    this.open = undefined;
    return ended;
  }

  private rows(text: string, firstLine: number): Iterable<Row> {
    return UNDO[this.habits](readRows(text, this.dialect, firstLine));
  }

  private addToken(cells: string[], line: number): void {
    const { roles, draft } = this;
    const [token, tag] = [cells[roles.token], roles.tag < 0 ? "" : cells[roles.tag].trim()];
    if (token === "" && (tag === "O" || tag === "")) return;
    if (token === "") draft.fail("this row has no token");
    if (token.includes("\n") && token.trim() !== "") draft.fail("a quotation mark here is not closed on its line");
    if (tag === "" && this.needsTags && draft.unknownTag !== "" && draft.options.outsideTag !== "") {
      draft.fail(`${quote(token)} has no tag; write O, or ${draft.unknownTag} if it is not known`);
    }
    this.open ??= { sentence: { tokens: [], spans: [], line }, tags: [] };
    const { sentence, tags } = this.open;
    if (roles.features.length > 0) sentence.columns ??= roles.features.map(() => []);
    sentence.tokens.push(token.startsWith(roles.prefix) ? token.slice(roles.prefix.length) || token : token);
    for (const [index, column] of roles.features.entries()) sentence.columns?.[index].push(cells[column]);
    tags.push(tag);
    if (this.needsTags) draft.sawTag(tag);
    draft.checkSize(tags.length, sentence.line);
  }
}
