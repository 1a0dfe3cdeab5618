// The names that are forced or forbidden, in a hash table. A million of them are quick to index and to send to a thread.
import { InputError, isAscii, type Name, plainToken } from "@backtag/corpus";
import type { Description } from "../model/description.js";
import { checkName } from "./match.js";

/** A name that is forced or forbidden. */
export interface Rule extends Name {
  isForced: boolean;
}

/** A name, or a regular expression that stands for many. */
export type NameOrPattern = Name | (Partial<Name> & { pattern: RegExp });

export type PatternRule = Rule & { pattern: RegExp };

/** Plain data, with no object for each name. Names are numbered from 0, the forced ones first. */
export interface RuleTable {
  forcedCount: number;
  /** The model's types, and then those that only forced names have. */
  typeNames: string[];
  /** The regular expressions, which are not in the hash table. The forbidden ones come first, and so win a tie. */
  patterns: PatternRule[];
  /** The names end to end. Name `i` lies between `starts[i]` and `starts[i + 1]`. */
  texts: string;
  starts: Int32Array;
  /** The place of each name's type in `typeNames`, or -1. */
  types: Int16Array;
  anyCase: Uint8Array;
  hashes: Int32Array;
  /** Each name's number plus 1, in the first free slot from its hash on. The length is a power of two. */
  slots: Int32Array;
  /** 1 at the hashes of each key's first 1, 2, 4... characters, so that a search can stop early. */
  beginnings: Uint8Array;
  /** The number of characters in the longest key. */
  longest: number;
}

/** A letter of a script that puts no spaces between words. */
export const UNSPACED: string = String.raw`[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]`;
const SPACES = /[\s\p{Cc}\u200B]+/gu;
const LETTER = String.raw`(?!${UNSPACED}|\p{sc=Hang})[\p{L}\p{M}]`;
const IGNORED_SPACE = new RegExp(String.raw`(?!(?<=${LETTER}) ${LETTER}|(?<=\p{N}) \p{N}) `, "gu");

/** Unlike lower case alone, this makes "ß" equal to "SS", "ς" to "σ", and "İ" to "i". */
function foldCase(text: string): string {
  return text.toLowerCase().toUpperCase().replaceAll("I\u0307", "I");
}

/** Gives the key of a name, which is hashed. `KeyHash` itself ignores the spaces and the letter case of ASCII. */
export function keyOf(text: string): string {
  return isAscii(text) ? text : foldCase(plainToken(text)).replace(SPACES, "");
}

/** The hash FNV-1a of a key that is given in parts, with its high bits mixed into the low bits that choose a slot. */
export class KeyHash {
  value: number = 0x811c9dc5 | 0;
  length = 0;

  /**
   * Adds a part of the key. With `isListed`, it records the key's prefixes in `beginnings`. Otherwise it looks them up,
   * and returns false if no name has such a prefix.
   */
  add(part: string, beginnings: Uint8Array, isListed = false): boolean {
    for (let at = 0; at < part.length; at++) {
      const code = part.charCodeAt(at);
      if (code <= 32) continue;
      const product = Math.imul(this.value ^ (code | 32), 0x01000193);
      this.value = product ^ (product >>> 15);
      if (this.length & ++this.length) continue; // not a power of two
      if (isListed) beginnings[this.value & (beginnings.length - 1)] = 1;
      else if (!beginnings[this.value & (beginnings.length - 1)]) return false;
    }
    return true;
  }
}

/** Whether a text spells a name. Spaces count only between letters or between digits: "In a" is not "Ina". */
export function spells(text: string, name: Name, { splitting }: Description): boolean {
  const [first, second] = [text, name.text].map((written) => {
    const plain = plainToken(written).replace(SPACES, splitting.unit === "words" ? " " : "");
    return (name.anyCase ? foldCase(plain) : plain).replace(IGNORED_SPACE, "");
  });
  return first === second;
}

/** The rules whose keys have this hash. */
export function rulesAt(table: RuleTable, hash: number): Rule[] {
  const { slots, hashes, texts, starts, typeNames } = table;
  const rules: Rule[] = [];
  for (let slot = hash; slots[slot & (slots.length - 1)] > 0; slot++) {
    const i = slots[slot & (slots.length - 1)] - 1;
    if (hashes[i] !== hash) continue;
    const text = texts.slice(starts[i], starts[i + 1]);
    rules.push({
      text,
      type: typeNames[table.types[i]],
      anyCase: table.anyCase[i] === 1,
      isForced: i < table.forcedCount,
    });
  }
  return rules;
}

