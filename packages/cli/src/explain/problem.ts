// What `explain` works on: one sentence's scores and its gold path, from a scores file or the worked example.

import { reshape, type Tensor, tensor } from "@backtag/autograd";
import { checkOptions } from "@backtag/autograd/internal";
import { parseJson } from "@backtag/corpus";
import { Crf, type Scheme } from "@backtag/crf";
import { InputError } from "@backtag/toolkit";
import workedExample from "../../../../examples/data/three-words.json" with { type: "json" };
import { nameOf, readLines } from "../io/files.js";

export interface Problem {
  crf: Crf;
  /** `[1, time, tags]` */
  emissions: Tensor;
  gold: number[];
  words: string[];
}

const KEYS = ["tags", "emissions", "transitions", "gold", "words", "start", "end", "scheme"];
/** Larger scores could add up to Infinity along a path. */
const LARGEST_SCORE = 1e100;

/** The problem in a scores file or, without one, the worked example. */
export async function readProblem(path: string | undefined): Promise<Problem> {
  if (path === undefined) return makeProblem(workedExample);
  const file = nameOf(path);
  let text = "";
  for await (const lines of readLines(path)) text += lines.map((line) => `${line}\n`).join("");
  const given = parseObject(text, file);
  try {
    return makeProblem(checkOptions("a scores file", given, KEYS));
  } catch (error) {
    throw new InputError((error as Error).message.replace(/^CRF: | of sentence 0/g, ""), { file });
  }
}

function parseObject(text: string, file: string): Record<string, unknown> {
  const bare = text.split("\n").findIndex((line) => /(^|[[,\s])-Infinity/.test(line));
  if (bare >= 0) throw new InputError('write minus infinity in quotes, as "-Infinity"', { file, line: bare + 1 });
  const parsed = parseJson(text, file);
  if (parsed !== null && typeof parsed === "object" && !Array.isArray(parsed)) return parsed as Record<string, unknown>;
  throw new InputError("a scores file is one JSON object, with tags, emissions, transitions and gold", { file });
}

function makeProblem(given: Record<string, unknown>): Problem {
  const tags = list("tags", given.tags, asName);
  const crf = new Crf({ tags, scheme: (given.scheme ?? undefined) as Scheme | undefined, dtype: "float64" });
  const eachTag = { count: tags.length, of: "tag" };
  const asRow = (place: string, value: unknown): number[] => list(place, value, asScore, eachTag);
  const asTag = (place: string, value: unknown): number => {
    if (tags.includes(value as string)) return tags.indexOf(value as string);
    throw misfit(place, value, `one of the tags, such as ${JSON.stringify(tags[0])}`);
  };

  const rows = list("emissions", given.emissions, asRow);
  crf.transitions.assign(list("transitions", given.transitions, asRow, eachTag));
  for (const edge of ["start", "end"] as const) if (given[edge] != null) crf[edge].assign(asRow(edge, given[edge]));
  const eachToken = { count: rows.length, of: "row of emissions" };
  const gold = list("gold", given.gold, asTag, eachToken);
  const words = list("words", given.words ?? rows.map((_, t) => `word${t}`), asName, eachToken);
  const emissions = reshape(tensor(rows, { dtype: "float64" }), [1, rows.length, tags.length]).named("emissions");
  crf.loss(emissions, [gold]); // only for its message, should the gold path be illegal
  emissions.requiresGrad = true;
  return { crf, emissions, gold, words };
}

type Reader<Value> = (place: string, value: unknown) => Value;

function list<Item>(place: string, value: unknown, asItem: Reader<Item>, size?: { count: number; of: string }): Item[] {
  if (!Array.isArray(value)) throw misfit(place, value, "a list");
  if (size && value.length !== size.count) {
    throw new Error(`${place} needs ${size.count} entries, one for each ${size.of}, but has ${value.length}`);
  }
  return value.map((item, i) => asItem(`${place}[${i}]`, item));
}

function asName(place: string, value: unknown): string {
  if (typeof value === "string") return value;
  throw misfit(place, value, "a string");
}

function asScore(place: string, value: unknown): number {
  if (value === "-Infinity") return -Infinity;
  if (typeof value !== "number") throw misfit(place, value, 'a number or "-Infinity"');
  if (Math.abs(value) > LARGEST_SCORE) throw misfit(place, value, `within ±${LARGEST_SCORE}, or "-Infinity"`);
  return value;
}

function misfit(place: string, value: unknown, expected: string): Error {
  if (value === undefined) return new Error(`"${place}" is missing`);
  const shown = typeof value === "number" ? String(value) : JSON.stringify(value).slice(0, 40);
  return new Error(`${place} must be ${expected}, not ${shown}`);
}
