// Part 4, first figure: gradient steps on the five-word example, and what each switch does to them.
import { crossEntropy, reshape, type Tensor } from "@backtag/autograd";
import { samePath, transposed, unbatch } from "../example/example.js";
import type { Store } from "../example/store.js";
import { chart, type Point, type Series } from "../ui/chart.js";
import { button, choice, readouts, slider, toggle } from "../ui/controls.js";
import { box, type Child, h, mount, render } from "../ui/dom.js";
import { count, fixed, number, pathText, percent, signed, star } from "../ui/format.js";
import { grid, movesOf, withEnds } from "../ui/grid.js";
import { trellis } from "../ui/trellis.js";
import { Descent, type Variant } from "./descent.js";

const KINDS = { crf: "logsumexp (CRF)", max: "max (Viterbi)", memm: "MEMM" };
const STEPS_IN_A_RUN = 30;
const MILLISECONDS_A_STEP = 100;

/** Figure 7. */
export function showLearning(store: Store): void {
  let variant: Variant = { kind: "crf", frozen: false, rules: false };
  let rate = 0.2;
  let descent: Descent | undefined;
  /** The last run that took a step, to compare with. */
  let earlier: Descent | undefined;
  let timer: number | undefined;
  const view = box("view");
  const told = h("p", { class: "told" });
  const runButton = button("", () => (timer === undefined ? run() : pause()), "steady");

  function draw(current: Descent): void {
    render(told, tell(current));
    render(view, results(current), box("columns", flow(current), progress(current, earlier)), gradients(current));
  }

  function step(): void {
    if (!descent) return;
    descent.step(rate);
    draw(descent);
  }

  function run(): void {
    let left = STEPS_IN_A_RUN;
    runButton.textContent = "Pause";
    timer = setInterval(() => {
      step();
      if (--left === 0) pause();
    }, MILLISECONDS_A_STEP);
  }

  function pause(): void {
    clearInterval(timer);
    timer = undefined;
    runButton.textContent = `Take ${STEPS_IN_A_RUN} steps`;
  }

  function restart(change: Partial<Variant> = {}): void {
    pause();
    variant = { ...variant, ...change };
    if (descent && descent.shares.length > 1) earlier = descent;
    if (earlier?.example !== store.example) earlier = undefined;
    try {
      descent = new Descent(store.example, variant);
      draw(descent);
    } catch (error) {
      descent = undefined;
      const advice = "Turn the rules off, or choose another gold path in figure 1.";
      render(told, h("span", { class: "problem", role: "alert" }, `${(error as Error).message}. ${advice}`));
      render(view);
    }
  }

  const switches = [
    choice("Model", KINDS, (kind) => restart({ kind })),
    toggle("Freeze transitions at 0", (frozen) => restart({ frozen })),
    toggle("BIO rules", (rules) => restart({ rules })),
  ];
  const actions = [
    button("Take a step", step, "primary"),
    runButton,
    button("Start again", () => restart()),
    slider("Learning rate", { min: 0.05, max: 1, step: 0.05, value: rate, show: fixed(2) }, (value) => {
      rate = value;
    }),
  ];
  mount("descent", box("controls", switches), box("controls", actions), told, view);
  store.watch(restart);
}

function tell({ variant, crf, emissions, example }: Descent): Child {
  const { kind, frozen, rules } = variant;
  const ofKind = {
    crf: "Every path gets a part of the gradient, in proportion to its share. The loss nears 0 but never reaches it.",
    max: "With max in place of logsumexp, the loop finds the best score and the whole gradient runs down the best path. The loss is best minus gold, so learning stops as soon as gold is ahead.",
    memm: "Each word takes its own softmax over the next tag, so Z is always 1. Only the moves out of gold tags get a gradient.",
  }[kind];
  const perWord = crossEntropy(reshape(emissions, emissions.shape.slice(1)), example.gold, { reduction: "sum" });
  const ofFreezing = [
    " With no transitions the words are independent. Their five softmax cross-entropies add up to ",
    number(perWord.item()),
    ", which is the loss.",
  ];
  const ofRules = (): Child => [
    " An I tag may only continue a name of its own kind. Other moves into it score −∞ and get no gradient, which leaves ",
    number(crf.enumerate(emissions)[0].paths.length, count),
    " paths.",
  ];
  return [ofKind, frozen && kind !== "max" && !rules && ofFreezing, rules && ofRules()];
}

function results({ crf, emissions, example, shares, standing }: Descent): Child {
  const [{ path }] = crf.decode(emissions);
  return readouts({
    steps: number(shares.length - 1, count),
    loss: number(standing.loss),
    "gold share": number(shares[shares.length - 1], percent),
    "best path": h("span", { class: "path" }, pathText(path, example.tags), samePath(path, example.gold) && star()),
  });
}

function flow({ example, standing: { marginals, pairs }, crf }: Descent): Child {
  const moves = crf.toTable();
  return trellis({
    ...example,
    name: "marginals",
    spot: (t, tag) => ({ content: number(marginals[t][tag], fixed(2)), weight: marginals[t][tag] }),
    move: (t, from, to) => (moves[from][to] === -Infinity ? null : { weight: pairs[t - 1][from][to] }),
  });
}

function progress(current: Descent, earlier?: Descent): Child {
  const line = ({ shares, variant: { kind, frozen, rules } }: Descent, look: Series["look"], when: string): Series => {
    const points = shares.map((share, step): Point => [step, share]);
    const name = `${when}: ${KINDS[kind]}${frozen ? ", frozen" : ""}${rules ? ", rules" : ""}`;
    return { name, look, points, dots: points.slice(-1) };
  };
  const series = [line(current, "main", "now"), ...(earlier ? [line(earlier, "dashed", "before")] : [])];
  const steps = Math.max(STEPS_IN_A_RUN, ...series.map(({ points }) => points.length - 1));
  const format = (share: number): string => `${Math.round(100 * share)}%`;
  return chart({ name: "steps", from: 0, to: steps }, { name: "gold share", from: 0, to: 1, format }, series);
}

function gradients({ crf, emissions, example: { tags, words, gold }, variant }: Descent): Child {
  const look = { format: signed(2), heat: 1 };
  const of = <Numbers extends number[] | number[][]>(leaf: Tensor): Numbers => (leaf.grad as Tensor).toArray<Numbers>();
  const ofEmissions = grid({
    ...look,
    name: "gradient of emissions",
    rows: tags,
    columns: words,
    values: transposed(unbatch(emissions.grad as Tensor)),
    isGold: (tag, t) => gold[t] === tag,
  });
  if (variant.frozen) return box("pair", ofEmissions, box("empty", "Frozen transitions get no gradient."));
  const ofMoves = grid({
    ...look,
    ...withEnds(tags, { transitions: of(crf.transitions), start: of(crf.start), end: of(crf.end) }),
    name: "gradient of transitions",
    isGold: movesOf(gold, tags.length),
  });
  return box("pair", ofEmissions, ofMoves);
}
