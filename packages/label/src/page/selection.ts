// The selected part of the open record. It is made of whole tokens, or of whole characters as a reader sees them.
import { computed, effect, signal } from "@preact/signals";
import { overlap, type TextRange } from "../ranges.js";
import { draft } from "./session.js";

export const isByCharacter = signal(false);

/** Where the selection began, and the end of it that moves. */
const ends = signal<{ anchor: TextRange; focus: TextRange } | undefined>(undefined);

export const selection = computed((): TextRange | undefined => {
  if (!ends.value) return undefined;
  const { anchor, focus } = ends.value;
  return { start: Math.min(anchor.start, focus.start), end: Math.max(anchor.end, focus.end) };
});

const item = computed(() => draft.value?.item);
const itemId = computed(() => item.value?.id);

/** The units that a selection is made of: the record's tokens, or its characters. */
export const units = computed((): TextRange[] => {
  if (!item.value) return [];
  if (!isByCharacter.value) return item.value.tokens.map(([start, end]) => ({ start, end }));
  const characters = [...new Intl.Segmenter().segment(item.value.text)].filter(({ segment }) => segment.trim());
  return characters.map(({ index, segment }) => ({ start: index, end: index + segment.length }));
});

export function clearSelection(): void {
  ends.value = undefined;
}

// Reading `itemId` makes this run whenever another record is opened.
effect(() => {
  itemId.value;
  clearSelection();
});

/** Selects a unit, or moves the selection's free end to it. */
export function selectUnit(unit: TextRange, isExtending: boolean): void {
  ends.value = { anchor: (isExtending && ends.value?.anchor) || unit, focus: unit };
}

/** Selects exactly this range, even if its edges are inside tokens. */
export function selectRange({ start, end }: TextRange): void {
  const inside = units.value.filter((unit) => overlap(unit, { start, end }));
  ends.value = {
    anchor: { start, end: Math.min(end, inside[0]?.end ?? end) },
    focus: { start: Math.max(start, inside.at(-1)?.start ?? start), end },
  };
}

/** Changes between tokens and characters. The selection stays, and its ends become units of the new kind. */
export function toggleCharacters(): void {
  isByCharacter.value = !isByCharacter.value;
  if (selection.value) selectRange(selection.value);
}

function neighbour(ranges: TextRange[], from: TextRange | undefined, isForward: boolean): TextRange | undefined {
  if (isForward) return ranges.find(({ end }) => !from || end > from.end);
  return ranges.findLast(({ start }) => !from || start < from.start);
}

/** Goes to the next or the previous unit, in reading order. */
export function step(isForward: boolean, isExtending: boolean): void {
  const unit = neighbour(units.value, isExtending ? ends.value?.focus : selection.value, isForward);
  if (unit) selectUnit(unit, isExtending);
}

/** Goes to the first or the last unit. */
export function jump(isForward: boolean, isExtending: boolean): void {
  const unit = units.value.at(isForward ? -1 : 0);
  if (unit) selectUnit(unit, isExtending);
}

/** Selects the next or the previous entity, and goes round at the record's end. */
export function stepEntity(isForward: boolean): void {
  const marks = draft.value?.marks ?? [];
  const mark = neighbour(marks, selection.value, isForward) ?? neighbour(marks, undefined, isForward);
  if (mark) selectRange(mark);
}
