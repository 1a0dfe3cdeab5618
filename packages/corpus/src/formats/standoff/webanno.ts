// Reads WebAnno TSV 3, which INCEpTION exports: a header of layers, then each sentence's text and a row for each token.

import { quote } from "../../errors.js";
import type { Span } from "../../sentence.js";
import { locateTokens, type Range } from "../../text/offsets.js";
import { type Row, readRows } from "../columns/rows.js";
import type { Draft } from "../draft.js";
import { addMarkedText, type MarkedRecord } from "../marks.js";
import { chooseFeatures, type Feature } from "./layers.js";

/** A sentence: its `#Text=` lines, and the rows of its tokens (`1-3`) and of parts of them (`1-3.1`). */
interface Block {
  lines: string[];
  rows: Row[];
  line: number;
}

const ESCAPES: Record<string, string> = { t: "\t", n: "\n", r: "\r", f: "\f", b: "\b" };

/** A file with this header and BIO tags was written by a script, and reads as plain columns. */
export function looksLikeWebAnno(start: string): boolean {
  const hasCell = (cell: string): boolean => new RegExp(`^(?:[^\t\n]+\t){3}${cell}\t*$`, "m").test(start);
  return /^"?#FORMAT=WebAnno TSV 3/m.test(start) && (hasCell("_") || !hasCell("O") || !hasCell("[BI]-.+"));
}

/** Adds the sentences to `draft`, and says what was read. */
export function readWebAnno(text: string, draft: Draft): string {
  // Files that were joined together each have a header, which lists only the layers that the file uses.
  const documents: { layers: string[]; blocks: Block[] }[] = [];
  // A spreadsheet may have saved it with another separator, or with quotation marks.
  const [, mark, separator = "\t"] = /^("?)\d+-\d+"?([\t,;])/m.exec(text) ?? [];
  const quoted = Boolean(mark) || separator !== "\t" || /^"#/m.test(text);
  for (const row of draft.each(readRows(text, { separator, quoted }, 1))) {
    const [first = "", range = ""] = row.cells;
    if (first.startsWith("#FORMAT=") || documents.length === 0) documents.push({ layers: [], blocks: [] });
    const { layers, blocks } = documents[documents.length - 1];
    const isText = first.startsWith("#Text=");
    if (first.startsWith("#T_SP=")) layers.push(first.slice("#T_SP=".length));
    if (first.startsWith("#T_RL=") || first.startsWith("#T_CH=")) draft.warn("relation and chain layers were skipped");
    if (!isText && (row.cells.length === 0 || first.startsWith("#"))) continue;
    if (!isText && !/^\d+-\d+(\.\d+)? \d+-\d+$/.test(`${first} ${range}`)) {
      draft.fail(`expected a token's number and offsets, as in "1-2\\t5-9", not ${quote(row.cells.join("\t"))}`);
    }
    let block = blocks.at(-1);
    if (!block || (block.rows.length > 0 && (isText || first.endsWith("-1")))) {
      block = { lines: [], rows: [], line: row.line };
      blocks.push(block);
    }
    if (isText) block.lines.push(unescaped(first.slice("#Text=".length)));
    else block.rows.push(row);
  }

  const names = new Set<string>();
  for (const { layers, blocks } of documents) {
    const rows = blocks.flatMap((one) => one.rows);
    const features = chooseFeatures(layers, rows, draft);
    for (const { name } of features) names.add(name);
    const earlier = new Set<string>();
    for (const one of draft.each(blocks)) addMarkedText(recordOf(one, features, earlier, draft), draft);
  }
  return names.size > 0 ? `entities in ${[...names].join(", ")}` : "no layer of entities";
}

/** `earlier` holds the ids of the annotations in the document so far. */
function recordOf(block: Block, features: Feature[], earlier: Set<string>, draft: Draft): MarkedRecord {
  const { lines, rows } = block;
  if (rows.length === 0 && lines.join("").trim() !== "")
    draft.fail("this sentence has no tokens; is the file cut short?");
  const isToken = ({ cells }: Row): boolean => !cells[0].includes(".");
  // Versions differ on whether a token is escaped. Its offsets say how long it is.
  const tokens = rows.filter(isToken).map(({ cells: [, range, token], line }) => {
    const [from, to] = range.split("-").map(Number);
    return token?.length === to - from ? token : unescaped(token || draft.fail("no token here", line));
  });
  // The tokens are found by their spelling, since scripts that write this format seldom count UTF-16 units as it asks.
  const text = lines.length > 0 && locateTokens(tokens, lines.join("\n")) ? lines.join("\n") : tokens.join(" ");
  const offsets = locateTokens(tokens, text) ?? [];
  const letters = (parts: string[]): string => parts.join("").replace(/\s+/g, "");
  if (lines.length > 0 && letters(lines) !== letters(tokens))
    draft.lose("this sentence's tokens differ from its text; is a row missing?", "sentences are read by their tokens");

  const spans = new Map<string, Span>();
  let [token, shift] = [-1, 0];
  for (const row of rows) {
    const [from, to] = row.cells[1].split("-").map(Number);
    if (isToken(row)) shift = offsets[++token][0] - from;
    const [start, end]: Range = isToken(row) ? offsets[token] : [from + shift, to + shift];
    if (token < 0 || start < offsets[token][0] || end > offsets[token][1] || start > end) {
      draft.fail("this part lies outside its token", row.line);
    }
    for (const { type, id = `${spans.size} alone` } of features.flatMap((one) => annotationsIn(row, one, draft))) {
      const span = spans.get(id) ?? { type, start, end };
      spans.set(id, { type, start: Math.min(span.start, start), end: Math.max(span.end, end) });
    }
  }

  for (const id of [...spans.keys()].filter((one) => !one.endsWith("alone"))) {
    if (earlier.has(id))
      draft.lose("an entity runs into this sentence from an earlier one", "entities are cut at a sentence's end");
    earlier.add(id);
  }
  return { text, marks: [...spans.values()], given: offsets, line: block.line };
}

/** `PER[1]|LOC[2]` is two annotations, and an id joins the rows of one. `_` is none, and `*` is one with no value. */
function annotationsIn({ cells, line }: Row, feature: Feature, draft: Draft): { type: string; id?: string }[] {
  const cell = cells[feature.column] || draft.fail(`this row has no column ${feature.column + 1}`, line);
  return (cell.match(/(?:\\.|[^|]){1,9999}/g) ?? []).flatMap((part) => {
    const [, value, id] = /^(.*?)(?:\[(\d+)\])?$/s.exec(part) ?? [];
    return value === "_"
      ? []
      : { type: feature.type ?? (value === "*" ? "" : unescaped(value)), id: id && `${feature.column} ${id}` };
  });
}

function unescaped(text: string): string {
  return text.replace(/\\([\\[\]|_;*tnrfb]|->)/g, (_, escaped: string) => ESCAPES[escaped] ?? escaped);
}
