// Finding listed names among tokens. A list is a sorted array of entries: a name's key, a tab, and what is known of it.

import { InputError, type Name, plainToken, type Span, type Splitting } from "@backtag/corpus";
import { bisectLeft } from "../bisect.js";

type Unit = Splitting["unit"];

/** Tokens that spell a listed name, and what it means there. */
export interface Match<Meaning> {
  start: number;
  end: number;
  meaning: Meaning;
}

/**
 * Appends a word to a spelling. Spaces are left out, so that tokenisation does not matter, except between two cased
 * letters, so that "In a" differs from "Ina".
 */
function join(before: string, word: string, unit: Unit): string {
  const isSpaced = unit === "words" && /\p{Cased}{2}/u.test(before.slice(-1) + word.slice(0, 1));
  return before + (isSpaced ? " " : "") + word;
}

/** A name in plain typography. In lower case, this is its key. */
export function spellingOf(text: string, unit: Unit): string {
  return plainToken(text)
    .split(/[\s\p{Cc}]/u)
    .reduce((before, word) => join(before, word, unit), "");
}

/** Refuses a malformed name. The readers make none, but a user's program may. */
export function checkName(name: Name, needsType: boolean): void {
  if (!name?.text?.trim?.()) throw new InputError('names are like { text: "Oslo", type: "LOC" }');
  if (needsType && !name.type) throw new InputError(`"${name.text}" needs a type, after a tab`, name);
}

/** Gives the text after the tab in each entry that has this key. */
function lookUp(entries: readonly string[], key: string): string[] {
  const facts: string[] = [];
  for (let i = bisectLeft(entries, key); entries[i]?.startsWith(`${key}\t`); i++) {
    facts.push(entries[i].slice(key.length + 1));
  }
  return facts;
}

/**
 * Finds the listed names for which `interpret` gives a meaning. Of two that overlap, the longer or else the earlier
 * wins.
 */
export function findNames<Meaning>(
  entries: readonly string[],
  tokens: readonly string[],
  unit: Unit,
  interpret: (facts: string[], spelling: string, start: number, end: number) => Meaning | false,
): Match<Meaning>[] {
  const words = tokens.map((token) => spellingOf(token, unit));
  const matches: Match<Meaning>[] = [];
  for (let start = 0; start < words.length; start++) {
    for (let end = start, spelling = ""; words[start] && end < words.length; ) {
      spelling = join(spelling, words[end++], unit);
      const key = spelling.toLowerCase();
      if (!entries[bisectLeft(entries, key)]?.startsWith(key)) break; // no name begins like this
      const facts = lookUp(entries, key);
      const meaning = facts.length > 0 && words[end - 1] && interpret(facts, spelling, start, end);
      if (meaning) matches.push({ start, end, meaning });
    }
  }
  const taken = new Uint8Array(words.length);
  return matches
    .sort((a, b) => b.end - b.start - (a.end - a.start))
    .filter(({ start, end }) => !taken.subarray(start, end).includes(1) && taken.fill(1, start, end));
}

/** The BIOES prefix of token `t` of a match. */
export function prefixAt({ start, end }: Omit<Span, "type">, t: number): string {
  return t === start ? (t === end - 1 ? "S" : "B") : t === end - 1 ? "E" : "I";
}
