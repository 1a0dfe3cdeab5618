// Reads entities whose positions count tokens, and tells them from those that count characters.
import { areStrings } from "../../sentence.js";
import { locateTokens } from "../../text/offsets.js";
import { CODE_POINTS, place } from "../counting.js";
import type { Draft } from "../draft.js";
import { asLabels, dropMisfit, longestFirst } from "../marks.js";
import { ENTITY_KEYS, findName, NAMES } from "../names.js";
import { entitiesIn, marksIn } from "./entities.js";
import type { JsonRecord } from "./records.js";
import { asCell, listOf, sentenceIn, wordsIn } from "./tokens.js";

/** Where a record has its tokens, its entities and its text. */
interface Keys {
  tokens: string;
  entities: string;
  text?: string;
}

/** Whether the entities' positions count tokens and not characters. One reading has to fit the whole file. */
export function countsTokens(records: JsonRecord[], keys: Keys, draft: Draft): boolean {
  const first = records.find(({ fields }) => entitiesIn(fields[keys.entities]).length > 0);
  if (!first || !Array.isArray(first.fields[keys.tokens])) return false;
  if (keys.text === undefined) return true;
  if (draft.counting) return draft.counting.includes("tokens");
  const [entity] = entitiesIn(first.fields[keys.entities]);
  if ("token_start" in entity && !ENTITY_KEYS.start.some((key) => key in entity)) return true;

  let [total, onEdges, pastTokens] = [0, 0, 0];
  let mustCountCharacters = first.key !== undefined || "token_start" in entity;
  for (const { fields } of draft.each(records)) {
    const [tokens, text] = [wordsIn(fields[keys.tokens]), fields[keys.text]];
    if (!areStrings(tokens) || typeof text !== "string") return false;
    const edges = new Set(locateTokens(tokens, text)?.flat());
    // Beside tokens, a string that has no usual name and does not hold them is an id or a title, and not their text.
    if (edges.size < Math.min(1, tokens.length) && findName([keys.text], NAMES.text) < 0) return true;
    const marks = marksIn(fields[keys.entities], draft);
    for (const [index, range] of place({ text, marks }, CODE_POINTS).entries()) {
      mustCountCharacters ||= range !== undefined && marks[index].quoted !== undefined;
      onEdges += Number(range?.every((edge) => edges.has(edge)) ?? false);
      pastTokens += Number(marks[index].end > tokens.length);
      total++;
    }
  }
  if (mustCountCharacters || pastTokens > total / 2 || (pastTokens > 0 && onEdges >= total / 2)) return false;
  const cause = "the entities fit both the tokens and the text; give --offsets tokens or --offsets code-points";
  return onEdges < total / 2 || draft.fail(cause, first.line);
}

export function readTokenSpans(records: JsonRecord[], keys: Keys, draft: Draft): void {
  // Tools differ on whether the end is the last token or the one after it. Prodigy's `token_end` is the last.
  let [namesTokenEnd, mustInclude, mustExclude] = [false, false, false];
  const sentences = Array.from(draft.each(records), ({ fields, line }) => {
    const tokens = listOf(wordsIn(fields[keys.tokens]), keys.tokens, draft).map(asCell);
    if (tokens.includes("")) draft.fail("a token is empty, so the entities' positions are in doubt");
    const entities = entitiesIn(fields[keys.entities]).map((entity) => {
      if (!("token_start" in entity)) return entity;
      namesTokenEnd = true;
      return { ...entity, start_char: entity.token_start, end_char: entity.token_end };
    });
    const marks = marksIn(entities, draft);
    for (const { start, end, quoted } of marks) {
      const quotes = (last: number): boolean => tokens.slice(start, last).join("") === quoted?.replace(/\s/g, "");
      mustExclude ||= end >= tokens.length || quotes(end);
      mustInclude ||= start === end || (end < tokens.length && quotes(end + 1));
    }
    return { fields, line, tokens, marks };
  });
  const named = draft.counting;
  const firstMarked = sentences.find(({ marks }) => marks.length > 0);
  if (!named && mustInclude === mustExclude && (mustInclude || !namesTokenEnd)) {
    const advice = "give --offsets tokens,end-included if it is, and otherwise --offsets tokens";
    draft.fail(`the file does not settle whether an entity's end is its last token; ${advice}`, firstMarked?.line);
  }
  const includesEnd = named?.includes("end-included") ?? !mustExclude;
  const first = Number(named?.includes("from-1") ?? false);

  for (const { fields, tokens, marks } of draft.each(sentences)) {
    const spans = marks.flatMap(({ type, start, end }) => {
      const span = { type, start: start - first, end: end + Number(includesEnd) };
      if (span.start >= 0 && span.start < span.end && span.end <= tokens.length) return span;
      return dropMisfit(`the entity from ${start} to ${end} does not fit its ${tokens.length} tokens`, draft);
    });
    const labels = asLabels(spans.sort(longestFirst), tokens.length, draft, spans.length < marks.length);
    draft.add({ ...sentenceIn(fields, tokens, draft), ...labels });
  }
}
