// Reads brat's standoff format (https://brat.nlplab.org/standoff.html): an .ann file of offsets into a .txt file.

import { quote } from "../../errors.js";
import { decodeText } from "../../text/decode.js";
import { toStringIndices } from "../../text/offsets.js";
import { CODE_POINTS, type Mark } from "../counting.js";
import { type Draft, numbered } from "../draft.js";
import { addMarkedTexts } from "../marks.js";

const ENTITY = /^ *T\S*[ \t]+(\S[^\t]{0,99}?)[ \t]{1,9}(\d+[ \t]\d+(?:; ?\d+ \d+){0,999})(?:[ \t]+(.*))?$/s;
/** Relations, events, attributes, modifiers, normalisations, notes and equivalences. */
const OTHER = /^([REAMN]\d\S*|#\S*|\*)[ \t]/;

type Slice = (start: number, end: number) => string;

export function looksLikeBrat(start: string, draft: Draft): boolean {
  return draft.options.text !== undefined || /^T\d+\t\S+ \d+ \d+[;\t]/m.test(start);
}

/** Adds the text with its entities to `draft`, and says what was read. */
export function readBrat(annotations: string, draft: Draft): string {
  const text = textOf(draft);
  const toIndex = toStringIndices(text);
  const slice: Slice = (start, end) => text.slice(toIndex(start) ?? text.length, toIndex(end));
  const marks: Mark[] = [];
  for (const { content, line } of draft.each(numbered(annotations))) {
    const [, type, places, quoted] = ENTITY.exec(content) ?? [];
    const last = marks.at(-1);
    if (type !== undefined) {
      const parts = partsOf(places, slice);
      if (parts.length > 1)
        draft.lose(
          "this entity has a gap, which a tagger cannot mark",
          "each part of an entity with gaps is an entity",
        );
      for (const part of parts)
        marks.push({ type, line, ...part, ...(!places.includes(";") && { quoted: quoted?.trim() || undefined }) });
    } else if (OTHER.test(content)) {
      draft.warn("relations, events, attributes and notes were skipped");
    } else if (last && slice(last.start, last.end).split(/\r?\n/).includes(content, 1)) {
      last.quoted = undefined; // Scripts write an entity's text with its line breaks.
    } else if (content.trim() !== "") {
      draft.fail(`expected an id, a tab, a type and two offsets, as in "T1\\tPER 0 4", not ${quote(content)}`);
    }
  }

  // brat counts a byte-order mark as a character, but an editor may have added the mark since.
  const fitting = (shift: number): number =>
    marks.filter(({ start, end, quoted }) => slice(start + shift, end + shift) === quoted).length;
  const shift = fitting(-1) > fitting(0) && startsWithMark(draft.options.text) ? -1 : 0;
  const shifted = marks.map((mark) => ({ ...mark, start: Math.max(0, mark.start + shift), end: mark.end + shift }));
  addMarkedTexts([{ text, marks: shifted }], draft, CODE_POINTS);
  return "entities in the T lines";
}

function textOf(draft: Draft): string {
  const { text, file, encoding } = draft.options;
  if (text === undefined) draft.fail("these are brat's annotations, which need the .txt file of the same name");
  if (typeof text === "string") return text.replace(/^\uFEFF/, "");
  const options = { file: file?.replace(/\.ann$/, ".txt"), encoding };
  return decodeText(text, options);
}

function startsWithMark(text: string | Uint8Array = ""): boolean {
  return text[0] === "\uFEFF" || (text[0] === 0xef && text[1] === 0xbb && text[2] === 0xbf);
}

/** The stretches in `0 4;10 15`. brat also divides an entity at a line break, so what only space divides is joined. */
function partsOf(places: string, slice: Slice): { start: number; end: number }[] {
  const parts: { start: number; end: number }[] = [];
  const given = places.split(";").map((place) => place.trim().split(/\s/).map(Number));
  for (const [start, end] of given.sort((a, b) => a[0] - b[0])) {
    const last = parts.at(-1);
    if (last && slice(last.end, start).trim() === "") last.end = Math.max(last.end, end);
    else parts.push({ start, end });
  }
  return parts;
}
