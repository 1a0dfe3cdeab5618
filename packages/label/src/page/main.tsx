// The labelling page: the bar of views, the open view, and the messages below it.
import { button } from "@backtag/explorer/ui/controls";
import { count } from "@backtag/explorer/ui/format";
import { draw } from "@backtag/explorer/ui/page";
import { problem } from "@backtag/explorer/ui/results";
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { State } from "../protocol.js";
import { loadNext } from "./actions.js";
import { UNREACHABLE } from "./api.js";
import { Editor, NoRecord } from "./editor.js";
import { HistoryView } from "./history.js";
import { handleKey, keyButton, VIEWS } from "./keys.js";
import { ProgressView } from "./progress.js";
import { ReviewView } from "./review.js";
import { selection } from "./selection.js";
import {
  draft,
  failure,
  focusView,
  isReachable,
  notice,
  queued,
  refreshState,
  reopened,
  show,
  state,
  view,
} from "./session.js";
import { TypesView } from "./types.js";

const POLL_MILLISECONDS = 1000;

function OpenView(): VNode {
  useLayoutEffect(() => {
    focusView();
    scrollTo(0, 0);
  }, [view.value, draft.value?.item.id, queued.value === undefined]);
  if (draft.value) return <Editor open={draft.value} />;
  if (view.value === "history") return <HistoryView />;
  if (view.value === "review") return <ReviewView />;
  if (view.value === "types") return <TypesView />;
  if (view.value === "progress" && state.value) return <ProgressView state={state.value} />;
  return <NoRecord />;
}

function tally({ counts, training }: State): string {
  const model = training.trainedOn > 0 ? `trained on ${count(training.trainedOn)}` : "no model yet";
  return `${count(counts.accepted)} saved · ${count(counts.left)} left · ${model}${training.isRunning ? " · training" : ""}`;
}

function Messages(): VNode {
  const trainingError = state.value?.training.error;
  const ongoingProblem = isReachable.value ? trainingError && `Training failed. ${trainingError}` : UNREACHABLE;
  return (
    <footer class="messages">
      <div class="failure">
        {problem(failure.value || ongoingProblem)}
        {failure.value && button("Dismiss", () => (failure.value = ""))}
      </div>
      <div class="heading">
        <p role="status">{notice.value}</p>
        <p id="tally">{state.value && tally(state.value)}</p>
      </div>
    </footer>
  );
}

function App(): VNode {
  const tabs = VIEWS.map(({ name, title, key }) =>
    keyButton(title, key, () => show(name), { "aria-current": view.value === name ? "page" : undefined }),
  );
  return (
    <>
      <div class="top">
        <nav aria-label="Views">{tabs}</nav>
      </div>
      <main>
        <OpenView />
      </main>
      <Messages />
    </>
  );
}

async function poll(): Promise<void> {
  if (queued.value === undefined) await loadNext();
  else if (!document.hidden) await refreshState();
  setTimeout(poll, POLL_MILLISECONDS);
}

draw("app", App);
addEventListener("keydown", handleKey);
addEventListener("beforeunload", (event) => {
  if (queued.value?.previous || reopened.value?.previous) event.preventDefault();
});
// The record's selection is the page's own, so the browser would copy nothing.
addEventListener("copy", (event) => {
  if (!selection.value || !draft.value || document.activeElement?.id !== "record") return;
  event.clipboardData?.setData("text/plain", draft.value.item.text.slice(selection.value.start, selection.value.end));
  event.preventDefault();
});
void poll();
