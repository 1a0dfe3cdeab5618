// Finds sentences that are copies, or nearly copies, of earlier ones.

import { plainToken } from "@backtag/corpus";
import { bisectLeft } from "../bisect.js";

/** A sentence repeats another sentence that has this fraction of its bigrams. */
const MIN_OVERLAP = 0.7;
/** A sentence is compared with at most this many others, so that the time grows in step with the sentences. */
const MAX_COMPARED = 100;

/** A token without its case, its punctuation and the value of its numbers. A punctuation mark gives "". */
export function wordOf(token: string): string {
  return plainToken(token)
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]|\p{Variation_Selector}/gu, "")
    .replace(/\p{N}+/gu, "0");
}

function bigramsOf(words: readonly string[]): Set<string> {
  return new Set(words.slice(1).map((word, i) => `${words[i]} ${word}`));
}

/**
 * A set of sentences that also finds near-duplicates. A sentence is the `wordOf` each token, without the empty ones.
 */
export class SentenceIndex {
  /** Each sentence without spaces, so that a copy is found however it was cut into tokens. */
  private readonly spellings = new Set<string>();
  /** For each bigram, the numbers of the sentences that have it, in order. */
  private readonly sentencesByBigram = new Map<string, number[]>();
  private count = 0;

  add(words: readonly string[]): void {
    const spelling = words.join("");
    if (this.spellings.has(spelling)) return;
    this.spellings.add(spelling);
    for (const bigram of bigramsOf(words)) {
      const sentences = this.sentencesByBigram.get(bigram);
      if (sentences) sentences.push(this.count);
      else this.sentencesByBigram.set(bigram, [this.count]);
    }
    this.count++;
  }

  /** Whether the set has a sentence with nearly all of these bigrams, even if that sentence is longer. */
  has(words: readonly string[]): boolean {
    if (this.spellings.has(words.join(""))) return true;
    const lists = Array.from(bigramsOf(words), (bigram) => this.sentencesByBigram.get(bigram) ?? []);
    lists.sort((a, b) => a.length - b.length);
    const maxMissing = lists.length - Math.ceil(MIN_OVERLAP * lists.length);
    const hasEnough = (sentence: number): boolean => {
      let missing = 0;
      return lists.every(
        (sentences) => sentences[bisectLeft(sentences, sentence)] === sentence || ++missing <= maxMissing,
      );
    };
    // A sentence that lacks at most `maxMissing` bigrams must have one of the `maxMissing + 1` rarest.
    const rarest = lists.slice(0, maxMissing + 1).flatMap((sentences) => sentences.slice(-MAX_COMPARED));
    return [...new Set(rarest)].slice(0, MAX_COMPARED).some(hasEnough);
  }
}
