// From texts with entities marked by character offsets to tokens and spans, whatever file they came from.
import { LIMITS } from "../limits.js";
import type { Sentence, Span } from "../sentence.js";
import type { Range } from "../text/offsets.js";
import { tokenize } from "../text/tokenize.js";
import {
  allCountings,
  CODE_POINTS,
  type Counting,
  chooseCounting,
  describe,
  isQuoted,
  type Mark,
  type MarkedText,
  type Placer,
  placerFor,
} from "./counting.js";
import type { Draft } from "./draft.js";

export type { Mark };

export interface MarkedRecord extends MarkedText {
  line?: number;
  /** Whether the marks say nothing of the other tokens. */
  isPartial?: boolean;
}

/** Adds each of a file's texts as one sentence. Their offsets are all counted in one way, by default the `usual`. */
export function addMarkedTexts(records: MarkedRecord[], draft: Draft, usual = CODE_POINTS): void {
  for (const { text } of draft.each(records)) checkLength(text, draft);
  const { counting, fits } = chooseCounting(records, usual);
  if (!fits) {
    draft.warn("under no way of counting offsets do most entities fit their text or its words; was the text changed?");
  }
  const strays: { mark: Mark; record: MarkedRecord }[] = [];
  for (const record of draft.each(records)) {
    const place = placerFor(record.text);
    const located = record.marks.map((mark) => locate(mark, record.text, place, counting, draft));
    const lost = record.marks.filter((_, index) => located[index] === undefined);
    for (const mark of lost) strays.push({ mark, record });
    draft.line = lost[0]?.line ?? record.line;
    draft.warn("entities that do not fit in their text were dropped", lost.length);
    // Where a lost entity begins there is one, though we cannot tell how far it goes.
    const starts = lost.map((mark) => place({ ...mark, end: mark.start }, counting)?.[0] ?? Infinity);
    const unknownFrom = record.isPartial ? 0 : starts.reduce((a, b) => Math.min(a, b), Infinity);
    draft.add(
      asSentence(
        record,
        located.filter((span) => span !== undefined),
        unknownFrom,
        draft,
      ),
    );
  }
  // A few are slips. When most are outside, the offsets are not into these texts.
  if (strays.length > records.reduce((sum, { marks }) => sum + marks.length, 0) / 2) {
    const [{ mark, record }] = strays;
    const size = `${[...record.text].length} characters`;
    draft.fail(
      `the entity from ${mark.start} to ${mark.end} does not fit its text of ${size}`,
      mark.line ?? record.line,
    );
  }
}

export function checkLength(text: string, draft: Draft): void {
  if (text.length <= LIMITS.charactersInText) return;
  draft.fail(`this text passes the limit of ${LIMITS.charactersInText / 1e6} million characters; divide it`);
}

/** Turns a mark's offsets into string indices, without white space at the edges. */
function locate(mark: Mark, text: string, place: Placer, counting: Counting, draft: Draft): Span | undefined {
  const { type, quoted } = mark;
  draft.line = mark.line ?? draft.line;
  const quotes = (way: Counting): boolean => isQuoted(text.slice(...(place(mark, way) ?? [0, 0])), quoted);
  // In a file that two programs wrote, an entity's own text outweighs the count of the rest.
  const way = (typeof quoted === "string" && !quotes(counting) && allCountings().find(quotes)) || counting;
  const range = place(mark, way);
  if (range === undefined) return undefined;
  if (String(range) !== String(place(mark, CODE_POINTS))) draft.warn(`offsets were taken to count ${describe(way)}`);

  const marked = text.slice(...range);
  if (typeof quoted === "string" && !isQuoted(marked.trim(), quoted.trim()) && !quotes(way)) {
    draft.warn("entities whose text differs from what their offsets cover");
  }
  if (marked.trim() === "") draft.warn("entities that cover only white space were dropped");
  else if (marked.trim() !== marked) draft.warn("entities with white space at an edge were trimmed");
  const [from] = range;
  return { type, start: from + marked.length - marked.trimStart().length, end: from + marked.trimEnd().length };
}

/** Tokens outside every entity are unknown if they end after the index `unknownFrom`. */
function asSentence({ text, given, line }: MarkedRecord, located: Span[], unknownFrom: number, draft: Draft): Sentence {
  const kept = withoutOverlaps(
    located.filter(({ start, end }) => start < end),
    text.length,
    draft,
  );
  const ranges = given?.filter((range) => text.slice(...range).trim() !== "") ?? tokenize(text).offsets;
  const offsets = cutAtEdges(ranges, kept, text);
  draft.warn("tokens were split at an entity's edge", offsets.length - ranges.length);

  const spans: Span[] = [];
  const isInside = new Uint8Array(offsets.length);
  let next = 0;
  for (const { type, start, end } of kept) {
    while (next < offsets.length && offsets[next][0] < start) next++;
    const first = next;
    while (next < offsets.length && offsets[next][1] <= end) isInside[next++] = 1;
    if (first < next) spans.push({ type, start: first, end: next });
    else draft.warn("entities that cover no token were dropped");
  }
  const unknown = [...offsets.keys()].filter((position) => !isInside[position] && offsets[position][1] > unknownFrom);
  const tokens = offsets.map((range) => text.slice(...range));
  const isRaw = !given || offsets.length > ranges.length;
  return { tokens, spans, text, offsets, line, ...(isRaw && { isRaw }), ...(unknown.length > 0 && { unknown }) };
}

/** Keeps the longest of those that overlap, and returns them in the order of the text. */
export function withoutOverlaps(spans: Span[], length: number, draft: Draft): Span[] {
  const taken = new Uint8Array(length);
  const longestFirst = spans.toSorted((a, b) => b.end - b.start - (a.end - a.start));
  const kept = longestFirst.filter(({ start, end }) => {
    // What was taken earlier is at least as long, so it cannot hide between this span's ends.
    if (taken[start] || taken[end - 1]) return false;
    taken.fill(1, start, end);
    return true;
  });
  draft.warn("entities that overlap a longer or earlier one were dropped", spans.length - kept.length);
  return kept.sort((a, b) => a.start - b.start);
}

/** Splits each token that an entity begins or ends inside. */
function cutAtEdges(ranges: Range[], entities: Span[], text: string): Range[] {
  const edges = entities.flatMap(({ start, end }) => [start, end]);
  const pieces: Range[] = [];
  let next = 0;
  for (let [start, end] of ranges) {
    for (; next < edges.length && edges[next] < end; next++) {
      if (edges[next] <= start) continue;
      pieces.push([start, edges[next]]);
      start = edges[next];
    }
    pieces.push([start, end]);
  }
  return pieces.filter(([start, end]) => text.slice(start, end).trim() !== "");
}
