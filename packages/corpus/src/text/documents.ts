// Where the sentences of a text end. It goes by the tokens, so a stop that the tokeniser left on its word ends none.
import { LIMITS } from "../limits.js";
import { type Sentence, type Span, shifted, type Tokens } from "../sentence.js";
import { opensSentence } from "./abbreviations.js";
import { contextsAtStop, isException } from "./exceptions.js";
import { type Splitting, tokenize } from "./tokenize.js";
import { plainToken } from "./typography.js";

/** Tokens, and where they lie in their text if they have one. */
export type Passage = Tokens & Pick<Sentence, "text" | "offsets">;
type Placed = Passage & Required<Pick<Passage, "text" | "offsets">>;

const BLANK_LINE = /\n\s*\n|\r[^\S\n]*\r|[\f\u2029]/;
const STOPS = { few: /^[.!?।؟۔]+$/, all: /^\p{Sentence_Terminal}+$/u };
/** In scripts without spaces, these end a sentence whatever follows. */
const WIDE_STOP = /^[。｡！？]+$/;
const CLOSING = /^(?:["')\]}」』】》]|'')$/;
/** A sentence does not begin so. Georgian letters are in lower case, and yet no sentence capitalises them. */
const GOES_ON = { few: /^[\p{Ll},;:)]/u, all: /^(?:(?=\p{Changes_When_Titlecased})\p{Ll}|[,;:)])/u };

/** A place where a sentence may end: before token `t`. A break is the end of a paragraph. */
interface Ending {
  t: number;
  isBreak: boolean;
}

/** Where sentences end by the rules alone. */
export function findEndings({ tokens, text, offsets }: Passage, { allStops, unitTokens }: Splitting): Ending[] {
  if (typeof text !== "string" || offsets?.length !== tokens.length) return [];
  const known = allStops ? "all" : "few";
  const endings: Ending[] = [];
  // How the sentence has ended, if it has. Closing quotes and brackets that touch the stop are still part of it.
  let ending: "stop" | "wide stop" | "abbreviation" | undefined;
  for (let t = 0; t < tokens.length; t++) {
    const token = plainToken(tokens[t]);
    const gap = t > 0 ? text.slice(offsets[t - 1][1], offsets[t][0]) : "";
    const isSpaced = /\s/.test(gap);
    const isClosing = ending && !isSpaced && CLOSING.test(token) && !/[“‘]/.test(tokens[t]);
    const stop = WIDE_STOP.test(tokens[t]) ? "wide stop" : STOPS[known].test(token) ? "stop" : undefined;
    const hasEnded =
      (ending === "wide stop" && !isClosing && !stop) ||
      (ending === "stop" && isSpaced && !stop && !GOES_ON[known].test(token)) ||
      (ending === "abbreviation" && isSpaced && opensSentence(token));
    // Units such as references are listed one to a line.
    const isBreak = isSpaced && (BLANK_LINE.test(gap) || Boolean(unitTokens && ending && /[\r\n]/.test(gap)));
    if (hasEnded || isBreak) endings.push({ t, isBreak });
    if (!isClosing) ending = stop ?? (token.length > 2 && token.endsWith(".") ? "abbreviation" : undefined);
  }
  return endings;
}

/** For each of `length` tokens, 1 if it is in one of `spans` and is not its first. */
export function insideOf(spans: readonly Omit<Span, "type">[], length: number): Uint8Array {
  const inside = new Uint8Array(length);
  for (const { start, end } of spans) inside.fill(1, start + 1, end);
  return inside;
}

/** The positions of the tokens that begin a sentence, from 0. None lies inside one of `spans`. */
export function sentenceStarts(
  passage: Passage,
  splitting: Splitting,
  spans: readonly Omit<Span, "type">[] = [],
): number[] {
  const { tokens, text, offsets } = passage;
  if (typeof text !== "string" || offsets?.length !== tokens.length) return [0];
  const { bridges = [], unitTokens = 0 } = splitting;
  const inside = insideOf(spans, tokens.length);
  const endings = findEndings(passage, splitting).filter(
    ({ t, isBreak }) => !inside[t] && !(bridges.length > 0 && isException(bridges, contextsAtStop(tokens, t, isBreak))),
  );
  const isStart = new Uint8Array(tokens.length);
  for (const { t } of endings) isStart[t] = 1;
  const paragraphs = [0, ...endings.filter(({ isBreak }) => isBreak).map(({ t }) => t), tokens.length];
  for (const [i, end] of paragraphs.entries()) {
    if (i > 0 && end - paragraphs[i - 1] <= unitTokens) isStart.fill(0, paragraphs[i - 1] + 1, end);
  }

  const starts = [0];
  for (let t = 1; t < tokens.length; t++) {
    if (isStart[t] || (t - starts[starts.length - 1] >= LIMITS.tokensWithoutStop && !inside[t])) starts.push(t);
  }
  return starts;
}

