// The shapes that the guide's pictures are made of. Values are blue and gradients orange, and no meaning rests on that.
const STYLE = `
svg { --paper: #fff; --ink: #1f2328; --faint: #59636e; --rule: #b6bfc9; --blue: #0550ae; --orange: #a84300; --tint: #dcecff; }
@media (prefers-color-scheme: dark) {
  svg { --paper: #151b23; --ink: #e6edf3; --faint: #a3adb8; --rule: #4d5763; --blue: #79c0ff; --orange: #ffa657; --tint: #1c3557; }
}
* { --pen: var(--ink); }
.faint { --pen: var(--faint); } .value { --pen: var(--blue); } .gradient { --pen: var(--orange); } .rule { --pen: var(--rule); }
text { font: 15px system-ui, sans-serif; fill: var(--pen); text-anchor: middle; dominant-baseline: central; }
.small { font-size: 13px; } .big { font-size: 22px; } .bold { font-weight: 600; }
.left { text-anchor: start; } .right { text-anchor: end; }
rect { fill: var(--paper); stroke: var(--pen); } rect.marked { fill: var(--tint); stroke: var(--blue); stroke-width: 2; }
rect.bare { stroke: none; } rect.around { fill: none; stroke-width: 2; stroke-dasharray: 6 4; }
path { fill: none; stroke: var(--pen); } path.head { fill: var(--pen); stroke: none; }`;

const short = (number) => Math.round(number * 10) / 10;

/** A number as print has it, with a real minus sign. */
export const figure = (value, digits = 3) =>
  String(digits === null ? value : value.toFixed(digits))
    .replace("-", "−")
    .replace("Infinity", "∞");

export const text = (x, y, words, style = "") =>
  `<text x="${short(x)}" y="${short(y)}" class="${style}">${words}</text>`;

/** Like every shape here, it is placed by its centre. */
export const box = (x, y, width, height, style = "faint", radius = 8) =>
  `<rect x="${short(x - width / 2)}" y="${short(y - height / 2)}" width="${short(width)}" height="${height}" rx="${radius}" class="${style}"/>`;

/** Text that hides the line behind it. */
export const tag = (x, y, words, style) => [box(x, y, words.length * 9 + 8, 20, "bare"), text(x, y, words, style)];

export const line = (points, style = "faint", width = 1.5) =>
  `<path d="M${points.map((point) => point.map(short)).join(" ")}" class="${style}" stroke-width="${short(width)}"/>`;

export function arrow(points, style = "faint", width = 1.5) {
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const angle = Math.atan2(y - fromY, x - fromX);
  const size = 8 + width;
  const behind = (turn, far) => [x - far * Math.cos(angle + turn), y - far * Math.sin(angle + turn)];
  const head = [[x, y], behind(0.5, size), behind(-0.5, size)];
  return [line([...points.slice(0, -1), behind(0, size * 0.8)], style, width), line(head, `${style} head`)];
}

/** A table whose first cell is centred on x and y. */
export function grid(x, y, rows, { title, left = [], top = [], style = "value", digits = 3, width = 62, marked } = {}) {
  const cells = rows.map((row, i) =>
    row.map((value, j) => [
      box(x + j * width, y + i * 32, width, 32, "rule", 0),
      marked?.(i, j) ? box(x + j * width, y + i * 32, width - 4, 28, "marked", 4) : [],
      text(x + j * width, y + i * 32, figure(value, digits), style),
    ]),
  );
  return [
    cells,
    title ? text(x + ((rows[0].length - 1) * width) / 2, y - (top.length > 0 ? 52 : 32), title) : [],
    left.map((name, i) => text(x - width / 2 - 8, y + i * 32, name, "small faint right")),
    top.map((name, j) => text(x + j * width, y - 28, name, "small faint")),
  ];
}

/** It brings its own background, so it can be read on a page of any colour. */
export function picture(title, height, shapes) {
  const opening = `<svg xmlns="http://www.w3.org/2000/svg" width="780" height="${height}" viewBox="0 0 780 ${height}">`;
  const parts = [`<title>${title}</title>`, `<style>${STYLE}\n</style>`, box(390, height / 2, 779, height - 1, "rule")];
  return `${[opening, ...parts, ...shapes.flat(Infinity), "</svg>"].join("\n")}\n`;
}
