// Small tables of numbers, and sums of them.
import { box, type Child, classes, h } from "./dom.js";
import { type Format, fixed, number, shortTag, signed } from "./format.js";

/** A row and a column. */
export type Cell = [row: number, column: number];

/** The frame of a table. */
export interface Axes {
  name: string;
  /** Without them the rows have no headings. */
  rows?: readonly string[];
  columns: readonly string[];
}

/** A table of numbers. */
export interface Grid extends Axes {
  /** A missing entry is left blank. */
  values: readonly (readonly (number | undefined)[])[];
  format?: Format;
  /** Shades each cell by its sign and its size, fully at this size. */
  heat?: number;
  isGold?(row: number, column: number): boolean;
  /** The cells to outline. */
  isPicked?(row: number, column: number): boolean;
  /** Makes each cell a button. */
  onPick?(row: number, column: number): void;
}

/** How every table of gradients looks. */
export const GRADIENT = { format: signed(3), heat: 1 };

/** A table with a caption and headings around the cells that `cell` makes. */
export function frame({ name, rows, columns }: Axes, height: number, cell: (...at: Cell) => Child): HTMLElement {
  const heading = (scope: string, text: string): Child => h("th", { scope, title: text }, shortTag(text));
  const head = h(
    "tr",
    {},
    rows ? h("td") : false,
    columns.map((text) => heading("col", text)),
  );
  const body = Array.from({ length: height }, (_, row) =>
    h(
      "tr",
      {},
      rows ? heading("row", rows[row]) : false,
      columns.map((_, column) => cell(row, column)),
    ),
  );
  return h(
    "table",
    { class: "grid", "data-name": name },
    h("caption", {}, name),
    h("thead", {}, head),
    h("tbody", {}, body),
  );
}

/** The style that shades a cell. */
export function shade(value: number, fullAt: number): string {
  const strength = Number.isFinite(value) ? Math.min(1, Math.abs(value) / fullAt) : 0;
  return `--hue: var(${value < 0 ? "--negative" : "--positive"}); --heat: ${strength.toFixed(3)}`;
}

/** Draws a table of numbers. */
export function grid(spec: Grid): HTMLElement {
  const { name, values, format = fixed(3), heat, onPick } = spec;
  return frame(spec, values.length, (row, column) => {
    const value = values[row][column];
    if (value === undefined) return h("td", { class: "blank" });
    const picked = spec.isPicked?.(row, column) ?? false;
    const content = number(value, format);
    const pick = { "aria-pressed": String(picked), "data-key": `${name} ${row} ${column}` };
    return h(
      "td",
      {
        class: classes({ picked, gold: spec.isGold?.(row, column), forbidden: value === -Infinity }),
        style: heat && shade(value, heat),
      },
      onPick ? h("button", { type: "button", ...pick, onclick: () => onPick(row, column) }, content) : content,
    );
  });
}

/** Tables with operators between them. An operator stays with the table that follows it when the line wraps. */
export function equation(first: Grid, ...rest: [operator: string, table: Grid][]): HTMLElement {
  const terms = rest.map(([operator, table]) => box("term", h("span", { class: "operator" }, operator), grid(table)));
  return box("equation", box("term", grid(first)), terms);
}

/** The headings of a table of moves between numbered tags. */
export function moveAxes(tagCount: number): Pick<Axes, "rows" | "columns"> {
  const numbered = (word: string): string[] => Array.from({ length: tagCount }, (_, tag) => `${word} ${tag}`);
  return { rows: numbered("from"), columns: numbered("to") };
}

/** The transitions with the start scores as one more row and the end scores as one more column. */
export function withEnds(
  tags: readonly string[],
  { transitions, start, end }: { transitions: number[][]; start: number[]; end: number[] },
): Pick<Grid, "rows" | "columns" | "values"> {
  return {
    rows: ["START", ...tags],
    columns: [...tags, "END"],
    values: [start, ...transitions.map((row, from) => [...row, end[from]])],
  };
}

/** Whether a path uses a cell of the table that `withEnds` lays out. */
export function movesOf(path: readonly number[], tagCount: number): (...at: Cell) => boolean {
  const rows = [0, ...path.map((tag) => tag + 1)];
  const columns = [...path, tagCount];
  return (row, column) => rows.some((from, t) => from === row && columns[t] === column);
}
