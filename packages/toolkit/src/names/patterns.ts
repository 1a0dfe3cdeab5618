// Forced and forbidden names that are regular expressions.
import type { Span } from "@backtag/corpus";
import { type PatternRule, UNSPACED } from "./rules.js";

/** A letter or digit, in a script that puts spaces between words. */
const IN_WORD = String.raw`(?!${UNSPACED})[\p{L}\p{M}\p{N}]`;
const INSIDE_WORD = new RegExp(String.raw`(?<=${IN_WORD})${IN_WORD}|\p{M}`, "uy");

/** The matches that neither begin nor end inside a word, in string indices. */
export function findPatterns(rules: readonly PatternRule[], text: string): (Span & { meaning: PatternRule })[] {
  const isEdge = (at: number): boolean => {
    INSIDE_WORD.lastIndex = at;
    return !INSIDE_WORD.test(text);
  };
  return rules.flatMap((meaning) =>
    [...text.matchAll(meaning.pattern)].flatMap(({ 0: found, index }) => {
      const [start, end] = [index + found.search(/\S/), index + found.trimEnd().length];
      return found.trim() && isEdge(start) && isEdge(end) ? { type: "", start, end, meaning } : [];
    }),
  );
}
