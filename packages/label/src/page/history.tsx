// The view that lists and searches the saved answers.
import { button } from "@backtag/explorer/ui/controls";
import { count } from "@backtag/explorer/ui/format";
import { box } from "@backtag/explorer/ui/results";
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { ReplyOf } from "../protocol.js";
import { lastChanged, reopen } from "./actions.js";
import { call } from "./api.js";
import { attempt } from "./session.js";
import { markedText } from "./text.js";

const PAGE_SIZE = 25;

const search = signal({ query: "", offset: 0 });
const found = signal<ReplyOf<"history"> | undefined>(undefined);

function load(): Promise<void> {
  const asked = search.value;
  return attempt("The history could not be loaded.", async () => {
    const reply = await call("history", { ...asked, limit: PAGE_SIZE });
    if (search.value === asked) found.value = reply;
  });
}

function summary({ items, total }: ReplyOf<"history">): string {
  const { query, offset } = search.value;
  if (total === 0) return query ? "No answer matches." : "There are no answers yet.";
  return `Answers ${count(offset + 1)} to ${count(offset + items.length)} of ${count(total)}, the latest first.`;
}

export function HistoryView(): VNode {
  useEffect(() => void load(), [search.value, lastChanged.value]);
  const { query, offset } = search.value;
  const { items = [], total = 0 } = found.value ?? {};
  const turn = (label: string, to: number): VNode => {
    const exists = to >= 0 && to < total;
    const go = (): void => {
      if (exists) search.value = { query, offset: to };
    };
    return button(label, go, { "aria-disabled": !exists });
  };
  const rows = items.map((item, i) => (
    <li key={item.id} class="answer">
      <div id={`answer-${i}`}>
        {markedText(item.text, item.verdict === "skip" ? [] : item.marks)}
        {item.verdict === "skip" && <span class="hint">Skipped</span>}
      </div>
      {button("Change", () => reopen(item), { "aria-describedby": `answer-${i}` })}
    </li>
  ));
  return box(
    "view",
    <h1 tabIndex={-1}>History</h1>,
    box(
      "controls",
      <label class="field">
        Search text or types
        <input
          type="search"
          dir="auto"
          value={query}
          onInput={(event) => (search.value = { query: event.currentTarget.value, offset: 0 })}
        />
      </label>,
    ),
    <p class="hint" aria-live="polite">
      {found.value && summary(found.value)}
    </p>,
    <ul class="rows">{rows}</ul>,
    total > PAGE_SIZE && box("controls", turn("Newer", offset - PAGE_SIZE), turn("Older", offset + PAGE_SIZE)),
  );
}
