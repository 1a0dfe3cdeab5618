// Splits raw text into tokens. `learnSplitting` finds the settings that imitate a training corpus.
import { abbreviationEnd } from "./abbreviations.js";
import { contextsInToken, isException } from "./exceptions.js";
import type { Range } from "./offsets.js";
import { isAscii, plainText, plainToken } from "./typography.js";
import { isLoneLetter, joinLoneLetters, UNSPACED } from "./unspaced.js";
import { joinIntoWords } from "./words.js";

/** How a corpus divides text into tokens. It is plain JSON, and is stored in the model. */
export interface Splitting {
  unit: "words" | "characters";
  /** The marks that stay inside a word, as in "well-known". */
  wordJoiners: string;
  /** The marks that stay between digits, as in "3.14". */
  numberJoiners: string;
  /** The marks that stay before a word, as in "@name". */
  prefixes: string;
  /** Whether "'s" and "n't" are tokens of their own. */
  clitics: boolean;
  /** Whether a web address is one token. */
  urls: boolean;
  /** Tokens that the rules above would cut: abbreviations and emoticons. */
  whole: string[];
  /** The weights that join the letters of a script without spaces into words. Formats 1 and 2 had `whole` for that. */
  wordWeights?: Record<string, number>;
  /** The contexts in which a token is cut, because entities begin or end there. */
  cuts?: string[];
  /** The contexts in which a stop ends no sentence, because entities run across it. */
  bridges?: string[];
  /** A paragraph of up to this many tokens is one sentence, because the training records were such units. */
  unitTokens?: number;
  /** Whether the stops of every script end a sentence. Models of formats 1 and 2 know only a few. */
  allStops?: boolean;
}

/** For text that comes with no tokens to imitate. */
export const DEFAULT_SPLITTING: Splitting = {
  unit: "words",
  wordJoiners: "'’_&",
  numberJoiners: ".,:",
  prefixes: "@#",
  clitics: true,
  urls: true,
  whole: [],
  allStops: true,
};

/** The longest entry of `whole`, in string indices. It bounds the work at each position. */
export const LONGEST_WHOLE = 12;
export const CLITIC = /(?:n['’]t|['’](?:s|m|d|re|ve|ll))$/i;

