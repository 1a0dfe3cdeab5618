// Reads pretrained word vectors. Their format is told by their first bytes, whatever the file is called.
import { InputError } from "./errors.js";
import { type Chunks, chunksOf, joinFirst } from "./text/chunks.js";
import { Selection, type Vectors } from "./vectors/selection.js";
import { readText } from "./vectors/text.js";
import { isWink, readWink } from "./vectors/wink.js";
import { isWord2vec, readWord2vec } from "./vectors/word2vec.js";
import { isZip, readFromZip } from "./vectors/zip.js";

export type { Vectors };

/** Which rows of a vector file to keep. */
export interface VectorOptions {
  /** The training tokens. A row is kept if it has one of them, as spelled or in lower case. */
  words?: ReadonlySet<string>;
  /** How many other rows to keep, from the top of the file. By default, 40 million numbers: 400,000 rows of size 100. */
  maxVectors?: number;
  /** Which file of a zip to read, if it holds several. */
  entry?: string;
  /** The name to use in messages. */
  file?: string;
}

const HEAD_BYTES = 8192;
const FASTTEXT_MODEL = "\xBA\x16\x4F\x2F";

/**
 * Reads a vector file from chunks of its bytes: text, word2vec's binary, winkNLP's JSON, or a zip with one of those.
 * Only the rows that are kept are parsed and held in memory. A zip is held too, unless it is given as a `Blob`.
 */
export async function readVectors(
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array> | Blob,
  { words = new Set(), maxVectors, entry, file }: VectorOptions = {},
): Promise<Vectors> {
  if (typeof source === "string" || source instanceof Uint8Array) {
    throw new TypeError("readVectors takes a stream or a list of chunks, such as createReadStream(path) or [bytes]");
  }
  const kept = new Selection(words, maxVectors);
  const readEntry = (unpacked: Chunks, name: string): Promise<void> =>
    withHead(unpacked, (head, all) => readRows(all, kept, head, file === undefined ? name : `${file}/${name}`));
  await withHead(source instanceof Blob ? chunksOf(source.stream()) : source, (head, all) => {
    if (isZip(head)) return readFromZip(source instanceof Blob ? source : all, readEntry, entry, file);
    if (entry !== undefined) throw new InputError("it is not a zip, so it has no entry to choose", { file });
    return readRows(all, kept, head, file);
  });
  return kept.toVectors();
}

/** Gives `use` the stream's start, with a character for each byte, and then all of it. The first chunk holds that start. */
async function withHead(chunks: Chunks, use: (head: string, chunks: Chunks) => Promise<void>): Promise<void> {
  const source = joinFirst(chunks, (head) => head.length >= HEAD_BYTES);
  const all = async function* (first: Uint8Array): AsyncGenerator<Uint8Array> {
    yield first;
    yield* source;
  };
  // Leaving the loop closes a file, even if `use` has not read to its end.
  for await (const first of source) return await use(String.fromCharCode(...first.subarray(0, HEAD_BYTES)), all(first));
}

function readRows(chunks: Chunks, kept: Selection, head: string, file?: string): Promise<void> {
  if (head.startsWith(FASTTEXT_MODEL)) {
    const cause = "it is a whole fastText model, in a binary format of its own; use the .vec download";
    throw new InputError(cause, { file });
  }
  if (isWink(head)) return readWink(chunks, kept, head, file);
  return isWord2vec(head) ? readWord2vec(chunks, kept, head, file) : readText(chunks, kept, file);
}

/** How many of `words` have a vector, as spelled or in lower case. */
export function countCovered(vectors: Vectors, words: Iterable<string>): number {
  const known = new Set(vectors.words);
  return [...words].filter((word) => known.has(word) || known.has(word.toLowerCase())).length;
}
