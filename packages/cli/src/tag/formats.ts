// The ways in which `tag` writes what it has tagged.
import {
  type AnnotationTool,
  formatCorpus,
  formatRecord,
  type Splitting,
  sentencesOf,
  toCodePoints,
} from "@backtag/corpus";
import type { Entity, Tagged } from "@backtag/toolkit";
import colors from "picocolors";
import { escapeHtml, pageHead } from "../io/html.js";
import { printable } from "../io/output.js";
import { toJson } from "./numbers.js";

export type Format = "text" | "color" | "jsonl" | "conll" | "inline" | "html" | AnnotationTool;
type Render<Part> = (part: Part) => string;

/** Which part of its record a tagged text is. A whole record has nothing before it, and is the last. */
interface Part {
  /** In code points. */
  before: number;
  isLast: boolean;
  /** Given for a document: how the model cuts it into sentences. */
  splitting?: Splitting;
  /** The record's other keys. */
  rest: Record<string, unknown>;
}

/** What to write for a part at once, and what to write after all the parts of its record. */
export interface Output {
  now: string;
  later?: string;
}

interface FormatWriter {
  record(tagged: Tagged, part: Part): Output;
  /** True for the formats used in labelling, which cannot write a record in parts. */
  needsWholeRecord?: boolean;
  /** How to name the file of the records that follow, if they have no key for it. */
  heading?: Render<string>;
  opening?: string;
  separator?: string;
  closing?: string;
}

const HTML_HEAD = pageHead(
  "Entities",
  `p { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 2; margin: 0.4rem 0; min-height: 1em; }
mark { background: hsl(var(--hue) 85% 55% / 0.3); color: inherit; padding: 0.15em 0.3em; border-radius: 0.3em; }
mark::after { content: attr(data-type); font-size: 0.7em; font-weight: 700; margin-left: 0.5em; }
p[data-probability] { margin-left: 2rem; }
p[data-probability]::before { content: attr(data-probability); opacity: 0.7; margin-right: 1em; }`,
);

const textHeading = (file: string): string => `==> ${printable(file)} <==\n`;
const commentHeading = (file: string): string => `# file = ${file.replace(/\s/g, " ")}\n`;

export const FORMATS: Record<Format, FormatWriter> = {
  text: { record: (tagged, part) => asText(tagged, part, false), heading: textHeading },
  color: { record: (tagged, part) => asText(tagged, part, true), heading: textHeading },
  jsonl: { record: asJsonLine },
  conll: { record: asColumns, heading: commentHeading },
  inline: {
    record: (tagged) => ({ now: formatCorpus([tagged], { to: "inline", lossy: true }) }),
    heading: commentHeading,
    needsWholeRecord: true,
  },
  html: { record: asHtml, heading: (file) => `<h2>${escapeHtml(file)}</h2>\n`, opening: HTML_HEAD },
  doccano: forTool("doccano", "\n"),
  prodigy: forTool("prodigy", "\n"),
  "label-studio": { ...forTool("label-studio", ""), opening: "[\n", separator: ",\n", closing: "\n]\n" },
};

function forTool(tool: AnnotationTool, end: string): FormatWriter {
  return {
    record: (tagged, { rest }) => ({ now: toJson(formatRecord(tool, tagged, rest)) + end }),
    needsWholeRecord: true,
  };
}

/** Writes a record, or a part of one, as JSON Lines. The offsets are converted to code points. */
function asJsonLine({ text, entities, nBest }: Tagged, { before, isLast, rest }: Part): Output {
  const offset = toCodePoints(text);
  const inFile = (some: Entity[]): Entity[] =>
    some.map((entity) => ({ ...entity, start: before + offset(entity.start), end: before + offset(entity.end) }));
  if (before === 0 && isLast) {
    const readings = nBest?.map(({ entities, probability }) => ({ probability, entities: inFile(entities) }));
    return { now: `${toJson({ ...rest, text, entities: inFile(entities), nBest: readings })}\n` };
  }
  // A long record comes in parts. Its text is written as it comes, and its entities after the last part.
  const opened = before === 0 ? JSON.stringify({ ...rest, text }).slice(0, -2) : JSON.stringify(text).slice(1, -1);
  const listed = inFile(entities).map((entity) => `,${JSON.stringify(entity)}`);
  return { now: opened + (isLast ? '","entities":[' : ""), later: listed.join("") + (isLast ? "]}\n" : "") };
}

/** A blank line follows each sentence of a document, and each whole record of any other input. */
function asColumns(tagged: Tagged, { isLast, splitting }: Part): Output {
  const rows = formatCorpus(splitting ? sentencesOf(tagged, splitting) : [tagged], { to: "conll" });
  return { now: splitting || isLast ? rows : rows.slice(0, -1) };
}

function asText({ text, entities, nBest = [] }: Tagged, { isLast }: Part, hasColor: boolean): Output {
  const { bold, dim, cyan, green, magenta, yellow, blue, red } = colors.createColors(hasColor);
  const palette = [cyan, green, magenta, yellow, blue, red];
  const mark = ({ text, type, confidence }: Entity): string => {
    const paint = palette[hashOf(type) % palette.length];
    return paint(`[${bold(printable(text))} ${printable(type)} ${dim(confidence.toFixed(2))}]`);
  };
  const end = isLast && !text.endsWith("\n") ? "\n" : "";
  const line = (some: Entity[]): string => markEntities(text, some, printable, mark) + end;
  const others = nBest.map((one) => `  ${dim(one.probability.toFixed(3))}  ${line(one.entities)}`);
  return { now: line(entities) + others.join("") };
}

function asHtml({ text, entities, nBest = [] }: Tagged, { before, isLast }: Part): Output {
  const mark = ({ text, type, confidence }: Entity): string => {
    const look = `style="--hue: ${(hashOf(type) * 137) % 360}" title="confidence ${confidence.toFixed(3)}"`;
    return `<mark data-type="${escapeHtml(type)}" ${look}>${escapeHtml(text)}</mark>`;
  };
  const line = (some: Entity[], attribute = ""): string =>
    (before === 0 ? `<p dir="auto"${attribute}>` : "") +
    markEntities(text, some, escapeHtml, mark) +
    (isLast ? "</p>\n" : "");
  const others = nBest.map((one) => line(one.entities, ` data-probability="${one.probability.toFixed(3)}"`));
  return { now: line(entities) + others.join("") };
}

/** The text, with its entities written by `mark` and all between them by `plain`. */
function markEntities(text: string, entities: Entity[], plain: Render<string>, mark: Render<Entity>): string {
  const parts = entities.map((entity, i) => plain(text.slice(entities[i - 1]?.end ?? 0, entity.start)) + mark(entity));
  return parts.join("") + plain(text.slice(entities.at(-1)?.end ?? 0));
}

/** Gives a type the same colour in every run. */
function hashOf(type: string): number {
  return [...type].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 1009, 0);
}

/** The format that was asked for, or else the one that suits standard output. */
export function formatOf({ format, json }: { format?: Format; json?: boolean }): Format {
  const { isTTY } = process.stdout;
  const chosen = format ?? (isTTY && !json ? "text" : "jsonl");
  return chosen === "text" && isTTY && process.stdout.hasColors() ? "color" : chosen;
}
