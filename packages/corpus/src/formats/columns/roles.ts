// Works out, from the first rows of a column file, what each column holds.

import { quote } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { countEach } from "../../sentence.js";
import type { Column, Draft } from "../draft.js";
import { findName, NAMES, SENTENCE_ID } from "../names.js";
import { standardTag } from "../tags.js";
import type { Row } from "./rows.js";
import { findTagColumn, holdsChunks, holdsTags } from "./tag-column.js";

/** The meaning of a file's columns, as indices from 0. */
export interface Roles {
  width: number;
  token: number;
  /** -1 in a file that is to be tagged and has no tags. */
  tag: number;
  features: number[];
  /** A new value in any of these columns begins a sentence. */
  ids: number[];
  /** Whether the header names a column of sentence ids, so that blank rows mean nothing. */
  hasSentenceIds: boolean;
  /** Whether the file is to be tagged, and its `token` column holds a whole text in each row. */
  holdsTexts: boolean;
  /** WikiANN writes its language before every token, as in `en:Paris`. In other files this is "". */
  prefix: string;
  header?: Row;
}

/** The other names that show a row with `token` or `word` in it to be a header, in a file without tags. */
const OTHER_NAMES = [SENTENCE_ID, /^(id|index|[ux]?pos([ _-]?tags?)?|lemma|doc(ument)?[ _-]?id)$/i];

