// Flags that several commands share, and parsers of flag values. It is loaded at every start, so it imports little.
import { availableParallelism } from "node:os";
import type { CorpusOptions, Layout, Scheme } from "@backtag/ner";
import { faultOf, RULES } from "@backtag/ner/settings";
import { type Command, InvalidArgumentError, Option } from "commander";

/** The values of `corpusFlags`. */
export type CorpusFlags = Omit<CorpusOptions, "file">;

export const schemeNames: Scheme[] = ["io", "iob1", "bio", "bioes", "bilou", "bmes"];
const layoutNames: Layout[] = ["columns", "tsv", "csv", "conllu", "json", "jsonl"];

/** The flags that override what is detected in a corpus. */
export function corpusFlags(schemeFlag = "--scheme"): Option[] {
  return [
    new Option("--layout <layout>", "the kind of file").choices(layoutNames),
    new Option(`${schemeFlag} <scheme>`, "the file's tag scheme").choices(schemeNames),
    new Option("--token-column <column>", "a number (from 1, or -1 for the last), header name or JSON key").argParser(
      column,
    ),
    new Option("--tag-column <column>", "the same, for the tags").argParser(column),
    featureColumnsFlag(),
    new Option("--labels <tags>", "the names of integer tags in order, such as O,B-PER,I-PER").argParser(list),
    new Option("--unknown-tag <tag>", 'the marker of a tag that is not known (default: "?")'),
    encodingFlag(),
  ].map((option) => option.helpGroup("Reading a corpus (detected unless given):"));
}

/** The flags of `eval` and `score`. */
export function scoreFlags(): Option[] {
  return [
    new Option("--strict", "count only entities that keep the scheme's rules, as seqeval's strict mode does"),
    new Option("--errors", "list the mistakes in context"),
  ];
}

export function featureColumnsFlag(): Option {
  const help = "extra input columns, such as 2,3; a model remembers those that it was trained with";
  return new Option("--feature-columns <columns>", help).argParser((value) => list(value).map(column));
}

export function encodingFlag(): Option {
  return new Option("--encoding <name>", "the text's encoding, such as gbk or windows-1251");
}

export function jsonFlag(): Option {
  return new Option("--json", "print the result as one JSON object");
}

export function threadsFlag(): Option {
  const help = "how many threads may work (default: one for each core, up to 4)";
  return new Option("--threads <n>", help).argParser(wholeNumber(1, 64));
}

export function defaultThreads(): number {
  return Math.min(4, availableParallelism());
}

/** A flag for each setting of a tagger. None has a default here, since defaults depend on the model and the data. */
export function settingFlags(): Option[] {
  const options = Object.entries(RULES).flatMap(([name, rule]) => {
    const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    if (rule.type === "boolean")
      return [new Option(`--${flag}`, rule.help), new Option(`--no-${flag}`, "turn that off")];
    if (rule.type === "choice") return new Option(`--${flag} <name>`, rule.help).choices(rule.choices);
    return new Option(`--${flag} <n>`, rule.help).argParser((text) => {
      const fault = faultOf(rule, text.trim() === "" ? Number.NaN : Number(text));
      if (fault) throw new InvalidArgumentError(`Expected ${fault}.`);
      return Number(text);
    });
  });
  return options.map((option) => option.helpGroup("Settings (stored in the model; the defaults depend on its kind):"));
}

/** Adds several flags to a command. */
export function withFlags(command: Command, options: Option[]): Command {
  for (const option of options) command.addOption(option);
  return command;
}

/** A parser for a flag that takes a whole number from `least` to `most`. */
export function wholeNumber(least: number, most: number = Infinity): (value: string) => number {
  return (value) => {
    if (/^\d{1,15}$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Expected a whole number, ${least} ${most < Infinity ? `to ${most}` : "or more"}.`);
  };
}

function list(value: string): string[] {
  return value.split(",").map((item) => item.trim());
}

function column(value: string): number | string {
  if (value === "" || Number(value) === 0) throw new InvalidArgumentError("Columns count from 1.");
  return /^-?\d+$/.test(value) ? Number(value) : value;
}
