// Part 4, second figure: a MEMM and a CRF learn the same two names, and only the CRF can tell them apart.
import { lookup, mul, noGrad, reshape, Sgd, sum, type Tensor, tensor, zeros } from "@backtag/autograd";
import { Crf, Memm } from "@backtag/crf";
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { slider } from "../ui/controls.js";
import { fixed, number, percent } from "../ui/format.js";
import { draw } from "../ui/page.js";
import { box, readouts } from "../ui/results.js";
import { trellis } from "../ui/trellis.js";

const TAGS = ["B-Per", "I-Per", "B-Org", "I-Org"];
const WORDS = ["Morgan", "Freeman", "Stanley"];
/** Morgan Freeman, then Morgan Stanley, as indices into `WORDS`. */
const NAMES = [0, 1, 0, 2];
const GOLD = [
  [0, 1],
  [2, 3],
];
/** A name begins with a B tag, and has one way on: to the I tag of its type. */
const ALLOWED = {
  start: TAGS.map((tag) => tag.startsWith("B")),
  transitions: TAGS.map((from) => TAGS.map((to) => to === from.replace("B", "I"))),
};
const STEPS = 30;

const freemans = signal(7);

/** Trains a model on ten names, of which `people` are Morgan Freeman, and draws what it makes of Morgan Stanley. */
function trainAndDraw(name: string, Model: typeof Crf, people: number): VNode {
  const model = new Model({ tags: TAGS, allowed: ALLOWED, dtype: "float64" });
  const table = zeros([WORDS.length, TAGS.length], { dtype: "float64", requiresGrad: true });
  const emissions = (): Tensor => reshape(lookup(table, NAMES), [2, 2, TAGS.length]);
  const counts = tensor([people, 10 - people]);
  const optimizer = new Sgd([table, ...model.parameters()], { lr: 0.2, momentum: 0.5 });
  for (let step = 0; step < STEPS; step++) {
    optimizer.zeroGrad();
    sum(mul(model.loss(emissions(), GOLD, undefined, { reduction: "none" }), counts)).backward();
    optimizer.step();
  }

  const marginals = noGrad(() => model.marginals(emissions())).toArray<number[][][]>()[1];
  const [pairs] = noGrad(() => model.pairMarginals(emissions())).toArray<number[][][][]>()[1];
  const picture = trellis({
    name,
    words: [WORDS[0], WORDS[2]],
    tags: TAGS,
    gold: GOLD[1],
    value: (t, tag) => marginals[t][tag],
    format: fixed(2),
    move: (_, from, to) => pairs[from][to] || null,
  });
  return box("stack", readouts({ [`${name}: an organization?`]: number(pairs[2][3], percent) }), picture);
}

// Figure 8.
draw("label-bias", () => {
  const show = (people: number): string => `${people} Freeman, ${10 - people} Stanley`;
  return [
    box("controls", slider("Training names", freemans, { min: 1, max: 9, step: 1 }, show)),
    box("pair", trainAndDraw("MEMM", Memm, freemans.value), trainAndDraw("CRF", Crf, freemans.value)),
  ];
});
