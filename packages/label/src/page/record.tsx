// The open record's text, in which the pointer selects. Each unit is an element, so no position is worked out from
// pixels, and text of either direction is selected alike.
import { clsx } from "clsx";
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { overlap, type TextRange } from "../ranges.js";
import type { Draft } from "./draft.js";
import { selection, selectRange, selectUnit, units } from "./selection.js";
import { withMarks } from "./text.js";

/** The unit that the pointer went down on, and whether it has since left that unit. */
let drag: { from: TextRange; hasMoved: boolean } | undefined;

// The button may be released anywhere.
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (drag = undefined));

/** Finds the element under the pointer. A touch event's target is always the element that was first touched. */
function elementAt({ clientX, clientY }: PointerEvent): HTMLElement | null {
  return document.elementFromPoint(clientX, clientY) as HTMLElement | null;
}

function unitAt(event: PointerEvent): TextRange | undefined {
  return units.value[Number(elementAt(event)?.dataset.unit)];
}

function press(event: PointerEvent, { marks }: Draft): void {
  if (event.button !== 0) return;
  const record = event.currentTarget as HTMLElement;
  const unit = unitAt(event);
  // The name of a type, and the spaces in an entity, belong to no unit.
  const mark = marks[[...record.querySelectorAll("mark")].indexOf(elementAt(event)?.closest("mark") as HTMLElement)];
  const isAlreadyChosen = mark && selection.value?.start === mark.start && selection.value.end === mark.end;
  if (mark && !event.shiftKey && !(unit && isAlreadyChosen)) selectRange(mark);
  else if (unit) selectUnit(unit, event.shiftKey);
  drag = unit && { from: unit, hasMoved: event.shiftKey };
}

function move(event: PointerEvent): void {
  if (event.buttons !== 1) return;
  const unit = unitAt(event);
  if (!unit) return;
  if (!drag) {
    // The drag began on a space or in the margin.
    drag = { from: unit, hasMoved: true };
    selectUnit(unit, false);
  }
  if (!drag.hasMoved && unit === drag.from) return;
  if (!drag.hasMoved) selectUnit(drag.from, false);
  drag.hasMoved = true;
  selectUnit(unit, true);
}

/** Cuts the text at each edge of a unit, an entity or the selection. The pieces are keyed by their start. */
function piecesOf({ item, marks }: Draft): Map<number, { end: number; node: VNode }> {
  const chosen = selection.value;
  const ranges = [...units.value, ...marks, ...(chosen ? [chosen] : [])];
  const edges = [...new Set([0, item.text.length, ...ranges.flatMap(({ start, end }) => [start, end])])];
  edges.sort((a, b) => a - b);
  const pieces = new Map<number, { end: number; node: VNode }>();
  let unit = 0;
  for (let i = 1; i < edges.length; i++) {
    const [start, end] = [edges[i - 1], edges[i]];
    while (units.value[unit]?.end <= start) unit++;
    const isInUnit = units.value[unit]?.start <= start;
    const node = (
      <span
        class={clsx({ selected: chosen && overlap(chosen, { start, end }) })}
        data-unit={isInUnit ? unit : undefined}
      >
        {item.text.slice(start, end)}
      </span>
    );
    pieces.set(start, { end, node });
  }
  return pieces;
}

export function RecordText({ open }: { open: Draft }): VNode {
  const pieces = piecesOf(open);
  const draw = (start: number, end: number): VNode[] => {
    const nodes = [];
    for (let piece = pieces.get(start); piece && piece.end <= end; piece = pieces.get(piece.end))
      nodes.push(piece.node);
    return nodes;
  };
  useLayoutEffect(() => {
    if (!drag) document.querySelector("#record .selected")?.scrollIntoView({ block: "nearest" });
  }, [selection.value]);
  return (
    <div
      id="record"
      class="text"
      dir="auto"
      role="application"
      aria-label="The record"
      aria-describedby="reading keys"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys work here, and a screen reader must pass them on
      tabIndex={0}
      onPointerDown={(event) => press(event, open)}
      onPointerMove={move}
    >
      {withMarks(open.item.text, open.marks, draw)}
    </div>
  );
}
