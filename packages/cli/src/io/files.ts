// Reading files and standard input (named "-"), and decompressing gzip.
import { createReadStream, existsSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { decodeChunks, decodeLines, InputError, LIMITS } from "@backtag/corpus";
import { isSafetensors } from "@backtag/toolkit/internal";

/** The name of a path in messages. */
export function nameOf(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** Streams the bytes of a file. gzip is known by its first two bytes, whatever the file is called. */
export async function* readChunks(path: string): AsyncGenerator<Uint8Array> {
  const file = nameOf(path);
  const stream = path === "-" ? process.stdin : createReadStream(path);
  try {
    const chunks: AsyncIterableIterator<Buffer> = stream[Symbol.asyncIterator]();
    const first = await chunks.next();
    if (first.done) return;
    const all = async function* (): AsyncGenerator<Buffer> {
      yield first.value;
      yield* chunks;
    };
    if (first.value[0] !== 0x1f || first.value[1] !== 0x8b) return yield* all();
    // An error in any stage also ends the last one, so it is thrown here.
    yield* pipeline(all, createGunzip({ chunkSize: 1 << 16 }), () => {});
  } catch (error) {
    const failure = error as NodeJS.ErrnoException;
    if (failure.code?.startsWith("Z_")) throw new InputError("its gzip data is damaged or cut short", { file });
    failure.path ??= file;
    throw failure;
  } finally {
    stream.destroy();
  }
}

/** Streams a text file as it is, line ends included. */
export function readText(path: string, encoding?: string): AsyncGenerator<string> {
  return decodeChunks(readChunks(path), { file: nameOf(path), encoding });
}

/** Streams the lines of a text file in constant memory, a batch at a time: those that have arrived so far. */
export function readLines(path: string, encoding?: string): AsyncGenerator<string[]> {
  return decodeLines(readChunks(path), { file: nameOf(path), encoding });
}

/** Reads a whole file. */
export async function readBytes(path: string): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of readChunks(path)) {
    chunks.push(chunk);
    size += chunk.length;
    const limit = isSafetensors(chunks[0]) ? LIMITS.modelBytes : LIMITS.bytes;
    if (size > limit) throw new InputError(`it passes the limit of ${limit / 1e6} MB`, { file: nameOf(path) });
  }
  return Buffer.concat(chunks);
}

/** The other half of a brat pair, if it is there: x.txt for x.ann, and x.ann for x.txt. */
export function bratPartnerOf(path: string): string | undefined {
  const partner = path.replace(/\.(ann|txt)$/, (ending) => (ending === ".ann" ? ".txt" : ".ann"));
  return partner !== path && existsSync(partner) ? partner : undefined;
}