// Compiling Unicode classes takes milliseconds, so ASCII text, which needs none, has patterns of its own.
// Every repeat has a bound, so that no input can exhaust the matcher's stack.
const ATTACHED = String.raw`[\p{M}\u{1F3FB}-\u{1F3FF}\u{E0020}-\u{E007F}]|\u200D\p{Extended_Pictographic}?`;
const UNICODE = {
  word: new RegExp(String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}][\p{M}\u00AD\u200C\u200D]{0,30}){1,1000}`, "uy"),
  /** What a reader sees as one character: an emoji with its modifiers, a flag, a letter with its accents. */
  character: new RegExp(String.raw`(?:[\u{1F1E6}-\u{1F1FF}]{2}|[^])(?:${ATTACHED}){0,30}`, "uy"),
};
const ASCII = { word: /[A-Za-z0-9]{1,1000}/y, character: /./sy };
const SPACE = /[\s\u200B]/y;
const URL_PATTERN = /(?:https?:\/\/|www\.)[!#-;=?-~]{0,2000}[\w/=#]/iy;

const lexicons = new WeakMap<Splitting, { whole: Set<string>; hasLetters: boolean }>();

/** Splits text into tokens, in time linear in its length. Only what is unseen is left out, and no emoji is cut. */
export function tokenize(original: string, splitting = DEFAULT_SPLITTING): { tokens: string[]; offsets: Range[] } {
  const lexicon = lexicons.get(splitting) ?? {
    whole: new Set(splitting.whole.map(plainToken)),
    hasLetters: splitting.whole.some(isLoneLetter),
  };
  lexicons.set(splitting, lexicon);
  const { whole, hasLetters } = lexicon;
  const { plain: text, placeOf } = plainText(original);
  // A stored model may have learned, from its corpus as it was typeset, that only straight apostrophes join.
  const partsAtCurly = !splitting.wordJoiners.includes("’") && original.includes("’") && !original.includes("'");
  const pieces = splitByRules(
    text,
    partsAtCurly ? { ...splitting, wordJoiners: splitting.wordJoiners.replace("'", "") } : splitting,
  );
  const found: Range[] = [];
  for (let first = 0; first < pieces.length; ) {
    // Take the longest run of touching pieces that is a known token.
    const start = pieces[first][0];
    let last = first;
    for (let next = first + 1; whole.size > 0 && pieces[next]?.[0] === pieces[next - 1][1]; next++) {
      if (pieces[next][1] - start > LONGEST_WHOLE) break;
      if (whole.has(plainToken(text.slice(start, pieces[next][1])))) last = next;
    }
    found.push([start, pieces[last][1]]);
    first = last + 1;
  }
  const { wordWeights, cuts = [] } = splitting;
  let words = hasLetters ? joinLoneLetters(text, found, whole) : found;
  if (wordWeights) words = joinIntoWords(text, words, wordWeights);
  let offsets = words.map(([start, end]): Range => [placeOf(start), placeOf(end - 1) + 1]);
  if (cuts.length > 0) offsets = offsets.flatMap((range) => cutToken(original, range, cuts));
  return { tokens: offsets.map(([start, end]) => original.slice(start, end)), offsets };
}

function cutToken(text: string, [start, end]: Range, cuts: readonly string[]): Range[] {
  const token = text.slice(start, end);
  const edges = [start];
  for (let at = 1; at < token.length; at++) if (isException(cuts, contextsInToken(token, at))) edges.push(start + at);
  return edges.map((edge, i) => [edge, edges[i + 1] ?? end]);
}

function splitByRules(text: string, splitting: Splitting): Range[] {
  const { word, character } = isAscii(text) ? ASCII : UNICODE;
  /** Where a match that begins at `at` ends, or 0 if there is none. */
  const endOf = (pattern: RegExp, at: number): number => {
    pattern.lastIndex = at;
    return pattern.test(text) ? pattern.lastIndex : 0;
  };
  const wordEnd = (start: number): number => {
    let end = endOf(word, splitting.prefixes.includes(text[start]) ? start + 1 : start);
    while (end > 0 && end < text.length) {
      const joiners =
        isDigit(text[end - 1]) && isDigit(text[end + 1]) ? splitting.numberJoiners : splitting.wordJoiners;
      const next = endOf(word, end + 1);
      const isClitic = splitting.clitics && next > 0 && cliticLength(start, next) >= next - end;
      if (next === 0 || !(isClitic || joiners.includes(text[end]))) break;
      end = next;
    }
    return end;
  };
  const cliticLength = (start: number, end: number): number =>
    CLITIC.exec(text.slice(Math.max(start + 1, end - 3), end))?.[0].length ?? 0;

  const pieces: Range[] = [];
  for (let start = 0; start < text.length; ) {
    if (endOf(SPACE, start)) {
      start++;
      continue;
    }
    const asWord = splitting.unit === "words" && ((splitting.urls && endOf(URL_PATTERN, start)) || wordEnd(start));
    // Only a word that has a stop in it or after it can be an abbreviation.
    const hasStop = asWord && text.slice(start, asWord + 1).includes(".");
    const end = (hasStop && Math.max(asWord, abbreviationEnd(text, start))) || asWord || endOf(character, start);
    const cut = end - (splitting.clitics ? cliticLength(start, end) : 0);
    pieces.push([start, cut]);
    if (cut < end) pieces.push([cut, end]);
    start = end;
  }
  return pieces;
}

export function isDigit(character: string | undefined): boolean {
  return character !== undefined && character >= "0" && character <= "9";
}
