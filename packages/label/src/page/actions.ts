// What the person can do to a record. The page moves on only when the server has said that an answer is on disk.
import { clip } from "@backtag/explorer/ui/format";
import { batch, computed, signal } from "@preact/signals";
import type { Item, Mark, Pin, State, Verdict } from "../protocol.js";
import { overlap } from "../ranges.js";
import { CallError, call } from "./api.js";
import { type Draft, draftOf, withPin, withTypeRenamed } from "./draft.js";
import { selection } from "./selection.js";
import { attempt, draft, failure, isSaving, notice, queued, reopened, save, state, types, view } from "./session.js";

/** The records that this tab has answered, so that its undo never takes back another tab's later answer. */
const answered: string[] = [];

/** The record whose saved answer changed last. The history and the review update when it changes. */
export const lastChanged = signal<Item | undefined>(undefined);

export const canUndo = computed(() => Boolean(draft.value?.previous ?? state.value?.canUndo));

const quote = (text: string): string => `“\u2068${clip(text, 40)}\u2069”`;

function replaceDraft(changed: Draft): void {
  (reopened.value ? reopened : queued).value = changed;
}

/** Shows the next record. If that record was already waiting, its corrections stay. */
function receive(reply: { item: Item | null; state: State }): void {
  const { item } = reply;
  const waiting = queued.value;
  state.value = reply.state;
  queued.value = item && (waiting?.item.id === item.id ? { ...waiting, item } : draftOf(item));
}

export function loadNext(): Promise<void> {
  return attempt("The next record could not be loaded.", async () => receive(await call("next", {})));
}

/** Shows a correction at once, and then the rest of the record as the model decodes it around the pins. */
async function correct(open: Draft, pin: Pin): Promise<void> {
  const corrected = withPin(open, pin);
  replaceDraft(corrected);
  if (corrected.isChecked) return;
  await attempt("The rest of the record was not decoded again.", async () => {
    const { marks } = await call("decode", { id: open.item.id, pins: corrected.pins });
    // The person may have gone on, and what is saved must be what they saw.
    if (draft.value === corrected && !isSaving.value) replaceDraft({ ...corrected, marks });
  });
}

export function markSelection(type: string): void {
  const [open, range] = [draft.value, selection.value];
  if (!open || isSaving.value) return;
  if (!range) {
    notice.value = "Select some words first, with the mouse or the arrow keys.";
    return;
  }
  notice.value = `Marked ${quote(open.item.text.slice(range.start, range.end))} as ${type}.`;
  void correct(open, { ...range, type });
}

/** Removes every entity that the selection touches. The model then puts none there, nor elsewhere in the selection. */
export function removeSelected(): void {
  const [open, range] = [draft.value, selection.value];
  if (!open || isSaving.value) return;
  if (!range) {
    notice.value = "Select an entity first, with a click or the up and down keys.";
    return;
  }
  const touched = open.marks.filter((mark) => overlap(mark, range));
  const start = Math.min(range.start, ...touched.map((mark) => mark.start));
  const end = Math.max(range.end, ...touched.map((mark) => mark.end));
  notice.value = `${quote(open.item.text.slice(start, end))} is not an entity.`;
  void correct(open, { start, end, type: null });
}

export function answer(item: Item, verdict: Verdict, marks: Mark[]): Promise<void> {
  return save("Not saved.", async () => {
    try {
      const reply = await call("answer", { id: item.id, revision: item.revision, verdict, marks });
      answered.push(item.id);
      batch(() => {
        receive(reply);
        reopened.value = undefined;
        lastChanged.value = reply.saved;
        notice.value = `${verdict === "accept" ? "Saved" : "Skipped"} ${quote(item.text)}.`;
      });
    } catch (error) {
      if (!(error instanceof CallError && error.kind === "conflict")) throw error;
      // The same answer would be refused for ever, so the page catches up with the file.
      receive(await call("next", {}));
      reopened.value = undefined;
      lastChanged.value = { ...item };
      throw new Error(`${error.message} The answer that stands for ${quote(item.text)} is in History.`);
    }
  });
}

export function answerDraft(verdict: Verdict): void {
  if (draft.value) void answer(draft.value.item, verdict, draft.value.marks);
}

/** Takes back the open record's latest correction or, if it has none, the latest answer. */
export function undo(): void {
  if (isSaving.value) return;
  if (draft.value?.previous) {
    replaceDraft({ ...draft.value.previous, item: draft.value.item });
    notice.value = "Took back the correction.";
  } else if (canUndo.value) void save("Not undone.", undoAnswer);
  else notice.value = "There is nothing to undo. Older answers can be changed in History.";
}

async function undoAnswer(): Promise<void> {
  const reply = await call("undo", { id: answered.at(-1) });
  const { item } = reply;
  answered.pop();
  batch(() => {
    state.value = reply.state;
    lastChanged.value = item;
    reopened.value = item.verdict && draftOf(item);
    notice.value = `Took back the latest answer to ${quote(item.text)}.`;
    if (item.verdict) return;
    queued.value = draftOf(item, item.marks.length > 0 && item.marks.every((mark) => mark.confidence === undefined));
    view.value = "label";
  });
}

export function reopen(item: Item): void {
  failure.value = "";
  notice.value = "";
  reopened.value = draftOf(item);
}

/** Adds the type unless it exists in some letter case, and marks the selection with it. Returns false on failure. */
export async function chooseType(typed: string): Promise<boolean> {
  const find = (): string | undefined =>
    types.value.find(({ name }) => name.toLowerCase() === typed.toLowerCase())?.name;
  if (!find()) {
    await save("The type was not added.", async () => {
      state.value = await call("addType", { name: typed });
      notice.value = `Added the type ${typed}.`;
    });
  }
  const type = find();
  if (type && selection.value) markSelection(type);
  return type !== undefined;
}

export function renameType(from: string, to: string): Promise<void> {
  return save("The type was not renamed.", async () => {
    state.value = await call("renameType", { from, to });
    queued.value &&= withTypeRenamed(queued.value, from, to);
    notice.value = `Renamed ${from} to ${to} in every answer.`;
    await loadNext();
  });
}
