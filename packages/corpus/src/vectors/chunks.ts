// Looking at the start of a stream of bytes, without losing it.
import type { Chunks } from "../text/decode.js";

const HEAD_BYTES = 8192;

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((total, { length }) => total + length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

/** Safari cannot iterate over a stream. */
export async function* chunksOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
}

/** Gives `use` the stream's start, with a character for each byte, and then all of it. The first chunk holds that start. */
export async function withHead(chunks: Chunks, use: (head: string, chunks: Chunks) => Promise<void>): Promise<void> {
  const source = (async function* (): AsyncGenerator<Uint8Array> {
    yield* chunks;
  })();
  try {
    let first: Uint8Array = new Uint8Array();
    while (first.length < HEAD_BYTES) {
      const { done, value } = await source.next();
      if (done) break;
      first = joinBytes([first, value]);
    }
    const all = async function* (): AsyncGenerator<Uint8Array> {
      yield first;
      yield* source;
    };
    await use(String.fromCharCode(...first.subarray(0, HEAD_BYTES)), all());
  } finally {
    // A file is closed even if `use` has not read to its end.
    await source.return(undefined);
  }
}
