// Tables in which the reader edits an example's scores, by typing, with the arrow keys or by dragging.
import { type Example, LARGEST_SCORE, transposed } from "../example/example.js";
import type { Store } from "../example/store.js";
import { box, h } from "./dom.js";
import { type Cell, frame, type Grid, moveAxes, shade, withEnds } from "./grid.js";

const PIXELS_PER_TENTH = 5;

/** An editable table. Its inputs are never made anew, so that typing is not interrupted. */
export interface Editor {
  element: HTMLElement;
  /** Outlines some cells, and no others. */
  outline(isPicked: (...at: Cell) => boolean): void;
}

function dragToChange(input: HTMLInputElement, write: (value: number) => void): void {
  input.addEventListener("pointerdown", (down) => {
    // A finger that moves is scrolling.
    if (down.pointerType === "touch" || down.button !== 0) return;
    const before = input.valueAsNumber || 0;
    input.setPointerCapture(down.pointerId);
    input.onpointermove = ({ clientX }): void => {
      const tenths = Math.trunc((clientX - down.clientX) / PIXELS_PER_TENTH);
      const value = Math.max(-LARGEST_SCORE, Math.min(LARGEST_SCORE, Number((before + tenths / 10).toFixed(6))));
      if (value === input.valueAsNumber) return;
      input.valueAsNumber = value;
      write(value);
    };
  });
  input.addEventListener("lostpointercapture", () => {
    input.onpointermove = null;
  });
}

function editor(
  store: Store,
  read: (example: Example) => Grid,
  write: (example: Example, at: Cell, value: number) => void,
): Editor {
  const cells: { at: Cell; input: HTMLInputElement; cell: HTMLElement }[] = [];
  const problem = h("p", { class: "problem", role: "alert" });
  const first = read(store.example);
  const table = frame(first, first.values.length, (...at) => {
    if (first.values[at[0]][at[1]] === undefined) return h("td", { class: "blank" });
    const input = h("input", { type: "number", step: 0.1, min: -LARGEST_SCORE, max: LARGEST_SCORE });
    const set = (value: number): void => store.edit((example) => write(example, at, value));
    input.addEventListener("input", () => {
      const isTooLarge = Math.abs(input.valueAsNumber) > LARGEST_SCORE;
      problem.textContent = isTooLarge ? `Keep a score between −${LARGEST_SCORE} and ${LARGEST_SCORE}.` : "";
      if (!isTooLarge && !Number.isNaN(input.valueAsNumber)) set(input.valueAsNumber);
    });
    input.addEventListener("blur", show);
    dragToChange(input, set);
    const cell = h("td", {}, input);
    cells.push({ at, input, cell });
    return cell;
  });

  function show(): void {
    const { name, rows = [], columns, values } = read(store.example);
    table.querySelectorAll("thead th").forEach((heading, column) => {
      if (heading.getAttribute("title") === columns[column]) return;
      heading.setAttribute("title", columns[column]);
      heading.textContent = columns[column];
    });
    for (const { at, input, cell } of cells) {
      const value = values[at[0]][at[1]] ?? 0;
      if (input.valueAsNumber !== value) input.valueAsNumber = value;
      input.setAttribute("aria-label", `${name}: ${rows[at[0]]}, ${columns[at[1]]}`);
      cell.setAttribute("style", shade(value, 4));
    }
    problem.textContent = "";
  }
  store.watch(show);

  const outline = (isPicked: (...at: Cell) => boolean): void => {
    for (const { at, cell } of cells) cell.classList.toggle("picked", isPicked(...at));
  };
  return { element: box("editor", table, problem), outline };
}

/** The emissions, with a row for each tag. */
export function emissionsEditor(store: Store): Editor {
  return editor(
    store,
    ({ tags, words, emissions }) => ({ name: "emissions", rows: tags, columns: words, values: transposed(emissions) }),
    ({ emissions }, [tag, t], value) => {
      emissions[t][tag] = value;
    },
  );
}

/** The transitions alone. */
export function transitionsEditor(store: Store): Editor {
  return editor(
    store,
    ({ tags, transitions }) => ({ name: "transitions", ...moveAxes(tags.length), values: transitions }),
    ({ transitions }, [from, to], value) => {
      transitions[from][to] = value;
    },
  );
}

/** The transitions with a START row and an END column. */
export function movesEditor(store: Store): Editor {
  return editor(
    store,
    (example) => ({ name: "transitions, from row to column", ...withEnds(example.tags, example) }),
    ({ transitions, start, end }, [row, to], value) => {
      if (row === 0) start[to] = value;
      else if (to === end.length) end[row - 1] = value;
      else transitions[row - 1][to] = value;
    },
  );
}
