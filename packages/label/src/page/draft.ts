// A record with the corrections that have been made to it and not yet saved.
import type { Item, Mark, Pin } from "../protocol.js";
import { byStart, overlap } from "../ranges.js";

export interface Draft {
  item: Item;
  marks: Mark[];
  pins: Pin[];
  /** Whether the person has already checked all of it, so that the model must not decode it again. */
  isChecked: boolean;
  /** The draft before the latest correction. */
  previous?: Draft;
}

export function draftOf(item: Item, isChecked: boolean = item.source === "saved"): Draft {
  return { item, marks: item.marks, pins: [], isChecked };
}

/** What a new pin leaves of an older pin. An entity is removed whole, and a range without entities is trimmed. */
function remainder(old: Pin, pin: Pin, text: string): Pin[] {
  if (!overlap(old, pin)) return [old];
  if (old.type !== null) return [];
  const sides = [
    { ...old, end: pin.start },
    { ...old, start: pin.end },
  ];
  return sides.filter(({ start, end }) => text.slice(start, end).trim());
}

/** Applies a correction, which replaces the entities that it touches. */
export function withPin(draft: Draft, pin: Pin): Draft {
  const marks = draft.marks.filter((mark) => !overlap(mark, pin));
  if (pin.type !== null) marks.push({ ...pin, type: pin.type });
  const pins = [...draft.pins.flatMap((old) => remainder(old, pin, draft.item.text)), pin];
  return { ...draft, marks: marks.sort(byStart), pins: pins.sort(byStart), previous: draft };
}

export function withTypeRenamed(draft: Draft, from: string, to: string): Draft {
  const rename = <Typed extends Pin>(old: Typed): Typed => (old.type === from ? { ...old, type: to } : old);
  const previous = draft.previous && withTypeRenamed(draft.previous, from, to);
  return { ...draft, marks: draft.marks.map(rename), pins: draft.pins.map(rename), previous };
}
