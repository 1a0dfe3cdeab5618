// In a script without spaces, the tokeniser often cuts a word that it has never seen into pieces. Rare words are cut
// in training too, so that the model learns to find a name among such pieces.
import type { Random } from "@backtag/autograd";
import { countEach, isLoneLetter, type Sentence } from "@backtag/corpus";

/** The chance of a cut at each gap of a word that was seen once. It is divided by the count of a commoner word. */
const CUT_CHANCE = 0.3;

/** Makes a function that cuts the words of a sentence at random, most often those that are rare in `corpus`. */
export function wordCutter(corpus: readonly Sentence[]): (sentence: Sentence, random: Random) => Sentence {
  const counts = countEach(corpus.flatMap(({ tokens }) => tokens));
  const piecesOf = (word: string, random: Random): string[] => {
    const pieces: string[] = [];
    for (const letter of word.match(/.\p{M}*/gsu) ?? [word]) {
      const isCut = isLoneLetter(letter) && random.next() < CUT_CHANCE / (counts.get(word) ?? 1);
      if (isCut || pieces.length === 0) pieces.push(letter);
      else pieces[pieces.length - 1] += letter;
    }
    return pieces;
  };
  return (sentence, random) => {
    if (sentence.unknown?.length || sentence.tokenVectors) return sentence;
    const words = sentence.tokens.map((word) => piecesOf(word, random));
    const starts = [0];
    for (const { length } of words) starts.push(starts[starts.length - 1] + length);
    return {
      tokens: words.flat(),
      columns: sentence.columns?.map((column) => words.flatMap((pieces, t) => pieces.map(() => column[t]))),
      spans: sentence.spans.map(({ type, start, end }) => ({ type, start: starts[start], end: starts[end] })),
    };
  };
}
