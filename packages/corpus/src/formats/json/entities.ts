// Reads the entities of a JSON record, however they are nested and whatever their keys are called.
import { quote } from "../../errors.js";
import type { Mark } from "../counting.js";
import type { Draft } from "../draft.js";
import { ENTITY_KEYS } from "../names.js";
import { asText, type Fields, isFields, objectsIn } from "./fields.js";
import { isRejected } from "./tools.js";

export function marksIn(value: unknown, draft: Draft): Mark[] {
  return entitiesIn(value).flatMap((entity) => asMarks(entity, draft));
}

/** The entities in a record's field, each as a flat object, less those that the annotator rejected. */
export function entitiesIn(value: unknown): Fields[] {
  // CLUENER has { type: { text: [[start, last]] } }.
  const ofType = ([type, texts]: [string, unknown]): unknown[] =>
    isFields(texts)
      ? Object.entries(texts).flatMap(([text, ranges]) => [ranges].flat().map((range) => [range, type, text].flat()))
      : [texts].flat();
  const items = isFields(value) ? Object.entries(value).flatMap(ofType) : [value ?? []].flat();
  return items.flatMap(flattened).filter((entity) => !isRejected(entity));
}

function flattened(item: unknown): Fields[] {
  if (Array.isArray(item)) return [{ start: item[0], end: item[1], label: item[2], text: item[3] }];
  if (!isFields(item)) return [{}];
  // Dataturks lists the places of each label.
  if (Array.isArray(item.points)) return objectsIn(item.points).map((point) => ({ label: item.label, ...point }));
  // A taxonomy of Label Studio's is a list of paths through its tree.
  const paths = Array.isArray(item.taxonomy) && item.taxonomy.map((path) => [path].flat().map(asText).join("/"));
  const pair = ENTITY_KEYS.range.map((key) => item[key]).find((value) => Array.isArray(value) && value.length === 2);
  const range = Array.isArray(pair) && { start: pair[0], end: pair[1], text: item.name ?? item.mention };
  return [{ ...range, ...(paths && { labels: paths }), ...item }];
}

/** A mark for each of the entity's labels. */
function asMarks(entity: Fields, draft: Draft): Mark[] {
  const { entityKeys = {}, labels: names } = draft.options;
  const given = (part: "start" | "end" | "type"): unknown =>
    entity[entityKeys[part] ?? ENTITY_KEYS[part].find((key) => entity[key] != null) ?? part];
  const [start, end, labels] = [asText(given("start")), asText(given("end")), [given("type")].flat()];
  if (!/^-?\d+$/.test(start) || !/^-?\d+$/.test(end) || labels.some((label) => asText(label).trim() === "")) {
    const found = Object.entries(entity).map(([key, value]) => `${key} ${quote(asText(value))}`);
    const advice = "name other keys as in --entity-keys type=KEY,start=KEY,end=KEY";
    draft.fail(
      `expected an entity's start, end and type, and found ${found.slice(0, 6).join(", ") || "none"}; ${advice}`,
    );
  }
  const [quoted, group] = [entity[entityKeys.text ?? "text"], asText(entity.to_name) || undefined];
  return (labels.length > 0 ? labels : [""]).map((label) => {
    const name = typeof label === "number" && names ? names[label] : asText(label).trim();
    const type = name ?? draft.fail(`the type ${label} has no name in --labels`);
    return {
      type,
      start: Number(start),
      end: Number(end),
      quoted: typeof quoted === "string" ? quoted : undefined,
      group,
    };
  });
}
