// Part 1: a path's score is a sum, and its probability is its share of all the paths.
import type { RankedPath } from "@backtag/crf";
import { type Example, LONGEST_WORD, load, samePath, splitWords } from "../example/example.js";
import type { Store } from "../example/store.js";
import { bar, button, readouts } from "../ui/controls.js";
import { box, byId, type Child, classes, h, mount, render } from "../ui/dom.js";
import { emissionsEditor, movesEditor } from "../ui/editor.js";
import { count, fixed, number, pathText, percent, short, shortTag, star } from "../ui/format.js";
import { grid, movesOf } from "../ui/grid.js";
import { trellis } from "../ui/trellis.js";

const LISTED = 5;
/** Beyond these, a path's slice of the strip is too thin to see. */
const SLICES = 80;

/** Figures 1 and 2. */
export function showPaths(store: Store): void {
  let chosen = store.example.gold;
  let ranked: RankedPath[] = [];
  let logZ = 0;
  const [picture, shares] = [box("picture"), box("shares")];
  const [emissions, moves] = [emissionsEditor(store), movesEditor(store)];

  function choose(path: number[]): void {
    chosen = path;
    const { example } = store;
    const rank = ranked.findIndex((other) => samePath(other.path, path));
    const { score, probability } = ranked[rank];
    const pick = (t: number, tag: number): void => choose(chosen.with(t, tag));
    render(picture, pathTrellis(example, path, pick), pathSum(example, path, score));
    render(
      shares,
      readouts({
        "your path’s score": number(score, short),
        "log Z": number(logZ),
        "its share, exp(score − log Z)": number(probability, percent),
        "its rank": [number(rank + 1, count), " of ", number(ranked.length, count)],
      }),
      strip(ranked, rank),
      ranking(example, ranked, rank, choose),
    );
    emissions.outline((tag, t) => path[t] === tag);
    moves.outline(movesOf(path, example.tags.length));
  }

  store.watch(() => {
    const { crf, emissions } = load(store.example);
    const [all] = crf.enumerate(emissions);
    logZ = all.logZ;
    ranked = all.paths.toSorted((a, b) => b.score - a.score);
    choose(chosen);
    const names = [...crf.tags, "START", "END"];
    const table = { name: "one table", rows: names, columns: names, values: crf.toTable(), format: short, heat: 4 };
    render(byId("one-table"), grid(table));
  });

  const makeGold = (): void => store.set({ ...store.example, gold: chosen });
  mount(
    "path-score",
    picture,
    box(
      "controls",
      button("Gold path", () => choose(store.example.gold)),
      button("Best path", () => choose(ranked[0].path)),
      button("Make mine the gold path", makeGold),
    ),
  );
  const reset = button("Undo my edits", () => store.set(store.original));
  mount(
    "path-shares",
    shares,
    box("pair", emissions.element, moves.element),
    box("controls", wordsInput(store), reset),
  );
}

/** The score of the move into word `t`. The first is from START, and the one after the last word is to END. */
function moveScore({ start, transitions, end }: Example, path: number[], t: number): number {
  if (t === 0) return start[path[0]];
  return t === path.length ? end[path[t - 1]] : transitions[path[t - 1]][path[t]];
}

function pathTrellis(example: Example, path: number[], onPick: (t: number, tag: number) => void): Child {
  return trellis({
    ...example,
    name: "path",
    ends: true,
    onPick,
    spot: (t, tag) => {
      const picked = path[t] === tag;
      return { content: number(example.emissions[t][tag], short), picked, weight: Number(picked) };
    },
    move: (t, from, to) => {
      const isTaken = (path[t - 1] ?? from) === from && (path[t] ?? to) === to;
      return isTaken ? { weight: 0.6, label: short(moveScore(example, path, t)) } : { weight: 0 };
    },
  });
}

function pathSum(example: Example, path: number[], score: number): Child {
  const names = ["START", ...path.map((tag) => shortTag(example.tags[tag])), "END"];
  const term = (sign: string, kind: string, value: number, note: string): Child =>
    box("term", h("span", { class: "operator" }, sign), box(kind, number(value, short), h("small", {}, note)));
  const move = (t: number): Child =>
    term(t === 0 ? "" : "+", "moved", moveScore(example, path, t), `${names[t]}→${names[t + 1]}`);
  const terms = path.map((tag, t) => [move(t), term("+", "emitted", example.emissions[t][tag], example.words[t])]);
  return box("sum", terms, move(path.length), term("=", "total", score, "score"));
}

/** Z as one strip, in which each path has a slice as wide as its share. */
function strip(ranked: RankedPath[], rank: number): Child {
  const before = (end: number): number => ranked.slice(0, end).reduce((sum, path) => sum + path.probability, 0);
  const slice = (i: number): Child => {
    const style = `left: ${100 * before(i)}%; width: ${100 * ranked[i].probability}%`;
    return h("span", { class: classes({ picked: i === rank }), style });
  };
  const slices = Array.from({ length: SLICES }, (_, i) => slice(i));
  const rest = `the other ${count(ranked.length - SLICES)} paths: ${fixed(0)(100 * (1 - before(SLICES)))}%`;
  return h(
    "div",
    { role: "img", "aria-label": `Every path’s share, the largest first; ${rest}` },
    box("strip", slices, rank >= SLICES && slice(rank)),
    box("strip-notes", h("span", {}, `the best ${SLICES}, one slice each`), h("span", {}, rest)),
  );
}

function ranking(example: Example, ranked: RankedPath[], rank: number, choose: (path: number[]) => void): Child {
  // The reader's path takes the last row if it is not among the best, so that the table keeps its height.
  const listed = Array.from({ length: LISTED }, (_, i) => (i === LISTED - 1 ? Math.max(i, rank) : i));
  const rows = listed.map((i) => {
    const { path, score, probability } = ranked[i];
    const pick = { type: "button", "data-key": `rank ${i}`, onclick: () => choose(path) };
    return h(
      "tr",
      { class: classes({ picked: i === rank }) },
      h("td", {}, count(i + 1)),
      h("td", {}, h("button", pick, pathText(path, example.tags)), samePath(path, example.gold) && star()),
      h("td", {}, number(score, fixed(1))),
      h("td", {}, number(probability, percent)),
      h("td", { class: "wide-only" }, bar(probability / ranked[0].probability)),
    );
  });
  const head = ["rank", "path", "score", "share"].map((name) => h("th", {}, name));
  return h("table", { class: "list ranking" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows));
}

function wordsInput(store: Store): Child {
  const input = h("input", { type: "text", spellcheck: "false" });
  const problem = h("span", { class: "problem", role: "alert" });
  const { length } = store.example.words;
  input.addEventListener("input", () => {
    const words = splitWords(input.value, length);
    if (words) store.set({ ...store.example, words });
    else problem.textContent = `Give ${length} words, of at most ${LONGEST_WORD} characters each.`;
  });
  store.watch(() => {
    if (document.activeElement !== input) input.value = store.example.words.join(" ");
    problem.textContent = "";
  });
  return [h("label", { class: "field" }, "Words", input), problem];
}
