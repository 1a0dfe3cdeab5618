// What to make of a row that is not like the others.

import { quote } from "../../errors.js";
import type { Draft } from "../draft.js";
import { standardTag } from "../tags.js";
import { isRemark, lastValue, type Roles } from "./roles.js";
import { splitAtSpaces } from "./rows.js";

/** A hashtag and a comment both begin with #. Only the hashtag has a tag where rows have theirs. */
export function isComment(cells: string[], roles: Roles, atStart: boolean, draft: Draft): boolean {
  if (!cells[0].startsWith("#")) return false;
  if (roles.tag < 0) return atStart && (isRemark(cells) || (/^#+$/.test(cells[0]) && cells.length > roles.width));
  const tag = cells[roles.tag] ?? "";
  const fits = cells.length === roles.width || cells[roles.width] === "";
  if (fits && isTag(tag, draft) && cells[2] !== "=") return false;
  // A longer or shorter row that ends in a tag is left to `fitRow`, unless it reads as a remark.
  if (!isRemark(cells) && /^[BI]-|^O$/.test(lastValue(cells.slice(1)) ?? "")) return false;
  // Inside a sentence, "# WORD" is more likely the token # with a bare type than a comment.
  if (/^#+( |$)/.test(cells[0])) return atStart || !fits || cells[0] !== "#" || /\p{Ll}/u.test(tag);
  return atStart && !fits && /[ =]/.test(cells.join(" "));
}

/** Gives a row the file's width where that can be done in only one way, and otherwise refuses it. */
export function fitRow(cells: string[], roles: Roles, separator: string, needsTags: boolean, draft: Draft): string[] {
  const { width, token, tag } = roles;
  const { tagColumn, layout } = draft.options;
  if (cells.length === width && cells[tag] !== "") return cells;
  const padded = (values: string[]): string[] => Array.from({ length: width }, (_, column) => values[column] ?? "");
  const hasTag = (values: string[]): boolean => values.some((value) => isTag(value, draft));
  const values = cells.slice(0, cells.findLastIndex((cell) => cell.trim() !== "") + 1);

  // Spaces typed in place of a tab, or several tabs to line the columns up.
  const respaced = splitAtSpaces(cells.join(" "));
  const mayBeRespaced = tag < 0 ? cells.length === 1 && !layout && !roles.holdsTexts : isTag(respaced[tag], draft);
  if (separator === "\t" && respaced.length === width && mayBeRespaced) return respaced;

  // The token is the separator itself, as in ",,O".
  const isSeparator = cells.length === width + 1 && cells[token] + cells[token + 1] === "" && separator !== "\t";
  if (isSeparator) return cells.toSpliced(token, 2, separator);

  // The tag is in its usual column, and only the cells after it vary.
  const [isNamed, after] = [tagColumn !== undefined && !(Number(tagColumn) < 0), values.slice(tag + 1)];
  const mayVary = isNamed || after.length === 0 || (tagColumn === undefined && separator !== " " && !hasTag(after));
  if (tag > token && isTag(values[tag], draft) && mayVary && tagColumn !== -2) return padded(values);

  // The row ends in its only tag, as after MeCab. A divided token would look the same, so it takes two signs.
  const endsInTag = values.length > token + 2 && isTag(values.at(-1), draft) && !hasTag(values.slice(1, -1));
  const signs = [width > 2, separator === "\t", tagColumn === -1];
  const mayEndInTag = tag === width - 1 && signs.filter(Boolean).length > 1;
  if (endsInTag && mayEndInTag) return padded(values.slice(0, -1)).with(tag, values[values.length - 1]);

  // Spreadsheets add empty cells at the end of a row. A file to be tagged may lack some tags, or have a few.
  if (cells.length >= width && values.length <= width) return padded(values);
  const isShort = values.length < width && (separator !== " " || values.length === tag || width === 2);
  const hasSurplus = values.length > width && (separator === "\t" || (values.length === width + 1 && hasTag(after)));
  if (!needsTags && (isShort || (hasSurplus && !roles.holdsTexts))) return padded(values);

  const ofTokens = separator === " " ? "separate the columns with tabs" : "put it in quotation marks";
  const advice = [
    cells.length > width && separator !== "\t" && `; if a cell holds ${quote(separator)}, ${ofTokens}`,
    needsTags &&
      cells.length > 1 &&
      "; if rows differ in length, name the tags' column with --tag-column (-1 is the last)",
  ];
  const cause = `expected ${width} columns and found ${cells.length}, in ${quote(cells.join(separator))}`;
  return draft.fail(cause + advice.filter(Boolean).join(""));
}

function isTag(cell: string | undefined, draft: Draft): boolean {
  return (
    cell !== undefined && (standardTag(cell) !== undefined || draft.tagLines.has(cell) || cell === draft.unknownTag)
  );
}
