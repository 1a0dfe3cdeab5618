// Reads JSON records as tokens with tags, as tokens with spans, or as texts with entities.
import { quote } from "../../errors.js";
import type { Draft, Layout } from "../draft.js";
import { NAMES } from "../names.js";
import { asText, hasCells, isNested, objectsIn } from "./fields.js";
import { examplesIn, findEntityKey, findKey, findTagKeys, findTextKey } from "./keys.js";
import { countsTokens, readTokenSpans } from "./positions.js";
import { type JsonRecord, readRecords } from "./records.js";
import { readMarkedTexts } from "./texts.js";
import { placesOf, readTagged, unzip } from "./tokens.js";

const UNTYPED_TAGS = new Set(["B", "I", "O"]);

/** Adds the sentences of a JSON or JSON Lines file to `draft`, and says which keys it read. */
export function readJson(text: string, layout: Layout, draft: Draft): string {
  const records = readRecords(text, layout, draft);
  if (records.length === 0) return "no labelled records";
  const examples = examplesIn(records);
  const refuse = (cause: string): never =>
    draft.fail(`${cause}; the keys are ${[...examples.keys()].slice(0, 20).map(quote).join(", ")}`, records[0].line);
  const { tokenColumn, tagColumn, featureColumns = [] } = draft.options;
  for (const key of [tokenColumn, tagColumn, ...featureColumns]) {
    if (key !== undefined && !examples.has(String(key))) refuse(`there is no column ${JSON.stringify(key)} in JSON`);
  }

  const textKey = findTextKey(examples, tokenColumn);
  const listKey = findKey(examples, tokenColumn, hasCells, NAMES.tokens);
  const [tagKey, ...otherTagKeys] = findTagKeys(examples, listKey, tagColumn);
  // Under a tool's name for its key, a file may well have something else, such as tags or the text's class.
  for (const record of records) if (hasCells(examples.get(record.key ?? ""))) record.key = undefined;
  const toolKey = tagColumn === undefined ? records.find(({ key }) => key !== undefined)?.key : undefined;
  const tokenKey = listKey ?? textKey;
  if (tokenKey !== undefined && tagKey !== undefined && (toolKey === undefined || textKey === undefined)) {
    checkRivals(records, tagKey, otherTagKeys, draft);
    for (const { fields } of draft.each(records)) readTagged(fields, tokenKey, tagKey, draft);
    return `tokens in ${quote(tokenKey)}, tags in ${quote(tagKey)}`;
  }

  const [tokens, entities] = [listKey ?? "tokens", toolKey ?? findEntityKey(examples, tagColumn)];
  const keys = entities !== undefined && entities !== tokens && { tokens, entities, text: textKey };
  if (keys && (tagKey === undefined || textKey === undefined) && countsTokens(records, keys, draft)) {
    readTokenSpans(records, keys, draft);
    return `tokens in ${quote(tokens)}, entities in ${quote(keys.entities)}, counted in tokens`;
  }
  if (textKey !== undefined && entities !== undefined) {
    if (featureColumns.length) refuse("--feature-columns needs lists of tokens and tags, and this file has offsets");
    const textKeys = readMarkedTexts(records, { text: textKey, entities, tags: tagKey }, draft);
    return `text in ${textKeys.map(quote).join(" and ")}, entities in ${quote(entities)}`;
  }

  if (!isNested(examples.get("tokens"))) {
    refuse("found neither tokens and tags nor text and entities (--token-column and --tag-column name them)");
  }
  for (const { fields } of draft.each(records)) {
    const text = fields[textKey ?? ""];
    if (typeof text === "string" && "start" in (objectsIn(fields.tokens)[0] ?? {}) && !placesOf(fields.tokens, text)) {
      draft.fail('the "tokens" leave out part of the text; if they are its entities, give --tag-column tokens');
    }
    readTagged(unzip(fields.tokens), "tokens", "tags", draft);
  }
  return "each token with its tag";
}

/** Refuses a file in which one of the `others` holds different tags from `key`. */
function checkRivals(records: JsonRecord[], key: string, others: string[], draft: Draft): void {
  const { labels } = draft.options;
  const spelled = (tags: unknown): string =>
    hasCells(tags) ? (labels ? tags.map((tag) => labels[Number(tag)] ?? tag) : tags).join(" ") : asText(tags);
  // SkillSpan has a layer for each type, such as `tags_skill`, and so its tags have no types.
  const isUntyped = (tags: unknown): boolean => Array.isArray(tags) && tags.every((tag) => UNTYPED_TAGS.has(tag));
  const isLayer = (one: string): boolean =>
    one.startsWith("tags_") && records.every(({ fields }) => isUntyped(fields[one]));
  for (const other of others) {
    const differing = records.find(({ fields }) => spelled(fields[other]) !== spelled(fields[key]));
    if (!differing) continue;
    const cause = `${quote(key)} and ${quote(other)} hold different tags; choose one with --tag-column`;
    if (!isLayer(key) || !isLayer(other)) draft.fail(cause, differing.line);
    draft.warn(`the layer ${quote(key)} was read, and not ${quote(other)} (--tag-column chooses)`);
  }
}
