// word2vec's binary format: "COUNT SIZE" on a line, then each word, a space, and its numbers as little-endian float32.
// word2vec itself writes a line feed after each vector, and some other programs do not.
import { InputError, quote } from "../errors.js";
import { type Chunks, joinBytes } from "../text/chunks.js";
import type { Selection } from "./selection.js";

const HEADER = /^(\d+) ([1-9]\d{0,4}) ?\r?\n/;
const [LINE_FEED, SPACE] = [10, 32];
const MOST_WORD_BYTES = 10_000;

/** The text format has the same header. `head` is the start of a file, with a character for each byte. */
export function isWord2vec(head: string): boolean {
  const header = HEADER.exec(head);
  if (!header) return false;
  const size = Number(header[2]);
  const body = head.slice(header[0].length).trimStart();
  const fields = body.split("\n", 1)[0].split(/[ \t\r]+/);
  const numbers = fields.filter((field, index) => index > 0 && field !== "").slice(-size);
  if (numbers.length >= Math.min(size, 2) && numbers.every((field) => /^[!-~]+$/.test(field))) return false;
  const start = body.indexOf(" ") + 1;
  return start > 0 && /[^\t\n\r -~]/.test(body.slice(start, start + 4 * size));
}

export async function readWord2vec(chunks: Chunks, kept: Selection, head: string, file?: string): Promise<void> {
  const header = HEADER.exec(head) as RegExpExecArray;
  const [promised, size] = [Number(header[1]), Number(header[2])];
  const refusal = (cause: string): InputError => new InputError(`in word2vec's binary format, ${cause}`, { file });
  // word2vec cuts long words in the middle of a character, so this decoder forgives that.
  const decoder = new TextDecoder();
  const vector = new Float32Array(size);
  kept.size = size;
  let bytes: Uint8Array = new Uint8Array();
  let at = header[0].length;
  let count = 0;
  for await (const chunk of chunks) {
    bytes = joinBytes(bytes, chunk);
    const view = new DataView(bytes.buffer);
    for (; count < promised; count++) {
      while (bytes[at] === LINE_FEED) at++;
      const wordEnd = bytes.indexOf(SPACE, at);
      if ((wordEnd < 0 ? bytes.length : wordEnd) - at > MOST_WORD_BYTES) throw refusal(`word ${count + 1} has no end`);
      const end = wordEnd + 1 + 4 * size;
      if (wordEnd < 0 || end > bytes.length) break;
      const word = decoder.decode(bytes.subarray(at, wordEnd));
      at = end;
      if (!kept.takes(word)) continue;
      for (let i = 0; i < size; i++) {
        vector[i] = view.getFloat32(wordEnd + 1 + 4 * i, true);
        if (!Number.isFinite(vector[i])) throw refusal(`vector ${count + 1}, of ${quote(word)}, holds ${vector[i]}`);
      }
      kept.add(word, vector);
    }
    while (bytes[at] === LINE_FEED) at++;
    if (count === promised && at < bytes.length) {
      throw refusal(`it holds more than the ${promised} vectors of ${size} float32 numbers that its header promises`);
    }
    [bytes, at] = [bytes.subarray(at), 0];
  }
  if (count < promised) {
    throw refusal(`it is cut short, at vector ${count + 1} of the ${promised} that its header promises`);
  }
}
