// Which sentences a model has learnt, so that it is never scored on them as if they were new.
import { plainToken, type Sentence } from "@backtag/corpus";
import { wordKey } from "@backtag/ner";
import crc32 from "crc-32";

/** A hash that is the same however the sentence is typeset, capitalised or cut into tokens. */
export function hashOf({ tokens }: Sentence): number {
  return crc32.str(tokens.map(plainToken).join("").toLowerCase());
}

/**
 * Makes a function that tests whether a model was trained on a sentence. Models of formats 1 and 2 keep no hashes, so
 * any sentence whose words they all know counts.
 */
export function mayHaveLearnt(model?: {
  learnt?: number[];
  vocabularies: Record<string, string[]>;
}): (sentence: Sentence) => boolean {
  if (!model) return () => false;
  const { learnt, vocabularies } = model;
  const hashes = new Set(learnt);
  if (learnt) return (sentence) => hashes.has(hashOf(sentence));
  const [words, features] = [vocabularies.word, vocabularies.features].map((list) => new Set(list));
  const isKnown = (token: string): boolean => words.has(wordKey(token)) || features.has(`word=${token.toLowerCase()}`);
  // Without a network, only the words of entities are sure to be in a vocabulary.
  return ({ tokens, spans }) =>
    (words.size > 0 ? tokens : spans.flatMap(({ start, end }) => tokens.slice(start, end)))
      .map(plainToken)
      .every(isKnown) && words.size + spans.length > 0;
}
