// Part 3, third figure: the gradient is a slope, and the reader can measure it.
import { grad, noGrad } from "@backtag/autograd";
import { type Example, load, transposed, unbatch } from "../example/example.js";
import type { Store } from "../example/store.js";
import { chart, type Point } from "../ui/chart.js";
import { readouts, slider } from "../ui/controls.js";
import { box, type Child, mount, render } from "../ui/dom.js";
import { fixed, number, signed } from "../ui/format.js";
import { type Cell, GRADIENT, type Grid, grid, moveAxes } from "../ui/grid.js";

const NUDGES = [0.00001, 0.0001, 0.001, 0.01, 0.03, 0.1, 0.2, 0.5, 1, 1.5, 2, 2.5];
/** How far the chart reaches on each side of the score. */
const REACH = 3;

/** One score, by its place in the table on the page. */
interface Target {
  table: "emissions" | "transitions";
  at: Cell;
}

/** The loss with one score moved. No gradient is involved. */
function nudgedLoss(example: Example, { table, at: [row, column] }: Target, nudge: number): number {
  const moved = structuredClone(example);
  if (table === "emissions") moved.emissions[column][row] += nudge;
  else moved.transitions[row][column] += nudge;
  const { crf, emissions } = load(moved);
  return noGrad(() => crf.loss(emissions, [example.gold]).item());
}

/** Figure 6. */
export function showNudge(store: Store): void {
  let target: Target = { table: "emissions", at: [0, 0] };
  const first = NUDGES.indexOf(2);
  let nudge = NUDGES[first];
  const [tables, curve, results] = [box("stack"), box("curve"), box("results")];

  function draw(): void {
    const { example } = store;
    const { tags, words, gold } = example;
    const { crf, emissions } = load(example);
    const [ofEmissions, ofTransitions] = grad(crf.loss(emissions, [gold]), [emissions, crf.transitions]);
    const gradients = { emissions: transposed(unbatch(ofEmissions)), transitions: ofTransitions.toArray<number[][]>() };
    const pickable = (table: Target["table"], axes: Pick<Grid, "rows" | "columns">): Child =>
      grid({
        ...GRADIENT,
        ...axes,
        name: `gradient of ${table}`,
        values: gradients[table],
        isPicked: (row, column) => table === target.table && row === target.at[0] && column === target.at[1],
        onPick: (...at) => {
          target = { table, at };
          draw();
        },
      });
    render(
      tables,
      pickable("emissions", { rows: tags, columns: words }),
      pickable("transitions", moveAxes(tags.length)),
    );

    const slope = gradients[target.table][target.at[0]][target.at[1]];
    const lossAt = (moved: number): number => nudgedLoss(example, target, moved);
    const [before, after] = [lossAt(0), lossAt(nudge)];
    render(curve, lossCurve(lossAt, slope, nudge));
    render(
      results,
      readouts({
        loss: number(before, fixed(6)),
        "loss after the nudge": number(after, fixed(6)),
        "change ÷ nudge": number((after - before) / nudge, signed(4)),
        "gradient, by backpropagation": number(slope, signed(4)),
      }),
    );
  }

  const range = { min: 0, max: NUDGES.length - 1, step: 1, value: first, show: (i: number) => String(NUDGES[i]) };
  const size = slider("Nudge", range, (i) => {
    nudge = NUDGES[i];
    draw();
  });
  mount("nudge", box("columns reversed", tables, curve), box("controls", size), results);
  store.watch(draw);
}

function lossCurve(lossAt: (nudge: number) => number, slope: number, nudge: number): Child {
  const at = (x: number): Point => [x, lossAt(x)];
  const points = Array.from({ length: 31 }, (_, i) => at(REACH * (i / 15 - 1)));
  const [here, there] = [at(0), at(nudge)];
  const line = (rise: number): Point[] => [-REACH, REACH].map((x) => [x, here[1] + rise * x]);
  const losses = points.map(([, loss]) => loss);
  return chart(
    { name: "nudge to the chosen score", from: -REACH, to: REACH },
    { name: "loss", from: Math.min(...losses) - 0.4, to: Math.max(...losses) + 0.2 },
    [
      { name: "the loss", look: "faint", points },
      { name: "gradient", look: "main", points: line(slope), dots: [here] },
      { name: "measured slope", look: "dashed", points: line((there[1] - here[1]) / nudge), dots: [there] },
    ],
  );
}
