// A sentence's worth for active learning: the entropy of the model's tags, divided by the tokens that a person must
// read.
import { plainToken, type Span, type Tokens } from "@backtag/corpus";
import { knownWords } from "../model/input.js";
import { scoreInChunks } from "../model/scores.js";
import type { Tagger } from "../tagger.js";

/** Starting on a sentence costs as much as reading this many tokens. Without this cost, fragments would rank first. */
const SENTENCE_COST = 3;
/** A word's entropy is multiplied by this for each chosen sentence that has the word. */
const REPEAT_DISCOUNT = 0.5;
/** An entity of more tokens than this is treated as a field, such as a title, whose single words teach little. */
const LONGEST_NAME = 3;
const MIN_CONFIDENCE = 0.9;
const PROSE = { fewestWords: 3, mostTokens: 250, longestWord: 40 };

/** The model's predictions for a sentence's tokens. */
interface TokenPredictions {
  /** The entropy of each token's tag: 0 if the model is sure of it. */
  entropies: number[];
  /** Whether each token is almost sure to lie in an entity, of whatever type. */
  inEntity: boolean[];
  /** The entities on the best path. */
  spans: Span[];
}

/** Runs the model on the sentences, and gives its predictions for each one's tokens. */
export function predictTokens(tagger: Tagger, sentences: readonly Tokens[]): TokenPredictions[] {
  const decoder = tagger.decoder();
  return Array.from(scoreInChunks(tagger.model, sentences), (scored) => {
    const spans = decoder.spans(scored);
    return decoder.query(scored, (emissions, lengths, indices) => {
      const { data, shape } = decoder.crf.marginals(emissions, lengths); // [sentences, time, tags]
      const [, time, tags] = shape;
      const entropyAt = (row: number): number => {
        let entropy = 0;
        for (const p of data.subarray(row * tags, (row + 1) * tags)) if (p > 0) entropy -= p * Math.log(p);
        return entropy;
      };
      return lengths.map((length, i) => {
        const rows = Array.from({ length }, (_, t) => i * time + t);
        // The first tag is O.
        return {
          entropies: rows.map(entropyAt),
          inEntity: rows.map((row) => data[row * tags] < 1 - MIN_CONFIDENCE),
          spans: spans[indices[i]],
        };
      });
    });
  }).flat();
}

/** The characters of the words that a model was trained on. A 0 stands for every digit. */
export function charactersKnownTo({ description: { vocabularies } }: Tagger): Set<string> {
  return new Set(knownWords(vocabularies).join("").replace(/\p{N}/gu, "0"));
}

/**
 * Whether a sentence is mostly words. Entropy is highest on what is not language, such as a row of figures, an address
 * or a stray heading. Marks and figures count as words if the model knows their characters and takes them for part of
 * an entity.
 */
export function isProse(tokens: readonly string[], inEntity: readonly boolean[], known: ReadonlySet<string>): boolean {
  const isWord = (token: string, t: number): boolean =>
    /\p{L}/u.test(token)
      ? token.length <= PROSE.longestWord && !/[\uFFFD=]|:\/\//.test(token)
      : inEntity[t] && [...plainToken(token).replace(/\p{N}/gu, "0")].every((character) => known.has(character));
  const words = tokens.filter(isWord).length;
  return words >= PROSE.fewestWords && words >= tokens.length / 2 && tokens.length <= PROSE.mostTokens;
}

/** Gives each distinct word its greatest entropy. */
export function entropiesByWord(words: readonly string[], entropies: readonly number[]): Map<string, number> {
  const byWord = new Map<string, number>();
  for (const [t, word] of words.entries()) if (word) byWord.set(word, Math.max(entropies[t], byWord.get(word) ?? 0));
  return byWord;
}

/**
 * Like `entropiesByWord`, for a record that is made of fields, such as a reference. A long field is one decision, so
 * its tokens' entropies are divided by its length. Marks and figures separate the fields, so each one counts, under a
 * key that includes its neighbours.
 */
export function entropiesInFields(
  words: readonly string[],
  { entropies, spans }: TokenPredictions,
): Map<string, number> {
  const divided = [...entropies];
  for (const { start, end } of spans) {
    for (let t = start; end - start > LONGEST_NAME && t < end; t++) divided[t] /= end - start;
  }
  const keys = words.map((word, t) => (/\p{L}/u.test(word) ? word : words.slice(Math.max(0, t - 2), t + 3).join(" ")));
  return entropiesByWord(keys, divided);
}

/** The sentence's entropy for each token read. `timesChosen` counts the chosen sentences that have each word. */
export function worthOf(entropies: Map<string, number>, tokens: number, timesChosen?: Map<string, number>): number {
  let total = 0;
  for (const [word, entropy] of entropies) total += entropy * REPEAT_DISCOUNT ** (timesChosen?.get(word) ?? 0);
  return total / (tokens + SENTENCE_COST);
}
