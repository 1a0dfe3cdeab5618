// Part 5, first figure: the controls of a run, its curves, and the transitions that it learns.
import type { EpochReport, StepReport } from "@backtag/toolkit";
import { createRef, type VNode } from "preact";
import { chart, type Point } from "../ui/chart.js";
import { button, UNRESTORED } from "../ui/controls.js";
import { count, fixed, number } from "../ui/format.js";
import { grid, withEnds } from "../ui/grid.js";
import { draw } from "../ui/page.js";
import { box, readouts } from "../ui/results.js";
import { openFile, saveModel } from "./files.js";
import { SETTINGS } from "./protocol.js";
import { clearMessages, type Entry, entries, show, shown } from "./session.js";
import { status } from "./status.js";
import { liveButtons, startButtons, stopButton } from "./transport.js";

/** O, and the four tags of each of six types. */
const MOST_TAGS = 25;
const EPOCHS = { name: "epochs", from: 0, to: SETTINGS.epochs };

const picker = createRef<HTMLInputElement>();

// Figure 9.
draw("training", () => {
  const entry = shown.value;
  if (!entry) return undefined;
  const { run } = entry;
  const [steps, epochs] = [run?.steps.value ?? [], run?.epochs.value ?? []];
  return [
    box("controls", [
      <ModelMenu chosen={entry} />,
      button("Open a corpus or a model…", () => picker.current?.click()),
      button("Save the model", () => saveModel(entry)),
      <input type="file" hidden ref={picker} onChange={(event) => openChosen(event.currentTarget)} />,
    ]),
    box("controls transport", [run?.isLive ? liveButtons(run) : startButtons(entry), stopButton(run)]),
    status(entry),
    latest(steps, entry.model.value.f1),
    box("columns reversed", box("stack", lossCurve(steps), f1Curve(epochs)), box("scroll heat-map", <Transitions />)),
  ];
});

/** A component of its own, so that it is not redrawn at each step while the reader is choosing. */
function ModelMenu({ chosen }: { chosen: Entry }): VNode {
  const choose = (menu: HTMLSelectElement): void => {
    clearMessages();
    show(entries.value[menu.selectedIndex]);
  };
  const options = entries.value.map(({ label, run }, i) => (
    <option value={i}>{run ? `${label} (${run.phase.value})` : label}</option>
  ));
  return (
    <label class="field">
      Model
      <select {...UNRESTORED} value={entries.value.indexOf(chosen)} onChange={(event) => choose(event.currentTarget)}>
        {options}
      </select>
    </label>
  );
}

function openChosen(input: HTMLInputElement): void {
  const file = input.files?.[0];
  // So that choosing the same file again, once it is mended, is a change too.
  input.value = "";
  if (file) openFile(file);
}

function latest(steps: StepReport[], f1?: number | null): VNode {
  const step = steps.at(-1);
  return readouts({
    epoch: step ? [number(step.epoch, count), ` of ${SETTINGS.epochs}`] : "–",
    steps: step ? number(steps.length, count) : "–",
    "loss per sentence": step ? number(step.loss) : "–",
    "F1 of the model shown": typeof f1 === "number" ? number(f1, fixed(1)) : "–",
    "tokens per second": step ? number(step.tokensPerSecond, count) : "–",
  });
}

function lossCurve(steps: StepReport[]): VNode {
  // A step reports the mean of its epoch so far, which starts afresh each epoch. Only the first is worth tracing.
  const points = steps
    .filter(({ epoch }, i, all) => epoch === 1 || all[i + 1]?.epoch !== epoch)
    .map(({ epoch, fraction, loss }): Point => [epoch - 1 + fraction, loss]);
  const to = 1.05 * points.reduce((most, [, loss]) => Math.max(most, loss), points.length > 0 ? 0.1 : 20);
  return chart(EPOCHS, { name: "loss", from: 0, to }, [{ name: "loss", look: "main", points }]);
}

function f1Curve(epochs: EpochReport[]): VNode {
  const points = epochs.flatMap(({ epoch, devF1 }): Point[] => (devF1 === null ? [] : [[epoch, devF1]]));
  return chart(EPOCHS, { name: "F1 on held-out sentences", from: 0, to: 100 }, [{ name: "F1", look: "main", points }]);
}

/** A component of its own, so that it is drawn for each new model and not for each step. */
function Transitions(): VNode | undefined {
  if (!shown.value) return undefined;
  const { model } = shown.value.model.value.tagger;
  const table = model.members[0].crf.toTable();
  const tags = model.tags.slice(0, MOST_TAGS);
  const [start, end] = [model.tags.length, model.tags.length + 1];
  const scores = { transitions: table, start: table[start], end: table.map((row) => row[end]) };
  const part = tags.length < model.tags.length ? ` (${tags.length} of ${model.tags.length} tags)` : "";
  return grid({ name: `transitions, from row to column${part}`, ...withEnds(tags, scores), format: fixed(1), heat: 2 });
}
