// Reads entities whose positions count tokens, and tells them from those that count characters.
import { areStrings } from "../../sentence.js";
import { locateTokens } from "../../text/offsets.js";
import { CODE_POINTS, parseCounting, place } from "../counting.js";
import type { Draft } from "../draft.js";
import { asLabels, longestFirst } from "../marks.js";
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
  if (draft.options.offsets !== undefined) return parseCounting(draft.options.offsets).includes("tokens");
  const [entity] = entitiesIn(first.fields[keys.entities]);
  if ("token_start" in entity && !ENTITY_KEYS.start.some((key) => key in entity)) return true;

  const isOnEdges: boolean[] = [];
  let mustCountCharacters = first.key !== undefined || "token_start" in entity;
  for (const { fields } of draft.each(records)) {
    const [tokens, text] = [wordsIn(fields[keys.tokens]), fields[keys.text]];
    if (!areStrings(tokens) || typeof text !== "string") return false;
    const edges = new Set(locateTokens(tokens, text)?.flat());
    // Beside tokens, a string that has no usual name and does not hold them is an id or a title, and not their text.
    if (edges.size < Math.min(1, tokens.length) && findName([keys.text], NAMES.text) < 0) return true;
    const marks = marksIn(fields[keys.entities], draft);
    for (const [index, range] of place({ text, marks }, CODE_POINTS).entries()) {
      mustCountCharacters ||= marks[index].end > tokens.length || (!!range && marks[index].quoted !== undefined);
      isOnEdges.push(range?.every((edge) => edges.has(edge)) ?? false);
    }
  }
  if (mustCountCharacters) return false;
  if (isOnEdges.filter(Boolean).length < isOnEdges.length / 2) return true;
  return draft.fail(
    "the entities fit both the tokens and the text; give --offsets tokens or --offsets code-points",
    first.line,
  );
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
      mustExclude ||= end === tokens.length || quotes(end);
      mustInclude ||= start === end || (end < tokens.length && quotes(end + 1));
    }
    return { fields, line, tokens, marks };
  });
  const named = draft.options.offsets === undefined ? undefined : parseCounting(draft.options.offsets);
  const includesEnd = named?.includes("end-included") ?? (mustInclude || (namesTokenEnd && !mustExclude));
  const first = Number(named?.includes("from-1") ?? false);

  for (const { fields, tokens, marks } of draft.each(sentences)) {
    const spans = marks.flatMap(({ type, start, end }) => {
      const span = { type, start: start - first, end: end + Number(includesEnd) };
      if (span.start >= 0 && span.start < span.end && span.end <= tokens.length) return span;
      const cause = `the entity from ${start} to ${end} does not fit its ${tokens.length} tokens; correct it, or say how to count with --offsets`;
      draft.lose(cause, "entities that do not fit are dropped, and the unlabelled tokens of their texts are unknown");
      return [];
    });
    const labels = asLabels(spans.sort(longestFirst), tokens.length, draft, spans.length < marks.length);
    draft.add({ ...sentenceIn(fields, tokens, draft), ...labels });
  }
  if (named || mustInclude || mustExclude || namesTokenEnd) return;
  const advice = "give --offsets tokens,end-included if it is, and otherwise --offsets tokens";
  draft.fail(
    `nothing shows whether an entity's end is its last token; ${advice}`,
    sentences.find(({ marks }) => marks.length)?.line,
  );
}
