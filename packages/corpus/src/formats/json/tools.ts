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
  /** What the tool keeps around `fields`, apart from labels. */
  envelope?: Fields;
}

interface Tool {
  wrote(record: Fields): boolean;
  open(record: Fields, draft: Draft): Task[];
}

/** The first that fits is taken, so those with the surest signs come first. */
const TOOLS: Record<string, Tool> = {
  "spaCy's training format": {
    wrote: ({ paragraphs }) => objectsIn(paragraphs).some(({ sentences }) => sentences !== undefined),
    open: (record) =>
      objectsIn(record.paragraphs)
        .flatMap(({ sentences }) => objectsIn(sentences))
        .map((fields) => ({ fields, envelope: without(record, ["paragraphs"]) })),
  },
  "UBIAI, whose tokens are its entities": {
    wrote: ({ document, tokens }) =>
      typeof document === "string" && isListOf(tokens, (one) => isFields(one) && "entityLabel" in one),
    open: ({ tokens, ...rest }) => {
      const entities = objectsIn(tokens).map(({ start, end, text, entityLabel }) => ({
        start,
        end,
        text,
        label: entityLabel,
      }));
      return [{ fields: { ...rest, entities }, key: "entities" }];
    },
  },
  "Label Studio": {
    wrote: (record) => isFields(record.data) && (!("text" in record || "tokens" in record) || "annotations" in record),
    open: (record, draft) => [fromLabelStudio(record, draft)],
  },
  "Label Studio's JSON-MIN, which has a row for each annotation": {
    wrote: (record) =>
      "annotation_id" in record &&
      ("lead_time" in record ||
        Object.values(record).some(hasRegions) ||
        ("annotator" in record && ["spans", "label", "labels", "tags"].every((key) => isEmpty(record[key])))),
    open: (record, draft) => {
      // Each set of labels has the key that the project gave it, which is left out if nothing was marked.
      const keys = Object.keys(record).filter((key) => hasRegions(record[key]));
      const [key = "entities"] = keys;
      const regions = regionsIn(
        keys.flatMap((one) => objectsIn(record[one]).map((value) => ({ ...value, to_name: one }))),
        draft,
      );
      const fields = draft.options.tagColumn === undefined ? { ...without(record, keys), [key]: regions } : record;
      const state = keys.length === 0 && isEmpty(record.annotation_id) ? "unopened" : undefined;
      return [
        { fields, key, state: record.was_cancelled ? "skipped" : state, id: asText(record.id), date: dateOf(record) },
      ];
    },
  },
  "Prodigy, answered": {
    wrote: (record) =>
      record.answer === "accept" &&
      !("Comments" in record && "label" in record) && // doccano adds these, so the record went there afterwards.
      (isListOf(record.spans, isFields) || /^(ner|spans)/.test(asText(record._view_id))),
    open: (record) => {
      // The view "ner" asks yes or no of what it highlights.
      const isYesOrNo = record._view_id === "ner" || record._is_binary === true;
      const state = isYesOrNo && !isEmpty(record.spans) ? "partial" : undefined;
      return [{ fields: { spans: [], ...record }, key: "spans", state, id: state && "yes or no" }];
    },
  },
  "doccano, with relations or intents": {
    wrote: ({ entities, relations, cats }) =>
      (Array.isArray(relations) && isListOf(entities, hasOffsets)) ||
      (Array.isArray(cats) && isListOf(entities, isTriple)),
    open: (fields) => [{ fields, key: "entities", countsUtf16: true }],
  },
  doccano: {
    wrote: ({ text, data, label }) => typeof (text ?? data) === "string" && isListOf(label, isTriple),
    open: (fields) => [{ fields, key: "label", countsUtf16: true }],
  },
  "doccano's early versions": {
    wrote: (record) => "annotation_approver" in record && keyBesideOurs(record) === undefined,
    open: (fields) => [{ fields, countsUtf16: true }],
  },
  "any other, given what `tag` wrote": {
    wrote: (record) => keyBesideOurs(record) !== undefined,
    open: (fields) => [{ fields, key: keyBesideOurs(fields) }],
  },
  "Prodigy, not answered": {
    wrote: ({ answer, spans, tokens, _task_hash }) =>
      answer === undefined &&
      Array.isArray(spans) &&
      (_task_hash !== undefined || objectsIn(tokens)[0]?.ws !== undefined),
    open: (fields) => [{ fields, key: "spans", state: "predicted" }],
  },
};

/** The tasks in one item of a file. */
export function tasksIn(value: unknown, draft: Draft): Task[] {
  if (value === null) return [];
  if (Array.isArray(value)) return [{ fields: fromList(value) }];
  if (!isFields(value)) return draft.fail("expected an object with tokens and tags, or with text and entities");
  if (isRejected(value) && !isFields(value.data)) return [{ fields: value, state: "skipped" }];
  const tool = Object.values(TOOLS).find(({ wrote }) => wrote(value));
  return tool?.open(value, draft) ?? [{ fields: value }];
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

function fromLabelStudio(task: Fields, draft: Draft): Task {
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
    fields: { ...(task.data as Fields), entities: regionsIn(values, draft) },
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
  const isEntity = (item: unknown): boolean =>
    isTriple(item) || hasOffsets(item) || (isFields(item) && "start" in item);
  return (
    Object.keys(record).find((key) => key !== "entities" && hasRegions(record[key])) ??
    ["spans", "label", "labels", "annotations"].find((key) => isListOf(record[key], isEntity)) ??
    ("content" in record && "annotation" in record ? "annotation" : undefined)
  );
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
