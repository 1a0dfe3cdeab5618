// Part 5, first figure: the controls of a run, its curves, and the transitions that it learns.
import type { Tagger } from "@backtag/ner";
import { chart, type Point } from "../ui/chart.js";
import { button, readouts } from "../ui/controls.js";
import { box, byId, type Child, h, mount, render } from "../ui/dom.js";
import { count, fixed, number } from "../ui/format.js";
import { grid, withEnds } from "../ui/grid.js";
import { acceptDrops, openFile, saveModel } from "./files.js";
import { SETTINGS } from "./protocol.js";
import type { Session } from "./session.js";

/** O, and the four tags of each of six types. */
const MOST_TAGS = 25;
const MOST_WARNINGS = 3;

/** Figure 9. */
export function showTraining(session: Session): void {
  const sample = session.corpus;
  const run = button("Train", () => (session.isTraining ? session.stop() : session.train()), "primary steady");
  const backToSample = button("Train on the sample", () => session.train(sample));
  const picker = h("input", { type: "file", hidden: true });
  picker.addEventListener("change", () => {
    const file = picker.files?.[0];
    // So that choosing the same file again, once it is mended, is a change too.
    picker.value = "";
    if (file) openFile(session, file);
  });
  const open = button("Open a corpus or a model…", () => picker.click());
  const save = button("Save the model", () => session.current && saveModel(session.current.tagger));
  const problem = h("p", { class: "problem", role: "alert" });
  const status = h("p", { class: "status", role: "status" });
  const [results, curves, heatMap] = [box("results"), box("stack"), box("scroll heat-map")];

  session.watchModel(() => render(heatMap, session.current ? transitions(session.current.tagger) : false));
  session.watch(() => {
    setText(run, session.isTraining ? "Stop" : session.steps.length > 0 ? "Train again" : "Train");
    setText(problem, session.problem);
    setText(status, describe(session));
    backToSample.hidden = session.corpus === sample;
    render(results, latest(session));
    render(curves, lossCurve(session), f1Curve(session));
  });
  const controls = box("controls", run, backToSample, open, save, picker);
  mount("training", controls, box("notes", problem, status), results, box("columns reversed", curves, heatMap));
  acceptDrops(session, byId("training"));
}

/** Leaves text that is already right alone, so that a screen reader does not say it again. */
function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

function describe({ corpus, current, isTraining }: Session): string {
  const size = `${corpus.name}, ${count(corpus.sentences.length)} sentences`;
  const warnings = corpus.warnings.slice(0, MOST_WARNINGS).map((warning) => ` Warning: ${warning}.`);
  return (isTraining ? `Training on ${size}.` : `Showing ${current?.name}. Corpus: ${size}.`) + warnings.join("");
}

function latest({ steps, epochs }: Session): Child {
  const step = steps.at(-1);
  const f1 = epochs.at(-1)?.devF1 ?? null;
  return readouts({
    epoch: step ? [number(step.epoch, count), ` of ${SETTINGS.epochs}`] : "–",
    "loss a sentence": step ? number(step.loss) : "–",
    "held-out F1": f1 === null ? "–" : number(f1, fixed(1)),
    "tokens a second": step ? number(step.tokensPerSecond, count) : "–",
  });
}

const EPOCHS = { name: "epochs", from: 0, to: SETTINGS.epochs };

function lossCurve({ steps }: Session): Child {
  // A step reports the mean of its epoch so far, which starts afresh each epoch. Only the first is worth tracing.
  const points = steps
    .filter(({ epoch }, i) => epoch === 1 || steps[i + 1]?.epoch !== epoch)
    .map(({ epoch, fraction, loss }): Point => [epoch - 1 + fraction, loss]);
  const to = 1.05 * points.reduce((most, [, loss]) => Math.max(most, loss), points.length > 0 ? 0.1 : 20);
  return chart(EPOCHS, { name: "loss", from: 0, to }, [{ name: "loss", look: "main", points, dots: points.slice(-1) }]);
}

function f1Curve({ epochs }: Session): Child {
  const points = epochs.flatMap(({ epoch, devF1 }): Point[] => (devF1 === null ? [] : [[epoch, devF1]]));
  const series = { name: "F1", look: "main" as const, points, dots: points.slice(-1) };
  return chart(EPOCHS, { name: "F1 on held-out sentences", from: 0, to: 100 }, [series]);
}

function transitions({ model }: Tagger): Child {
  const table = model.members[0].crf.toTable();
  const tags = model.tags.slice(0, MOST_TAGS);
  const rows = table.slice(0, tags.length);
  const scores = {
    transitions: rows.map((row) => row.slice(0, tags.length)),
    start: table[model.tags.length].slice(0, tags.length),
    end: rows.map((row) => row[model.tags.length + 1]),
  };
  const part = tags.length < model.tags.length ? ` (${tags.length} of ${model.tags.length} tags)` : "";
  return grid({ name: `transitions, from row to column${part}`, ...withEnds(tags, scores), format: fixed(1), heat: 2 });
}