/** Cuts a passage before each of `starts`. Its entities and unknown tags go with their tokens. */
export function cutAt<Whole extends Passage & Partial<Sentence>>(whole: Whole, starts: readonly number[]): Whole[] {
  if (starts.length === 1) return [whole];
  const { tokens, columns, tokenVectors, spans, overlapping, unknown, line } = whole;
  const parts = starts.map((start, i): Sentence & { unknown: number[] } => {
    const cut = <Item>(list: Item[]): Item[] => list.slice(start, starts[i + 1]);
    const inputs = {
      tokens: cut(tokens),
      ...(columns && { columns: columns.map(cut) }),
      ...(tokenVectors && { tokenVectors: cut(tokenVectors) }),
    };
    return { ...inputs, spans: [], unknown: [], ...(overlapping && { overlapping: [] }), line };
  });
  const partOf = new Int32Array(tokens.length);
  for (const [i, start] of starts.entries()) partOf.fill(i, start, starts[i + 1]);
  for (const [key, some = []] of [
    ["spans", spans],
    ["overlapping", overlapping],
  ] as const) {
    for (const span of some) parts[partOf[span.start]][key]?.push(shifted(span, -starts[partOf[span.start]]));
  }
  for (const t of unknown ?? []) parts[partOf[t]].unknown.push(t - starts[partOf[t]]);
  return parts as unknown as Whole[];
}

/** The same, and each part keeps its own piece of the text, so that it is a record like any other. */
export function excerptsAt(record: Sentence, starts: readonly number[]): Sentence[] {
  const { text, offsets, isRaw } = record;
  if (starts.length === 1 || text === undefined || !offsets) return cutAt(record, starts);
  return cutAt(record, starts).map((part, i) => {
    const places = offsets.slice(starts[i], starts[i + 1]);
    const [from, to] = [places[0][0], places[places.length - 1][1]];
    return { ...part, text: text.slice(from, to), offsets: places.map(([a, b]) => [a - from, b - from]), isRaw };
  });
}

/** The sentences of a labelled record. One without its text is taken to be one sentence. */
export function sentencesOf(record: Sentence, splitting: Splitting): Sentence[] {
  return cutAt(record, sentenceStarts(record, splitting, record.spans));
}

/** How much of a text's end is searched for a sentence's start, and how much must follow for that start to be sure. */
const [SEARCHED, LOOKAHEAD] = [20_000, 100];

/** Finds listed names, which may cut tokens. Gives the new tokens, and the runs of them that must stay together. */
type NameFinder = (passage: Placed) => { sentence: Placed; together: Omit<Span, "type">[] };

/**
 * Where a text that goes on may be cut, so that its two parts are tagged as the whole would be: at the start of a
 * late sentence. Failing that it is at the start of a token, and 0 if more of the text is needed to tell.
 */
export function placeToCut(text: string, splitting: Splitting, findNames?: NameFinder): number {
  const from = Math.max(0, text.length - SEARCHED);
  const end = text.slice(from);
  const passage = { ...tokenize(end, splitting), text: end };
  const { sentence, together } = findNames?.(passage) ?? { sentence: passage, together: [] };
  const { tokens, offsets } = sentence;
  const inside = insideOf(together, tokens.length);
  const isSure = (t: number): boolean =>
    t > 0 && !inside[t] && offsets[t][0] < end.length - LOOKAHEAD && (from === 0 || offsets[t][0] > LOOKAHEAD);
  // Part of a long paragraph must not pass for a short one, which would be kept whole.
  const { unitTokens = 0 } = splitting;
  const breaks = [
    0,
    ...findEndings(sentence, splitting).flatMap(({ t, isBreak }) => (isBreak ? t : [])),
    tokens.length,
  ];
  const leavesNoUnit = (t: number): boolean =>
    breaks.includes(t) || breaks.every((at) => Math.abs(at - t) > unitTokens);
  const start = sentenceStarts(sentence, splitting).findLast((t) => isSure(t) && leavesNoUnit(t));
  if (start !== undefined) return from + offsets[start][0];
  if (from === 0) return 0;
  // Half of a word might pass for a name, so a token after a space is better.
  const sure = [...tokens.keys()].filter(isSure);
  const token = sure.findLast((t) => offsets[t - 1][1] < offsets[t][0]) ?? sure.at(-1);
  if (token !== undefined) return from + offsets[token][0];
  // A token of that length has to be cut somewhere, but not inside a character or a name.
  return findNames ? 0 : from + end.search(/[^\uDC00-\uDFFF]|$/);
}
