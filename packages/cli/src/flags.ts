// Flags that several commands share, and parsers of flag values. It is loaded at every start, so it imports little.
import type { CorpusOptions, Layout, TagScheme } from "@backtag/corpus";
import {
  allows,
  describeAllowed,
  describeDefault,
  flagOf,
  SETTING_GROUPS,
  SETTINGS,
  type Setting,
} from "@backtag/toolkit/settings";
import { createOption as flag, InvalidArgumentError, type Option } from "commander";

/** The values of `corpusFlags`. */
export type CorpusFlags = Omit<CorpusOptions, "file" | "text">;

export const SCHEMES: TagScheme[] = ["io", "iob1", "bio", "bioes", "bilou", "bmes", "ioe1", "ioe2"];
const LAYOUTS: Layout[] = [
  "columns",
  "tsv",
  "csv",
  "conllu",
  "json",
  "jsonl",
  "brat",
  "webanno",
  "pubtator",
  "inline",
  "rasa",
];

/** The flags that override what is detected in a corpus. */
export function corpusFlags(schemeFlag = "--scheme"): Option[] {
  return [
    flag("--layout <layout>", "the kind of file").choices(LAYOUTS),
    flag(`${schemeFlag} <scheme>`, "the file's tag scheme").choices(SCHEMES),
    flag("--token-column <column>", "a number (from 1, or -1 for the last), header name or JSON key").argParser(column),
    flag("--tag-column <column>", "the same, for the tags").argParser(column),
    flag(
      "--feature-columns <columns>",
      "extra input columns, such as 2,3; a model remembers those that it was trained with",
    ).argParser((value) => list(value).map(column)),
    flag("--labels <tags>", "the names of integer tags in order, such as O,B-PER,I-PER").argParser(list),
    flag("--unknown-tag <tag>", 'the marker of a tag that is not known (default: "?")'),
    flag("--outside-tag <tag>", 'the tag of a token outside every entity (default: "O")'),
    flag("--offsets <counting>", "code-points, utf-16, utf-8, graphemes or tokens, perhaps with ,end-included"),
    flag("--entity-keys <keys>", "an entity's keys in JSON, such as type=tag_name,start=from").argParser(entityKeys),
    flag("--unchecked", "read a file that holds only pre-labels, which no person has checked"),
    flag("--lossy", "go on where a label cannot be kept as it is (default: refuse)"),
    flag("--encoding <name>", "the text's encoding, such as gbk or windows-1251"),
  ].map((option) => option.helpGroup("Reading a corpus (detected unless given):"));
}

/** A flag for each setting of a tagger. None has a default value here, since defaults depend on the model and the data. */
export function settingFlags(): Option[] {
  return Object.entries(SETTING_GROUPS).flatMap(([heading, settings]) =>
    Object.entries(settings)
      .flatMap(([name, setting]) => flagsOfSetting(flagOf(name), setting))
      .map((option) => option.helpGroup(`${heading} (stored in the model; some kinds have other defaults):`)),
  );
}

/** Picks the tagger's settings out of a command's flags. */
export function settingsIn(flags: object): object {
  return Object.fromEntries(Object.entries(flags).filter(([name]) => Object.hasOwn(SETTINGS, name)));
}

function flagsOfSetting(name: string, setting: Setting): Option[] {
  const help = `${setting.help} Default: ${describeDefault(setting)}.`;
  if (setting.choices) return [flag(`--${name} <name>`, help).choices(setting.choices)];
  if (!setting.range) return [flag(`--${name}`, help), flag(`--no-${name}`, "Turn that off.")];
  const parse = (text: string): number => {
    if (text.trim() !== "" && allows(setting, Number(text))) return Number(text);
    throw new InvalidArgumentError(`Expected ${describeAllowed(setting)}.`);
  };
  return [flag(`--${name} <n>`, help).argParser(parse)];
}

/** A parser for a flag that takes a whole number from `least` to `most`. */
export function wholeNumber(least: number, most: number = Infinity): (value: string) => number {
  return (value) => {
    if (/^\d{1,15}$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Expected a whole number, ${least} ${most < Infinity ? `to ${most}` : "or more"}.`);
  };
}

export function probability(value: string): number {
  if (value.trim() !== "" && Number(value) >= 0 && Number(value) <= 1) return Number(value);
  throw new InvalidArgumentError("Expected a number from 0 to 1, such as 0.8.");
}

function list(value: string): string[] {
  return value.split(",").map((item) => item.trim());
}

function entityKeys(value: string): CorpusFlags["entityKeys"] {
  const pairs = list(value).map((pair) => /^(start|end|type|text) *= *(.+)$/.exec(pair)?.slice(1) ?? []);
  if (pairs.every((pair) => pair.length > 0)) return Object.fromEntries(pairs);
  throw new InvalidArgumentError("Expected start=KEY, end=KEY, type=KEY or text=KEY, with commas between them.");
}

function column(value: string): number | string {
  if (value === "" || Number(value) === 0) throw new InvalidArgumentError("Columns count from 1.");
  return /^-?\d+$/.test(value) ? Number(value) : value;
}
