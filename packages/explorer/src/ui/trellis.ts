// A trellis: a column for each word, a row for each tag, and a line for each move between them.
import { box, type Child, classes, h, svg } from "./dom.js";
import { shortTag, star } from "./format.js";

/** How one tag of one word looks. */
export interface Spot {
  content: Child;
  /** How strongly it is filled, from 0 to 1. */
  weight?: number;
  picked?: boolean;
}

/** How one move looks. */
export interface Move {
  /** How thick it is, from 0 to 1. */
  weight: number;
  label?: string;
}

/** What to draw. */
export interface Trellis {
  name: string;
  words: readonly string[];
  tags: readonly string[];
  gold?: readonly number[];
  spot(t: number, tag: number): Spot;
  /** The move into word `t`, or null to draw none. With `ends`, the first is from START and the last is to END. */
  move(t: number, from: number, to: number): Move | null;
  ends?: boolean;
  /** Makes each word's spots a group of radio buttons. */
  onPick?(t: number, tag: number): void;
}

type Point = [x: number, y: number];

/** Draws a trellis. Places are percentages, so it fits any width and its text keeps its size. */
export function trellis(spec: Trellis): HTMLElement {
  const { name, words, tags, ends = false } = spec;
  const margin = ends ? 0.4 : 0;
  const columnWidth = 100 / (words.length + 2 * margin);
  const place = (t: number, tag: number): Point => {
    if (t < 0 || t === words.length) return [t < 0 ? 1 : 99, 50];
    return [(t + 0.5 + margin) * columnWidth, (100 * (tag + 0.5)) / tags.length];
  };
  const at = ([x, y]: Point): string => `left: ${x}%; top: ${y}%`;

  const lines: Child[] = [];
  const labels: Child[] = [];
  const tagsAt = (t: number): number[] => (t in words ? [...tags.keys()] : ends ? [0] : []);
  for (let t = 0; t <= words.length; t++) {
    for (const [from, to] of tagsAt(t - 1).flatMap((from) => tagsAt(t).map((to) => [from, to]))) {
      const move = spec.move(t, from, to);
      if (!move) continue;
      const [[x1, y1], [x2, y2]] = [place(t - 1, from), place(t, to)];
      const style = `--weight: ${move.weight.toFixed(3)}`;
      lines.push(svg("line", { x1: `${x1}%`, y1: `${y1}%`, x2: `${x2}%`, y2: `${y2}%`, style }));
      const middle = { class: classes({ move: true, level: y1 === y2 }), style: at([(x1 + x2) / 2, (y1 + y2) / 2]) };
      if (move.label) labels.push(h("span", middle, move.label));
    }
  }

  const spots = words.map((word, t) => {
    const column = tags.map((_, tag) => drawSpot(spec, t, tag, at(place(t, tag))));
    return h("div", { role: spec.onPick ? "radiogroup" : "group", "aria-label": word }, column);
  });
  const terminal = (text: string, t: number): Child => h("span", { class: "terminal", style: at(place(t, 0)) }, text);
  const heading = (word: string): Child => h("span", { style: `width: ${columnWidth}%`, title: word }, word);
  const tagName = (tag: string): Child =>
    h("span", {}, h("span", { class: "wide-only" }, tag), h("span", { class: "narrow-only" }, shortTag(tag)));
  return h(
    "div",
    { class: "trellis", role: "group", "aria-label": name, "data-name": name, style: `--rows: ${tags.length}` },
    box("words", words.map(heading)),
    box("tags", tags.map(tagName)),
    box(
      "field",
      svg("svg", { "aria-hidden": "true" }, lines),
      ends && [terminal("START", -1), terminal("END", words.length)],
      spots,
      labels,
    ),
  );
}

function drawSpot({ name, words, tags, gold, spot, onPick }: Trellis, t: number, tag: number, place: string): Child {
  const { content, weight = 0, picked = false } = spot(t, tag);
  const attributes = {
    class: classes({ spot: true, picked, strong: weight > 0.7 }),
    style: `${place}; --weight: ${weight.toFixed(3)}`,
  };
  const mark = gold?.[t] === tag && star();
  if (!onPick) return h("span", attributes, h("span", { class: "unseen" }, `${tags[tag]} `), content, mark);
  const radio = h("input", {
    type: "radio",
    name: `${name} ${t}`,
    checked: picked,
    "aria-label": `${words[t]}: ${tags[tag]}`,
    "data-key": `${t} ${tag}`,
    onchange: () => onPick(t, tag),
  });
  return h("label", attributes, radio, content, mark);
}
