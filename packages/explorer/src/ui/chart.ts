// A line chart. Lines differ in their dashes as well as their colour.
import { box, type Child, h, svg } from "./dom.js";
import { type Format, short } from "./format.js";

/** A place in a chart's own units. */
export type Point = [x: number, y: number];

/** One line. */
export interface Series {
  name: string;
  points: Point[];
  look: "main" | "dashed" | "faint";
  /** The points to mark with a dot. */
  dots?: Point[];
}

/** One side of a chart. */
export interface Axis {
  name: string;
  from: number;
  to: number;
  format?: Format;
}

/** A few round numbers on an axis. */
function ticks({ from, to }: Axis): number[] {
  const rough = (to - from) / 5;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const gap = unit * ([1, 2, 5].find((multiple) => multiple * unit >= rough * 0.999) ?? 10);
  const first = Math.ceil(from / gap);
  return Array.from({ length: Math.floor(to / gap + 1e-9) - first + 1 }, (_, i) => (first + i) * gap);
}

/** Draws a chart. What lies outside the axes is cut off. */
export function chart(x: Axis, y: Axis, series: Series[]): HTMLElement {
  const across = (value: number): number => (100 * (value - x.from)) / (x.to - x.from);
  const down = (value: number): number => (100 * (y.to - value)) / (y.to - y.from);
  const label = (axis: Axis, value: number, side: string, style: string): Child =>
    h("span", { class: side, style }, (axis.format ?? short)(value));

  const rules = ticks(y).map((value) => svg("path", { class: "rule", d: `M0 ${down(value)}H100` }));
  const lines = series.map(({ points, look }) =>
    svg("polyline", { class: look, points: points.map(([a, b]) => `${across(a)},${down(b)}`).join(" ") }),
  );
  const dots = series.flatMap(({ dots = [], look }) =>
    dots.map(([a, b]) => h("span", { class: `dot ${look}`, style: `left: ${across(a)}%; top: ${down(b)}%` })),
  );
  const plot = h(
    "div",
    { class: "plot", role: "img", "aria-label": `A chart of ${y.name} against ${x.name}` },
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, rules, lines),
    ticks(x).map((value) => label(x, value, "below", `left: ${across(value)}%`)),
    ticks(y).map((value) => label(y, value, "beside", `top: ${down(value)}%`)),
    dots,
  );
  const legend = series.map(({ name, look }) => h("span", { class: look }, name));
  return box("chart", box("title", y.name), plot, box("axis", x.name), series.length > 1 && box("legend", legend));
}
