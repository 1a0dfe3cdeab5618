// Finds the one column that holds entity tags, or refuses the file.

import { UNTYPED } from "../../schemes.js";
import type { Draft } from "../draft.js";
import { findName, NAMES } from "../names.js";
import { OUTSIDE, standardTag } from "../tags.js";
import type { Row } from "./rows.js";

/** What a column of tags may hold. A file's entities are in the first of these kinds that it has. */
const KINDS = ["typed entities", "other entities", "no entities", "syntactic chunks"] as const;

/** Prose has words that look like tags, such as "I" and "e-mail", and seldom has these. */
const SURE_TAG = /^(O$|[BISU]-\S)/;

/** As in `<START:person> Ines <END>`, `<PER>Ines</PER>` and `[Ines](PER)`. */
const INLINE_MARKUP = /<START[:>].*<END>|<(\w+)[^<>]*>[^<>]+<\/\1>|\[[^[\]]+\]\(\w+\)/;

/** `names` are the header's. `token` is the column of the tokens, or -1 if that is not known yet. */
export function findTagColumn(columns: string[][], token: number, names: string[], rows: Row[], draft: Draft): number {
  const hasTag = ({ cells }: Row): boolean => cells.some((cell) => SURE_TAG.test(cell));
  const fitting = rows.filter((row) => row.cells.length === columns.length || hasTag(row)).length;
  // Of two lines of prose, one always has as many words as the table would have columns, so a tie needs a tag.
  const isTable =
    columns.length > 1 && (2 * fitting > rows.length || (2 * fitting === rows.length && rows.some(hasTag)));
  const kinds = columns.map((cells, column) =>
    column === token || !isTable ? undefined : kindOf(cells, column, draft),
  );
  const found = [...kinds.keys()].filter((column) => kinds[column]);
  // Tokens usually come first, and a few of them may look like tags.
  if (found[0] === 0 && found.length > 1) found.shift();
  const named = found.filter((column) => findName([names[column] ?? ""], NAMES.tags) === 0);
  for (const kind of KINDS) {
    const fitting = (named.length > 0 ? named : found).filter((column) => kinds[column] === kind);
    if (new Set(fitting.map((column) => columns[column].join("\n"))).size > 1) {
      const list = fitting.map((column) => column + 1).join(" and ");
      draft.fail(`columns ${list} hold different tags; choose one with --tag-column`, rows[0].line);
    }
    if (fitting.length > 0) return fitting[fitting.length - 1];
  }

  // What is left is numbers, or bare types without an O. `readTags` asks for the flag that they need.
  const tag = findName(names.slice(0, columns.length), NAMES.tags);
  const markup = rows.find(({ cells }) => INLINE_MARKUP.test(cells.join(" ").slice(0, 1000)));
  if (markup) {
    draft.fail("its entities are inline mark-up; write them as [text](type), and give --layout inline", markup.line);
  }
  if (tag >= 0 || isTable || draft.options.outsideTag !== undefined) return tag >= 0 ? tag : columns.length - 1;
  const cause = "found no labels: expected a token and its tag on each line, or JSON";
  return draft.fail(`${cause}; is this text without labels?`, rows[0].line);
}

/** In a file that need not have tags, it takes more than the word "I". Tokens usually come first. */
export function holdsTags(cells: string[], column: number): boolean {
  const tags = cells.filter((cell) => cell === "O" || /^[BIESLUM][-_]\S+$|^\S+[-_][BIES]$/.test(cell));
  return column > 0 ? tags.length > cells.length / 2 : tags.length === cells.length && tags.length > 1;
}

export function holdsChunks(cells: string[]): boolean {
  return cells.some((cell) => /^[BI]-(NP|VP)$/.test(cell));
}

function kindOf(cells: string[], column: number, draft: Draft): (typeof KINDS)[number] | undefined {
  const { outsideTag, labels } = draft.options;
  const values = cells
    .map((cell) => (column > 0 && /^\d+$/.test(cell) ? (labels?.[Number(cell)] ?? cell) : cell))
    .map((cell) => (cell === draft.unknownTag || cell === outsideTag ? "O" : cell))
    .filter((cell) => cell !== "");
  const tags = values.map(standardTag).filter((tag) => tag !== undefined);
  const others = values.filter((value) => !standardTag(value) && !OUTSIDE.test(value));
  const isTyped = tags.some((tag) => tag !== "O" && tag.slice(2) !== UNTYPED) && tags.some((tag) => SURE_TAG.test(tag));
  if (holdsChunks(tags)) return "syntactic chunks";
  if (isTyped && tags.length >= others.length + Number(column === 0)) return "typed entities";
  if (tags.length > 0 && others.length === 0 && (column > 0 || tags.length > 1)) {
    if (tags.every((tag) => tag === "O")) return "no entities";
    return tags.includes("O") ? "other entities" : undefined;
  }
  // Bare types, such as CITY, are known by the O among them.
  const outside = values.filter((value) => value === "O").length;
  return outside > values.length / (column > 0 ? 10 : 2) ? "other entities" : undefined;
}
