// The reader's edits, kept in the part of the address after "#": `five.gold=0_1_4_2_4&three.transitions=1_0_0_1`.
import { type Example, LARGEST_SCORE, splitWords } from "./example.js";
import type { Store } from "./store.js";

type Field = Exclude<keyof Example, "tags">;

const FIELDS = {
  five: ["words", "gold", "emissions", "transitions", "start", "end"],
  three: ["emissions", "transitions"],
} satisfies Record<string, Field[]>;

type Stores = Record<keyof typeof FIELDS, Store>;
const NAMES = Object.keys(FIELDS) as (keyof Stores)[];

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
  if (field !== "emissions" && field !== "transitions") return numbers;
  return original[field].map((row, i) => numbers.slice(i * row.length, (i + 1) * row.length));
}

/** The address of the page with the examples as they now are. */
export function linkTo(stores: Stores): string {
  const edits = new URLSearchParams();
  for (const name of NAMES) {
    for (const field of FIELDS[name]) {
      const text = encode(stores[name].example, field);
      if (text !== encode(stores[name].original, field)) edits.set(`${name}.${field}`, text);
    }
  }
  const url = new URL(location.href);
  url.hash = edits.toString();
  return url.href;
}

/** Takes the examples from the address. Returns the names of the fields that it had to leave as they were. */
function readLink(stores: Stores): string[] {
  const edits = new URLSearchParams(location.hash.slice(1));
  const refused: string[] = [];
  for (const name of NAMES) {
    const example = { ...stores[name].original };
    for (const field of FIELDS[name]) {
      const text = edits.get(`${name}.${field}`);
      if (text === null) continue;
      const value = decode(text, stores[name].original, field);
      if (value) Object.assign(example, { [field]: value });
      else refused.push(`${name}.${field}`);
    }
    stores[name].set(example);
  }
  return refused;
}

/** Keeps the address and the examples in step, in both directions. */
export function followLink(stores: Stores, report: (message: string) => void): void {
  let timer: number | undefined;
  const read = (): void => {
    const refused = readLink(stores).join(", ");
    report(refused && `Part of this link could not be read (${refused}), so the page uses its own values there.`);
    clearTimeout(timer);
  };
  // Browsers limit how often the address may change, and dragging a score edits it many times a second.
  const writeSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => history.replaceState(null, "", linkTo(stores)), 200);
  };
  for (const name of NAMES) stores[name].watch(writeSoon);
  addEventListener("hashchange", read);
  read();
}
