// Entities belong to a text, and not to the tokens that it happens to be cut into. These functions move them.
import type { Sentence, Span } from "../sentence.js";
import type { Range } from "./offsets.js";
import { type Splitting, tokenize } from "./tokenize.js";

/** A record that has its text. */
export type TextRecord = Sentence & Required<Pick<Sentence, "text" | "offsets">>;

/** Whether a model is to cut this record's text for itself. Tokens that were edited, or that carry inputs, must stay. */
export function isRawText<Some extends Omit<Sentence, "spans">>(record: Some): record is Some & TextRecord {
  const { isRaw, text, offsets, tokens, columns, tokenVectors } = record;
  if (!isRaw || text === undefined || offsets?.length !== tokens.length || columns?.length || tokenVectors)
    return false;
  return tokens.every((token, t) => token === text.slice(offsets[t][0], offsets[t][1]));
}

/** From positions of tokens to string indices. */
export function inText<Some extends Span>(span: Some, offsets: readonly Range[]): Some {
  return { ...span, start: offsets[span.start][0], end: offsets[span.end - 1][1] };
}

/** From string indices to the positions of the tokens that the span touches. */
export function amongTokens<Some extends Span>(span: Some, offsets: readonly Range[]): Some {
  const first = firstThat(offsets, ([, to]) => to > span.start);
  const after = firstThat(offsets, ([from]) => from >= span.end);
  const start = Math.min(first, offsets.length - 1);
  const end = Math.max(after, start + 1);
  const cutsToken = offsets[start][0] < span.start || offsets[end - 1][1] > span.end;
  return { ...span, start, end, ...(cutsToken && { cutsToken }) };
}

/** The position of the first token that passes, by binary search. */
export function firstThat(offsets: readonly Range[], passes: (range: Range) => boolean): number {
  let low = 0;
  for (let high = offsets.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (passes(offsets[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Splits each token that an entity begins or ends inside. The entities count string indices. */
export function cutAtEdges(offsets: readonly Range[], entities: readonly Span[]): Range[] {
  const edges = entities.flatMap(({ start, end }) => [start, end]).sort((a, b) => a - b);
  const pieces: Range[] = [];
  let next = 0;
  for (let [start, end] of offsets) {
    for (; edges[next] < end; next++) {
      if (edges[next] <= start) continue;
      pieces.push([start, edges[next]]);
      start = edges[next];
    }
    pieces.push([start, end]);
  }
  return pieces;
}

/**
 * A raw record in the tokens that `splitting` makes of its text. For training, a token is also cut wherever an entity
 * needs that. Any other record is left as it is.
 */
export function retokenized(record: Sentence, splitting: Splitting, purpose: "training" | "scoring"): Sentence {
  if (!isRawText(record)) return record;
  const { text, spans, overlapping, unknown } = record;
  const own = tokenize(text, splitting).offsets;
  if (own.length === 0) return record;
  const placed = (span: Span): Span => inText(span, record.offsets);
  const offsets = purpose === "training" ? cutAtEdges(own, spans.map(placed)) : own;
  const moved = (span: Span): Span => amongTokens(placed(span), offsets);
  const stillUnknown = unknown?.flatMap((t) => {
    const { start, end } = moved({ type: "", start: t, end: t + 1 });
    return Array.from({ length: end - start }, (_, i) => start + i);
  });
  return {
    ...record,
    tokens: offsets.map(([start, end]) => text.slice(start, end)),
    offsets,
    spans: spans.map(moved),
    ...(overlapping && { overlapping: overlapping.map(moved) }),
    ...(unknown && { unknown: [...new Set(stillUnknown)] }),
  };
}
