// What a model sees of a sentence: its tokens in plain typography, and where they match its list of names.
import { isAscii, plainToken, type Tokens } from "@backtag/corpus";
import { wordKey } from "@backtag/ner";
import { withMatches } from "../names/column.js";
import type { Description } from "./description.js";

type Vocabularies = Description["vocabularies"];

const keptWords = new WeakMap<Vocabularies, Set<string>>();

/** The sentences as the encoders are given them, in training and in tagging. */
export function asModelInput<Some extends Tokens>(description: Description, sentences: readonly Some[]): Some[] {
  const seen = (token: string): string => {
    const plain = plainToken(token);
    return plain === token || !typesetWords(description.vocabularies).has(wordKey(token)) ? plain : token;
  };
  return sentences.map((one) =>
    withMatches(description, one.tokens.every(isAscii) ? one : { ...one, tokens: one.tokens.map(seen) }),
  );
}

/** The words that the network or the features have weights for. */
export function knownWords({ word = [], features = [] }: Vocabularies): string[] {
  return [...word, ...features.flatMap((name) => (name.startsWith("word=") ? name.slice(5) : []))];
}

/** Models of format 1 learned their words as they were typeset, and are still given those words unchanged. Later models have none. */
function typesetWords(vocabularies: Vocabularies): Set<string> {
  let words = keptWords.get(vocabularies);
  if (!words) {
    words = new Set(
      knownWords(vocabularies)
        .filter((word) => plainToken(word) !== word)
        .map(wordKey),
    );
    keptWords.set(vocabularies, words);
  }
  return words;
}
