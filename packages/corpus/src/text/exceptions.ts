// Where the labels overrule the rules for cutting text: a token is cut if entities end inside it, and a sentence is not
// ended if entities run across the stop. A place is known by its contexts, which say what lies on each side of it.
import { countEach } from "../sentence.js";
import { plainToken } from "./typography.js";

/**
 * A context becomes an exception if the labels need one at this fraction of its places. The fraction is low, because
 * the CRF can undo a needless cut in a token or do without the end of a sentence, and cannot mend the opposite.
 */
const LEAST_NEEDED = 0.03;
/** How much of a token is looked at on each side of a place. It bounds the work on a long token. */
const LONGEST_SIDE = 12;

/** One side of a place: what kind of thing is there, and its very spelling. */
type Side = [kind: string, spelling: string];

/** From the most general to the most particular. */
function contextsBetween(left: Side, right: Side): string[] {
  const [before, after] = [left, right].map(([kind, spelling]) => [kind, `=${plainToken(spelling).toLowerCase()}`]);
  return before.flatMap((one) => after.map((other) => `${one}\t${other}`));
}

function kindOf(character: string): string {
  if (/\p{N}/u.test(character)) return "digit";
  return /[\p{L}\p{M}]/u.test(character) ? "letter" : plainToken(character);
}

function caseOf(token: string): string {
  return /^\p{Lu}/u.test(token) ? "capital" : kindOf(token.slice(0, 1));
}

/** The contexts of the place before the string index `at` of a token, such as a digit and then a letter in "5mg". */
export function contextsInToken(token: string, at: number): string[] {
  const [left, right] = [token.slice(Math.max(0, at - LONGEST_SIDE), at), token.slice(at, at + LONGEST_SIDE)];
  // No cut falls between the two halves of a character.
  if (/^[\uDC00-\uDFFF]/.test(right)) return [];
  const kind = /\p{Ll}$/u.test(left) ? caseOf(right) : kindOf(right[0]);
  return contextsBetween([kindOf(token[at - 1]), left], [kind, right]);
}

/** The contexts of the place before token `t`, such as a number, a stop and then a capital in "12. März". */
export function contextsAtStop(tokens: readonly string[], t: number, isBreak: boolean): string[] {
  const [word, stop, next] = [tokens[t - 2] ?? "", tokens[t - 1] + (isBreak ? "¶" : ""), tokens[t]];
  return contextsBetween([`${caseOf(word)} ${plainToken(stop)}`, `${word} ${stop}`], [caseOf(next), next]);
}

/**
 * The contexts that are to be exceptions. `needed` are the places where the labels need one, and `all` gives every
 * place with the number of times that it occurs. Each needed place gets one at least, so its entity can be found.
 */
export function learnExceptions(
  needed: string[][],
  all: () => Iterable<[contexts: string[], times: number]>,
): string[] {
  if (needed.length === 0) return [];
  const needs = countEach(needed.flat());
  const totals = new Map<string, number>();
  for (const [contexts, times] of all()) {
    for (const context of contexts) if (needs.has(context)) totals.set(context, (totals.get(context) ?? 0) + times);
  }
  const isCommon = (context: string): boolean => (needs.get(context) ?? 0) >= LEAST_NEEDED * (totals.get(context) ?? 0);
  const chosen = needed.flatMap((contexts) => {
    const [general, ...others] = contexts.filter(isCommon);
    return general === undefined ? contexts.slice(-1) : general === contexts[0] ? general : [general, ...others];
  });
  return [...new Set(chosen)];
}

const sets = new WeakMap<readonly string[], Set<string>>();

export function isException(exceptions: readonly string[], contexts: string[]): boolean {
  const set = sets.get(exceptions) ?? new Set(exceptions);
  sets.set(exceptions, set);
  return contexts.some((context) => set.has(context));
}
