import type { Sentence } from "@backtag/corpus";
import type { EncoderContext } from "./encoder.js";
import { templatesOf } from "./templates.js";

/** These keep a corpus of millions of tokens, or of hundreds of tags, within a laptop's memory. */
const MOST_COUNTED = 4_000_000;
const MOST_WEIGHTS = 30_000_000;

/** The features that get weights. Most are seen just once and outside any entity; in a large corpus those teach little. */
export function chooseFeatures(sentences: readonly Sentence[], context: EncoderContext): string[] {
  const tallies = new Map<string, { count: number }>();
  const featuresOf = templatesOf(context, (name) => {
    if (tallies.size < MOST_COUNTED && !tallies.has(name)) tallies.set(name, { count: 0 });
    return tallies.get(name);
  });
  for (const sentence of sentences) {
    const worth = new Uint8Array(sentence.tokens.length).fill(1);
    for (const { start, end } of sentence.spans) worth.fill(3, start, end);
    featuresOf(sentence, (some, t) => {
      for (const tally of some) tally.count += worth[t];
    });
  }
  const fewest = context.settings.rareFeatures ? 1 : 3;
  const commonestFirst = [...tallies]
    .filter(([, { count }]) => count >= fewest)
    .sort((a, b) => b[1].count - a[1].count);
  return commonestFirst.slice(0, MOST_WEIGHTS / context.tags.length).map(([feature]) => feature);
}
