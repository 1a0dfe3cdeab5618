// The records of `backtag label`, read as `tag` reads them. A document or a long text is cut into sentences.
import {
  DEFAULT_SPLITTING,
  isLoneLetter,
  sentenceOf,
  sentenceStarts,
  type TagInput,
  toCodePoints,
} from "@backtag/corpus";
import type { PoolRecord } from "@backtag/label";
import type { Tagger } from "@backtag/toolkit";
import { nameOf } from "../io/files.js";
import { documentOf, type InputFlags, readItems } from "../tag/inputs.js";

/** A record of more characters than this is a document. A shorter one stays whole, as a reference or an address must. */
const LONGEST_RECORD = 1000;
const CONTEXT = 300;

/** The readers ask a model only how it splits text and which columns it takes, and there is no model yet. */
const NO_MODEL = { description: { splitting: DEFAULT_SPLITTING, columns: 0 } } as Tagger;

export async function readPool(paths: string[], flags: InputFlags): Promise<PoolRecord[]> {
  const records: PoolRecord[] = [];
  for (const path of paths) {
    const document = documentOf(path, flags);
    const asRead: InputFlags = document ? { ...flags, input: "document" } : flags;
    for await (const items of readItems(document ?? path, asRead, NO_MODEL, "to label; divide it")) {
      for (const { input, rest, line } of items) {
        const text = textOf(input);
        if (!text.trim()) continue;
        if (!document && text.length <= LONGEST_RECORD) records.push({ text, rest });
        else for (const one of sentencesOf(text, rest, { file: nameOf(document ?? path), line })) records.push(one);
      }
    }
  }
  return records;
}

/** Tokens that came without a text are joined, and with no spaces if most are in a script that has none. */
function textOf(input: TagInput): string {
  if (typeof input === "string") return input;
  const { text, tokens } = sentenceOf(input, DEFAULT_SPLITTING);
  const isUnspaced = tokens.filter((token) => isLoneLetter([...token][0] ?? "")).length > tokens.length / 2;
  return isUnspaced && !("text" in input && input.text) ? tokens.join("") : text;
}

/** Each has the `origin` that `suggest` would give it. */
function sentencesOf(text: string, rest: PoolRecord["rest"], place: { file: string; line?: number }): PoolRecord[] {
  const whole = sentenceOf(text, DEFAULT_SPLITTING);
  if (whole.tokens.length === 0) return [];
  const starts = sentenceStarts(whole, DEFAULT_SPLITTING);
  const codePoints = toCodePoints(text);
  return starts.map((first, i) => {
    const [start, end] = [whole.offsets[first][0], whole.offsets[(starts[i + 1] ?? whole.tokens.length) - 1][1]];
    return {
      text: text.slice(start, end),
      rest: { origin: { ...place, start: codePoints(start) }, ...rest },
      // Half of an emoji at the far end is left off.
      before: text.slice(Math.max(0, start - CONTEXT), start).replace(/^\p{Cs}/u, ""),
      after: text.slice(end, end + CONTEXT).replace(/\p{Cs}$/u, ""),
    };
  });
}
