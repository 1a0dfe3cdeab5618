// The page of `train --report`: the curves of a run, and the transitions that it learned.
import type { EpochReport, Tagger } from "@backtag/toolkit";
import { max, nice, ticks } from "d3-array";
import { escapeHtml, pageHead } from "../io/html.js";

const STYLE = `h1 { overflow-wrap: anywhere; }
.curves { display: flex; flex-wrap: wrap; gap: 0 2rem; }
.curves section { flex: 1 1 20rem; max-width: 34rem; }
svg { font-size: 12px; fill: currentColor; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3em 0.6em; text-align: right; white-space: nowrap; }
.heat td { text-align: center; border: 1px solid #8883; padding: 0.4em; }
.heat thead th { writing-mode: vertical-rl; text-align: end; }
summary { margin-top: 1.5rem; font-weight: 700; cursor: pointer; }`;

/** The plot's edges within its picture. */
const PLOT = { left: 44, right: 430, top: 12, bottom: 210 };
/** A heat map of more tags than this is too large to read, or to draw. */
const MOST_TAGS = 101;

export function formatReport(corpus: string, tagger: Tagger, history: EpochReport[]): string {
  const { bestEpoch } = history[history.length - 1];
  const { devF1 } = history[bestEpoch - 1];
  const title = `${tagger.settings.model} on ${corpus}`;
  const score = devF1 === null ? ". There was no dev set" : `, whose dev F1 is ${devF1.toFixed(2)}`;
  const losses = history.map(({ loss }) => loss);
  const scores = history.flatMap(({ devF1 }) => devF1 ?? []);
  const epochRows = history.map(({ epoch, loss, devF1, seconds }) => [
    epoch,
    loss.toFixed(3),
    devF1?.toFixed(2) ?? "",
    seconds.toFixed(2),
  ]);
  return `${pageHead(title, STYLE)}<h1>${escapeHtml(title)}</h1>
<p>The model has the weights of epoch ${bestEpoch} of ${history.length}${score}.</p>
<div class="curves">
${curve("Training loss of a sentence", losses, bestEpoch)}
${scores.length > 0 ? curve("Dev F1", scores, bestEpoch) : ""}
</div>
<h2>Transitions</h2>
${heatMap(tagger)}
${details("Epochs", [["epoch", "loss", "dev F1", "seconds"], ...epochRows])}
${details("Settings", Object.entries(tagger.settings))}
`;
}

function curve(title: string, values: number[], kept: number): string {
  const { left, right, top, bottom } = PLOT;
  const levels = ticks(...nice(0, max(values) || 1, 5), 5);
  const x = (epoch: number): string => (left + ((right - left) * epoch) / values.length).toFixed(1);
  const y = (value: number): string => (bottom - ((bottom - top) * value) / levels[levels.length - 1]).toFixed(1);
  const grid = levels.map(
    (level) => `<path d="M${left} ${y(level)}H${right}" stroke="#8884"/>
<text x="${left - 6}" y="${y(level)}" dy="4" text-anchor="end">${level}</text>`,
  );
  const epochs = ticks(0, values.length, 5)
    .filter(Number.isInteger)
    .map((epoch) => `<text x="${x(epoch)}" y="${bottom + 18}" text-anchor="middle">${epoch}</text>`);
  const points = values.map((value, i) => `${x(i + 1)},${y(value)}`).join(" ");
  return `<section><h2>${title}</h2><svg viewBox="0 0 444 250" role="img" aria-label="${title}, by epoch">
${grid.join("")}${epochs.join("")}
<text x="${(left + right) / 2}" y="${bottom + 36}" text-anchor="middle">epoch (the dot is the one kept)</text>
<polyline points="${points}" fill="none" stroke="#2f7de1" stroke-width="2"/>
<circle cx="${x(kept)}" cy="${y(values[kept - 1])}" r="5" fill="#e1702f"/></svg></section>`;
}

function heatMap(tagger: Tagger): string {
  const { crf } = tagger.decoder();
  const tags = crf.tags.slice(0, MOST_TAGS).map(escapeHtml);
  const table = crf.toTable();
  const scores = tags.map((_, from) => table[from].slice(0, tags.length));
  const most = max(scores.flat().filter(Number.isFinite), Math.abs);
  const cell = (score: number): string => {
    if (score === -Infinity) return "<td></td>";
    const strength = ((0.75 * Math.abs(score)) / (most || 1)).toFixed(2);
    return `<td style="background: rgb(${score > 0 ? "47 125 225" : "225 112 47"} / ${strength})">${score.toFixed(2)}</td>`;
  };
  const rows = scores.map((row, from) => `<tr><th>${tags[from]}</th>${row.map(cell).join("")}</tr>`);
  const part = tags.length < crf.tags.length ? ` These are the first ${tags.length} of ${crf.tags.length} tags.` : "";
  return `<p>The score of a move from the row's tag to the column's. Blue is liked, orange is disliked, and the BIOES rules
forbid the empty cells.${part}</p>
<div class="wide"><table class="heat"><thead><tr><th></th>${tags.map((tag) => `<th>${tag}</th>`).join("")}</tr></thead>
${rows.join("\n")}</table></div>`;
}

function details(title: string, rows: unknown[][]): string {
  const line = (row: unknown[]): string =>
    `<tr>${row.map((cell) => `<td>${escapeHtml(String(cell))}</td>`).join("")}</tr>`;
  return `<details><summary>${title}</summary><table>${rows.map(line).join("\n")}</table></details>`;
}