/** Finds the header and the columns. `sample` has no blank rows. A file to be tagged comes with the model's `columnCount`. */
export function detectRoles(sample: Row[], separator: string, draft: Draft, columnCount?: number): Roles {
  const { tokenColumn, tagColumn, featureColumns = [] } = draft.options;
  const needsTags = columnCount === undefined;
  const header = findHeader(sample, /\S/.test(separator), !needsTags && separator !== " ", draft);
  const names = header?.cells ?? [];
  const body = sample.filter(({ line }) => line > (header?.line ?? 0));
  const uncommented = body.filter(({ cells }) => !cells[0].startsWith("#"));
  const isHashtag = (row: Row): boolean =>
    hasTag(row) || row.cells.includes(draft.unknownTag) || !(needsTags || isRemark(row.cells));
  const rows = uncommented.length > 0 ? uncommented : body.filter(isHashtag);
  if (rows.length === 0 && needsTags) draft.fail("there are no sentences in it");

  // The commonest number of cells, in rows with a tag if there are any.
  const tagged = rows.filter(hasTag);
  const [usual = 1] = countEach((tagged.length > 0 ? tagged : rows).map(({ cells }) => cells.length)).keys();
  const width = needsTags || !header ? usual : names.length;
  if (width > LIMITS.tokensInSentence) draft.fail(`this row has ${width} cells; give each token a row`, rows[0]?.line);
  const full = rows.filter(({ cells }) => cells.length === width);
  const columns = Array.from({ length: width }, (_, column) => full.map(({ cells }) => cells[column]));

  const find = (wanted: Column): number => {
    const index = typeof wanted === "string" ? names.indexOf(wanted) : wanted < 0 ? width + wanted : wanted - 1;
    return index in columns ? index : -1;
  };
  const resolve = (wanted: Column): number => {
    if (find(wanted) >= 0) return find(wanted);
    const known = header ? `the columns are ${names.map(quote).join(", ")}` : `the rows have ${width} columns`;
    return draft.fail(`there is no column ${JSON.stringify(wanted)}: ${known}`, rows[0]?.line);
  };
  const tokenNames = needsTags ? NAMES.tokens : [...NAMES.tokens, ...NAMES.text];
  let token = tokenColumn === undefined ? findName(names.slice(0, width), tokenNames) : resolve(tokenColumn);
  let tag: number;
  let features: number[];
  if (needsTags) {
    tag = tagColumn === undefined ? findTagColumn(columns, token, names, rows, draft) : resolve(tagColumn);
    if (tagColumn === -2 && width < 3) draft.fail("expected three columns or more: a token and two tags", rows[0].line);
    features = featureColumns.map(resolve);
    if (token < 0) {
      token = findTokenColumn(columns, [tag, ...features]) ?? findTokenColumn(columns, [tag]) ?? tag;
      // Parts of speech may come before the words, and a sheet may lack its words.
      const hasWords = (column: number): boolean => ![tag, ...features].includes(column) && holdsWords(columns[column]);
      const mayBeOther = full.length > 3 && !hasWords(token) && [...columns.keys()].some(hasWords);
      if (mayBeOther || SENTENCE_ID.test(names[token] ?? "")) {
        draft.fail(`column ${token + 1} does not look like tokens; name theirs with --token-column`, rows[0].line);
      }
    }
    if (token === tag) draft.fail(`column ${tag + 1} cannot hold both the tokens and the tags`);
    if (features.includes(tag)) draft.fail(`column ${tag + 1} holds the tags, so it cannot be an input too`);
  } else {
    // A model remembers where its training file had the extra columns. In another layout, they follow the token.
    const lastTags = columns.findLastIndex(
      (cells, column) => column !== token && width > 1 && holdsTags(cells, column),
    );
    // A last column of tags holds the answers, unless the model was trained on syntactic chunks.
    tag = lastTags >= 0 && columnCount > 0 && holdsChunks(columns[lastTags]) ? -1 : lastTags;
    const isHere = (wanted: Column): boolean =>
      find(wanted) >= 0 && find(wanted) !== tag && (tag === width - 1 || !(Number(wanted) < 0));
    features = featureColumns.every(isHere) && featureColumns.length < width ? featureColumns.map(find) : [];
    if (token < 0) token = findTokenColumn(columns, [tag, ...features]) ?? 0;
    const following = [...columns.keys()].filter((column) => column > token && column !== tag);
    if (features.length === 0) features = following.slice(0, columnCount);
    // Lines of prose also divide at their spaces, and all but one word of each would be lost.
    const isSettled = separator === "\t" || tag >= 0 || header || tokenColumn !== undefined;
    if (!isSettled && following.some((column) => holdsWords(columns[column])) && features.length === 0) {
      const advice = "give --input text if they are text, or else name the column to tag with --token-column";
      draft.fail(`these lines hold several words, and have no header or tags; ${advice}`, rows[0].line);
    }
  }

  const isSentenceId = (column: number): boolean => SENTENCE_ID.test(names[column] ?? "");
  const mayBeId = (column: number): boolean =>
    column < token && (/id$/i.test(names[column] ?? "") || isNumbering(columns[column]));
  const isId = (column: number): boolean => isSentenceId(column) || (mayBeId(column) && hasRuns(columns[column]));
  const ids = [...columns.keys()].filter((column) => ![token, tag, ...features].includes(column) && isId(column));

  const isTextName = findName([names[token] ?? ""], NAMES.text) === 0;
  const hasNoSentences = tag < 0 && !ids.some((id) => hasRuns(columns[id]));
  const holdsTexts =
    !needsTags && (areTexts(columns[token], header ? 0.4 : 0.5) ? tag < 0 || isTextName : isTextName && hasNoSentences);
  if (holdsTexts && !header && tokenColumn === undefined) {
    draft.fail("these rows hold texts, not tokens; name the column of the texts with --token-column", rows[0].line);
  }
  const prefix = /^[a-z][a-z-]{1,11}:(?!\/)/.exec(columns[token][0] ?? "")?.[0] ?? "";
  const isOnAll = full.length > 1 && columns[token].every((cell) => cell.startsWith(prefix) && cell !== prefix);
  const hasSentenceIds = ids.some(isSentenceId);
  return { width, token, tag, features, ids, hasSentenceIds, holdsTexts, prefix: isOnAll ? prefix : "", header };
}

/** A line that is a comment whatever the columns are: `# text = …`, or `# ` and then words. */
export function isRemark(cells: string[]): boolean {
  return /^#+ \S/.test(cells[0]) || (/^#+$/.test(cells[0]) && cells[2] === "=");
}

export function lastValue(cells: string[]): string | undefined {
  return cells.findLast((cell) => cell !== "");
}

/** Parts of speech and numbers have no small letters. */
function holdsWords(cells: string[]): boolean {
  return cells.filter((cell) => /[\p{Ll}\p{Lo}]/u.test(cell)).length > cells.length / 3;
}

