// From bytes to text, whole or as a stream. Node's own TextDecoder misreads Windows-1252, so a library's is used.
import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { InputError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { type Chunks, joinFirst } from "./chunks.js";

/** The name of the file, for messages, and its encoding if the user gave one. */
interface DecodeOptions {
  file?: string;
  encoding?: string;
  /** Put U+FFFD for bytes that cannot be read, where the default is to refuse the file. */
  replacesBadBytes?: boolean;
  /** `decodeLines` calls this with a last line that has no line end. */
  onUnendedLine?: (line: string) => void;
}

/** CR CR LF is what a program on Windows leaves when it writes CR LF in text mode. */
export const LINE_END: RegExp = /\r\r\n|\r\n?|\n/;

/** What people give in place of text, by its first bytes. */
const OTHER_FORMATS = [
  ["\x1F\x8B", "it is compressed with gzip; unpack it first"],
  ["PK\x03\x04", "it is a zip archive or a workbook; unpack it, or save the sheet as CSV"],
  ["PAR1", "it is a Parquet file; export it as JSON Lines"],
  ["\xFF\xFE\0\0", "it is UTF-32; save it as UTF-8"],
  ["\0\0\xFE\xFF", "it is UTF-32; save it as UTF-8"],
];

/** Decodes a whole file. */
export function decodeText(bytes: Uint8Array, options: DecodeOptions): string {
  return decoderFor(bytes, options)(bytes, false);
}

/** Decodes a stream as `decodeText` would. No piece ends in the middle of a `LINE_END`. */
export async function* decodeChunks(chunks: Chunks, options: DecodeOptions): AsyncGenerator<string> {
  let decode: ReturnType<typeof decoderFor> | undefined;
  let returns = "";
  // A byte-order mark may come in pieces. Someone typing at a terminal should wait for no more than a line.
  for await (const bytes of joinFirst(chunks, (head) => head.length >= 4 || head.includes(10))) {
    decode ??= decoderFor(bytes, options);
    const text = returns + decode(bytes, true);
    returns = /\r*$/.exec(text.slice(-2))?.[0] ?? "";
    yield text.slice(0, text.length - returns.length);
  }
  if (decode) yield returns + decode(new Uint8Array(), false);
}

/** Decodes a stream, and yields the lines that each chunk completes. Memory is bounded by the longest line. */
export async function* decodeLines(chunks: Chunks, options: DecodeOptions): AsyncGenerator<string[]> {
  let unfinished = "";
  for await (const text of decodeChunks(chunks, options)) {
    const lines = text.split(text.includes("\r") ? LINE_END : "\n");
    if (unfinished.length + lines[0].length > LIMITS.bytes) {
      throw new InputError(`a line passes the limit of ${LIMITS.bytes / 1e6} MB`, options);
    }
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    if (lines.length > 0) yield lines;
  }
  if (unfinished === "") return;
  options.onUnendedLine?.(unfinished);
  yield [unfinished];
}

/** Ends every line with a line feed, and removes the marks that are no part of any line. */
export function withPlainLines(text: string): string {
  return text
    .replace(/\r\r\n|\r\n?/g, "\n")
    .replace(/(^|\n)\uFEFF(?![ \t])/g, "$1") // Files that were joined together have marks in the middle too.
    .replace(/\cZ\n?$/, ""); // DOS's end of file.
}

/** The byte-order mark's encoding, else the flag's, else UTF-8. The flag may be meant for another file of the run. */
function encodingOf(head: Uint8Array, { file, encoding }: DecodeOptions): string {
  const start = String.fromCharCode(...head.subarray(0, 1024));
  for (const [mark, cause] of OTHER_FORMATS) if (start.startsWith(mark)) throw new InputError(cause, { file });
  const name = normalizeEncoding(getBOMEncoding(head) ?? encoding ?? "utf-8");
  if (!name || name === "replacement") {
    throw new InputError(`unknown encoding "${encoding}"; try utf-8, utf-16le, windows-1252, gbk, big5 or shift_jis`);
  }
  if (name.startsWith("utf-16") || !/\0.*\0/s.test(start)) return name;
  const cause = "it is a binary file, or UTF-16 without a byte-order mark";
  throw new InputError(`${cause}; if it is text, name its encoding with --encoding (utf-16le or utf-16be)`, { file });
}

/** Makes the function that decodes each piece of the file that begins with `head`. */
function decoderFor(head: Uint8Array, options: DecodeOptions): (bytes: Uint8Array, stream: boolean) => string {
  const encoding = encodingOf(head, options);
  // The second decoder stays a piece behind, so that it can go through a faulty piece again and find the line.
  const [decoder, behind] = [0, 1].map(() => new TextDecoder(encoding, { fatal: !options.replacesBadBytes }));
  let line = 1;
  const countLines = (bytes: Uint8Array): void => {
    line += behind.decode(bytes, { stream: true }).split("\n").length - 1;
  };
  return (bytes, stream) => {
    try {
      const text = decoder.decode(bytes, { stream });
      if (stream && !options.replacesBadBytes) countLines(bytes);
      return text;
    } catch {
      try {
        for (let start = 0, end = 0; start < bytes.length; start = end) {
          end = bytes.indexOf(10, start) + 1 || bytes.length;
          countLines(bytes.subarray(start, end));
        }
      } catch {} // This is the line.
      const advice = "name its encoding with --encoding (such as windows-1252, windows-1250, gbk or shift_jis)";
      const cause = `it is not ${encoding.toUpperCase()}; ${advice}, or mend this line`;
      throw new InputError(cause, { file: options.file, line });
    }
  };
}
