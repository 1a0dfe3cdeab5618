// The text format of GloVe, word2vec and fastText: a word and its numbers on each line, with or without a header.
import { InputError, quote } from "../errors.js";
import type { Chunks } from "../text/chunks.js";
import { decodeLines } from "../text/decode.js";
import type { Selection } from "./selection.js";

type VectorRow = { word: string; vector: Float32Array };

export async function readText(chunks: Chunks, kept: Selection, file?: string): Promise<void> {
  // A word may hold spaces, but its first part is enough to pass over most rows.
  const firstParts = new Set([...kept.wanted].map(firstPart));
  let [size, line, rowCount] = [0, 0, 0];
  let promised: number | undefined;
  let last = { text: "", line };
  let endsItsLine = true;
  const onUnendedLine = (text: string): void => {
    endsItsLine = /\s$/.test(text);
  };

  // word2vec cuts long words in the middle of a character. That is no reason to refuse a file.
  for await (const lines of decodeLines(chunks, { file, replacesBadBytes: true, onUnendedLine })) {
    for (const [index, text] of lines.entries()) {
      line++;
      if (text.trim() === "") continue;
      if (size === 0) {
        const header = /^\s*(\d+)\s+([1-9]\d*)\s*$/.exec(text);
        size = header ? Number(header[2]) : sizeOf(text, lines[index + 1] ?? text);
        if (size === 0) throw new InputError(`expected a word and its numbers, not ${quote(text)}`, { file, line });
        kept.size = size;
        if (header) promised = Number(header[1]);
        if (header) continue;
      }
      rowCount++;
      last = { text, line };
      if (kept.isFull && !firstParts.has(firstPart(text))) continue;
      const { word, vector } = parsePlainRow(text, size) ?? parseRow(text, size, { file, line });
      if (kept.takes(word)) kept.add(word, vector);
    }
  }
  if (rowCount === 0) throw new InputError("there are no vectors in it", { file });
  // A download that broke off ends in a short row. (Fewer rows than promised may be a deliberate `head`.)
  if (rowCount !== promised) parseRow(last.text, size, { file, line: last.line });
  if (promised !== undefined && rowCount < promised && !endsItsLine) {
    const cause = `it is cut short, inside vector ${rowCount} of the ${promised} that its header promises`;
    throw new InputError(cause, { file, line: last.line });
  }
}

function firstPart(text: string): string {
  const end = text.search(/[ \t]/);
  return end < 0 ? text : text.slice(0, end);
}

function fieldsOf(text: string): string[] {
  const fields = text.trimEnd().split(/[ \t]+/);
  return fields[0] === "" && Number.isNaN(Number(fields[1])) ? fields.slice(1) : fields;
}

/** The number of values in a first row, which sets the size of all. The next shows if its word ends in a number. */
function sizeOf(first: string, next: string): number {
  const [count, nextCount] = [countNumbers(first), countNumbers(next)];
  return nextCount > 1 && count === nextCount + 1 && endsAWord(fieldsOf(first).slice(-count)[0]) ? nextCount : count;
}

/** Whether a field before the vector is the end of a word, as in "route 66" and "web 2.0", and not one number too many. */
function endsAWord(field: string): boolean {
  return /^[1-9]\d*\.\d\d?$/.test(field) || !/^-?\d+\.\d+(e-?\d+)?$/.test(field);
}

function countNumbers(text: string): number {
  const fields = fieldsOf(text);
  const lastOfWord = fields.findLastIndex((field, index) => index === 0 || !/^[-+]?(\.?\d|nan$|inf$)/i.test(field));
  return fields.length - 1 - lastOfWord;
}

/** The usual row, "word -0.25 1.5", digit by digit: several times as fast as splitting it. Any other row gives null. */
function parsePlainRow(text: string, size: number): VectorRow | null {
  const [MINUS, POINT, ZERO, SPACE] = [45, 46, 48, 32];
  const wordEnd = text.search(/[ \t]/);
  if (wordEnd < 1) return null;
  const vector = new Float32Array(size);
  let at = wordEnd;
  for (let index = 0; index < size; index++) {
    if (text.charCodeAt(at++) !== SPACE) return null;
    const sign = text.charCodeAt(at) === MINUS ? -1 : 1;
    if (sign < 0) at++;
    let whole = 0;
    let digits = 0;
    let divisor = 0;
    for (; at < text.length && text.charCodeAt(at) !== SPACE; at++) {
      const code = text.charCodeAt(at);
      if (code === POINT && divisor === 0) divisor = 1;
      else if (code < ZERO || code > ZERO + 9 || ++digits > 15) return null;
      else {
        whole = 10 * whole + code - ZERO;
        divisor *= 10;
      }
    }
    if (digits === 0) return null;
    vector[index] = (sign * whole) / (divisor || 1);
  }
  return text.slice(at).trim() === "" ? { word: text.slice(0, wordEnd), vector } : null;
}

/** The last `size` fields are the vector. All before them is the word, which may hold spaces. */
function parseRow(text: string, size: number, place: { file?: string; line: number }): VectorRow {
  const fields = fieldsOf(text);
  const first = fields.length - size;
  if (first < 1 || (first > 1 && !endsAWord(fields[first - 1]))) {
    const found = `${fields.length - 1} after ${quote(fields[0])}`;
    throw new InputError(`expected a word and ${size} numbers, and found ${found}`, place);
  }
  const vector = new Float32Array(fields.slice(first).map(Number));
  const bad = vector.findIndex((value) => !Number.isFinite(value));
  if (bad >= 0) throw new InputError(`${quote(fields[first + bad])} is not a finite number`, place);
  return { word: fields.slice(0, first).join(" "), vector };
}
