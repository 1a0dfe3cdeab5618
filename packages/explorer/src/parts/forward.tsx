// Part 2: the forward algorithm one line at a time, beside the paths that each of its numbers sums.
import { add, logsumexp, slice, tensor } from "@backtag/autograd";
import type { RankedPath } from "@backtag/crf";
import { signal } from "@preact/signals";
import { clsx } from "clsx";
import type { VNode } from "preact";
import { type Example, samePath, THREE_WORDS, three } from "../example/example.js";
import { button, stepper } from "../ui/controls.js";
import { emissionsEditor, transitionsEditor } from "../ui/editor.js";
import { initials, number, short, star } from "../ui/format.js";
import { byMove, type Cell, type Equation, equation, type Grid } from "../ui/grid.js";
import { draw, say } from "../ui/page.js";
import { box, table, told } from "../ui/results.js";
import { trellis } from "../ui/trellis.js";
import { type Stop, type Trace, trace } from "./trace.js";

const CODE = [
  "previous = the first word’s obs",
  "for each later word’s obs:",
  "  scores = previous + obs + transitions",
  "  previous = logsumexp(each column)",
  "log Z = logsumexp(previous)",
];

/** Each step shows a line of `CODE` making one node of the trace, and the paths up to word `t`. */
const STEPS: [line: number, label: Stop["label"], t: number][] = [
  [0, "previous", 0],
  [2, "scores", 1],
  [3, "previous", 1],
  [2, "scores", 2],
  [3, "previous", 2],
  [4, "log Z", 2],
];

const place = signal(0);
/** The move, or by its column alone the tag, whose paths are shown. */
const picked = signal<Cell>([0, 0]);

// Figure 3.
draw("forward-steps", () => {
  const { example, crf, emissions } = trace.value;
  const [line, label, t] = STEPS[place.value];
  // For each word, every path from the first word up to that one.
  const prefixes = example.words.map((_, last) => crf.enumerate(slice(emissions, 1, 0, last + 1))[0].paths);
  const ending = label === "log Z" ? [] : picked.value.slice(label === "scores" ? 0 : 1);
  const summed = prefixes[t].filter(({ path }) => samePath(path.slice(path.length - ending.length), ending));
  const code = CODE.map((text, i) => <span class={clsx({ current: i === line })}>{text}</span>);
  const undo = button("Undo my edits", () => (three.value = { ...THREE_WORDS }));
  const tree = box("tree", prefixTree(example, prefixes, t, summed), check(summed));
  return [
    box("pair small", emissionsEditor(three), transitionsEditor(three), undo),
    stepper(place, STEPS.length),
    told(say(t === 0 ? "loop begins" : `loop ${label}`, { word: example.words[t] })),
    box("pair loop", <pre class="code">{code}</pre>, frontier(trace.value, label === "scores" ? t - 1 : t, summed)),
    box("columns", box("working", equation(work(trace.value, label, t))), tree),
  ];
});

function work({ example, find }: Trace, label: Stop["label"], t: number): Equation {
  const { tags, emissions, transitions } = example;
  const [from, to] = picked.value;
  const onPick = (...at: Cell): Cell => (picked.value = at);
  const isPicked = (row: number, column: number): boolean => column === to && (row === from || label === "previous");
  const square = (name: string, values: number[][]): Grid => ({ name, ...byMove(example, values), isPicked });
  const previous = find("previous", t).table("previous");
  const pickable: Grid = { ...previous, isPicked, onPick: (_, tag) => onPick(from, tag) };

  if (t === 0) return [find("obs").table("obs"), "=", pickable];
  if (label === "log Z") {
    return [previous, "logsumexp →", { ...find("log Z").table(), columns: ["all paths"], isPicked: () => true }];
  }
  const scores = { ...find("scores", t).table("scores"), isPicked };
  if (label === "previous") return [scores, "logsumexp →", pickable];
  const across = Array.from(find("previous", t - 1).value.data, (value) => tags.map(() => value));
  const down = tags.map(() => emissions[t]);
  const terms = [square("previous, across", across), "+", square("obs, down", down)];
  return [...terms, "+", square("transitions", transitions), "=", { ...scores, onPick }];
}

/** `previous` up to word `known`, on a trellis that marks the paths which the picked number sums. */
function frontier({ example, find }: Trace, known: number, summed: RankedPath[]): VNode {
  return trellis({
    name: "previous",
    words: example.words,
    tags: example.tags,
    value: (t, tag) => (t <= known ? find("previous", t).value.data[tag] : undefined),
    weight: (t, tag) => (summed.some(({ path }) => path[t] === tag) ? 0.4 : 0),
    move: (t, from, to) => (summed.some(({ path }) => path[t - 1] === from && path[t] === to) ? 0.4 : 0),
  });
}

/** The eight paths as a tree that forks at each word, with each one's score so far. */
function prefixTree(
  { words, tags, gold }: Example,
  prefixes: RankedPath[][],
  reached: number,
  summed: RankedPath[],
): VNode {
  const whole = prefixes[prefixes.length - 1];
  const cell = (row: number, t: number): VNode | false => {
    const height = whole.length / prefixes[t].length;
    if (row % height !== 0) return false;
    const prefix = prefixes[t][row / height];
    return (
      <td rowSpan={height} class={clsx({ picked: summed.includes(prefix), later: t > reached })}>
        <small>{initials(prefix.path, tags)}:</small> {number(prefix.score, short)}
        {samePath(prefix.path, gold) && star()}
      </td>
    );
  };
  const head = words.map((word) => <th>{word}</th>);
  const body = whole.map((_, row) => <tr>{words.map((_, t) => cell(row, t))}</tr>);
  return table("grid", head, body, "each path, and its score so far");
}

/** The picked number again, from the paths themselves. */
function check(summed: RankedPath[]): VNode {
  const scores = summed.map(({ score }) => score);
  const terms = scores.map((score, i) => [i > 0 && " + ", "e", <sup>{short(score)}</sup>]);
  const total = logsumexp(tensor(scores, { dtype: "float64" })).item();
  return (
    <p class="check">
      By brute force: log({terms}) = <b>{number(total)}</b>
    </p>
  );
}

// What comes of carrying one number in place of one for each tag, and log Z to set beside it.
draw("wrong-total", () => {
  const [first, ...rest] = three.value.emissions.map((obs) => tensor(obs, { dtype: "float64" }));
  const transitions = tensor(three.value.transitions, { dtype: "float64" });
  return number(rest.reduce((total, obs) => add(total, logsumexp(add(obs, transitions))), logsumexp(first)).item());
});
draw("right-total", () => number(trace.value.find("log Z").value.item()));
