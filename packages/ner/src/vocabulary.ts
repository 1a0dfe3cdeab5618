// From tokens to the entries of vocabularies. The network has an embedding for each field: words, characters, and so on.
import { plainToken, type Tokens } from "@backtag/corpus";
import { shapeOf } from "@backtag/crf";
import type { EncoderContext } from "./encoders/encoder.js";

/** One thing that the network sees of a token. */
export interface Field {
  name: string;
  /** The size of its embedding. */
  size: number;
  /** The entries of token `t`. There is one, except in the field of characters. */
  keys(sentence: Tokens, t: number): string[];
}

/** The fields that the settings ask for. */
export function fieldsOf(context: EncoderContext): Field[] {
  const { wordSize, charSize, charHiddenSize, shapeSize, bigramSize, columnSize } = context.settings;
  const shape = shapeFinder(context);
  const fields: Field[] = [
    { name: "word", size: wordSize, keys: ({ tokens }, t) => [wordKey(tokens[t])] },
    { name: "char", size: charHiddenSize && charSize, keys: ({ tokens }, t) => charactersOf(tokens[t]) },
    { name: "shape", size: shapeSize, keys: ({ tokens }, t) => [shape(tokens[t])] },
    { name: "bigram", size: bigramSize, keys: ({ tokens }, t) => [wordKey(`${tokens[t]} ${tokens[t + 1] ?? ""}`)] },
  ];
  for (let c = 0; c < context.columns; c++) {
    fields.push({ name: `column${c + 1}`, size: columnSize, keys: ({ columns }, t) => [columns?.[c]?.[t] ?? ""] });
  }
  return fields.filter(({ size }) => size > 0);
}

/** How often the sentences have each entry of a field, in order of first use. */
export function countKeys(field: Field, sentences: readonly Tokens[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const sentence of sentences) {
    for (let t = 0; t < sentence.tokens.length; t++) {
      for (const key of field.keys(sentence, t)) counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  return counts;
}

/** Numbers the entries from 1. The id 0 is for any unknown entry. */
export function idsOf(entries: readonly string[]): Map<string, number> {
  const ids = new Map<string, number>();
  for (let i = 0; i < entries.length; i++) ids.set(entries[i], i + 1);
  return ids;
}

/** A token in lower case, with 0 for each digit. The characters and the shape still show its case. */
export function wordKey(token: string): string {
  return token.toLowerCase().replace(/\d/g, "0");
}

/** The character LSTM reads this many characters from each end of a longer token. */
const END_LENGTH = 32;

function charactersOf(token: string): string[] {
  const characters = Array.from(token);
  return characters.length > 2 * END_LENGTH
    ? characters.slice(0, END_LENGTH).concat(characters.slice(-END_LENGTH))
    : characters;
}

/**
 * Makes a function that gives a token's shape, with a plus if it has capitals but the training set also has it in
 * lower case. "Hope" (Xx+) at the start of a sentence is probably no name, whereas "Ines" (Xx) probably is.
 */
export function shapeFinder({ vocabularies }: EncoderContext): (token: string) => string {
  const lowercase = new Set(vocabularies.lowercase);
  return (token) => {
    const lowered = token.toLowerCase();
    return shapeOf(token) + (lowered !== token && lowercase.has(lowered) ? "+" : "");
  };
}

/** The entries of the vocabulary `lowercase`, which `shapeFinder` reads. */
export function* lowercaseWords(sentences: readonly Tokens[]): Generator<string> {
  for (const { tokens } of sentences) {
    for (const token of tokens) if (token === token.toLowerCase() && token !== token.toUpperCase()) yield token;
  }
}

/** Each list of vectors' words is indexed once, because it is long, and a run has several copies of its model. */
const vectorRows = new WeakMap<readonly string[], Map<string, number>>();

/** Makes a function that gives a token's row among the pretrained vectors, or 0. */
export function vectorFinder({ vocabularies: { vectors } }: EncoderContext): (token: string) => number {
  const rows = vectorRows.get(vectors) ?? idsOf(vectors);
  if (!vectorRows.has(vectors)) {
    // Tokens come in plain typography, and a file of vectors may have only “ or ，.
    for (const [word, row] of rows) {
      const plain = plainToken(word);
      if (plain !== word && !rows.has(plain)) rows.set(plain, row);
    }
    vectorRows.set(vectors, rows);
  }
  return (token) => rows.get(token) ?? rows.get(token.toLowerCase()) ?? 0;
}

/** The vectors form 32 clusters, each of which is divided into 4, and again. A cluster is named by a letter from "A" on. */
export const BRANCHES: readonly number[] = [32, 4, 4];
export const FIRST_LETTER = 65;

/** Makes a function that gives the letters of a token's clusters, from coarse to fine, if the model has clusters. */
export function clusterFinder(context: EncoderContext): ((token: string) => string) | undefined {
  const paths = context.vocabularies.clusters?.[0];
  if (!paths) return undefined;
  const rowOf = vectorFinder(context);
  return (token) => {
    const end = rowOf(token) * BRANCHES.length;
    return paths.substring(end - BRANCHES.length, end);
  };
}
