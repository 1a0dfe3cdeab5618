import type { Sentence } from "../sentence.js";
import { CLITIC, DEFAULT_SPLITTING, isDigit, LONGEST_WHOLE, type Splitting, tokenize } from "./tokenize.js";

/** Enough tokens to show a corpus's habits. */
const SAMPLE_TOKENS = 500_000;
const MOST_WHOLE = 30_000;

/** Finds the splitting under which `tokenize` divides raw text much as these sentences are divided. */
export function learnSplitting(sentences: readonly Pick<Sentence, "tokens">[]): Splitting {
  const counts = new Map<string, number>();
  let total = 0;
  for (const { tokens } of sentences) {
    for (const token of tokens) counts.set(token, (counts.get(token) ?? 0) + 1);
    total += tokens.length;
    if (total > SAMPLE_TOKENS) break;
  }
  const count = (test: (token: string) => boolean): number => {
    let sum = 0;
    for (const [token, times] of counts) if (test(token)) sum += times;
    return sum;
  };
  if (total > 0 && count((token) => /[\p{L}\p{N}]{2}/u.test(token)) < total / 500) {
    return {
      unit: "characters",
      wordJoiners: "",
      numberJoiners: "",
      prefixes: "",
      clitics: false,
      urls: false,
      whole: [],
    };
  }

  /** The marks that the corpus keeps attached often enough. Those that it never shows follow the default. */
  const kept = (
    marks: string,
    usual: string,
    share: number,
    attached: (token: string, at: number) => boolean,
  ): string =>
    [...marks]
      .filter((mark) => {
        const inside = count(
          (token) => token.includes(mark) && !token.includes("://") && attached(token, token.indexOf(mark)),
        );
        const alone = counts.get(mark) ?? 0;
        return inside + alone === 0 ? usual.includes(mark) : inside > share * alone;
      })
      .join("");
  const isLetter = (character = ""): boolean => /\p{L}/u.test(character);
  const clitics = count((token) => CLITIC.exec(token)?.index === 0);
  const cutUrls = count((token) => /^https?:?$/.test(token));
  const { wordJoiners, numberJoiners, prefixes } = DEFAULT_SPLITTING;
  const rules: Splitting = {
    unit: "words",
    // A mark alone may have had spaces around it, so a small share inside tokens shows that the corpus keeps it.
    wordJoiners: kept(
      "-'’_&/.@",
      wordJoiners,
      0.2,
      (token, at) => at > 0 && isLetter(token[at + 1]) && !CLITIC.test(token),
    ),
    numberJoiners: kept(".,:/-", numberJoiners, 0.002, (token, at) => isDigit(token[at - 1]) && isDigit(token[at + 1])),
    prefixes: kept("@#", prefixes, 1, (token, at) => at === 0 && token.length > 1),
    clitics: clitics > count((token) => (CLITIC.exec(token)?.index ?? 0) > 0),
    urls: cutUrls <= count((token) => /^https?:\/\/./.test(token)),
    whole: [],
  };

  // A token that the rules would cut is kept whole, unless it is a rare slip beside its usual form: "end." and "end".
  const isWhole = ([token, times]: [string, number]): boolean => {
    if (token.length > LONGEST_WHOLE || /\s/.test(token)) return false;
    const { tokens: pieces } = tokenize(token, rules);
    if (pieces.length < 2) return false;
    return /^\p{L}+$/u.test(token) || (times > 1 && (pieces[0].length < 2 || times >= (counts.get(pieces[0]) ?? 0)));
  };
  const whole = [...counts].filter(isWhole).sort((a, b) => b[1] - a[1]);
  return { ...rules, whole: whole.slice(0, MOST_WHOLE).map(([token]) => token) };
}
