// What a sentence is worth: how much the model stands to learn from its labels, for the reading that they cost.
import { plainToken, type Span, type Tokens } from "@backtag/corpus";
import { knownWords } from "../model/input.js";
import { scoreInChunks } from "../model/scores.js";
import type { Tagger } from "../tagger.js";

/** Starting on a sentence costs as much as reading this many tokens. Without this cost, fragments would rank first. */
const TOKENS_TO_BEGIN = 3;
/** Each chosen sentence that has a word leaves this share of the doubt about that word. */
const DOUBT_LEFT = 0.5;
/** An entity of more tokens than this is no name but a field, such as a title, whose words teach little one by one. */
const LONGEST_NAME = 3;
const SURE = 0.9;
const PROSE = { fewestWords: 3, mostTokens: 250, longestWord: 40 };

/** The model's predictions for a sentence's tokens. */
interface Beliefs {
  /** The entropy of each token's tag: 0 if the model is sure of it. */
  doubts: number[];
  /** Whether each token is almost sure to lie in an entity, of whatever type. */
  inEntity: boolean[];
  /** The entities on the best path. */
  spans: Span[];
}

export function beliefsOf(tagger: Tagger, sentences: readonly Tokens[]): Beliefs[] {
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
          doubts: rows.map(entropyAt),
          inEntity: rows.map((row) => data[row * tags] < 1 - SURE),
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
 * A model is most in doubt about what is not language at all: a row of figures, an address, a stray heading. But marks
 * and figures count as words where the model knows them from its training, and takes them for part of an entity.
 */
export function isProse(tokens: readonly string[], inEntity: readonly boolean[], known: ReadonlySet<string>): boolean {
  const isWord = (token: string, t: number): boolean =>
    /\p{L}/u.test(token)
      ? token.length <= PROSE.longestWord && !/[\uFFFD=]|:\/\//.test(token)
      : inEntity[t] && [...plainToken(token).replace(/\p{N}/gu, "0")].every((character) => known.has(character));
  const words = tokens.filter(isWord).length;
  return words >= PROSE.fewestWords && words >= tokens.length / 2 && tokens.length <= PROSE.mostTokens;
}

/** Each word's greatest doubt. A word that occurs twice is counted once. */
export function doubtsByWord(words: readonly string[], doubts: readonly number[]): Map<string, number> {
  const byWord = new Map<string, number>();
  for (const [t, word] of words.entries()) if (word) byWord.set(word, Math.max(doubts[t], byWord.get(word) ?? 0));
  return byWord;
}

/**
 * The same for a record that is made of fields, such as a reference. The tokens of a long field share one doubt, about
 * where it ends and what it is. Marks and figures divide the fields, so each counts, together with its neighbours.
 */
export function doubtsInFields(words: readonly string[], { doubts, spans }: Beliefs): Map<string, number> {
  const shared = [...doubts];
  for (const { start, end } of spans) {
    for (let t = start; end - start > LONGEST_NAME && t < end; t++) shared[t] /= end - start;
  }
  const keys = words.map((word, t) => (/\p{L}/u.test(word) ? word : words.slice(Math.max(0, t - 2), t + 3).join(" ")));
  return doubtsByWord(keys, shared);
}

/** Doubt for each token read. `taught` says how many of the sentences chosen so far have each word. */
export function worthOf(doubts: Map<string, number>, tokens: number, taught?: Map<string, number>): number {
  let total = 0;
  for (const [word, doubt] of doubts) total += doubt * DOUBT_LEFT ** (taught?.get(word) ?? 0);
  return total / (tokens + TOKENS_TO_BEGIN);
}
