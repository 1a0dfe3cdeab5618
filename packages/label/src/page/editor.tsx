// The view in which one record is labelled, or an earlier answer is changed.
import { box } from "@backtag/explorer/ui/results";
import type { VNode } from "preact";
import { overlap } from "../ranges.js";
import { answerDraft, canUndo, removeSelected, undo } from "./actions.js";
import type { Draft } from "./draft.js";
import { keyButton } from "./keys.js";
import { RecordText } from "./record.js";
import { isByCharacter, selection, toggleCharacters } from "./selection.js";
import { isSaving, queued, reopened, show, state } from "./session.js";
import { isDoubtful } from "./text.js";
import { TypeButtons, TypeField } from "./types.js";

const SOURCES = {
  model: "The model pre-labelled this record. A dashed entity with a question mark is doubtful.",
  names: "Your lists of names pre-labelled this record.",
  saved: "These are your own labels.",
  none: "The model starts to pre-label records after your first answers.",
};

const KEYS = [
  ["← →", "select"],
  ["Shift ← →", "extend"],
  ["↑ ↓", "go to an entity"],
  ["Esc", "cancel"],
];

/** The entities in words, for a screen reader. */
function describe({ item, marks }: Draft): string {
  const entities = marks.map(
    (mark) => `${item.text.slice(mark.start, mark.end)}: ${mark.type}${isDoubtful(mark) ? ", doubtful" : ""}`,
  );
  return entities.join("; ") || "No entities";
}

function describeSelection({ item, marks }: Draft): string {
  const chosen = selection.value;
  if (!chosen) return "";
  const touched = marks.filter((mark) => overlap(mark, chosen)).map(({ type }) => type);
  return [`Selected ${item.text.slice(chosen.start, chosen.end)}`, ...touched].join(", ");
}

function saveStatus({ item, previous }: Draft): string {
  if (isSaving.value) return "Saving…";
  if (previous) return "Not saved yet";
  if (item.verdict) return item.verdict === "accept" ? "As saved" : "Skipped";
  return item.isRandom ? "Drawn at random" : "";
}

function context(text: string, label: string): VNode | "" {
  return (
    text && (
      <p class="context" dir="auto" title={label}>
        {text}
      </p>
    )
  );
}

export function Editor({ open }: { open: Draft }): VNode {
  const { item } = open;
  const { counts, advice } = state.value ?? {};
  const number = counts ? counts.accepted + counts.skipped + 1 : 1;
  const keys = KEYS.map(([key, meaning]) => (
    <span>
      <kbd>{key}</kbd> {meaning}{" "}
    </span>
  ));
  return box(
    "view",
    box(
      "heading",
      <h1 tabIndex={-1}>{reopened.value ? "Change an answer" : `Record ${number}`}</h1>,
      <span class="hint">{saveStatus(open)}</span>,
    ),
    box(
      "sheet",
      context(item.before, "The text before the record"),
      <RecordText open={open} />,
      context(item.after, "The text after the record"),
    ),
    <div class="unseen" aria-live="polite" id="reading">
      <p>{item.text}</p>
      <p>{describe(open)}</p>
      <p>{describeSelection(open)}</p>
    </div>,
    box(
      "controls",
      keyButton(reopened.value ? "Save" : "Accept", "Enter", () => answerDraft("accept"), { class: "primary" }),
      keyButton("Skip", "s", () => answerDraft("skip")),
      keyButton("Undo", "u", undo, { "aria-disabled": !canUndo.value }),
      keyButton("Remove", "x", removeSelected),
      keyButton("By character", "c", toggleCharacters, { "aria-pressed": isByCharacter.value }),
      reopened.value && keyButton("Cancel", "Esc", () => (reopened.value = undefined)),
    ),
    <TypeButtons />,
    <TypeField />,
    <p class="hint keys" id="keys">
      {keys}
    </p>,
    <p class="hint">{SOURCES[open.isChecked ? "saved" : item.source]}</p>,
    advice && advice.kind !== "early" && <p class="advice">{advice.text}</p>,
  );
}

/** The labelling view when there is no record to show. */
export function NoRecord(): VNode {
  if (queued.value === undefined) return box("view", <h1 tabIndex={-1}>Loading…</h1>);
  return box(
    "view",
    <h1 tabIndex={-1}>Every record has an answer</h1>,
    <p>Review the labels that may be wrong, and then write the model.</p>,
    box(
      "controls",
      keyButton("Go to the model", "m", () => show("progress"), { class: "primary" }),
      keyButton("Go to the review", "r", () => show("review")),
      keyButton("Undo", "u", undo, { "aria-disabled": !canUndo.value }),
    ),
  );
}