/** Whether more than a `share` of the cells hold several words. Some scripts write those without spaces. */
function areTexts(cells: string[], share: number): boolean {
  const several = /\S\s+\S|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{7}|\p{sc=Thai}{20}/u;
  return cells.filter((cell) => several.test(cell)).length > share * cells.length;
}

function hasTag({ cells }: Row): boolean {
  return cells.length > 1 && cells.some(standardTag);
}

/** The header comes before the first tag, and is known by its names. Rows above it are titles. */
function findHeader(sample: Row[], isCsv: boolean, mayHoldTexts: boolean, draft: Draft): Row | undefined {
  const { tokenColumn, tagColumn, featureColumns = [], outsideTag } = draft.options;
  const firstTagged = sample.findIndex(hasTag);
  const top = sample.slice(0, firstTagged < 0 ? 20 : Math.min(firstTagged, 20));
  const hasPrefixes = sample.some(({ cells }) => cells.some((cell) => /^[BI]-/.test(cell)));
  const isNamed = ({ cells, line }: Row): boolean => {
    const token = findName(cells, NAMES.tokens);
    return (
      cells.some((cell) => cell === tokenColumn || cell === tagColumn) ||
      (line === top[0].line && cells.some((cell) => featureColumns.includes(cell))) ||
      (token >= 0 && findName(cells.toSpliced(token, 1), [...NAMES.tags, ...OTHER_NAMES]) >= 0)
    );
  };
  // One known name is enough in a row that cannot be data: it lacks a tag, or has a word where the others count.
  const isNoData = ({ cells }: Row, index: number): boolean => {
    const below = sample.slice(index + 1).map((row) => row.cells);
    const text = mayHoldTexts ? findName(cells, [NAMES.tokens[0], ...NAMES.text]) : -1;
    const cellsBelow = below.map((row) => row[text] ?? "");
    if (text >= 0 && ((index === 0 && isCsv) || areTexts(cellsBelow, 0.4))) return true;
    if (cells.some((cell) => cell === draft.unknownTag || cell === outsideTag || /^\d+$/.test(cell))) return false;
    if (index + 1 !== firstTagged && index > 0) return false;
    if (cells.length < 2 || cells.length !== below[0]?.length || cells[0].startsWith("#")) return false;
    if (hasPrefixes && /^\p{L}+$/u.test(cells[0]) && below.every((row) => /^\d*$/.test(row[0]))) return true;
    const isType = firstTagged < 0 || below.some((row) => lastValue(row) === lastValue(cells));
    return !isType && findName(cells, hasPrefixes ? [...NAMES.tokens, ...NAMES.tags] : [NAMES.tokens[0]]) >= 0;
  };
  return top.find((row) => isNamed(row) && !row.cells[0].startsWith("# ")) ?? top.find(isNoData);
}

/** The first column that is not `taken`, and holds neither tags, nor numbering, nor the names of documents. */
function findTokenColumn(columns: string[][], taken: number[]): number | undefined {
  const others = [...columns.keys()].filter((column) => !taken.includes(column));
  const isText = (cells: string[], column: number): boolean =>
    !isNumbering(cells) && !holdsTags(cells, column) && !(cells.length > 3 && hasRuns(cells, 0.5));
  return (
    others.find((column) => isText(columns[column], column)) ??
    others.find((column) => !isNumbering(columns[column])) ??
    others[0]
  );
}

/** Whether the cells differ only in their numbers, as `s1` and `s2` do. One row can show that only by a 0 or a 1. */
function isNumbering(cells: string[]): boolean {
  const values = cells.filter((cell) => cell !== "");
  if (cells.length === 1) return /^[01]?$/.test(cells[0]);
  const stems = new Set(values.map((cell) => cell.replace(/[\d\P{L}]+/gu, "")));
  return stems.size <= 1 && values.every((cell) => /\d$/.test(cell));
}

/** A sentence's id is repeated, or left blank, on its later rows. A token's number is not. */
function hasRuns(cells: string[], share = 1 / 3): boolean {
  return cells.filter((cell, index) => cell === "" || cell === cells[index - 1]).length > share * cells.length;
}
