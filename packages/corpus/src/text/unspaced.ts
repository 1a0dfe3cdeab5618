// The letters of scripts without spaces, and the words that the platform's dictionary makes of them.
import type { Range } from "./offsets.js";

export const UNSPACED: string = String.raw`\u0E00-\u0EFF\u1000-\u109F\u1780-\u17FF\u3005-\u30FF\u3400-\u9FFF\uF900-\uFAFF\u{20000}-\u{3FFFF}`;
const LONE_LETTER = new RegExp(String.raw`^(?=\p{L})[${UNSPACED}]\p{M}*$`, "u");
/** `Intl.Segmenter` takes quadratic time on long strings. */
const LONGEST_RUN = 100;

let segmenter: Intl.Segmenter | undefined;

export function isLoneLetter(token: string): boolean {
  return LONE_LETTER.test(token);
}

/** A stretch of a text, and how many tokens were joined to make it. */
type Run = [start: number, end: number, count: number];

/** Joins each run of lone letters into words by the platform's dictionary. */
export function joinByDictionary(text: string, tokens: Range[]): Run[] {
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  const starts = new Set<number>();
  for (const [start, end, count] of joinRuns(text, tokens, isLoneLetter)) {
    starts.add(start);
    if (count > 1) for (const { index } of segmenter.segment(text.slice(start, end))) starts.add(start + index);
  }
  const words: Run[] = [];
  for (const [start, end] of tokens) {
    const [from, , count] = starts.has(start) ? [start, end, 0] : (words.pop() as Run);
    words.push([from, end, count + 1]);
  }
  return words;
}

/**
 * How models of formats 1 and 2 find words: by the dictionary, and then letters that are still alone, and that are not
 * `known` to stand alone, are joined too. Most often they spell a name.
 */
export function joinLoneLetters(text: string, tokens: Range[], known: ReadonlySet<string>): Range[] {
  const words = joinByDictionary(text, tokens).map(([start, end]): Range => [start, end]);
  return joinRuns(text, words, (word) => isLoneLetter(word) && !known.has(word)).map(([start, end]) => [start, end]);
}

/** The tokens, with those that touch and pass the test made one. */
function joinRuns(text: string, tokens: Range[], test: (token: string) => boolean): Run[] {
  const runs: Run[] = [];
  let isOpen = false;
  for (const [start, end] of tokens) {
    const [passes, last] = [test(text.slice(start, end)), runs[runs.length - 1]];
    if (passes && isOpen && last[1] === start && last[2] < LONGEST_RUN) [last[1], last[2]] = [end, last[2] + 1];
    else runs.push([start, end, 1]);
    isOpen = passes;
  }
  return runs;
}
