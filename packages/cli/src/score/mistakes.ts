// Shows entities where they stand in a corpus: as lines for a reader, and as JSON.
import type { Mistake, Span } from "@backtag/corpus";
import type { FileSentence } from "../io/corpora.js";

const CONTEXT_TOKENS = 5;
const KINDS: Mistake["kind"][] = ["missed", "spurious", "wrong-type", "wrong-boundary"];

/** A model's entities have a confidence, and a file's have none. */
type Entity = Span & { confidence?: number };

/** Each kind of mistake with its count, and up to `most` of them in context. */
export function formatMistakes(
  mistakes: Mistake<Entity>[],
  sentences: FileSentence[],
  most: number = Infinity,
): string {
  const lines: string[] = [];
  for (const kind of KINDS) {
    const ofKind = mistakes.filter((mistake) => mistake.kind === kind);
    lines.push(`${kind}: ${ofKind.length}`);
    for (const { sentence, gold, predicted } of ofKind.slice(0, most)) {
      const { tokens } = sentences[sentence];
      const place = placeOf(sentences[sentence], sentence);
      if (gold) lines.push(`  ${place}  gold       ${inContext(tokens, [gold])}`);
      if (!predicted) continue;
      const confidence = predicted.confidence === undefined ? "" : `  (${predicted.confidence.toFixed(2)})`;
      lines.push(
        `  ${gold ? " ".repeat(place.length) : place}  predicted  ${inContext(tokens, [predicted])}${confidence}`,
      );
    }
    lines.push("");
  }
  return lines.join("\n");
}

export function placeOf({ file, line }: FileSentence, index: number): string {
  return line === undefined ? `sentence ${index + 1}` : `${file ? `${file}:` : "line "}${line}`;
}

/** A stretch of tokens and a few on either side, with these entities in brackets. */
export function inContext(tokens: string[], spans: Span[], { start, end }: Omit<Span, "type"> = spans[0]): string {
  const [from, to] = [Math.max(0, start - CONTEXT_TOKENS), end + CONTEXT_TOKENS];
  const shown = tokens.slice(from, to);
  for (const span of spans) {
    shown[span.start - from] = `[${shown[span.start - from]}`;
    shown[span.end - 1 - from] += `]${span.type}`;
  }
  return `${from > 0 ? "… " : ""}${shown.join(" ")}${to < tokens.length ? " …" : ""}`;
}

export function describeMistakes(mistakes: Mistake<Entity>[], sentences: FileSentence[]): object[] {
  return mistakes.map(({ kind, sentence, gold, predicted }) => {
    const { tokens, file, line } = sentences[sentence];
    const describe = (entity?: Entity): object | undefined => entity && describeEntity(entity, tokens);
    return { kind, sentence, file, line, gold: describe(gold), predicted: describe(predicted) };
  });
}

export function describeEntity({ type, start, end, confidence }: Entity, tokens: string[]): object {
  return { type, start, end, text: tokens.slice(start, end).join(" "), confidence };
}
