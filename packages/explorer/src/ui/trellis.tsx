// A trellis: a box for each tag of each word, and an arrow for each move between them.
import { clsx } from "clsx";
import type { VNode } from "preact";
import type { Point } from "./chart.js";
import { UNRESTORED } from "./controls.js";
import { type Format, number, shortTag, star } from "./format.js";
import { span } from "./results.js";

/** What to draw. */
export interface Trellis {
  name: string;
  words: readonly string[];
  tags: readonly string[];
  gold?: readonly number[];
  /** The number at a tag of a word, if it is known yet. */
  value(t: number, tag: number): number | undefined;
  format?: Format;
  /** How strongly that box is filled, from 0 to 1: by default, its number. */
  weight?(t: number, tag: number): number;
  /** How thick the move into word `t` is, from 0 to 1, or null to draw none. */
  move(t: number, from: number, to: number): number | null;
  /** Adds the moves from START and to END, and writes this on each move that has any thickness. */
  label?(t: number): string;
  /** Makes each word's boxes a group of radio buttons, of which the filled one is chosen. */
  onPick?(t: number, tag: number): void;
}

/** Draws a trellis. Places are percentages, so it fits any width and its text keeps its size. */
export function trellis(spec: Trellis): VNode {
  const { name, words, tags, label } = spec;
  const ends = label !== undefined;
  const margin = ends ? 0.4 : 0;
  const columnWidth = 100 / (words.length + 2 * margin);
  const place = (t: number, tag: number): Point => {
    if (t < 0 || t === words.length) return [t < 0 ? 1 : 99, 50];
    return [(t + 0.5 + margin) * columnWidth, (100 * (tag + 0.5)) / tags.length];
  };
  const at = ([x, y]: Point): string => `left: ${x}%; top: ${y}%`;

  const arrows: VNode[] = [];
  const labels: VNode[] = [];
  const tagsAt = (t: number): number[] => (t in words ? [...tags.keys()] : ends ? [0] : []);
  for (let t = 0; t <= words.length; t++) {
    for (const [from, to] of tagsAt(t - 1).flatMap((from) => tagsAt(t).map((to) => [from, to]))) {
      const weight = spec.move(t, from, to);
      if (weight === null) continue;
      const [[x1, y1], [x2, y2]] = [place(t - 1, from), place(t, to)];
      const style = `--weight: ${weight.toFixed(3)}`;
      const look = clsx({ headed: t in words && (weight > 0.05 || tags.length === 2) });
      arrows.push(<line class={look} x1={`${x1}%`} y1={`${y1}%`} x2={`${x2}%`} y2={`${y2}%`} style={style} />);
      const middle = at([(x1 + x2) / 2, (y1 + y2) / 2]);
      // Such a label is level with a row of boxes, and on a narrow screen it has to step aside.
      const level = Math.round(((y2 - y1) * tags.length) / 100) % 2 === 0;
      if (label && weight > 0) labels.push(span(clsx("move", { level }), middle, label(t)));
    }
  }

  const boxes = words.map((word, t) => {
    const group = { role: spec.onPick ? "radiogroup" : "group", "aria-label": word } as const;
    return <div {...group}>{tags.map((_, tag) => drawBox(spec, t, tag, at(place(t, tag))))}</div>;
  });
  const heading = (word: string): VNode => (
    <span style={`width: ${columnWidth}%`} title={word}>
      {word}
    </span>
  );
  const tagName = (tag: string): VNode => (
    <span>
      <span class="wide-only">{tag}</span>
      <span class="narrow-only">{shortTag(tag)}</span>
    </span>
  );
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for forms, and most trellises are only pictures
    <div class="trellis" role="group" aria-label={name} data-name={name} style={`--rows: ${tags.length}`}>
      <div class="words">{words.map(heading)}</div>
      <div class="tags">{tags.map(tagName)}</div>
      <div class="field">
        <svg aria-hidden="true">{arrows}</svg>
        {ends && span("terminal", at(place(-1, 0)), "START")}
        {ends && span("terminal", at(place(words.length, 0)), "END")}
        {boxes}
        {labels}
      </div>
    </div>
  );
}

function drawBox(spec: Trellis, t: number, tag: number, place: string): VNode {
  const { name, words, tags, gold, onPick } = spec;
  const value = spec.value(t, tag);
  const weight = spec.weight?.(t, tag) ?? value ?? 0;
  const picked = onPick !== undefined && weight === 1;
  const Element = onPick ? "label" : "span";
  const radio = { name: `${name} ${t}`, checked: picked, "aria-label": `${words[t]}: ${tags[tag]}` };
  return (
    <Element class={clsx("box", { picked, strong: weight > 0.7 })} style={`${place}; --weight: ${weight.toFixed(3)}`}>
      {onPick ? (
        <input type="radio" {...UNRESTORED} {...radio} onChange={() => onPick(t, tag)} />
      ) : (
        <span class="unseen">{tags[tag]} </span>
      )}
      {value === undefined ? "?" : number(value, spec.format)}
      {gold?.[t] === tag && star()}
    </Element>
  );
}
