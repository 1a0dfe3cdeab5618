// The habits of particular column formats, undone so that the rows read like any others.

import type { Layout } from "../draft.js";
import type { Row } from "./rows.js";

/** What undoes each format's habits. */
export const UNDO = { conllu: conlluRows, ontoNotes: ontoNotesRows, none: (rows: Iterable<Row>) => rows };
export type Habits = keyof typeof UNDO;

export function detectHabits(text: string, layout: Layout | undefined): Habits {
  // Its first row has a word's number and ten columns, and the seventh is the number of another word.
  const first = /^[^#\s].*/m.exec(text.slice(0, 100_000))?.[0] ?? "";
  const looksLikeConllu = /^[01]([-.]\d+)?(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3,9}\t*$/.test(first);
  if (layout ? layout === "conllu" : looksLikeConllu) return "conllu";
  return /^#begin document.*\n(\S+[ \t]+){10}[(*]/.test(text.slice(0, 2000)) ? "ontoNotes" : "none";
}

/** Keeps the words of a CoNLL-U file, and cuts a last column such as `SpaceAfter=No|name=B-PER` down to its tag. */
function* conlluRows(rows: Iterable<Row>): Generator<Row> {
  for (const { cells, line } of rows) {
    // Neither a contraction (1-2), whose words follow, nor an elided word (1.1) is a token.
    if (/^(#|\d+[-.]\d+$)/.test(cells[0] ?? "")) continue;
    const last = cells.findLastIndex((cell) => cell !== "");
    if (last >= 9 && (/^[_*]$/.test(cells[last]) || cells[last].includes("="))) {
      const named = /(?:^|\|)(?:name|ner?|ner_?tag|tag|label)=([^|]+)/i.exec(cells[last])?.[1];
      cells[last] = named ?? cells[last].split("|").map(tagInPart).find(Boolean) ?? "O";
    }
    yield { cells, line };
  }
}

/** A tag alone, or under a key of the corpus's own. Keys such as `Gloss=I-have` spell words, which only look like tags. */
function tagInPart(part: string): string | undefined {
  const [, key, tag] = /^(?:([^=]*)=)?([BIESLU]-.+)$/.exec(part) ?? [];
  if (key === undefined || /ner|ent|bio|iob|tag|label/i.test(key)) return tag;
  return /gloss|trans|form|lemma|seg|norm|orig|correct|root|stem/i.test(key) ? undefined : tag;
}

/** CoNLL-2012 rows vary in width, and column 11 has brackets: `(PERSON*`, `*`, `*)`. Keeps 11 columns, with BIO tags. */
function* ontoNotesRows(rows: Iterable<Row>): Generator<Row> {
  let open: string | undefined;
  for (const { cells, line } of rows) {
    if (cells[0]?.startsWith("#")) continue;
    if (cells.length > 10) {
      const opening = /^\(([^*)]+)/.exec(cells[10])?.[1];
      const tag = opening ? `B-${opening}` : open ? `I-${open}` : "O";
      open = cells[10].endsWith(")") ? undefined : (opening ?? open);
      cells.splice(10, cells.length, tag);
      cells[0] = ""; // The document's name, which could pass for the token.
    }
    yield { cells, line };
  }
}
