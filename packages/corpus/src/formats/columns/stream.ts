// Reads a column file as its lines arrive, to be tagged.

import { LIMITS } from "../../limits.js";
import type { Sentence } from "../../sentence.js";
import { withPlainLines } from "../../text/decode.js";
import { type CorpusOptions, Draft } from "../draft.js";
import { detectDialect, hasQuotedCells, readRows } from "./rows.js";
import { ColumnFile, type Tagged } from "./table.js";

/** A sentence's tokens or, from a table of texts, a row's `text` and its other cells by their names. */
type Streamed = Pick<Sentence, "tokens" | "columns" | "text"> & Pick<Tagged, "fields"> & { line: number };

/** No more is held back in wait for the first sentence's end, or for a token's closing quotation mark. */
const HELD_CHARACTERS = 20_000;

/**
 * Yields the sentences that each batch of lines completes. The file may have tags or not. `columnCount` is how many
 * extra columns the model takes: the `featureColumns` if the file has them all, and else those after the token.
 */
export async function* streamTokens(
  batches: AsyncIterable<string[]>,
  options: CorpusOptions & { columnCount: number },
): AsyncGenerator<Streamed[]> {
  let table: ColumnFile | undefined;
  let [held, line] = ["", 1];

  function* readHeld(isLast: boolean): Generator<Streamed[]> {
    table ??= new ColumnFile(held, new Draft(options), options.columnCount);
    if (table.dialect.separator === "\t") table.dialect.quoted ||= hasQuotedCells(held);
    const most = table.roles.holdsTexts ? LIMITS.charactersInText : HELD_CHARACTERS;
    if (!isLast && table.dialect.quoted && count(held, '"') % 2 === 1 && held.length <= most) return;
    const complete: Tagged[] = [];
    try {
      for (const tagged of table.read(held, line)) complete.push(tagged);
      if (isLast) complete.push(...table.close());
    } finally {
      // The sentences before a fault are still tagged.
      if (complete.length > 0) yield complete.map(toStreamed);
    }
    [held, line] = ["", line + count(held, "\n")];
  }

  for await (const lines of batches) {
    if (lines.length > 0) held += withPlainLines(`${lines.join("\n")}\n`);
    if (table || held.length > HELD_CHARACTERS || endsASentence(held, options)) yield* readHeld(false);
  }
  if (table || /\S/.test(held)) yield* readHeld(true);
}

function toStreamed({ sentence: { tokens, columns, text, line = 0 }, fields }: Tagged): Streamed {
  return { tokens, ...(columns && { columns }), ...(fields && { text, fields }), line };
}

/** Whether a first sentence is complete. A comment is not one. */
function endsASentence(text: string, options: CorpusOptions): boolean {
  const dialect = detectDialect(text, options, false);
  let hasTokens = false;
  for (const { cells } of readRows(text, dialect, 1)) {
    if (cells.length === 0 && hasTokens) return !dialect.quoted || count(text, '"') % 2 === 0;
    hasTokens ||= cells.length > 0 && !/^#+( |$)/.test(cells[0]);
  }
  return false;
}

function count(text: string, character: string): number {
  return text.split(character).length - 1;
}
