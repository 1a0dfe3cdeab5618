// Part 3, second figure: the reader steps through the real graph of the loss, forwards and then back.
import type { Tensor } from "@backtag/autograd";
import type { Store } from "../example/store.js";
import { Stepper } from "../ui/controls.js";
import { box, byId, type Child, h, mount, render } from "../ui/dom.js";
import { number, short } from "../ui/format.js";
import { trellis } from "../ui/trellis.js";
import { drawGraph, hasReached, type Moment } from "./graph.js";
import { betaTables, narrate } from "./narration.js";
import { type Stop, type Trace, traceLoss } from "./trace.js";

function momentsOf({ stops }: Trace): Moment[] {
  const forward = stops.filter(({ inputs }) => inputs.length > 0).map((stop) => ({ stop, isBackward: false }));
  return [...forward, ...stops.toReversed().map((stop) => ({ stop, isBackward: true }))];
}

/** Figure 5. It opens at the turn, with the loss just computed. */
export function showBackward(store: Store): void {
  let trace = traceLoss(store.example);
  let moments = momentsOf(trace);
  const [viewport, working, flow] = [box("scroll"), box("working"), box("flow")];
  const told = h("p", { class: "told", "aria-live": "polite" });
  const turn = moments.findLastIndex(({ isBackward }) => !isBackward);
  const stepper = new Stepper(moments.length, turn, draw);

  function draw(): void {
    const now = moments[stepper.step];
    const past = moments.slice(0, stepper.step + 1);
    const goTo = (stop: Stop): void => stepper.go(moments.findLastIndex((moment) => moment.stop === stop));
    const narration = narrate(trace, now);
    render(viewport, drawGraph(trace.stops, past, goTo));
    render(told, h("b", {}, `${now.isBackward ? "Backward" : "Forward"}: ${now.stop.name}. `), narration.text);
    render(working, narration.working);
    render(flow, flowSoFar(trace, past));
    // On a narrow screen the graph scrolls sideways, and follows the current node.
    const card = viewport.querySelector(".card.current") as HTMLElement;
    viewport.scrollTo({ left: card.offsetLeft + (card.offsetWidth - viewport.clientWidth) / 2 });
  }

  mount("graph-steps", viewport, stepper.element, box("story", told, flow, working));
  store.watch(() => {
    trace = traceLoss(store.example);
    moments = momentsOf(trace);
    draw();
    render(byId("beta"), betaTables(trace));
    render(byId("every-node"), everyNode(trace));
  });
}

/** The gradients of `previous` and `scores` that are known so far, laid on the trellis as a flow. */
function flowSoFar({ example, find }: Trace, past: Moment[]): Child {
  const arrived = (stop: Stop, entry: number): number | undefined =>
    hasReached(past, stop, true) ? stop.gradient.data[entry] : undefined;
  return trellis({
    ...example,
    name: "gradients on the trellis",
    spot: (t, tag) => {
      const weight = arrived(find("previous", t), tag);
      return { content: weight === undefined ? "?" : number(weight), weight };
    },
    move: (t, from, to) => ({ weight: arrived(find("scores", t), from * example.tags.length + to) ?? 0 }),
  });
}

/** The whole graph as a list, with the ops that the drawing folds into its arrows. */
function everyNode({ steps }: Trace): Child {
  const order = steps.toReversed();
  const numbers = new Map(order.map(({ node }, i) => [node, `#${i + 1}`]));
  const list = ({ data }: Tensor): string => Array.from(data, short).join("  ");
  const row = (cell: "th" | "td", texts: string[]): Child =>
    h(
      "tr",
      {},
      texts.map((text) => h(cell, {}, text)),
    );
  const rows = order.map(({ node, gradient }, i) => {
    const inputs = node.op?.inputs.map((input) => numbers.get(input) ?? input.label ?? "constant");
    const made = node.op ? `${node.op.name}(${inputs?.join(", ")})` : "leaf";
    return row("td", [`#${i + 1} ${node.label ?? ""}`, made, list(node), list(gradient)]);
  });
  const head = row("th", ["node", "op", "value", "gradient"]);
  return h("table", { class: "list nodes" }, h("thead", {}, head), h("tbody", {}, rows));
}
