// How to know each annotation tool's records, and where it keeps the text and what the person marked.
// A tool exports whatever it imported beside its own key, so the other keys may hold a model's old guesses.
import type { Draft } from "../draft.js";
import { asText, type Fields, isEmpty, isFields, objectsIn, without } from "./fields.js";

/** One text to label, as a flat object, however its tool nested it. */
export interface Task {
  fields: Fields;
  /** The tool's own key for entities. Without one, keys are found by their names and values. */
  key?: string;
  /**
   * Absent if the labels are a person's, and complete. `partial` ones say nothing of the other tokens.
   * `predicted` ones wait for a person to check them. A person saw a `skipped` task, and nobody saw an `unopened` one.
   */
  state?: "skipped" | "unopened" | "partial" | "predicted";
  /** Tasks with the same id and text are one task, labelled more than once. */
  id?: string;
  /** When it was labelled, in a form that sorts. */
  date?: string;
  countsUtf16?: boolean;
  /** Set if the record has the shape of an export, and none of the keys that the tool adds. */
  isLookalike?: boolean;
  /** What the tool keeps around `fields`, apart from labels. */
  envelope?: Fields;
}

/** The tasks in one item of a file. The tools with the surest signs are tried first. */
export function tasksIn(record: unknown, draft: Draft): Task[] {
  if (record === null) return [];
  if (Array.isArray(record)) return [{ fields: fromList(record) }];
  if (!isFields(record)) return draft.fail("expected an object with tokens and tags, or with text and entities");
  if (isRejected(record) && !isFields(record.data)) return [{ fields: record, state: "skipped" }];
  // spaCy's training format has a document in each record.
  if (objectsIn(record.paragraphs).some((paragraph) => "sentences" in paragraph)) {
    const sentences = objectsIn(record.paragraphs).flatMap((paragraph) => objectsIn(paragraph.sentences));
    return sentences.map((fields) => ({ fields, envelope: without(record, ["paragraphs"]) }));
  }
  const task = fromUbiai(record) ?? fromLabelStudio(record, draft) ?? fromJsonMin(record, draft) ?? fromProdigy(record);
  return [task ?? fromDoccano(record) ?? fromAnyOther(record)];
}

/** UBIAI's tokens are its entities. */
function fromUbiai(record: Fields): Task | undefined {
  const isEntities = isListOf(record.tokens, (one) => isFields(one) && "entityLabel" in one);
  if (typeof record.document !== "string" || !isEntities) return undefined;
  const entities = objectsIn(record.tokens).map((one) => ({ ...one, label: one.entityLabel }));
  return { fields: { ...without(record, ["tokens"]), entities }, key: "entities" };
}

/** Label Studio's JSON-MIN has a row for each annotation. */
function fromJsonMin(row: Fields, draft: Draft): Task | undefined {
  if (!("annotation_id" in row)) return undefined;
  // Each set of labels has the key that the project gave it, which is left out if nothing was marked.
  const keys = Object.keys(row).filter((key) => hasRegions(row[key]));
  const isBlank = "annotator" in row && ["spans", "label", "labels", "tags"].every((key) => isEmpty(row[key]));
  if (!("lead_time" in row || keys.length > 0 || isBlank)) return undefined;
  const [key = "entities"] = keys;
  const values = keys.flatMap((one) => objectsIn(row[one]).map((value) => ({ ...value, to_name: one })));
  const regions = regionsIn(values, draft);
  const fields = draft.options.tagColumn === undefined ? { ...without(row, keys), [key]: regions } : row;
  const state = keys.length === 0 && isEmpty(row.annotation_id) ? "unopened" : undefined;
  return { fields, key, state: row.was_cancelled ? "skipped" : state, id: asText(row.id), date: dateOf(row) };
}

function fromProdigy(record: Fields): Task | undefined {
  // doccano adds these keys, so the record went there afterwards.
  if (record.answer !== "accept" || ("Comments" in record && "label" in record)) return undefined;
  if (!isListOf(record.spans, isFields) && !/^(ner|spans)/.test(asText(record._view_id))) return undefined;
  // The view "ner" asks yes or no of what it highlights.
  const isYesOrNo = record._view_id === "ner" || record._is_binary === true;
  const state = isYesOrNo && !isEmpty(record.spans) ? "partial" : undefined;
  return { fields: { spans: [], ...record }, key: "spans", state, id: state && "yes or no" };
}

/** doccano's key is `entities` in a project with relations or intents, and its early versions had others. */
function fromDoccano(fields: Fields): Task | undefined {
  const { text, data, label, entities, relations, cats } = fields;
  const hasRelations = Array.isArray(relations) && isListOf(entities, hasOffsets);
  const hasIntents = Array.isArray(cats) && isListOf(entities, isTriple);
  if (hasRelations || hasIntents) return { fields, key: "entities", countsUtf16: true };
  if (typeof (text ?? data) === "string" && isListOf(label, isTriple)) {
    const isLookalike = !("id" in fields || "Comments" in fields || keyBesideOurs(fields));
    return { fields, key: "label", countsUtf16: true, isLookalike };
  }
  return "annotation_approver" in fields && !keyBesideOurs(fields) ? { fields, countsUtf16: true } : undefined;
}

