// The kinds of input that `tag` takes, read a batch of lines at a time.

import { InputError, type TagInput } from "@backtag/ner";
import { areStrings, LIMITS } from "@backtag/ner/internal";
import { nameOf, readLines } from "../io/files.js";
import type { Item } from "./jobs.js";

export interface InputFlags {
  input: "text" | "tokens" | "conll" | "jsonl";
  encoding?: string;
}

export interface Arrival {
  items: Item[];
  /** How many characters have been read since the start. */
  characters: number;
}

/** Yields the sentences that have arrived so far. `columnCount` is how many extra columns the model takes. */
export async function* readItems(path: string, flags: InputFlags, columnCount: number): AsyncGenerator<Arrival> {
  const columns = new ColumnReader(columnCount);
  const read = {
    text: (text: string) => text,
    tokens: readTokens,
    conll: (text: string) => columns.read(text),
    jsonl: (text: string) => readRecord(text, columnCount),
  }[flags.input];

  let [line, characters] = [0, 0];
  for await (const lines of readLines(path, flags.encoding)) {
    const items: Item[] = [];
    for (const text of lines) {
      line++;
      characters += text.length;
      try {
        const input = read(text);
        if (input !== undefined) items.push({ input, line });
      } catch (error) {
        yield { items, characters };
        throw new InputError((error as Error).message, { file: nameOf(path), line });
      }
    }
    yield { items, characters };
  }
  const last = columns.read("");
  if (last) yield { items: [{ input: last, line }], characters };
}

/** Only spaces and tabs part tokens: a no-break space may lie within one. */
function readTokens(text: string): TagInput {
  const matches = [...text.matchAll(/[^ \t]+/g)];
  const offsets = matches.map((match): [number, number] => [match.index, match.index + match[0].length]);
  return { text, tokens: matches.map((match) => match[0]), offsets };
}

/** A record has `tokens` or `text`. Extra columns are `feature1` and so on, as `convert` writes them. */
function readRecord(text: string, columnCount: number): TagInput {
  if (text.trim() === "") return "";
  const record = JSON.parse(text);
  const given = Array.isArray(record) ? record : (record?.tokens ?? record?.text);
  if (typeof given === "string") return given;
  if (!areStrings(given)) throw new Error('expected a record with "text", or with "tokens" as a list of strings');
  const columns: string[][] = [];
  for (let c = 1; c <= columnCount && `feature${c}` in record; c++) {
    const column = record[`feature${c}`];
    if (!areStrings(column) || column.length !== given.length) throw new Error(`feature${c} needs a string a token`);
    columns.push(column);
  }
  return { tokens: given, columns };
}

/** A token and its extra columns on each line, and a blank line after each sentence. Later columns are ignored. */
class ColumnReader {
  private rows: string[][] = [];

  constructor(private readonly columnCount: number) {}

  /** Gives a sentence if this line ends one. */
  read(text: string): TagInput | undefined {
    if (/[^ \t]/.test(text) && !text.startsWith("-DOCSTART-")) {
      const isComment = this.rows.length === 0 && /^# [\w.]+( id)? =/.test(text);
      if (!isComment) this.rows.push(text.includes("\t") ? text.split("\t") : (text.match(/[^ ]+/g) as string[]));
      if (this.rows.length <= LIMITS.tokensInSentence) return undefined;
      throw new Error(`this sentence passes the limit of ${LIMITS.tokensInSentence} tokens; put blank lines in`);
    }
    const rows = this.rows.splice(0);
    if (rows.length === 0) return undefined;
    const width = Math.min(rows[0].length, 1 + this.columnCount);
    const [tokens, ...columns] = Array.from({ length: width }, (_, c) => rows.map((row) => row[c] ?? ""));
    return { tokens, columns };
  }
}
