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
import { nameOf } from "../io/files.js";
import { type InputFlags, inputFileOf, readItems } from "../tag/inputs.js";

/** A record of more characters than this is a document. A shorter one stays whole, as a reference or an address must. */
const LONGEST_RECORD = 1000;
/** How many characters are shown on either side of a sentence. */
const CONTEXT = 300;

export async function readPool(paths: string[], flags: InputFlags): Promise<PoolRecord[]> {
  const records: PoolRecord[] = [];
  const description = { splitting: DEFAULT_SPLITTING, columns: 0 };
  for (const path of paths) {
    const source = inputFileOf(path, flags);
    for await (const items of readItems(source, flags, { description, tooLongAdvice: "to label; divide it" })) {
      for (const { input, rest, line } of items) {
        const text = textOf(input);
        if (!text.trim()) continue;
        if (source.kind !== "document" && text.length <= LONGEST_RECORD) records.push({ text, rest });
        else for (const one of sentencesOf(text, rest, { file: nameOf(source.path), line })) records.push(one);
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

/** Cuts a text into a record for each sentence, with its context and the `origin` that `suggest` would give it. */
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
      // The slice may split a surrogate pair, whose remaining half is dropped.
      before: text.slice(Math.max(0, start - CONTEXT), start).replace(/^\p{Cs}/u, ""),
      after: text.slice(end, end + CONTEXT).replace(/\p{Cs}$/u, ""),
    };
  });
}
