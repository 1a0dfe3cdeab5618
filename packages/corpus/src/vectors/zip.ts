// Streams one file out of a zip archive.
import { Unzip, type UnzipDecoder, type UnzipFile, UnzipInflate, UnzipPassThrough } from "fflate/browser";
import { InputError, quote } from "../errors.js";
import type { Chunks } from "../text/decode.js";

/** Folders, hidden files, and what comes with vectors to describe them. */
const NOT_VECTORS = /\/$|(^|\/)(__MACOSX\/|\.[^/]*$|(readme|licen[cs]e|copying|notice)[^/]*$|meta\.json$)/i;
const DECODERS = [UnzipPassThrough, UnzipInflate];
/** What is unpacked at once, so that an archive given as one chunk is still streamed. */
const PIECE_BYTES = 65_536;
const MOST_LISTED = 10;

type Read = (chunks: Chunks, name: string) => Promise<void>;

/** Empty archives open with the second mark. */
export function isZip(head: string): boolean {
  return head.startsWith("PK\x03\x04") || head.startsWith("PK\x05\x06");
}

/** Gives `read` the file called `entry`, with or without its folder, or else the only one that may hold vectors. */
export async function readFromZip(chunks: Chunks, read: Read, entry?: string, file?: string): Promise<void> {
  const fits = (name: string): boolean =>
    entry === undefined ? !NOT_VECTORS.test(name) : name === entry || name.endsWith(`/${entry}`);
  const names: string[] = [];
  const archive = unpackFirst(chunks, fits, names, file);
  // A file's name is known once its first bytes are. `read` gets no way to close the archive, which has more to tell.
  const first = await archive.next();
  const contents = async function* (): AsyncGenerator<Uint8Array> {
    for (let piece = first; !piece.done; piece = await archive.next()) yield piece.value;
  };
  const [outcome] = await Promise.allSettled(first.done ? [] : [read(contents(), names.find(fits) as string)]);
  // A damaged archive, or one with several files to choose from, explains a fault in the file that was tried.
  for await (const _ of archive);
  const fitting = names.filter(fits);
  if (fitting.length > 1) {
    throw new InputError(`it holds several files; choose one with --vectors-entry: ${list(fitting)}`, { file });
  }
  if (fitting.length === 0) {
    const cause = `it holds no file ${entry === undefined ? "of vectors" : `called ${quote(entry)}`}`;
    throw new InputError(names.length > 0 ? `${cause}, only ${list(names)}` : cause, { file });
  }
  if (outcome?.status === "rejected") throw outcome.reason;
}

/** Yields the bytes of the first file that fits, and adds the name of every file to `names` as it goes by. */
async function* unpackFirst(
  chunks: Chunks,
  fits: (name: string) => boolean,
  names: string[],
  file?: string,
): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Unzip((found: UnzipFile) => {
    const { name, compression, originalSize } = found;
    const isChosen = fits(name) && !names.some(fits);
    names.push(name);
    const Decoder = isChosen ? DECODERS.find((one) => one.compression === compression) : skipper(compression);
    if (!Decoder) throw new InputError(`${quote(name)} is encrypted, or not packed with Deflate; unpack it`, { file });
    let size = 0;
    found.ondata = (error, bytes, isLast) => {
      if (error) throw error;
      size += bytes.length;
      if (isLast && size !== (originalSize ?? size)) throw new RangeError("the file has another size than it had");
      if (isChosen) ready.push(bytes);
    };
    zip.register(Decoder);
    found.start();
  });
  const push = (bytes: Uint8Array, isLast: boolean): Uint8Array[] => {
    try {
      zip.push(bytes, isLast);
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError("this zip is cut short, damaged or encrypted; if it opens elsewhere, unpack it", { file });
    }
    return ready.splice(0);
  };
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) yield* push(chunk.subarray(at, at + PIECE_BYTES), false);
  }
  yield* push(new Uint8Array(), true);
}

/** fflate holds in memory any file that is not started, so the others are started with a decoder that drops them. */
function skipper(compression: number): { compression: number; new (): UnzipDecoder } {
  return class {
    static compression = compression;
    ondata(): void {}
    push(): void {}
  };
}

function list(names: string[]): string {
  return names.slice(0, MOST_LISTED).map(quote).join(", ") + (names.length > MOST_LISTED ? " and more" : "");
}
