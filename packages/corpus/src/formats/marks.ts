// From texts with entities marked by character offsets to tokens and spans, whatever file they came from.
import { quote } from "../errors.js";
import { type Sentence, type Span, spanKey } from "../sentence.js";
import { amongTokens, cutAtEdges } from "../text/labelled.js";
import type { Range } from "../text/offsets.js";
import { tokenize } from "../text/tokenize.js";
import type { Counting, MarkedText } from "./counting.js";
import { CODE_POINTS, onlyFit, place, rivalOf, trimmed } from "./counting.js";
import type { Draft } from "./draft.js";

export interface MarkedRecord extends MarkedText {
  /** Its tokens, if the file has its own. */
  given?: Range[];
  line?: number;
  /** Whether the marks say nothing of the other tokens. */
  isPartial?: boolean;
}

type Labels = Pick<Sentence, "spans" | "overlapping" | "unknown">;

/** Adds each of a file's texts as one sentence. `known` is how the file's tool counts, if the tool is known. */
export function addMarkedTexts(records: MarkedRecord[], draft: Draft, known?: Counting): void {
  for (const { text } of draft.each(records)) draft.checkText(text);
  const named = draft.counting;
  if (named?.includes("tokens")) draft.fail("--offsets tokens needs JSON records with a list of tokens");
  const usual = known ?? CODE_POINTS;
  const ofFile = named ?? onlyFit(records, usual);
  const rival = named ? undefined : rivalOf(records, ofFile ?? usual, known !== undefined);

  for (const record of draft.each(records)) {
    // In a file that two programs wrote, the entities' own text may still settle each record.
    const isQuoted = record.marks.every(({ quoted }) => quoted !== undefined);
    const counting = ofFile ?? (isQuoted ? onlyFit([record], usual) : undefined) ?? usual;
    const ranges = place(record, counting);
    if (rival && !isQuoted) refuseIfDifferent(record, counting, rival, draft);
    const marks = record.marks.flatMap(({ type, start, end, quoted, line }, index) => {
      draft.line = line ?? record.line;
      const range = ranges[index];
      // An entity of one character looks empty in a file that includes its ends.
      if (range && range[0] === range[1] && quoted === undefined && line === undefined && !named) {
        return dropMisfit(`the entity from ${start} to ${end} is empty, unless its end is included`, draft);
      }
      if (range) return { type, start: range[0], end: range[1] };
      const wanted =
        quoted === undefined ? `fit its text of ${record.text.length} characters` : `cover ${quote(quoted)}`;
      return dropMisfit(`the entity from ${start} to ${end} does not ${wanted}`, draft);
    });
    addMarkedText({ ...record, marks, isPartial: record.isPartial || marks.length < ranges.length }, draft);
  }
}

function refuseIfDifferent(record: MarkedRecord, usual: Counting, rival: Counting, draft: Draft): void {
  const [here, there] = [usual, rival].map((way) => place(record, way));
  const index = here.findIndex((range, index) => there[index] && String(range) !== String(there[index]));
  if (index < 0) return;
  const [first, second] = [here[index], there[index]].map((range) => quote(record.text.slice(...(range ?? [0, 0]))));
  draft.fail(`an entity is ${first} with --offsets ${usual}, and ${second} with --offsets ${rival}; give one of them`);
}

/** Refuses the file, unless the user accepts losses. */
export function dropMisfit(cause: string, draft: Draft): [] {
  const remedy = "entities that do not fit are dropped, and the unlabelled tokens of their texts are unknown";
  draft.lose(`${cause}; correct it, or say how to count with --offsets`, remedy);
  return [];
}

/** Adds a text whose marks are string indices. */
export function addMarkedText({ text, marks, given, line, isPartial }: MarkedRecord, draft: Draft): void {
  const located = marks
    .map((mark) => {
      const [start, end] = trimmed([mark.start, mark.end], text);
      draft.warn("entities with white space at an edge were trimmed", Number(end - start < mark.end - mark.start));
      return { type: mark.type, start, end };
    })
    .filter(({ start, end }) => /[^\s\p{Cf}]/u.test(text.slice(start, end)));
  draft.warn("entities that cover only white space were dropped", marks.length - located.length);
  const hasText = (range: Range): boolean => text.slice(...range).trim() !== "";
  const ranges = given?.filter(hasText) ?? tokenize(text).offsets;
  const offsets = cutAtEdges(ranges, located).filter(hasText);
  draft.warn("tokens were split at an entity's edge", offsets.length - ranges.length);
  const spans = offsets.length > 0 ? located.sort(longestFirst).map((span) => amongTokens(span, offsets)) : [];
  const tokens = offsets.map((range) => text.slice(...range));
  const labels = asLabels(spans, tokens.length, draft, isPartial);
  const isRaw = !given || offsets.length > ranges.length;
  draft.add({ tokens, ...labels, text, offsets, line, ...(isRaw && { isRaw }) });
}

export function longestFirst(a: Span, b: Span): number {
  return b.end - b.start - (a.end - a.start);
}

/** Of spans that overlap, the first goes into `spans`. The tokens of a span without a type are unknown. */
export function asLabels(all: Span[], length: number, draft: Draft, isPartial = false): Labels {
  const [spans, overlapping]: Span[][] = [[], []];
  const [isTaken, isUnknown] = [new Uint8Array(length), new Uint8Array(length).fill(Number(isPartial))];
  for (const span of new Map(all.map((one) => [spanKey(one), one])).values()) {
    if (span.type === "") isUnknown.fill(1, span.start, span.end);
    else if (isTaken.subarray(span.start, span.end).includes(1)) overlapping.push(span);
    else {
      isTaken.fill(1, span.start, span.end);
      spans.push(span);
    }
  }
  draft.warn("regions without a label were read as unknown tokens", all.filter(({ type }) => type === "").length);
  draft.warn("entities that overlap a longer or earlier one are scored, but cannot be learnt", overlapping.length);
  for (const list of [spans, overlapping]) list.sort((a, b) => a.start - b.start);
  const unknown = [...isUnknown.keys()].filter((position) => isUnknown[position] && !isTaken[position]);
  return { spans, ...(overlapping.length > 0 && { overlapping }), ...(unknown.length > 0 && { unknown }) };
}