/** Checks both lists against the model and against each other, and indexes them. */
export function makeRuleTable(
  description: Description,
  force: readonly NameOrPattern[],
  forbid: readonly NameOrPattern[],
): RuleTable {
  const names = force.concat(forbid).map(withText);
  const powerOfTwoAbove = (size: number): number => 2 ** Math.ceil(Math.log2(size + 1));
  const table: RuleTable = {
    forcedCount: force.length,
    typeNames: [...description.types],
    patterns: [],
    texts: names.map((name) => name?.text).join(""),
    starts: new Int32Array(names.length + 1),
    types: new Int16Array(names.length),
    anyCase: new Uint8Array(names.length),
    hashes: new Int32Array(names.length),
    slots: new Int32Array(powerOfTwoAbove(2 * names.length)),
    beginnings: new Uint8Array(powerOfTwoAbove(8 * names.length + 1000)),
    longest: 0,
  };
  const { starts, hashes, slots, beginnings } = table;
  names.forEach((name, i) => {
    const isForced = i < force.length;
    checkName(name, isForced);
    starts[i + 1] = starts[i] + name.text.length;
    table.types[i] = typeNumber(name, isForced, table.typeNames);
    if (name.pattern) {
      const flags = new Set(`g${name.pattern.flags.replace("y", "")}${name.anyCase ? "i" : ""}`);
      const rule = { ...name, isForced, pattern: new RegExp(name.pattern, [...flags].join("")) };
      table.patterns.splice(isForced ? i : 0, 0, rule);
      return;
    }
    const key = new KeyHash();
    key.add(keyOf(name.text), beginnings, true);
    table.longest = Math.max(table.longest, key.length);
    table.anyCase[i] = name.anyCase ? 1 : 0;
    hashes[i] = key.value;
  });
  // The slots are filled in a separate loop, where the processor can fetch several of them at once.
  for (let i = 0; i < names.length; i++) {
    let slot = hashes[i];
    let hasEqualHash = false;
    for (; slots[slot & (slots.length - 1)] > 0; slot++)
      hasEqualHash ||= hashes[slots[slot & (slots.length - 1)] - 1] === hashes[i];
    if (
      names[i].pattern ||
      (hasEqualHash && !isNew(names[i], i < force.length, rulesAt(table, hashes[i]), description))
    )
      continue;
    slots[slot & (slots.length - 1)] = i + 1;
  }
  return table;
}

function withText(name: NameOrPattern): Name {
  return name?.pattern instanceof RegExp ? { text: `${name.pattern}`, ...name } : (name as Name);
}

/**
 * Gives the index of a name's type, or -1. A forced name may add a type to `types`, but not another spelling of one.
 */
function typeNumber(name: Name, isForced: boolean, types: string[]): number {
  const { text, type } = name;
  if (!type) return -1;
  if (types.includes(type)) return types.indexOf(type);
  if (isForced && !types.some((known) => foldCase(known) === foldCase(type))) return types.push(type) - 1;
  const cause = `"${text}" has the type ${type}, and the types are spelled ${types.join(", ")}`;
  throw new InputError(cause, name);
}

/** Whether a name is not a repeat of an earlier rule. Throws if the name contradicts an earlier rule. */
function isNew(name: Name, isForced: boolean, earlier: Rule[], description: Description): boolean {
  const { text, type, anyCase = false } = name;
  for (const rule of earlier) {
    const isAlike = rule.isForced === isForced && rule.type === (type || undefined);
    if (isAlike && rule.text === text && rule.anyCase === anyCase) return false;
    if (isAlike || !rule.isForced) continue;
    if (!spells(text, rule, description) && !spells(rule.text, name, description)) continue;
    throw new InputError(`"${text}" is forced as ${rule.type}, and ${isForced ? `as ${type}` : "forbidden"} too`, name);
  }
  return true;
}

/** Each model's latest table, with a copy of the names that it was made from. */
const latestTables = new WeakMap<Description, { table: RuleTable; copies: NameOrPattern[][] }>();

/** Gives the table for two lists. It makes the table again only if a name has changed since the last call. */
export function ruleTableOf(
  description: Description,
  force: readonly NameOrPattern[],
  forbid: readonly NameOrPattern[],
): RuleTable {
  const lists = [force, forbid];
  if (!lists.every(Array.isArray)) {
    throw new InputError('force and forbid must be lists, such as [{ text: "Oslo", type: "LOC" }]');
  }
  let known = latestTables.get(description);
  if (!known?.copies.every((copy, i) => areSame(copy, lists[i]))) {
    const table = makeRuleTable(description, force, forbid);
    known = { table, copies: lists.map((list) => list.map((name) => ({ ...name }))) };
    latestTables.set(description, known);
  }
  return known.table;
}

function areSame(copy: readonly NameOrPattern[], list: readonly NameOrPattern[]): boolean {
  const isSame = ({ text, type, anyCase, pattern }: NameOrPattern, name?: NameOrPattern): boolean =>
    text === name?.text && type === name?.type && anyCase === name?.anyCase && pattern === name?.pattern;
  return copy.length === list.length && copy.every((old, i) => isSame(old, list[i]));
}
