// All of a model but its weights, and how its vocabularies are collected from a training set.
import { allFinite } from "@backtag/autograd/internal";
import {
  areStrings,
  type Column,
  InputError,
  inLowerCase,
  type Sentence,
  type Splitting,
  type Tokens,
  type Vectors,
} from "@backtag/corpus";
import { lowercaseWords, tagsOfTypes } from "@backtag/ner";
import type { EncoderClass, EncoderContext } from "./encoder.js";
import { hashOf } from "./learnt.js";
import type { Pretrained } from "./pretrained.js";
import { recipeOf } from "./recipes.js";

/** Everything about a model except its weights. A model file stores it as JSON. */
export interface Description extends Omit<EncoderContext, "tags"> {
  /** The entity types. */
  types: string[];
  splitting: Splitting;
  /** A hash of each sentence that it was trained on. A model that began in format 1 or 2 has none. */
  learnt?: number[];
  /** Where the extra columns lay in the training file, if that is known. */
  featureColumns?: Column[];
  /** The transformer that gives each token a vector, if there is one. */
  pretrained?: Pretrained;
  /** The user's own encoder, if there is one. Only its name is stored. */
  Encoder?: EncoderClass;
}

export function areColumns(list: unknown, count: number): boolean {
  const isColumn = (item: unknown): boolean => typeof item === "string" || Number.isInteger(item);
  return Array.isArray(list) && list.length === count && list.every(isColumn);
}

/** Gives the part of a description that an encoder's constructor receives. */
export function contextOf(description: Description): EncoderContext {
  const { types, settings, columns, vectorSize, tokenVectorSize, vocabularies } = description;
  // The matches of a list of names are one more column.
  const allColumns = columns + (vocabularies.nameList ? 1 : 0);
  return { tags: tagsOfTypes(types), settings, columns: allColumns, vectorSize, tokenVectorSize, vocabularies };
}

/** Adds the types, words and features of `sentences` after those already there, so that old rows keep their places. */
export function extendVocabularies(
  description: Description,
  sentences: readonly Sentence[],
  vectors?: Vectors,
): Description {
  const types = union(description.types, sentences.flatMap(({ spans }) => spans.map(({ type }) => type)).sort());
  const learnt = description.learnt && [...new Set([...description.learnt, ...sentences.map(hashOf)])];
  const extended = { ...description, types, learnt, vocabularies: { ...description.vocabularies } };
  const { settings, vocabularies, vectorSize } = extended;
  const add = (lists: Record<string, Iterable<string>> = {}): void => {
    for (const [name, entries] of Object.entries(lists)) vocabularies[name] = union(vocabularies[name] ?? [], entries);
  };
  add({ lowercase: settings.caseHint ? lowercaseWords(sentences) : [] });
  // With `rareFeatures`, the features that arise only when a sentence is put into lower case get weights too.
  const examples =
    settings.lowerCase > 0 && settings.rareFeatures ? [...sentences, ...sentences.map(inLowerCase)] : sentences;
  for (const Encoder of Object.values(recipeOf(settings.model, description.Encoder).encoders)) {
    const lists = Encoder.vocabularies?.(examples, contextOf(extended)) ?? {};
    if (Encoder === description.Encoder) checkLists(lists);
    add(lists);
  }
  if (vectorSize > 0) add({ vectors: vectors?.words ?? [] });
  return extended;
}

/** The names of the lists that `extendVocabularies` gives a model with no encoder of a user's own. */
export function listNames(description: Description): string[] {
  const ofEncoders = Object.values(recipeOf(description.settings.model).encoders).flatMap((Encoder) =>
    Object.keys(Encoder.vocabularies?.([], contextOf(description)) ?? {}),
  );
  return ["lowercase", ...ofEncoders, ...(description.vectorSize > 0 ? ["vectors"] : [])];
}

/** Refuses a user's vocabulary that is not a list of strings, or that has the name of a built-in vocabulary. */
function checkLists(lists: Record<string, Iterable<string>>): void {
  for (const [name, given] of Object.entries(lists)) {
    if (["lowercase", "features", "vectors", "clusters", "nameList"].includes(name))
      throw new InputError(`the vocabulary name "${name}" is taken`);
    lists[name] = typeof given === "object" ? Array.from(given) : given;
    if (!areStrings(lists[name]))
      throw new InputError("vocabularies must give lists of strings by name, as in { words: [...] }");
  }
}

function union(old: string[], fresh: Iterable<string>): string[] {
  const all = new Set(old);
  for (const entry of fresh) all.add(entry);
  return all.size === old.length ? old : [...all];
}

/** Refuses a sentence without `tokenVectors`, if the model was trained on them. */
export function checkTokenVectors(
  { tokenVectorSize, pretrained }: Description,
  sentences: readonly Tokens[],
  which: string,
): void {
  if (tokenVectorSize === 0 || pretrained) return;
  const fits = (vector: ArrayLike<number>): boolean => vector?.length === tokenVectorSize && allFinite(vector);
  const bad = sentences.findIndex(
    ({ tokens, tokenVectors = [] }) => tokenVectors.length !== tokens.length || !tokenVectors.every(fits),
  );
  if (bad < 0) return;
  const needed = `${tokenVectorSize} finite numbers for each of its ${sentences[bad].tokens.length} tokens`;
  throw new InputError(`sentence ${bad} ${which} needs tokenVectors: ${needed}`);
}
