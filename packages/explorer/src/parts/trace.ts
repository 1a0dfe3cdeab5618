// Runs the real loss forwards and backwards, and keeps what each node of its graph held and received.
import { type BackwardStep, backwardSteps, type Tensor, withBackend } from "@backtag/autograd";
import { computed } from "@preact/signals";
import { type Example, load, type Scored, three } from "../example/example.js";
import { signed } from "../ui/format.js";
import { byMove, byTag, type Grid, type Layout } from "../ui/grid.js";

/** The nodes that the figure draws. The ops between them become its arrows. */
const DRAWN = ["emissions", "transitions", "gold score", "obs", "previous", "scores", "log Z", "loss"] as const;

/** A drawn node. */
export interface Stop {
  label: (typeof DRAWN)[number];
  /** Its word's index, if it is made once for each. */
  t: number;
  /** That word itself. */
  word?: string;
  /** Its label and its word: "previous at “Ada”". */
  name: string;
  value: Tensor;
  gradient: Tensor;
  /** The drawn nodes that it was computed from. */
  inputs: Stop[];
  /** Its value, or other numbers of the same shape, as the page lays them out. */
  table(name?: string, numbers?: Tensor): Grid;
}

/** One forward and one backward pass. */
export interface Trace extends Scored {
  /** In the order of the forward pass. */
  stops: Stop[];
  /** Every node, drawn or not, in the order of the backward pass. */
  steps: BackwardStep[];
  find(label: Stop["label"], t?: number): Stop;
}

/** The three words as they now are, from which parts 2 and 3 take their numbers. */
export const trace = computed(() => traceLoss(three.value));

/** Traces the loss of an example whose start and end scores are 0. */
function traceLoss(example: Example): Trace {
  const { crf, emissions } = load(example);
  crf.start.requiresGrad = false;
  crf.end.requiresGrad = false;
  // On the plain backend no op is fused, so the graph has every step of the loop.
  const loss = withBackend("plain", () => crf.loss(emissions, [example.gold]));
  const steps = [...backwardSteps(loss)];

  const stops: Stop[] = [];
  /** For each node, itself if it is drawn, and otherwise the drawn nodes behind it. */
  const nearest = new Map<Tensor, Stop[]>();
  for (const { node, gradient } of steps.toReversed()) {
    const inputs = [...new Set(node.op?.inputs.flatMap((input) => nearest.get(input) ?? []))];
    const label = DRAWN.find((drawn) => drawn === node.label);
    nearest.set(node, inputs);
    if (!label) continue;
    // The first word has no `scores`.
    const t = stops.filter((stop) => stop.label === label).length + Number(label === "scores");
    const word = ["obs", "previous", "scores"].includes(label) ? example.words[t] : undefined;
    const name = word ? `${label} at “${word}”` : label;
    const table = (title = name, numbers = node): Grid => ({ name: title, ...layOut(example, label, numbers) });
    const stop = { label, t, word, name, value: node, gradient, inputs, table };
    stops.push(stop);
    nearest.set(node, [stop]);
  }
  const find = (label: Stop["label"], t = 0): Stop =>
    stops.find((stop) => stop.label === label && stop.t === t) as Stop;
  return { example, crf, emissions, stops, steps, find };
}

function layOut(example: Example, label: Stop["label"], { data, shape }: Tensor): Layout {
  const width = shape.at(-1) ?? 1;
  const values = Array.from({ length: data.length / width }, (_, i) => [...data.subarray(i * width, (i + 1) * width)]);
  if (label === "emissions") return byTag(example, values);
  return values.length > 1 ? byMove(example, values) : { values, columns: width > 1 ? example.tags : [""] };
}

/** A node's gradient, as a shaded table. */
export function gradientOf({ name, gradient, table }: Stop): Grid {
  return { ...table(`gradient of ${name}`, gradient), format: signed(3), heat: 1 };
}
