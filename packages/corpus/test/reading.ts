import { type CorpusOptions, parseCorpus, type Sentence, streamTokens } from "../src/index.js";

/** Writes a sentence as `[Ines Vale]PER left`. */
export function bracketed({ tokens, spans }: Sentence) {
  const shown = [...tokens];
  for (const { type, start, end } of spans) {
    shown[start] = `[${shown[start]}`;
    shown[end - 1] += `]${type}`;
  }
  return shown.join(" ");
}

export function read(input: string | Uint8Array, options?: CorpusOptions) {
  return parseCorpus(input, options).sentences.map(bracketed);
}

/** The bytes whose values are the code units of `text`. */
export function bytes(text: string) {
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

/** The tokens of each sentence, and after them its extra columns, when the lines arrive `size` at a time. */
export async function streamed(text: string, options: CorpusOptions & { columnCount?: number } = {}, size = 1000) {
  const lines = text.replace(/\n$/, "").split("\n");
  async function* batches() {
    while (lines.length > 0) yield lines.splice(0, size);
  }
  const sentences = [];
  for await (const batch of streamTokens(batches(), { columnCount: 0, ...options })) sentences.push(...batch);
  return sentences.filter(({ fields }) => !fields).map(({ tokens, columns = [] }) => [tokens, ...columns].flat());
}
