// Small tables of numbers, and sums of them.
import { clsx } from "clsx";
import type { VNode } from "preact";
import { type Example, type Moves, transposed } from "../example/example.js";
import { button } from "./controls.js";
import { type Format, fixed, number, shortTag } from "./format.js";
import { box, table } from "./results.js";

/** A row and a column. */
export type Cell = [row: number, column: number];

/** A table of numbers. */
export interface Grid {
  name: string;
  /** Without them the rows have no headings. */
  rows?: readonly string[];
  columns: readonly string[];
  /** The rest of a short row is left blank. */
  values: number[][];
  format?: Format;
  /** Shades each cell by its sign and its size, fully at this size. */
  heat?: number;
  isGold?(row: number, column: number): boolean;
  /** The cells to outline. */
  isPicked?(row: number, column: number): boolean;
  /** Makes each cell a button. */
  onPick?(row: number, column: number): void;
  /** What a cell holds in place of its number. */
  content?(value: number, at: Cell): VNode;
}

/** A table's numbers and headings. */
export type Layout = Pick<Grid, "rows" | "columns" | "values">;

/** The style that shades a cell. */
export function shade(value: number, fullAt: number): string {
  const strength = Number.isFinite(value) ? Math.min(1, Math.abs(value) / fullAt) : 0;
  return `--hue: var(${value < 0 ? "--negative" : "--positive"}); --heat: ${strength.toFixed(3)}`;
}

/** Draws a table of numbers. */
export function grid(spec: Grid): VNode {
  const { name, rows, columns, values, format = fixed(3), heat, onPick } = spec;
  const heading = (scope: "row" | "col", text: string): VNode => (
    <th scope={scope} title={text}>
      {shortTag(text)}
    </th>
  );
  const cell = (...at: Cell): VNode => {
    const value = values[at[0]][at[1]];
    if (value === undefined) return <td class="blank" />;
    const picked = spec.isPicked?.(...at) ?? false;
    const look = clsx({ picked, gold: spec.isGold?.(...at), forbidden: value === -Infinity });
    const content = spec.content?.(value, at) ?? number(value, format);
    return (
      <td class={look} style={heat ? shade(value, heat) : ""}>
        {onPick ? button(content, () => onPick(...at), { "aria-pressed": picked }) : content}
      </td>
    );
  };
  const body = values.map((_, row) => (
    <tr>
      {rows && heading("row", rows[row])}
      {columns.map((_, column) => cell(row, column))}
    </tr>
  ));
  const head = [rows && <td />, columns.map((text) => heading("col", text))];
  return table("grid", head, body, name);
}

/** Tables, with an operator between each two. */
export type Equation = (Grid | string)[];

/** An operator stays with the table that follows it when the line wraps. */
export function equation(parts: Equation): VNode {
  const operator = (i: number): VNode | false => i > 0 && <span class="operator">{parts[i - 1]}</span>;
  const terms = parts.map((part, i) => typeof part !== "string" && box("term", operator(i), grid(part)));
  return box("equation", terms);
}

/** A table of `[word][tag]`, shown as a trellis is: with a row for each tag. */
export function byTag({ tags, words }: Example, byWord: number[][]): Layout {
  return { rows: tags, columns: words, values: transposed(byWord) };
}

/** A table of moves from each tag to each tag. */
export function byMove({ tags }: Example, values: number[][]): Layout {
  return { rows: tags.map((tag) => `from ${tag}`), columns: tags.map((tag) => `to ${tag}`), values };
}

/** The moves among these tags, with the start scores as one more row and the end scores as one more column. */
export function withEnds(tags: readonly string[], { transitions, start, end }: Moves): Layout {
  const cut = <Item,>(items: Item[]): Item[] => items.slice(0, tags.length);
  const values = [cut(start), ...cut(transitions).map((row, from) => [...cut(row), end[from]])];
  return { rows: ["START", ...tags], columns: [...tags, "END"], values };
}

/** Whether a path uses a cell of the table that `withEnds` lays out. */
export function movesOf(path: readonly number[], tagCount: number): (...at: Cell) => boolean {
  const rows = [0, ...path.map((tag) => tag + 1)];
  const columns = [...path, tagCount];
  return (row, column) => rows.some((from, t) => from === row && columns[t] === column);
}
