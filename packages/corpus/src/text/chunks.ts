// Streams of bytes, and looking at the start of a stream without losing it.

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export function joinBytes(first: Uint8Array, second: Uint8Array): Uint8Array {
  const joined = new Uint8Array(first.length + second.length);
  joined.set(first);
  joined.set(second, first.length);
  return joined;
}

/** Safari cannot iterate over a stream. */
export async function* chunksOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
}

/** The same bytes, with the first chunks joined until they are enough or the stream ends. It yields at least once. */
export async function* joinFirst(chunks: Chunks, isEnough: (head: Uint8Array) => boolean): AsyncGenerator<Uint8Array> {
  let head: Uint8Array | undefined = new Uint8Array();
  for await (const chunk of chunks) {
    if (head) head = joinBytes(head, chunk);
    if (head && !isEnough(head)) continue;
    yield head ?? chunk;
    head = undefined;
  }
  if (head) yield head;
}
