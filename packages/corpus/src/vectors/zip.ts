// Streams one file out of a zip archive.
import type { FileEntry } from "@zip.js/zip.js/lib/zip-core-native.js";
import { InputError, quote } from "../errors.js";
import { type Chunks, chunksOf } from "../text/chunks.js";

/** Hidden files, and what comes with vectors to describe them. */
const NOT_VECTORS = /(^|\/)(__MACOSX\/|\.[^/]*$|(readme|licen[cs]e|copying|notice)[^/]*$|meta\.json$)/i;
/** Some writers' two headers disagree in harmless flags. The checksum shows whether the bytes are right. */
const OPTIONS = { checkCrc32: true, strictness: "tolerant", useWebWorkers: false } as const;
const MOST_LISTED = 10;

type Read = (chunks: Chunks, name: string) => Promise<void>;

/** Empty archives open with the second mark. */
export function isZip(head: string): boolean {
  return head.startsWith("PK\x03\x04") || head.startsWith("PK\x05\x06");
}

/** Gives `read` the file called `entry`, with or without its folder, or else the only one that may hold vectors. */
export async function readFromZip(source: Blob | Chunks, read: Read, entry?: string, file?: string): Promise<void> {
  const refuse = (): never => {
    throw new InputError("this zip is cut short, damaged or encrypted; if it opens elsewhere, unpack it", { file });
  };
  // Loading this library at the start would slow every command, and few runs need it.
  const { BlobReader, ZipReader } = await import("@zip.js/zip.js/lib/zip-core-native.js");
  // A zip lists its files at its end, so a stream has to be gathered first.
  const parts = source instanceof Blob ? [source] : [];
  if (!(source instanceof Blob)) for await (const chunk of source) parts.push(new Blob([chunk.slice()]));
  const reader = new BlobReader(source instanceof Blob ? source : new Blob(parts));
  const entries = await new ZipReader(reader, OPTIONS).getEntries().catch(refuse);
  const files = entries.filter((one) => !one.directory);
  const fitting = files.filter(({ filename }) =>
    entry === undefined ? !NOT_VECTORS.test(filename) : `/${filename}`.endsWith(`/${entry}`),
  );
  if (fitting.length > 1) {
    throw new InputError(`it holds several files; choose one with --vectors-entry: ${list(fitting)}`, { file });
  }
  if (fitting.length === 0) {
    const cause = `it holds no file ${entry === undefined ? "of vectors" : `called ${quote(entry)}`}`;
    throw new InputError(files.length > 0 ? `${cause}, only ${list(files)}` : cause, { file });
  }

  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const unpacked = chunksOf(readable);
  const readToEnd = async (): Promise<PromiseSettledResult<void>> => {
    // `read` gets no way to close the stream, since the checksum is known only at its end.
    const unclosable = { [Symbol.asyncIterator]: () => ({ next: () => unpacked.next() }) };
    const [outcome] = await Promise.allSettled([read(unclosable, fitting[0].filename)]);
    for await (const _ of unpacked);
    return outcome;
  };
  // Damage to the zip explains any fault in the file, so it is reported first.
  const [outcome] = await Promise.all([readToEnd(), fitting[0].getData(writable)]).catch(refuse);
  if (outcome.status === "rejected") throw outcome.reason;
}

function list(files: FileEntry[]): string {
  const names = files.slice(0, MOST_LISTED).map(({ filename }) => quote(filename));
  return names.join(", ") + (files.length > MOST_LISTED ? " and more" : "");
}
