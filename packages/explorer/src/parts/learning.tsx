// Part 4, first figure: gradient steps on the five-word example, and what each switch does to them.
import { crossEntropy, reshape, type Tensor } from "@backtag/autograd";
import type { RankedPath } from "@backtag/crf";
import { computed, effect, signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { type Example, five, samePath, unbatch } from "../example/example.js";
import { chart, type Point, type Series } from "../ui/chart.js";
import { button, choice, slider, toggle } from "../ui/controls.js";
import { count, fixed, number, pathText, percent, signed, star } from "../ui/format.js";
import { byTag, grid, movesOf, withEnds } from "../ui/grid.js";
import { draw, say } from "../ui/page.js";
import { box, problem, readouts } from "../ui/results.js";
import { trellis } from "../ui/trellis.js";
import { beginDescent, type Descent, descend, type Variant } from "./descent.js";
import { rankPaths, tieNote } from "./ranking.js";

const MODELS = { crf: "logsumexp (CRF)", max: "max (Viterbi)", memm: "MEMM" };
const STEPS_IN_A_RUN = 30;
const MILLISECONDS_A_STEP = 100;

const switches = { kind: signal<Variant["kind"]>("crf"), frozen: signal(false), rules: signal(false) };
const rate = signal(0.2);
const stepsLeft = signal(0);
/** The present descent, or why there can be none. */
const descent = signal<Descent | string>("");
/** The last one that took a step, to compare with. */
const earlier = signal<Descent>();

const variant = computed(
  (): Variant => ({ kind: switches.kind.value, frozen: switches.frozen.value, rules: switches.rules.value }),
);

/** All that learning depends on in an example. Its words are only labels. */
const scoresAndGold = (example: Example): string => JSON.stringify({ ...example, words: [] });

function restart(): void {
  const last = descent.peek();
  if (typeof last !== "string" && last.probabilities.length > 1) earlier.value = last;
  stepsLeft.value = 0;
  descent.value = beginDescent(five.value, variant.value);
}

function step(): void {
  if (typeof descent.value !== "string") descent.value = descend(descent.value, rate.value);
}

// Learning starts again whenever a score, the gold path or a switch changes.
effect(() => {
  const last = descent.peek();
  const isSame = typeof last !== "string" && scoresAndGold(last.example) === scoresAndGold(five.value);
  if (isSame && last.variant === variant.value) descent.value = { ...last, example: five.value };
  else restart();
});
effect(() => {
  if (stepsLeft.value === 0) return undefined;
  const timer = setTimeout(() => {
    stepsLeft.value--;
    step();
  }, MILLISECONDS_A_STEP);
  return () => clearTimeout(timer);
});

// Figure 7.
draw("descent", () => {
  const now = descent.value;
  const isRunning = stepsLeft.value > 0;
  const runOrPause = (): number => (stepsLeft.value = isRunning ? 0 : STEPS_IN_A_RUN);
  const controls = [
    box("controls", [
      choice("Model", switches.kind, MODELS),
      toggle("Freeze transitions at 0", switches.frozen),
      toggle("BIO rules", switches.rules),
    ]),
    box("controls", [
      button("Take a step", step, { class: "primary" }),
      button(isRunning ? "Pause" : `Take ${STEPS_IN_A_RUN} steps`, runOrPause, { class: "steady" }),
      button("Start again", restart),
      slider("Learning rate", rate, { min: 0.05, max: 1, step: 0.05 }, fixed(2)),
    ]),
  ];
  const advice = "Turn the rules off, or choose another gold path in figure 1.";
  if (typeof now === "string") return [controls, box("told", problem(`${now} ${advice}`))];
  const { ranked } = rankPaths(now);
  return [
    controls,
    <p class="told">{tell(now, ranked.length)}</p>,
    results(now, ranked),
    box("columns", flow(now), progress(now)),
    gradients(now),
  ];
});

function tell({ variant: { kind, frozen, rules }, emissions, example }: Descent, pathCount: number): ComponentChildren {
  const perWord = crossEntropy(reshape(emissions, emissions.shape.slice(1)), example.gold, { reduction: "sum" });
  return [
    say(`model ${kind}`),
    kind === "memm" && !frozen && say("memm moves", { tag: example.tags[example.gold[example.gold.length - 2]] }),
    frozen && kind !== "max" && !rules && say("frozen", { sum: number(perWord.item()) }),
    rules && say("rules", { paths: number(pathCount, count) }),
  ];
}

function results({ example: { tags, gold }, loss, probabilities }: Descent, ranked: RankedPath[]): VNode {
  const [{ path }] = ranked;
  return readouts({
    steps: number(probabilities.length - 1, count),
    loss: number(loss),
    "gold probability": number(probabilities[probabilities.length - 1], percent),
    "best path": [
      <span class="path">{[pathText(path, tags), samePath(path, gold) && star()]}</span>,
      tieNote(ranked, 0),
    ],
  });
}

function flow({ example, marginals, pairs, crf }: Descent): VNode {
  const moves = crf.toTable();
  return trellis({
    ...example,
    name: "marginals",
    value: (t, tag) => marginals[t][tag],
    format: fixed(2),
    move: (t, from, to) => (moves[from][to] === -Infinity ? null : pairs[t - 1][from][to]),
  });
}

function progress(now: Descent): VNode {
  const line = (
    { probabilities, variant: { kind, frozen, rules } }: Descent,
    look: Series["look"],
    when: string,
  ): Series => {
    const points = probabilities.map((probability, step): Point => [step, probability]);
    return { name: `${when}: ${MODELS[kind]}${frozen ? ", frozen" : ""}${rules ? ", rules" : ""}`, look, points };
  };
  const series = [line(now, "main", "now")];
  if (earlier.value) {
    const isEdited = scoresAndGold(earlier.value.example) !== scoresAndGold(now.example);
    series.push(line(earlier.value, "dashed", isEdited ? "before the edit" : "before"));
  }
  const steps = Math.max(STEPS_IN_A_RUN, ...series.map(({ points }) => points.length - 1));
  const format = (probability: number): string => `${Math.round(100 * probability)}%`;
  return chart({ name: "steps", from: 0, to: steps }, { name: "gold probability", from: 0, to: 1, format }, series);
}

function gradients({ crf, emissions, example, variant: { frozen } }: Descent): VNode {
  const { tags, gold } = example;
  const look = { format: signed(2), heat: 1 };
  const of = <Numbers extends number[] | number[][]>(leaf: Tensor): Numbers => (leaf.grad as Tensor).toArray<Numbers>();
  const ofEmissions = grid({
    ...look,
    ...byTag(example, unbatch(emissions.grad as Tensor)),
    name: "gradient of emissions",
    isGold: (tag, t) => gold[t] === tag,
  });
  const ofMoves = (): VNode =>
    grid({
      ...look,
      ...withEnds(tags, { transitions: of(crf.transitions), start: of(crf.start), end: of(crf.end) }),
      name: "gradient of transitions",
      isGold: movesOf(gold, tags.length),
    });
  return box("pair", ofEmissions, frozen ? box("empty", "Frozen transitions get no gradient.") : ofMoves());
}
