// Part 2, second figure: the forward algorithm without logarithms runs out of numbers, and with them it does not.
import { add, exp, log, logsumexp, mul, sum, type Tensor, tensor, unsqueeze } from "@backtag/autograd";
import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { THREE_WORDS } from "../example/example.js";
import { chart, type Point } from "../ui/chart.js";
import { button, choice, sliderAmong } from "../ui/controls.js";
import { count, number, scientific, short, signed } from "../ui/format.js";
import { draw, say } from "../ui/page.js";
import { box, readouts, told } from "../ui/results.js";

const LENGTHS = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000];
const SHIFTS = [-1000, -500, -250, -100, -50, -20, -10, -5, -3, 0, 3, 5, 10, 20, 50, 100, 250, 500, 1000];
const CASES: [name: string, length: number, shift: number][] = [
  ["Short and small", 3, 0],
  ["Large scores", 3, 250],
  ["Very negative scores", 3, -500],
  ["A long sentence", 500, 0],
  ["Long and negative", 500, -5],
];
/** The positive numbers that each type holds with all their digits. */
const RANGES = {
  float64: { smallest: 2 ** -1022, largest: Number.MAX_VALUE },
  float32: { smallest: 2 ** -126, largest: (2 - 2 ** -23) * 2 ** 127 },
};

type Precision = keyof typeof RANGES;

/** A way to keep a set of paths as one number. */
interface Arithmetic {
  fromScore(score: Tensor): Tensor;
  extend(paths: Tensor, step: Tensor): Tensor;
  merge(paths: Tensor, axis: number): Tensor;
}
const PLAIN: Arithmetic = { fromScore: exp, extend: mul, merge: sum };
const STABLE: Arithmetic = { fromScore: (score) => score, extend: add, merge: logsumexp };

const length = signal(3);
const shift = signal(250);
const precision = signal<Precision>("float64");

/** The loop of figure 3, giving the total of all the paths after each word. The sentence repeats the three words. */
function totals({ fromScore, extend, merge }: Arithmetic, dtype: Precision): Tensor[] {
  const words = THREE_WORDS.emissions.map((obs) => add(tensor(obs, { dtype }), shift.value));
  const transitions = tensor(THREE_WORDS.transitions, { dtype });
  let previous = fromScore(words[0]); // [tags]
  const found = [merge(previous, 0)];
  for (let t = 1; t < length.value; t++) {
    const step = fromScore(add(words[t % words.length], transitions)); // [from, to]
    previous = merge(extend(unsqueeze(previous, 1), step), 0);
    found.push(merge(previous, 0));
  }
  return found;
}

// Figure 3b.
draw("overflow", () => {
  const plain = totals(PLAIN, precision.value);
  const Z = plain.map((total) => total.item());
  const plainLogZ = plain.map((total) => log(total).item());
  const stableLogZ = totals(STABLE, precision.value).map((total) => total.item());
  const last = length.value - 1;
  const cases = CASES.map(([name, words, added]) => {
    const choose = (): unknown => ([length.value, shift.value] = [words, added]);
    return button(name, choose, { "aria-pressed": words === length.value && added === shift.value });
  });
  const trueLogZ = totals(STABLE, "float64")[last].item();
  const showLog = (logZ: number): VNode => rightDigits(logZ, trueLogZ / logZ, Math.abs(logZ).toFixed(3).length - 1);
  const showZ = rightDigits(Z[last], Math.exp(trueLogZ - Math.log(Z[last])), 4);
  const results = [
    readouts({ "plain sum, Z": showZ, "its log": showLog(plainLogZ[last]) }),
    readouts({ "log Z by logsumexp": showLog(stableLogZ[last]) }),
  ];
  return [
    box("controls cases", cases),
    box("controls", [
      sliderAmong("Length", length, LENGTHS, count),
      sliderAmong("Added to each emission", shift, SHIFTS, signed(0)),
      choice("Precision", precision, { float64: "float64", float32: "float32" }),
    ]),
    box("columns reversed", box("stack", results, told(verdict(Z))), curves(plainLogZ, stableLogZ)),
  ];
});

/** A result with as many digits, up to `most`, as agree with the true value, which is `ratio` times the result. */
function rightDigits(result: number, ratio: number, most: number): VNode {
  if (result === 0 || !Number.isFinite(result)) return number(result, short);
  // The true value itself may be out of range, so only the leading digits are compared.
  const leading = Number(result.toExponential(16).split("e")[0]);
  let digits = most;
  while (digits > 0 && leading.toPrecision(digits) !== (leading * ratio).toPrecision(digits)) digits--;
  return number(result, () => (digits > 0 ? result.toPrecision(digits).replaceAll("-", "−") : "no digit is right"));
}

/** What became of the plain sum, and at which word. */
function verdict(Z: number[]): ComponentChildren {
  const { smallest, largest } = RANGES[precision.value];
  const values = { type: precision.value, smallest: scientific(smallest), largest: scientific(largest) };
  const failures: [key: string, t: number][] = [
    ["overflow", Z.indexOf(Infinity)],
    ["underflow", Z.indexOf(0)],
    ["losing digits", Z.findIndex((total) => total < smallest)],
  ];
  const [key, t] = failures.find(([, t]) => t >= 0) ?? ["in range", 0];
  return say(key, { ...values, word: number(t + 1, count) });
}

function curves(plain: number[], stable: number[]): VNode {
  // Before the first word there is one empty path, so log Z is 0.
  const points = (logZ: number[]): Point[] =>
    [0, ...logZ].flatMap((value, words): Point[] => (Number.isFinite(value) ? [[words, value]] : []));
  return chart(
    { name: "word", from: 0, to: stable.length, format: (words) => (words % 1 === 0 ? count(words) : "") },
    { name: "log Z so far", from: Math.min(0, ...stable), to: Math.max(0, ...stable), format: compact },
    [
      { name: "logsumexp", look: "main", points: points(stable) },
      { name: "plain sum, until it fails", look: "dashed", points: points(plain) },
    ],
  );
}

/** Short enough for the side of a chart. */
function compact(value: number): string {
  return Math.abs(value) < 1000 ? short(value) : `${short(value / 1000)}k`;
}
