// A record's text with its entities. The names of types are drawn by the styles, so that they are no part of the text.
import { clsx } from "clsx";
import type { ComponentChildren, VNode } from "preact";
import type { Mark } from "../protocol.js";
import { types } from "./session.js";

/** A pre-label whose probability is lower is shown as doubtful. */
const DOUBTFUL_BELOW = 0.8;

/** Hues that are this far apart differ well, however many there are. */
const GOLDEN_ANGLE = 137.5;

export function isDoubtful({ confidence = 1 }: Mark): boolean {
  return confidence < DOUBTFUL_BELOW;
}

export function colourOf(type: string): string {
  return `--hue: ${250 + GOLDEN_ANGLE * types.value.findIndex(({ name }) => name === type)}`;
}

/** `draw` gives the content of each range, inside or between the entities, in order. */
export function withMarks(
  text: string,
  marks: Mark[],
  draw = (start: number, end: number): ComponentChildren => text.slice(start, end),
): ComponentChildren {
  const entity = (mark: Mark): VNode => (
    <mark class={clsx({ doubtful: isDoubtful(mark) })} style={colourOf(mark.type)} data-type={mark.type}>
      {draw(mark.start, mark.end)}
    </mark>
  );
  const parts = marks.flatMap((mark, i) => [draw(marks[i - 1]?.end ?? 0, mark.start), entity(mark)]);
  return [...parts, draw(marks.at(-1)?.end ?? 0, text.length)];
}

/** A record that is only read. */
export function markedText(text: string, marks: Mark[]): VNode {
  return (
    <p class="text" dir="auto">
      {withMarks(text, marks)}
    </p>
  );
}
