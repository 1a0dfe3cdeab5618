// From entities to what the CRF's loss takes: a tag's number for each token, or the tags that a token may have.
import { type Sentence, spansToTags } from "@backtag/corpus";
import type { Cost, Label } from "@backtag/crf";

/** A sentence to train on. */
export interface Example extends Sentence {
  /** How much the sentence counts in the loss. The default is 1. */
  weight?: number;
  /** Types that its tokens of unknown tag are known not to have. */
  ruledOut?: string[];
}

/** The BIOES tags: O for outside, and for each type the beginning, the inside, the end, and a single token. */
export function tagsOfTypes(types: readonly string[]): string[] {
  return ["O", ...types.flatMap((type) => [..."BIES"].map((prefix) => `${prefix}-${type}`))];
}

/** What an entity's first prefix becomes if the entity began earlier, and its last prefix if the entity goes on. */
const IF_BEGUN: Record<string, string> = { B: "I", S: "E" };
const IF_CONTINUED: Record<string, string> = { E: "I", S: "B" };

/** A sentence's entities as labels for the CRF. An entity beside a token of unknown tag may reach into that token. */
export function labelsOf({ tokens, spans, unknown = [], ruledOut }: Example, tags: readonly string[]): Label[] {
  const isUnknown = new Set(unknown);
  const possible = ruledOut && tags.flatMap((tag, id) => (ruledOut.includes(tag.slice(2)) ? [] : id));
  return spansToTags(spans, tokens.length, "bioes").map((tag, t) => {
    if (isUnknown.has(t)) return possible ?? null;
    let prefixes = [tag[0]];
    if (isUnknown.has(t - 1)) prefixes = prefixes.flatMap((prefix) => [prefix, IF_BEGUN[prefix] ?? prefix]);
    if (isUnknown.has(t + 1)) prefixes = prefixes.flatMap((prefix) => [prefix, IF_CONTINUED[prefix] ?? prefix]);
    const ids = prefixes.map((prefix) => tags.indexOf(prefix + tag.slice(1)));
    return ids.length === 1 ? ids[0] : ids;
  });
}

/** `[gold][predicted]`: a cost that makes an entity's tags beat O by `margin`. */
export function costOfMissing(tags: readonly string[], margin: number): Cost | undefined {
  if (margin === 0) return undefined;
  const missed = tags.map((predicted) => (predicted === "O" ? margin : 0));
  return tags.map((gold) => (gold === "O" ? missed.map(() => 0) : missed));
}
