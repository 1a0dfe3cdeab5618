// What a model sees of a sentence: its tokens in plain typography, and where they match its list of names.
import { isAscii, plainToken, type Tokens } from "@backtag/corpus";
import { wordKey } from "@backtag/ner";
import { withMatches } from "../names/column.js";
import type { Description } from "./description.js";

type Vocabularies = Description["vocabularies"];

const typesetWordsCache = new WeakMap<Vocabularies, Set<string>>();

/** The sentences as the encoders are given them, in training and in tagging. */
export function asModelInput<Some extends Tokens>(description: Description, sentences: readonly Some[]): Some[] {
  const normalize = (token: string): string => {
    const plain = plainToken(token);
    return plain === token || !typesetWords(description.vocabularies).has(wordKey(token)) ? plain : token;
  };
  return sentences.map((sentence) =>
    withMatches(
      description,
      sentence.tokens.every(isAscii) ? sentence : { ...sentence, tokens: sentence.tokens.map(normalize) },
    ),
  );
}

/** The words that the network or the features have weights for. */
export function knownWords({ word = [], features = [] }: Vocabularies): string[] {
  return [...word, ...features.flatMap((name) => (name.startsWith("word=") ? name.slice(5) : []))];
}

/**
 * The words with typographic characters, such as curly quotes, that a model of format 1 learnt. It is still given those
 * words unchanged. Later models have none.
 */
function typesetWords(vocabularies: Vocabularies): Set<string> {
  let words = typesetWordsCache.get(vocabularies);
  if (!words) {
    words = new Set(
      knownWords(vocabularies)
        .filter((word) => plainToken(word) !== word)
        .map(wordKey),
    );
    typesetWordsCache.set(vocabularies, words);
  }
  return words;
}
