// Where the sentences of a text end. It goes by the tokens, so a stop that the tokeniser left on its word ends none.
import { LIMITS } from "../limits.js";
import type { Sentence, Span, Tokens } from "../sentence.js";
import { opensSentence } from "./abbreviations.js";
import { type Splitting, tokenize } from "./tokenize.js";
import { plainToken } from "./typography.js";

/** Tokens, and where they lie in their text if they have one. */
export type Passage = Tokens & Pick<Sentence, "text" | "offsets">;

const BLANK_LINE = /\n\s*\n|\r[^\S\n]*\r|[\f\u2029]/;
const STOP = /^[.!?।؟۔]+$/;
/** In scripts without spaces, these end a sentence whatever follows. */
const WIDE_STOP = /^[。｡！？]+$/;
const CLOSING = /^(?:["')\]}」』】》]|'')$/;

/** The positions of the tokens that begin a sentence, from 0. None lies inside one of `spans`. */
export function sentenceStarts(
  { tokens, text, offsets }: Passage,
  _splitting: Splitting,
  spans: readonly Omit<Span, "type">[] = [],
): number[] {
  const starts = [0];
  if (typeof text !== "string" || offsets?.length !== tokens.length) return starts;
  const inside = new Uint8Array(tokens.length);
  for (const { start, end } of spans) inside.fill(1, start + 1, end);

  // How the sentence has ended, if it has. Closing quotes and brackets that touch the stop are still part of it.
  let ending: "stop" | "wide stop" | "abbreviation" | undefined;
  for (let t = 0; t < tokens.length; t++) {
    const token = plainToken(tokens[t]);
    const gap = t > 0 ? text.slice(offsets[t - 1][1], offsets[t][0]) : "";
    const isSpaced = /\s/.test(gap);
    const isClosing = ending && !isSpaced && CLOSING.test(token) && !/[“‘]/.test(tokens[t]);
    const stop = WIDE_STOP.test(tokens[t]) ? "wide stop" : STOP.test(token) ? "stop" : undefined;
    const hasEnded =
      (ending === "wide stop" && !isClosing && !stop) ||
      (ending === "stop" && isSpaced && !stop && !/^[\p{Ll},;:)]/u.test(token)) ||
      (ending === "abbreviation" && isSpaced && opensSentence(token));
    const isTooLong = t - starts[starts.length - 1] >= LIMITS.tokensWithoutStop;
    if (!inside[t] && (hasEnded || isTooLong || (gap.length > 0 && BLANK_LINE.test(gap)))) starts.push(t);
    if (!isClosing) ending = stop ?? (token.length > 2 && token.endsWith(".") ? "abbreviation" : undefined);
  }
  return starts;
}

/** Cuts a passage before each of `starts`. Its entities and unknown tags go with their tokens. */
export function cutAt<Whole extends Passage & Partial<Sentence>>(whole: Whole, starts: readonly number[]): Whole[] {
  if (starts.length === 1) return [whole];
  const { tokens, columns, tokenVectors, spans, unknown, line } = whole;
  const parts = starts.map((start, i) => {
    const cut = <Item>(list: Item[]): Item[] => list.slice(start, starts[i + 1]);
    const inputs = {
      tokens: cut(tokens),
      ...(columns && { columns: columns.map(cut) }),
      ...(tokenVectors && { tokenVectors: cut(tokenVectors) }),
    };
    return { ...inputs, spans: [] as Span[], unknown: [] as number[], line };
  });
  const partOf = new Int32Array(tokens.length);
  for (const [i, start] of starts.entries()) partOf.fill(i, start, starts[i + 1]);
  for (const { type, start, end } of spans ?? []) {
    const first = starts[partOf[start]];
    parts[partOf[start]].spans.push({ type, start: start - first, end: end - first });
  }
  for (const t of unknown ?? []) parts[partOf[t]].unknown.push(t - starts[partOf[t]]);
  return parts as unknown as Whole[];
}

/** The sentences of a labelled record. One without its text is taken to be one sentence. */
export function sentencesOf(record: Sentence, splitting: Splitting): Sentence[] {
  return cutAt(record, sentenceStarts(record, splitting, record.spans));
}

/** How much of a text's end is searched for a sentence's start, and how much must follow for that start to be sure. */
const [SEARCHED, LOOKAHEAD] = [20_000, 100];

/**
 * Where a text that goes on may be cut, so that its two parts are tagged as the whole would be: at the start of a
 * late sentence. Failing that it is at the start of a token, and 0 if the text is too short to tell.
 */
export function placeToCut(text: string, splitting: Splitting): number {
  const from = Math.max(0, text.length - SEARCHED);
  const end = text.slice(from);
  const { tokens, offsets } = tokenize(end, splitting);
  const isSure = (t: number): boolean =>
    t > 0 && offsets[t][0] < end.length - LOOKAHEAD && (from === 0 || offsets[t][0] > LOOKAHEAD);
  const start = sentenceStarts({ tokens, offsets, text: end }, splitting).findLast(isSure);
  if (start !== undefined) return from + offsets[start][0];
  if (from === 0) return 0;
  const token = [...tokens.keys()].findLast(isSure);
  // A token of that length has to be cut somewhere, but not inside a character.
  return token === undefined ? from + end.search(/[^\uDC00-\uDFFF]|$/) : from + offsets[token][0];
}
