// Reads files with one token a line: CoNLL, CoNLL-U, and a spreadsheet's CSV or TSV.

import type { Draft, Layout } from "../draft.js";
import { ColumnFile } from "./table.js";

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
