// Reading the lists of --names, --force and --forbid.
import { type Name, parseNames } from "@backtag/corpus";
import type { Tagger, TagOptions } from "@backtag/toolkit";
import { makeRuleTable } from "@backtag/toolkit/internal";
import { nameOf, readBytes } from "./files.js";
import { note, warn } from "./output.js";

/** The names of --force and --forbid, as options for tagging. */
export type Pins = Pick<TagOptions, "ruleTable">;

/** The flags that decide the entities besides the model, in `tag` and `eval`. */
export type RuleFlags = { force?: string[]; forbid?: string[]; minConfidence?: number; encoding?: string };

export function ruleFiles({ force = [], forbid = [] }: RuleFlags): string[] {
  return [...force, ...forbid];
}

export async function readNames(
  paths: string[] | undefined,
  { encoding }: { encoding?: string },
  types?: string[],
): Promise<Name[] | undefined> {
  if (!paths) return undefined;
  let all: Name[] = [];
  for (const path of paths) {
    const { names, warnings } = parseNames(await readBytes(path), { file: nameOf(path), encoding, types });
    for (const warning of warnings) warn(warning);
    all = all.concat(names);
  }
  return all;
}

/** Reads --force and --forbid, and checks them against each model before any text is read. */
export async function readPins(taggers: Tagger[], flags: RuleFlags): Promise<Pins[]> {
  if (ruleFiles(flags).length === 0) return taggers.map(() => ({}));
  const { types } = taggers[0];
  const force = (await readNames(flags.force, flags)) ?? [];
  const known = new Set(types);
  for (const { type } of force) if (type) known.add(type);
  const added = [...known].slice(types.length);
  const forbid = (await readNames(flags.forbid, flags, [...known])) ?? [];
  const pins = taggers.map(({ description }) => ({ ruleTable: makeRuleTable(description, force, forbid) }));
  if (added.length > 0) note(`Only --force finds ${added.join(", ")}, since the model has ${types.join(", ")}.`);
  return pins;
}
