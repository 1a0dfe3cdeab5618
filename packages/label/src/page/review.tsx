// The view of the saved answers that cross-validation suspects.
import { button } from "@backtag/explorer/ui/controls";
import { count } from "@backtag/explorer/ui/format";
import { box } from "@backtag/explorer/ui/results";
import { computed, effect, signal } from "@preact/signals";
import type { VNode } from "preact";
import type { Suspect } from "../protocol.js";
import { answer, lastChanged, reopen } from "./actions.js";
import { call } from "./api.js";
import { attemptOnce, focusView, types } from "./session.js";
import { markedText } from "./text.js";

const found = signal<{ suspects: Suspect[]; types: string[] } | undefined>(undefined);
const isSearching = signal(false);
/** The records that have been kept or changed since the latest search began. */
const reviewed = signal<string[]>([]);

/** The suspects that are left. A renamed type outdates all of them. */
const suspects = computed(() => {
  if (!found.value?.types.every((old) => types.value.some(({ name }) => name === old))) return undefined;
  return found.value.suspects.filter(({ item }) => !reviewed.value.includes(item.id));
});

function markReviewed(id: string): void {
  reviewed.value = [...reviewed.peek(), id];
}

effect(() => {
  if (lastChanged.value) markReviewed(lastChanged.value.id);
});

function search(): Promise<void> {
  return attemptOnce(isSearching, "The labels were not checked.", async () => {
    found.value = undefined;
    reviewed.value = [];
    const names = types.value.map(({ name }) => name);
    found.value = { ...(await call("suspects", {})), types: names };
  });
}

function summary(): string {
  if (isSearching.value) return "Checking, which takes seconds or minutes. You can go on labelling meanwhile.";
  if (!suspects.value) return "";
  if (suspects.value.length === 0) return "There is no suspect to review.";
  return `${count(suspects.value.length)} to review, the most suspect first.`;
}

function row({ item, proposed }: Suspect, i: number): VNode {
  const choice = (label: string, act: () => unknown): VNode => {
    const choose = async (): Promise<void> => {
      await act();
      // The row is gone, so the keyboard goes to the row that took its place.
      requestAnimationFrame(() => {
        const next = document.querySelector<HTMLElement>(`#suspect-${i} + * button`);
        if (next) next.focus();
        else focusView();
      });
    };
    return button(label, choose, { "aria-describedby": `suspect-${i}` });
  };
  return (
    <li key={item.id}>
      <div class="versions" id={`suspect-${i}`}>
        <span class="hint">Yours</span>
        {markedText(item.text, item.marks)}
        <span class="hint">Model</span>
        {markedText(item.text, proposed)}
      </div>
      {box(
        "controls",
        choice("Keep mine", () => markReviewed(item.id)),
        choice("Take the model's", () => answer(item, "accept", proposed)),
        button("Change", () => reopen(item), { "aria-describedby": `suspect-${i}` }),
      )}
    </li>
  );
}

export function ReviewView(): VNode {
  return box(
    "view",
    <h1 tabIndex={-1}>Review</h1>,
    <p class="hint">
      Each answer is compared with a model that was trained without it. Where they differ, either may be wrong.
    </p>,
    box("controls", button("Find suspect labels", search, { class: "primary", "aria-disabled": isSearching.value })),
    <p aria-live="polite">{summary()}</p>,
    <ul class="rows">{suspects.value?.map(row)}</ul>,
  );
}
