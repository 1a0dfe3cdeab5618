// Part 3, second figure: the reader steps through the real graph of the loss, forwards and then back.
import type { Tensor } from "@backtag/autograd";
import type { VNode } from "preact";
import { unbatch } from "../example/example.js";
import { stepper } from "../ui/controls.js";
import { short } from "../ui/format.js";
import { equation } from "../ui/grid.js";
import { draw } from "../ui/page.js";
import { box, list, told } from "../ui/results.js";
import { trellis } from "../ui/trellis.js";
import { drawGraph, type Moment } from "./graph.js";
import { narrateBackward, narrateForward } from "./narration.js";
import { Predictions } from "./predict.js";
import { forward, step, tour } from "./tour.js";
import { gradientOf, type Stop, type Trace, trace } from "./trace.js";

// Figure 5.
draw("graph-steps", () => {
  const { stops } = trace.value;
  const stop = tour.value[step.value];
  const isBackward = step.value >= forward.value.length;
  const isKnown: Moment["isKnown"] = (half, node) =>
    (half === "value" ? forward : tour).value.lastIndexOf(node) <= step.value;
  const now = { stop, isBackward, isKnown };
  const [text, ...working] = (isBackward ? narrateBackward : narrateForward)(trace.value, stop);
  // On a narrow screen the graph scrolls sideways, and follows the current node. A new `ref` runs at each drawing.
  const follow = (viewport: HTMLElement | null): void => {
    const card = viewport?.querySelector<HTMLElement>(".card.current");
    if (card) viewport?.scrollTo({ left: card.offsetLeft + (card.offsetWidth - viewport.clientWidth) / 2 });
  };
  const story = [
    <Predictions />,
    told(<b>{`${isBackward ? "Backward" : "Forward"}: ${stop.name}. `}</b>, text),
    box("flow", flowSoFar(trace.value, now)),
    box("working", equation([...working, isBackward ? gradientOf(stop) : stop.table()])),
  ];
  return [
    <div class="scroll" ref={follow}>
      {drawGraph(stops, now, (picked) => (step.value = tour.value.lastIndexOf(picked)))}
    </div>,
    stepper(step, tour.value.length),
    box("story", story),
  ];
});

/** The gradients of `previous` and `scores` that are known so far, laid on the trellis as a flow. */
function flowSoFar({ example, find }: Trace, { isKnown }: Moment): VNode {
  const arrived = (stop: Stop, entry: number): number | undefined =>
    isKnown("gradient", stop) ? stop.gradient.data[entry] : undefined;
  return trellis({
    ...example,
    name: "gradients on the trellis",
    value: (t, tag) => arrived(find("previous", t), tag),
    move: (t, from, to) => arrived(find("scores", t), from * example.tags.length + to) ?? 0,
  });
}

// The textbook's log β twice: from the gradients of the trace, and by its own recurrence.
draw("beta", () => {
  const { example, crf, emissions, find } = trace.value;
  const logZ = find("log Z").value.item();
  const axes = { rows: example.words, columns: example.tags };
  const values = example.words.map((_, t) => {
    const { value, gradient } = find("previous", t);
    return unbatch<number[]>(gradient).map((marginal, tag) => Math.log(marginal) - value.data[tag] + logZ);
  });
  const classic = { ...axes, name: "by the β recurrence", values: crf.forwardBackward(emissions)[0].logBeta };
  return equation([{ ...axes, name: "from the gradients", values }, "=", classic]);
});

// The whole graph as a list, with the ops that the drawing folds into its arrows.
draw("every-node", () => {
  const order = trace.value.steps.toReversed();
  const names = new Map(order.map(({ node }, i) => [node, `#${i + 1}`]));
  const entries = ({ data }: Tensor): string => Array.from(data, short).join("  ");
  const rows = order.map(({ node, gradient }, i) => {
    const inputs = node.op?.inputs.map((input) => names.get(input) ?? input.label ?? "constant");
    const made = node.op ? `${node.op.name}(${inputs?.join(", ")})` : "leaf";
    return [`#${i + 1} ${node.label ?? ""}`, made, entries(node), entries(gradient)];
  });
  return list("nodes", ["node", "op", "value", "gradient"], rows);
});
