// Part 1: a path's score is a sum, and its probability is its part of the total over all the paths.
import type { RankedPath } from "@backtag/crf";
import { computed } from "@preact/signals";
import { clsx } from "clsx";
import type { VNode } from "preact";
import { chosenPath, type Example, FIVE_WORDS, five, load, samePath } from "../example/example.js";
import { button } from "../ui/controls.js";
import { emissionsEditor, movesEditor, wordsEditor } from "../ui/editor.js";
import { count, type Format, number, pathText, percent, short, shortTag, star } from "../ui/format.js";
import { grid, movesOf } from "../ui/grid.js";
import { draw } from "../ui/page.js";
import { bar, box, list, readouts, span } from "../ui/results.js";
import { trellis } from "../ui/trellis.js";
import { rankAt, rankPaths, tieNote } from "./ranking.js";

const LISTED = 5;
/** Beyond these, a path's slice of the strip is too thin to see. */
const SLICES = 80;

/** A long score is rounded in the trellis, so that it fits a box on a phone. The sum under it has more digits. */
const brief: Format = (score) => short(Number(score.toFixed(Math.abs(score) < 10 ? 2 : 1)));

const allPaths = computed(() => rankPaths(load(five.value)));
const chosenPlace = computed(() => allPaths.value.ranked.findIndex(({ path }) => samePath(path, chosenPath.value)));

function choose(path: number[]): void {
  chosenPath.value = path;
}

// Figure 1.
draw("path-score", () => {
  const example = five.value;
  const { ranked } = allPaths.value;
  const { path, score } = ranked[chosenPlace.value];
  const buttons = [
    button("Gold path", () => choose(example.gold)),
    button("Best path", () => choose(ranked[0].path)),
    button("Make mine the gold path", () => (five.value = { ...example, gold: path })),
  ];
  return [pathTrellis(example, path), pathSum(example, path, score), box("controls", buttons)];
});

// Figure 2.
draw("path-probabilities", () => {
  const { logZ, ranked } = allPaths.value;
  const place = chosenPlace.value;
  const { path, score, probability } = ranked[place];
  const emissions = emissionsEditor(five, (tag, t) => path[t] === tag);
  const undo = button("Undo my edits", () => (five.value = { ...FIVE_WORDS }));
  return [
    readouts({
      "your path’s score": number(score, short),
      "log Z": number(logZ),
      "its probability, exp(score − log Z)": number(probability, percent),
      "its rank": [number(rankAt(ranked, place), count), " of ", number(ranked.length, count), tieNote(ranked, place)],
    }),
    strip(ranked, place),
    ranking(five.value, ranked, place),
    box("pair", emissions, movesEditor(five, movesOf(path, five.value.tags.length))),
    box("controls", wordsEditor(five), undo),
  ];
});

// The moves as tutorials keep them, with START and END as tags.
draw("one-table", () => {
  const { crf } = load(five.value);
  const names = [...crf.tags, "START", "END"];
  return grid({ name: "one table", rows: names, columns: names, values: crf.toTable(), format: short, heat: 4 });
});

/** The score of the move into word `t`. The first is from START, and the one after the last word is to END. */
function moveScore({ start, transitions, end }: Example, path: number[], t: number): number {
  if (t === 0) return start[path[0]];
  return t === path.length ? end[path[t - 1]] : transitions[path[t - 1]][path[t]];
}

function pathTrellis(example: Example, path: number[]): VNode {
  return trellis({
    ...example,
    name: "path",
    value: (t, tag) => example.emissions[t][tag],
    format: brief,
    weight: (t, tag) => Number(path[t] === tag),
    move: (t, from, to) => ((path[t - 1] ?? from) === from && (path[t] ?? to) === to ? 0.6 : 0),
    label: (t) => brief(moveScore(example, path, t)),
    onPick: (t, tag) => choose(path.with(t, tag)),
  });
}

function pathSum(example: Example, path: number[], score: number): VNode {
  const names = ["START", ...path.map((tag) => shortTag(example.tags[tag])), "END"];
  const term = (sign: string, kind: string, value: number, note: string): VNode =>
    box("term", <span class="operator">{sign}</span>, box(kind, number(value, short), <small>{note}</small>));
  const move = (t: number): VNode =>
    term(t === 0 ? "" : "+", "moved", moveScore(example, path, t), `${names[t]}→${names[t + 1]}`);
  const terms = path.map((tag, t) => [move(t), term("+", "emitted", example.emissions[t][tag], example.words[t])]);
  return box("sum", terms, move(path.length), term("=", "total", score, "score"));
}

/** Z as one strip, in which each path has a slice as wide as its probability. */
function strip(ranked: RankedPath[], place: number): VNode {
  const before = (end: number): number => ranked.slice(0, end).reduce((sum, path) => sum + path.probability, 0);
  const slice = (i: number): VNode =>
    span(clsx({ picked: i === place }), `left: ${100 * before(i)}%; width: ${100 * ranked[i].probability}%`);
  const slices = Array.from({ length: SLICES }, (_, i) => slice(i));
  const rest = `the other ${count(ranked.length - SLICES)} paths: ${percent(1 - before(SLICES))}`;
  return (
    <div role="img" aria-label={`Every path’s probability, the largest first; ${rest}`}>
      {box("strip", slices, place >= SLICES && slice(place))}
      {box("strip-notes", <span>the best {SLICES}, one slice each</span>, <span>{rest}</span>)}
    </div>
  );
}

function ranking({ tags, gold }: Example, ranked: RankedPath[], place: number): VNode {
  // The reader's path takes the last row if it is not among the best, so that the table keeps its height.
  const listed = Array.from({ length: LISTED }, (_, i) => (i === LISTED - 1 ? Math.max(i, place) : i));
  const rows = listed.map((i) => {
    const { path, score, probability } = ranked[i];
    const name = [button(pathText(path, tags), () => choose(path)), samePath(path, gold) && star()];
    const cells = [count(rankAt(ranked, i)), name, number(score, short), number(probability, percent)];
    return [...cells, bar(probability / ranked[0].probability)];
  });
  return list("ranking", ["rank", "path", "score", "probability", ""], rows, listed.indexOf(place));
}
