// The view that says how good the model is, and writes it.
import { chart, type Point } from "@backtag/explorer/ui/chart";
import { button } from "@backtag/explorer/ui/controls";
import { count } from "@backtag/explorer/ui/format";
import { box, list, readouts } from "@backtag/explorer/ui/results";
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import type { CurvePoint, ReplyOf, State } from "../protocol.js";
import { call } from "./api.js";
import { attemptOnce } from "./session.js";

const written = signal<ReplyOf<"writeModel"> | undefined>(undefined);
const isWriting = signal(false);

function writeModel(): Promise<void> {
  return attemptOnce(isWriting, "The model was not written.", async () => {
    written.value = undefined;
    written.value = await call("writeModel", {});
  });
}

const interval = ({ low, high }: CurvePoint): string => `${count(low)} to ${count(high)}`;

function curveChart(curve: CurvePoint[]): VNode {
  if (curve.length === 0) return box("empty", "The curve starts when you have answered some of the random records.");
  const line = (score: "f1" | "low" | "high"): Point[] => curve.map((point) => [point.labelled, point[score]]);
  const rows = curve.map((point) => [point.labelled, count(point.f1), interval(point), point.records]);
  return box(
    "curve",
    chart(
      { name: "records labelled", from: 0, to: Math.max(10, ...curve.map(({ labelled }) => labelled)) },
      { name: "F1 on random records", from: 0, to: 100 },
      [
        { name: "95% interval", look: "faint", points: [...line("high"), ...line("low").reverse()], dots: [] },
        { name: "F1", look: "main", points: line("f1") },
      ],
    ),
    <details>
      <summary>The curve as a table</summary>
      {list("", ["Labelled", "F1", "95% interval", "Random records"], rows)}
    </details>,
  );
}

function outcome(): VNode | string | undefined {
  if (isWriting.value) return "Training on all your answers. You can go on labelling meanwhile.";
  return (
    written.value && (
      <>
        Wrote <bdi>{written.value.path}</bdi>, trained on {count(written.value.records)} records. To use it, run:
        <code>{written.value.command}</code>
      </>
    )
  );
}

export function ProgressView({ state: { counts, curve, advice, file } }: { state: State }): VNode {
  const latest = curve.at(-1);
  return box(
    "view",
    <h1 tabIndex={-1}>Model</h1>,
    readouts({
      Labelled: count(counts.accepted),
      Skipped: count(counts.skipped),
      Left: count(counts.left),
      F1: latest ? [count(latest.f1), " ", <small>({interval(latest)})</small>] : "not yet",
    }),
    <p class="advice">{advice.text}</p>,
    box("controls", button("Write the model", writeModel, { class: "primary", "aria-disabled": isWriting.value })),
    <p aria-live="polite">{outcome()}</p>,
    curveChart(curve),
    <p class="hint">
      The F1 compares your answers to random records with what the model said before it saw them. Your answers are in{" "}
      <bdi>{file}</bdi>.
    </p>,
  );
}
