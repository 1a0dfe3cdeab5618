// Finds which keys of JSON records hold the tokens or the text, and which the tags or the entities.
import { splitAtSpaces } from "../columns/rows.js";
import { holdsChunks } from "../columns/tag-column.js";
import type { Column } from "../draft.js";
import { ANY_NAME, findName, NAMES } from "../names.js";
import { standardTag } from "../tags.js";
import { hasCells, isEmpty, isNested } from "./fields.js";
import { hasRegions, type Task } from "./tools.js";

/** Each key of the file with its first real value, since a record may lack a key or have it empty. */
export type Examples = Map<string, unknown>;

export function examplesIn(records: Task[]): Examples {
  const examples: Examples = new Map();
  for (const { fields } of records) {
    for (const [key, value] of Object.entries(fields)) if (isEmpty(examples.get(key))) examples.set(key, value);
  }
  return examples;
}

/** Of the keys whose values fit, the one that the user gave, or else the one with the surest name. */
export function findKey(
  examples: Examples,
  given: Column | undefined,
  fits: (example: unknown) => boolean,
  names: RegExp[],
): string | undefined {
  const keys = [...examples.keys()].filter((key) => fits(examples.get(key)));
  return given === undefined ? keys[findName(keys, names)] : keys.find((key) => key === String(given));
}

/** The keys whose strings may be a text. */
export function textKeysIn(examples: Examples): string[] {
  return [...examples.keys()].filter((key) => typeof examples.get(key) === "string" && !NAMES.bookkeeping.test(key));
}

/** In Label Studio the user names the text's key, so failing a usual name it is the string with most words. */
export function findTextKey(examples: Examples, given: Column | undefined): string | undefined {
  const named = findKey(examples, given, (example) => typeof example === "string", NAMES.text);
  if (named !== undefined || given !== undefined) return named;
  const wordCount = (key: string): number => String(examples.get(key)).split(" ").length;
  return textKeysIn(examples).sort((a, b) => wordCount(b) - wordCount(a))[0];
}

/** The keys of tags that have the surest name, or else all those whose values look like entity tags. */
export function findTagKeys(examples: Examples, tokenKey: string | undefined, given?: Column): string[] {
  const holdsTags = (example: unknown): boolean => {
    const items = typeof example === "string" ? splitAtSpaces(example) : example;
    return hasCells(items) && items.every((item) => standardTag(String(item)) !== undefined);
  };
  // Beside a plain text, a list of names or numbers is more likely to classify the whole of it.
  const named = findKey(examples, given, tokenKey === undefined ? holdsTags : hasCells, NAMES.tags);
  if (given !== undefined) return named === undefined ? [] : [named];
  const keys = [...examples.keys()].filter((key) => {
    const example = examples.get(key);
    if (key === tokenKey || key === named || !holdsTags(example)) return false;
    return Array.isArray(example) ? !holdsChunks(example) : /tags|labels/i.test(key);
  });
  const name = NAMES.tags.find((pattern) => pattern.test(named ?? ""));
  return named === undefined ? keys : [named, ...keys.filter((key) => name?.test(key))];
}

export function findEntityKey(examples: Examples, given: Column | undefined): string | undefined {
  return (
    findKey(examples, given, isNested, NAMES.entities) ??
    findKey(examples, given, hasRegions, ANY_NAME) ??
    findKey(examples, given, isEmpty, NAMES.entities)
  );
}
