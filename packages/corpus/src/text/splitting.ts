// The rules under which `tokenize` divides raw text much as a corpus is divided.
import { countEach, type Sentence } from "../sentence.js";
import { CLITIC, DEFAULT_SPLITTING, isDigit, LONGEST_WHOLE, type Splitting, tokenize } from "./tokenize.js";
import { plainToken } from "./typography.js";
import { isLoneLetter } from "./unspaced.js";
import { learnWordWeights, type Worded } from "./words.js";

/** Enough tokens to show a corpus's tokeniser rules. */
const SAMPLE_TOKENS = 500_000;
const MOST_WHOLE = 30_000;
/** A mark that is a token may have had spaces around it, so a small fraction of attached marks already shows a rule. */
const RULE_FRACTION = 0.2;

type Counts = Map<string, number>;
type IsAttached = (token: string, at: number) => boolean;

/** Finds the splitting under which `tokenize` divides raw text much as these sentences are divided. */
export function learnSplitting(sentences: readonly Pick<Sentence, "tokens">[]): Splitting {
  const sample: string[][] = [];
  let total = 0;
  for (const { tokens } of sentences) {
    sample.push(tokens.map(plainToken));
    total += tokens.length;
    if (total > SAMPLE_TOKENS) break;
  }
  const counts = countEach(sample.flat());
  const areCharacters = count(counts, (token) => /[\p{L}\p{N}]{2}/u.test(token)) < total / 500;
  if (areCharacters) return { ...DEFAULT_SPLITTING, unit: "characters", clitics: false };

  const isBetweenDigits = (_: string, at: number, tokens: string[]): boolean =>
    isDigit(tokens[at - 1]?.at(-1)) && isDigit(tokens[at + 1]?.[0]);
  const rules = learnRules(counts, countEach(sample.flatMap((tokens) => tokens.filter(isBetweenDigits))));
  const whole = [...counts.keys()].filter((token) => staysWhole(token, counts, rules)).slice(0, MOST_WHOLE);
  const splitting = { ...rules, whole };
  const isUnspacedWord = (token: string): boolean => token.length > 1 && isLoneLetter(token[0]) && !isLoneLetter(token);
  if (count(counts, isUnspacedWord) <= RULE_FRACTION * total) return splitting;
  const unspaced = { ...rules, whole: whole.filter((token) => ![...token].some(isLoneLetter)) };
  return { ...unspaced, wordWeights: learnWordWeights(sample.map((tokens) => asRunningText(tokens, unspaced))) };
}

/** Words written without spaces, but for those between two Latin letters or digits. */
function asRunningText(tokens: string[], splitting: Splitting): Worded {
  let text = "";
  const wordStarts = new Set<number>();
  for (const [t, token] of tokens.entries()) {
    // Reading the end of `text` would copy all of it, for each token.
    if (/\w\w/.test((tokens[t - 1] ?? "").slice(-1) + token[0])) text += " ";
    wordStarts.add(text.length);
    text += token;
  }
  return { text, pieces: tokenize(text, splitting).offsets, wordStarts };
}

function count(counts: Counts, test: (token: string) => boolean): number {
  let sum = 0;
  for (const [token, times] of counts) if (test(token)) sum += times;
  return sum;
}

function learnRules(counts: Counts, betweenDigits: Counts): Splitting {
  /** The marks that the corpus keeps attached. One that it never shows follows the default. */
  const keep = (marks: string, usual: string, alone: Counts, isAttached: IsAttached): string => {
    const isKept = (mark: string): boolean => {
      const hasMark = (token: string): boolean => token.includes(mark) && !token.includes("://");
      const attached = count(counts, (token) => hasMark(token) && isAttached(token, token.indexOf(mark)));
      return attached > 0 || alone.has(mark) ? attached > RULE_FRACTION * (alone.get(mark) ?? 0) : usual.includes(mark);
    };
    return [...marks].filter(isKept).join("");
  };
  const inWord: IsAttached = (token, at) => at > 0 && /\p{L}/u.test(token[at + 1] ?? "") && !CLITIC.test(token);
  const inNumber: IsAttached = (token, at) => isDigit(token[at - 1]) && isDigit(token[at + 1]);
  const cliticAt = (token: string): number => token.search(CLITIC);
  return {
    ...DEFAULT_SPLITTING,
    wordJoiners: keep("-'’_&/.@", DEFAULT_SPLITTING.wordJoiners, counts, inWord),
    numberJoiners: keep(".,:/-", DEFAULT_SPLITTING.numberJoiners, betweenDigits, inNumber),
    prefixes: keep("@#", DEFAULT_SPLITTING.prefixes, counts, (token, at) => at === 0 && token.length > 1),
    clitics:
      count(counts, (token) => cliticAt(token) === 0) > RULE_FRACTION * count(counts, (token) => cliticAt(token) > 0),
    urls: count(counts, (token) => /^https?:?$/.test(token)) <= count(counts, (token) => /^https?:\/\/./.test(token)),
  };
}

/** Whether to keep a token that the rules would cut. "Mr." stays, but not "end.", a rare slip beside "end" and ".". */
function staysWhole(token: string, counts: Counts, rules: Splitting): boolean {
  if (token.length > LONGEST_WHOLE || /\s/.test(token)) return false;
  const pieces = tokenize(token, rules).tokens;
  if (pieces.length < 2) return false;
  if (/^\p{L}+$/u.test(token)) return true; // A word of a script without spaces.
  const times = counts.get(token) ?? 0;
  const isSymbol = pieces.every((piece) => piece.length === 1);
  return times > 1 && (isSymbol || pieces.some((piece) => (counts.get(piece) ?? 0) <= times));
}