/** Another tool's correction of what `tag` wrote, a task that waits for its answer in Prodigy, or a plain record. */
function fromAnyOther(fields: Fields): Task {
  const key = keyBesideOurs(fields);
  const isProdigy = fields._task_hash !== undefined || objectsIn(fields.tokens)[0]?.ws !== undefined;
  const isWaiting = !key && isProdigy && fields.answer === undefined && Array.isArray(fields.spans);
  return isWaiting ? { fields, key: "spans", state: "predicted" } : { fields, key };
}

/** Prodigy stores the annotator's answer on each record, and in its yes-or-no recipes on each entity. */
export function isRejected({ answer }: Fields): boolean {
  return answer === "reject" || answer === "ignore";
}

/** Whether this is a list of Label Studio's regions. */
export function hasRegions(value: unknown): boolean {
  return objectsIn(value).some((item) => "labels" in item || isMarkup(item) || ("taxonomy" in item && "start" in item));
}

/** spaCy's [text, { entities }], then [tokens, tags], then a list of tokens that carry their tags. */
function fromList(list: unknown[]): Fields {
  const [first, second] = list;
  if (typeof first === "string") return { text: first, ...(isFields(second) ? second : { entities: second }) };
  const isTags = list.length === 2 && Array.isArray(second) && /^(O|[BI]-.+|\d+)$/.test(asText(second[0]));
  return isTags ? { tokens: first, tags: second } : { tokens: list };
}

function fromLabelStudio(task: Fields, draft: Draft): Task | undefined {
  if (!isFields(task.data) || (("text" in task || "tokens" in task) && !("annotations" in task))) return undefined;
  const all = objectsIn(task.annotations ?? task.completions);
  const done = all.filter((one) => !one.was_cancelled && !one.skipped);
  if (done.length > 1) draft.warn("tasks with several annotations were read by the ground truth or the newest");
  done.sort((a, b) => dateOf(a).localeCompare(dateOf(b), "en"));
  const prediction = all.length === 0 ? objectsIn(task.predictions).at(-1) : undefined;
  const chosen = done.findLast((annotation) => annotation.ground_truth) ?? done.at(-1) ?? prediction;
  const values = objectsIn(chosen?.result).map(({ value, to_name = "text" }) => ({
    ...(isFields(value) && value),
    to_name,
  }));
  return {
    fields: { ...task.data, entities: regionsIn(values, draft) },
    key: "entities",
    state: chosen ? prediction && "predicted" : all.length > 0 ? "skipped" : "unopened",
    envelope: without(task, ["data", "annotations", "completions", "predictions", "drafts"]),
  };
}

/** Label Studio writes times in UTC, and numbers its annotations in order. */
function dateOf({ created_at, annotation_id, id }: Fields): string {
  return `${asText(created_at)} ${asText(annotation_id ?? id).padStart(16, "0")}`;
}

function isMarkup(value: Fields): boolean {
  return "hypertextlabels" in value || "paragraphlabels" in value;
}

/** The other values are relations, choices and notes. A taxonomy on a region that has a label only describes it. */
function regionsIn(values: Fields[], draft: Draft): Fields[] {
  const cause = "its regions are in HTML or in a dialogue, and only plain text is read; label it with the Text tag";
  if (values.some(isMarkup)) draft.lose(cause, "regions of HTML or of a dialogue are left out");
  const placeOf = ({ start, end }: Fields): string => `${asText(start)} ${asText(end)}`;
  const labelled = new Set(values.filter(({ labels }) => !isEmpty(labels)).map(placeOf));
  const isTaxonomy = (value: Fields): boolean => "taxonomy" in value && "start" in value;
  return values.filter((value) => "labels" in value || (isTaxonomy(value) && !labelled.has(placeOf(value))));
}

/** If `entities` are as backtag writes them, another key that holds entities, or would if any were left. */
function keyBesideOurs(record: Fields): string | undefined {
  const [first] = objectsIn(record.entities);
  if (first?.type === undefined || first.start === undefined) return undefined;
  return (
    Object.keys(record).find((key) => key !== "entities" && hasRegions(record[key])) ??
    ["spans", "label", "labels", "annotations"].find((key) => isListOf(record[key], isEntity)) ??
    ("content" in record && "annotation" in record ? "annotation" : undefined)
  );
}

export function isEntity(item: unknown): boolean {
  return isTriple(item) || hasOffsets(item) || (isFields(item) && "start" in item);
}

function isListOf(value: unknown, fits: (item: unknown) => boolean): boolean {
  return Array.isArray(value) && value.every(fits);
}

function isTriple(item: unknown): boolean {
  return Array.isArray(item) && item.length === 3;
}

function hasOffsets(item: unknown): boolean {
  return isFields(item) && "start_offset" in item;
}
