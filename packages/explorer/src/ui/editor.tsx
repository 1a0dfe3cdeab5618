// Where the reader edits an example: its words, and its scores by typing or with the arrow keys.
import { type Signal, signal } from "@preact/signals";
import type { VNode } from "preact";
import { type Example, LARGEST_SCORE, LONGEST_WORD, splitWords } from "../example/example.js";
import { textField, UNRESTORED } from "./controls.js";
import { clip, readNumber } from "./format.js";
import { byMove, byTag, type Cell, type Grid, grid, withEnds } from "./grid.js";
import { box, problem } from "./results.js";

const TENTHS_BY_KEY: Record<string, number> = { ArrowUp: 1, ArrowDown: -1 };
const LONGEST_QUOTE = 8;

/** What the reader is typing, which may not be a value yet. It holds until the example next changes. */
interface Draft {
  example: Example;
  text: string;
}

interface ScoreDraft extends Draft {
  field: string;
  /** The score before the typing began. It comes back when "15" goes on to "150". */
  before: number;
  /** Once the reader has left the field it shows its score again, and only a complaint remains. */
  isLeft: boolean;
}

const scoreDraft = signal<ScoreDraft>();
const wordsDraft = signal<Draft>();

const isScore = (text: string): boolean => Math.abs(readNumber(text)) <= LARGEST_SCORE;

function moved(score: number, tenths: number): number {
  return Math.max(-LARGEST_SCORE, Math.min(LARGEST_SCORE, Number((score + tenths / 10).toFixed(6))));
}

/** A table of inputs. `write` puts a cell's new value into a copy of the example. */
function editor(edited: Signal<Example>, table: Grid, write: (copy: Example, at: Cell, value: number) => void): VNode {
  const content = (score: number, at: Cell): VNode => {
    // Two columns may be headed by the same word.
    const field = `${table.name} ${at}`;
    const ownDraft = (): ScoreDraft | undefined => {
      const draft = scoreDraft.value;
      return draft?.example === edited.value && draft.field === field && !draft.isLeft ? draft : undefined;
    };
    const set = (value: number): void => {
      const copy = structuredClone(edited.value);
      write(copy, at, value);
      edited.value = copy;
    };
    const type = (text: string): void => {
      const before = ownDraft()?.before ?? score;
      const value = isScore(text) ? readNumber(text) : before;
      if (value !== score) set(value);
      scoreDraft.value = { example: edited.value, text, field, before, isLeft: false };
    };
    const leave = (): void => {
      const draft = ownDraft();
      if (draft) scoreDraft.value = { ...draft, isLeft: true };
    };
    const press = (event: KeyboardEvent): void => {
      if (event.key === "Enter") leave();
      if (!(event.key in TENTHS_BY_KEY)) return;
      event.preventDefault();
      set(moved(score, TENTHS_BY_KEY[event.key]));
    };
    // Not type="number", which changes under the wheel and drops the characters that it does not know.
    return (
      <input
        type="text"
        role="spinbutton"
        {...UNRESTORED}
        aria-label={`${table.name}: ${table.rows?.[at[0]]}, ${table.columns[at[1]]}`}
        aria-valuenow={score}
        aria-valuemin={-LARGEST_SCORE}
        aria-valuemax={LARGEST_SCORE}
        value={ownDraft()?.text ?? String(score)}
        onInput={(event) => type(event.currentTarget.value)}
        onBlur={leave}
        onKeyDown={press}
      />
    );
  };
  const draft = scoreDraft.value;
  const isHere = draft?.example === edited.value && draft.field.startsWith(table.name);
  // The styles keep room for the complaint, so that nothing moves under a click as it comes or goes.
  return box("editor", grid({ ...table, heat: 4, content }), problem(isHere && complaintAbout(draft)));
}

function complaintAbout({ text, isLeft }: ScoreDraft): string | false {
  const isOnlyBegun = !isLeft && isScore(`${text}0`);
  if (isScore(text) || isOnlyBegun) return false;
  return `Keep a score between −${LARGEST_SCORE} and ${LARGEST_SCORE}. “${clip(text, LONGEST_QUOTE)}” was not used.`;
}

/** The emissions, with a row for each tag. */
export function emissionsEditor(edited: Signal<Example>, isPicked?: Grid["isPicked"]): VNode {
  const table = { name: "emissions", ...byTag(edited.value, edited.value.emissions), isPicked };
  return editor(edited, table, ({ emissions }, [tag, t], value) => (emissions[t][tag] = value));
}

/** The transitions alone. */
export function transitionsEditor(edited: Signal<Example>): VNode {
  const table = { name: "transitions", ...byMove(edited.value, edited.value.transitions) };
  return editor(edited, table, ({ transitions }, [from, to], value) => (transitions[from][to] = value));
}

/** The transitions with a START row and an END column. */
export function movesEditor(edited: Signal<Example>, isPicked: Grid["isPicked"]): VNode {
  const table = { name: "transitions, from row to column", ...withEnds(edited.value.tags, edited.value), isPicked };
  return editor(edited, table, ({ transitions, start, end }, [row, to], value) => {
    if (row === 0) start[to] = value;
    else if (to === end.length) end[row - 1] = value;
    else transitions[row - 1][to] = value;
  });
}

/** The words, as one line of text. */
export function wordsEditor(edited: Signal<Example>): VNode[] {
  const { length } = edited.value.words;
  const value = wordsDraft.value?.example === edited.value ? wordsDraft.value.text : edited.value.words.join(" ");
  const input = textField("Words", { value, spellcheck: false }, (text) => {
    const words = splitWords(text, length);
    if (words) edited.value = { ...edited.value, words };
    wordsDraft.value = { example: edited.value, text };
  });
  const advice = `Give ${length} words, of at most ${LONGEST_WORD} characters each.`;
  return [input, problem(!splitWords(value, length) && advice)];
}
