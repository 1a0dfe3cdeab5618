// The reader's edits, kept in the part of the address after "#": `begin&three.transitions=1_0_0_1&end`.
import { batch, effect, type Signal, signal } from "@preact/signals";
import { clip } from "../ui/format.js";
import {
  chosenPath,
  type Example,
  FIVE_WORDS,
  five,
  LARGEST_SCORE,
  samePath,
  splitWords,
  THREE_WORDS,
  three,
} from "./example.js";

type Field = Exclude<keyof Example, "tags">;

/** What a link can hold, under the first part of its key. */
const LINKED: [name: string, edited: Signal<Example>, original: Example, fields: Field[]][] = [
  ["five", five, FIVE_WORDS, ["words", "gold", "emissions", "transitions", "start", "end"]],
  ["three", three, THREE_WORDS, ["emissions", "transitions", "setAside"]],
];

/** The path picked in figure 1. Without this key it is the gold path. */
const PATH = "five.path";
/** The page puts these around its keys, so that it can tell a link that was cut anywhere. A link may have neither. */
const [BEGIN, END] = ["begin", "end"];
/** Keys come from outside, and may be many and long. */
const LONGEST_LIST = 120;
/** Browsers limit how often the address may change, and a held arrow key edits a score many times a second. */
const MILLISECONDS_BETWEEN_WRITES = 400;

/** What was wrong with the address, if anything. */
export const linkProblem = signal("");

function encode(example: Example, field: Field): string {
  return example[field].flat().join(field === "words" ? " " : "_");
}

/** The field in the shape that `original` has it, or null if the text does not fit. */
function decode(text: string, original: Example, field: Field): Example[Field] | null {
  if (field === "words") return splitWords(text, original.words.length);
  const numbers = text.split("_").map((part) => (part.trim() === "" ? Number.NaN : Number(part)));
  const fits = (value: number): boolean =>
    field === "gold" ? value in original.tags : Math.abs(value) <= LARGEST_SCORE;
  if (numbers.length !== original[field].flat().length || !numbers.every(fits)) return null;
  if (field !== "emissions" && field !== "transitions" && field !== "setAside") return numbers;
  return original[field].map((row, i) => numbers.slice(i * row.length, (i + 1) * row.length));
}

/** The address of the page with the examples as they now are. */
export function linkToEdits(): string {
  const edits = new URLSearchParams();
  for (const [name, edited, original, fields] of LINKED) {
    for (const field of fields) {
      const text = encode(edited.value, field);
      if (text !== encode(original, field)) edits.set(`${name}.${field}`, text);
    }
  }
  if (!samePath(chosenPath.value, five.value.gold)) edits.set(PATH, chosenPath.value.join("_"));
  const url = new URL(location.href);
  url.hash = edits.size > 0 ? `${BEGIN}&${edits}&${END}` : "";
  return url.href;
}

/** Undoes what mail, chat and HTML do to a link: percent-encoding it again, and escaping its ampersands. */
function repair(hash: string): string {
  // The page never encodes an "=" that follows a key, nor leaves one in a value unencoded.
  if (!hash.includes("=") && /%(25)*3D/i.test(hash))
    return repair(new URLSearchParams(`all=${hash.replaceAll("&", "%26")}`).get("all") ?? "");
  return hash.replace(/&(amp(;|%3B)|#0*38;)+/gi, "&").replace(/%26(?=(five|three)\.\w+=|end\W*$)/g, "&");
}

/** What trackers add to a link. The page encodes every "?" of its own. */
const TRACKING = /(\?\w+|&utm_\w+|&\w+clid)=.*/;
/** What a sentence around a link adds: anything but a key after the end mark, or punctuation that is not a word's. */
const TRAILING = /(?<=&end)(?!&(five|three)\.).+|(?<!words=[^&]*)[.,;:!?)\]'*]+$/;

/** Takes the examples from the address, and gives what was wrong with it. */
function readLink(): string {
  const given = repair(location.hash.slice(1).replace(TRACKING, "")).replace(TRAILING, "");
  // "#backward" is a place on the page.
  const hash = document.getElementById(given) ? "" : given;
  const edits = new URLSearchParams(hash);
  const isCut = hash.endsWith("&") || (edits.has(BEGIN) && !edits.has(END));
  edits.delete(BEGIN);
  edits.delete(END);

  const refused: string[] = [];
  const take = <Name extends Field>(key: string, original: Example, field: Name): Example[Name] => {
    const texts = edits.getAll(key);
    edits.delete(key);
    const value = texts.length === 1 ? decode(texts[0], original, field) : null;
    if (texts.length > 0 && !value) refused.push(key);
    return (value as Example[Name] | null) ?? original[field];
  };
  for (const [name, edited, original, fields] of LINKED) {
    const values = fields.map((field) => [field, take(`${name}.${field}`, original, field)]);
    edited.value = { ...original, ...Object.fromEntries(values) };
  }
  chosenPath.value = take(PATH, five.value, "gold");

  const unread = [...refused, ...edits.keys()];
  const keys = clip(unread.join(", "), LONGEST_LIST);
  return [
    isCut ? "This link has been cut short, so the example may not be the one that was sent. " : "",
    unread.length > 0 ? `Part of this link could not be read (${keys}), so the page uses its own values there.` : "",
  ].join("");
}

/** Keeps the address and the examples in step, in both directions. */
export function followLink(): void {
  let timer: number | undefined;
  let nextWriteAt = 0;
  const write = (link: string): void => {
    nextWriteAt = performance.now() + MILLISECONDS_BETWEEN_WRITES;
    history.replaceState(null, "", link);
  };
  effect(() => {
    timer = setTimeout(write, nextWriteAt - performance.now(), linkToEdits());
    return () => clearTimeout(timer);
  });
  const read = (): void => {
    linkProblem.value = batch(readLink);
    // The address stays as it was given, so that the reader can mend it.
    clearTimeout(timer);
  };
  addEventListener("hashchange", read);
  read();
}
