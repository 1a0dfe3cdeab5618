// Stores a list of names in a model, and hides some matches in training so that the model does not rely on them.
import type { Random } from "@backtag/autograd";
import { nearestName } from "@backtag/autograd/warnings";
import { InputError, type Name, type Sentence } from "@backtag/corpus";
import type { Description } from "../model/description.js";
import { withMatches } from "./column.js";
import { checkName, findNames, spellingOf } from "./match.js";

/** Adds names to those that a model has already. */
export function withNames(description: Description, names: readonly Name[] = []): Description {
  if (!Array.isArray(names)) throw new InputError("names must be a list, such as parseNames(text).names");
  if (names.length === 0) return description;
  const { vocabularies, splitting } = description;
  const entries = names.map((name) => {
    if (name?.pattern)
      throw new InputError(`a model cannot keep the pattern ${name.pattern}; force it in tagging`, name);
    checkName(name, true);
    const spelling = spellingOf(name.text, splitting.unit);
    const key = spelling.toLowerCase();
    return `${key}\t${key === spelling ? "-" : "+"}${name.type}`;
  });
  const sorted = entries.concat(vocabularies.nameList ?? []).sort();
  const nameList = sorted.filter((entry, i) => entry !== sorted[i - 1]);
  return { ...description, vocabularies: { ...vocabularies, nameList } };
}

/** The fraction of the entities that match a listed name exactly. */
function coverageOf({ vocabularies, splitting }: Description, sentences: readonly Sentence[]): number {
  let [covered, all] = [0, 0];
  for (const { tokens, spans } of sentences) {
    const matches = findNames(vocabularies.nameList, tokens, splitting.unit, () => true);
    const ends = new Map(matches.map(({ start, end }) => [start, end]));
    covered += spans.filter(({ start, end }) => ends.get(start) === end).length;
    all += spans.length;
  }
  return covered / all;
}

/**
 * Makes a function that matches a sentence afresh, and hides some matches at random. A list often holds every
 * training name, and a model that saw them all would learn that nothing else is a name. False matches are
 * hidden as often as true ones, so a match is as reliable as before.
 */
export function matcherWithDropout(
  description: Description,
  corpus: readonly Sentence[],
): (sentence: Sentence, random: Random) => Sentence {
  if (!description.vocabularies.nameList) return (sentence) => sentence;
  const coverage = coverageOf(description, corpus);
  const chance = coverage > 0 ? description.settings.nameCoverage / coverage : 1;
  return (sentence, random) => withMatches(description, sentence, () => random.next() < chance);
}

/** Warnings about the names that a run was given. */
export function nameListWarnings(
  description: Description,
  corpus: readonly Sentence[],
  names: readonly Name[] = [],
): string[] {
  if (names.length === 0) return [];
  const { types } = description;
  const warnings: string[] = [];
  const unknownTypes = [...new Set(names.map(({ type }) => String(type)))].filter((type) => !types.includes(type));
  if (unknownTypes.length > 0) {
    const listed = unknownTypes.slice(0, 10).map((type) => {
      const isPrefix = (known: string): boolean => type.toLowerCase().startsWith(known.toLowerCase());
      const meant = nearestName(type, types) ?? types.find(isPrefix);
      return meant ? `${type} (did you mean ${meant}?)` : type;
    });
    const more = unknownTypes.length > listed.length ? ` and ${unknownTypes.length - listed.length} more` : "";
    const effect = `Their names are evidence all the same, but the model finds only ${types.join(", ")}`;
    warnings.push(`the list of names has types that no training sentence has: ${listed.join(", ")}${more}. ${effect}`);
  }
  if (coverageOf(description, corpus) === 0) {
    warnings.push("no entity of the training set is in the list of names, so the model cannot learn to trust the list");
  }
  return warnings;
}
