// Finds sentences that are copies, or nearly copies, of earlier ones.

import { plainToken } from "@backtag/corpus";
import { bisectLeft } from "../bisect.js";

/** A sentence repeats another that has this share of its pairs of neighbouring words. */
const SHARED = 0.7;
/** A sentence is compared with at most this many others, so that the time grows in step with the sentences. */
const MOST_COMPARED = 100;

/** A token without its case, its punctuation and the value of its numbers. A mere mark gives "". */
export function wordOf(token: string): string {
  return plainToken(token)
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]|\p{Variation_Selector}/gu, "")
    .replace(/\p{N}+/gu, "0");
}

function pairsOf(words: readonly string[]): Set<string> {
  return new Set(words.slice(1).map((word, i) => `${words[i]} ${word}`));
}

/** Sentences that have been seen. Each is given as the `wordOf` its tokens, with the empty ones left out. */
export class Seen {
  /** With no spaces, so that a copy is known however it was cut into tokens. */
  private readonly spellings = new Set<string>();
  /** For each pair of words, the numbers of the sentences that have it, in order. */
  private readonly holders = new Map<string, number[]>();
  private count = 0;

  add(words: readonly string[]): void {
    const spelling = words.join("");
    if (this.spellings.has(spelling)) return;
    this.spellings.add(spelling);
    for (const pair of pairsOf(words)) {
      const holders = this.holders.get(pair);
      if (holders) holders.push(this.count);
      else this.holders.set(pair, [this.count]);
    }
    this.count++;
  }

  /** Whether one of them has nearly all of these words, even if it has more besides. */
  has(words: readonly string[]): boolean {
    if (this.spellings.has(words.join(""))) return true;
    const lists = Array.from(pairsOf(words), (pair) => this.holders.get(pair) ?? []);
    lists.sort((a, b) => a.length - b.length);
    const mostMissing = lists.length - Math.ceil(SHARED * lists.length);
    const hasEnough = (sentence: number): boolean => {
      let missing = 0;
      return lists.every((holders) => holders[bisectLeft(holders, sentence)] === sentence || ++missing <= mostMissing);
    };
    // A sentence that lacks so few of the pairs must have one of the rarest.
    const rarest = lists.slice(0, mostMissing + 1).flatMap((holders) => holders.slice(-MOST_COMPARED));
    return [...new Set(rarest)].slice(0, MOST_COMPARED).some(hasEnough);
  }
}
