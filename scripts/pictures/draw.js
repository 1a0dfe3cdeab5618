// Draws the guide's pictures of the CRF into docs/images/, or into the folder given. Their numbers come from the
// packages, so build first. The other pictures there are plain diagrams: edit them directly.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { add, grad, logsumexp, max, softmax, tensor, unsqueeze, unstack } from "backtag/autograd";
import { Crf } from "backtag/crf";
import { arrow, box, figure, grid, line, picture, tag, text } from "./svg.js";

const example = JSON.parse(readFileSync(new URL("../../examples/data/three-words.json", import.meta.url), "utf8"));
const options = { dtype: "float64", requiresGrad: true };
const emissions = tensor(example.emissions, options);
const transitions = tensor(example.transitions, options);
const { words, tags } = example;
const [FROM, TO] = ["from", "to"].map((word) => tags.map((name) => `${word} ${name[0]}`));

/** The worked example. `nodes` are each word's `previous`; `edges` each step's `scores`, then the way into the total. */
function run(merge) {
  const [first, ...rest] = unstack(emissions);
  const [nodes, edges] = [[first], []];
  for (const obs of rest) {
    edges.push(add(add(unsqueeze(nodes.at(-1), 1), unsqueeze(obs, 0)), transitions));
    nodes.push(merge(edges.at(-1), 0));
  }
  edges.push(unsqueeze(nodes.at(-1), 1));
  const total = merge(edges.at(-1), 0);
  const arrays = (tensors) => tensors.map((x) => x.toArray());
  return {
    values: { nodes: arrays([...nodes, total]), edges: arrays(edges) },
    gradients: { nodes: arrays(grad(total, [...nodes, total])), edges: arrays(grad(total, edges)) },
    shares: arrays(edges.map((scores) => softmax(scores, 0))),
  };
}

function trellis(title, { nodes, edges }, { style, total = "log Z", digits = 3, isShare = false, winners }) {
  const at = (t, k) => [125 + 197 * t - (t === 3 ? 10 : 0), t === 3 ? 175 : 100 + 150 * k];
  const lines = [];
  const labels = [];
  for (const [t, table] of edges.entries()) {
    for (const [i, row] of table.entries()) {
      for (const [j, amount] of row.entries()) {
        const [[x1, y1], [x2, y2]] = [at(t, i), at(t + 1, j)];
        const slant = Math.sign(y2 - y1) * 16;
        const ends = [
          [x1 + 38, y1 + slant],
          [x2 - 38, y2 - slant],
        ];
        const along = (part) => ends[0].map((start, axis) => start + part * (ends[1][axis] - start));
        if (style === "gradient")
          lines.push(amount > 0 ? arrow(ends.toReversed(), style, 1 + 9 * amount) : line(ends, "rule"));
        else lines.push(winners?.[t][i][j] ? arrow(ends, style, 4) : arrow(ends));
        const isCrossing = slant !== 0 && t < 2;
        const [x, y] = along(isCrossing ? 0.7 : 0.5);
        if (amount > 0)
          labels.push(
            tag(
              x,
              isCrossing ? y : y + (i === 0 ? -1 : 1) * (t < 2 ? 18 : 26),
              figure(amount, digits),
              isShare ? "" : style,
            ),
          );
      }
    }
  }
  return picture(title, 300, [
    text(390, 24, title, "bold"),
    lines,
    labels,
    nodes.map((row, t) =>
      row.map((value, k) => [
        box(...at(t, k), 72, 44, style),
        text(...at(t, k), figure(value, digits), `${style} bold`),
      ]),
    ),
    words.map((word, t) => text(at(t, 0)[0], 60, word)),
    text(at(3, 0)[0], 138, total, "small faint"),
    tags.map((name, k) => text(45, at(0, k)[1], name, "small faint")),
  ]);
}

const { values, gradients, shares } = run(logsumexp);
const best = run(max);
const winners = best.values.edges.map((table) =>
  table.map((row, i) => row.map((_, j) => i === table.findIndex((other) => table.every((any) => other[j] >= any[j])))),
);
const [before, after, obs] = [values.nodes[1], values.nodes[2], emissions.toArray()[2]];

const forwardStep = picture("One step of the forward algorithm, at joined", 275, [
  text(390, 24, "The step to “joined”", "bold"),
  grid(
    95,
    112,
    before.map((value) => [value, value]),
    { title: "previous", left: FROM, top: TO },
  ),
  grid(265, 112, [obs, obs], { title: "obs", top: TO, digits: null, width: 50 }),
  grid(420, 112, transitions.toArray(), { title: "transitions", top: TO, digits: null, width: 50 }),
  grid(585, 112, values.edges[1], { title: "scores", top: TO }),
  [text(214, 128, "+", "big"), text(367, 128, "+", "big"), text(524, 128, "=", "big")],
  [text(126, 177, "copied across", "small faint"), text(290, 177, "copied down", "small faint")],
  [585, 647].map((x) =>
    arrow([
      [x, 165],
      [x, 215],
    ]),
  ),
  text(570, 190, "logsumexp of each column", "small faint right"),
  grid(585, 236, [after], { left: ["the new previous"], style: "value bold" }),
]);

const backwardStep = picture("One step of the backward pass, at joined", 305, [
  text(390, 24, "The step back from “joined”", "bold"),
  grid(95, 112, shares[1], { title: "shares", left: FROM, top: TO, style: "" }),
  grid(265, 112, [gradients.nodes[2], gradients.nodes[2]], { title: "what arrived", top: TO, style: "gradient" }),
  grid(435, 112, gradients.edges[1], { title: "gradient at scores", top: TO, style: "gradient bold" }),
  [text(211, 128, "×", "big"), text(381, 128, "=", "big")],
  [text(126, 177, "softmax of each column", "small faint"), text(296, 177, "copied down", "small faint")],
  [
    [112, 144].map((y) =>
      arrow(
        [
          [535, y],
          [645, y],
        ],
        "gradient",
      ),
    ),
    text(588, 96, "row sums", "small faint"),
  ],
  grid(
    682,
    112,
    gradients.nodes[1].map((value) => [value]),
    { title: "to previous at Lovelace", style: "gradient bold" },
  ),
  [
    [435, 497].map((x) =>
      arrow(
        [
          [x, 165],
          [x, 245],
        ],
        "gradient",
      ),
    ),
    text(422, 215, "column sums", "small faint right"),
  ],
  grid(435, 266, [gradients.nodes[2]], { left: ["to obs at joined"], style: "gradient bold" }),
  [
    arrow(
      [
        [533, 165],
        [614, 230],
      ],
      "gradient",
    ),
    text(585, 182, "a copy", "small faint left"),
  ],
  grid(651, 234, gradients.edges[1], { title: "to transitions", style: "gradient bold" }),
]);

function lossGradient() {
  const crf = new Crf({ tags: example.tags, dtype: "float64" });
  crf.transitions.assign(transitions);
  const batch = unsqueeze(emissions, 0);
  const goldPath = [example.gold.map((name) => example.tags.indexOf(name))];
  const outputs = [crf.logPartition(batch), crf.score(batch, goldPath), crf.loss(batch, goldPath)];
  const difference = (y, scores, titles, left, top) => {
    const [expected, gold, result] = outputs.map((output) => grad(output, [scores])[0].toArray());
    const shared = { top, width: 76, marked: (i, j) => gold[i][j] > 0 };
    return [
      grid(130, y, expected, { ...shared, title: titles[0], left, style: "gradient" }),
      grid(360, y, gold, { ...shared, title: titles[1], digits: null, style: "gradient" }),
      grid(590, y, result, { ...shared, title: titles[2], style: "gradient bold" }),
      ["−", "="].map((sign, i) => text(283 + 230 * i, y + 16 * (left.length - 1), sign, "big")),
    ];
  };
  return picture("The gradient of the loss is what the model expects minus what gold has", 345, [
    difference(80, emissions, ["marginals", "gold tags", "gradient of emissions"], words, tags),
    difference(260, crf.transitions, ["expected counts", "gold counts", "gradient of transitions"], FROM, TO),
    text(390, 328, "The outlined cells are those that the gold path, Person Person Other, uses.", "small faint"),
  ]);
}

const five = JSON.parse(readFileSync(new URL("../../examples/data/five-words.json", import.meta.url), "utf8"));
const gold = five.gold.map((name) => five.tags.indexOf(name));
const fiveCrf = new Crf({ tags: five.tags, dtype: "float64" });
for (const name of ["transitions", "start", "end"]) fiveCrf[name].assign(five[name]);

function pathScore() {
  const at = (t, k) => [232 + 108 * t, 70 + 48 * k];
  const stops = [[135, 22], ...gold.map((k, t) => at(t, k)), [752, 316]];
  const moves = [five.start[gold[0]], ...gold.slice(1).map((k, t) => five.transitions[gold[t]][k]), five.end[gold[4]]];
  const score = fiveCrf.score(tensor([five.emissions]), [gold]).item();
  const emitted = gold.map((k, t) => five.emissions[t][k]);
  return picture("The gold path through five words and five tags", 380, [
    line(stops, "value", 3),
    five.words.map((word, t) => text(at(t, 0)[0], 30, word, "bold")),
    five.tags.map((name, k) => text(185, at(0, k)[1], name, "small faint right")),
    five.emissions.map((row, t) =>
      row.map((value, k) => [
        box(...at(t, k), 46, 30, k === gold[t] ? "marked" : "rule"),
        text(...at(t, k), figure(value, null), k === gold[t] ? "value bold" : "faint"),
      ]),
    ),
    moves.map((value, i) =>
      tag(...[0, 1].map((axis) => (stops[i][axis] + stops[i + 1][axis]) / 2), `+${value}`, "value small bold"),
    ),
    [tag(112, 20, "START", "small"), tag(750, 320, "END", "small")],
    text(
      390,
      352,
      `start ${moves[0]}  +  emissions (${emitted.join(" + ")})  +  transitions (${moves.slice(1, -1).join(" + ")})  +  end ${moves[5]}  =  ${figure(score, 1)}`,
      "small",
    ),
  ]);
}

const names = ["B-Per", "I-Per", "B-Org", "I-Org", "O", "START", "END"];
const table = picture("Start and end scores as a row and a column of one table", 330, [
  grid(200, 80, fiveCrf.toTable(), { title: "to", left: names, top: names, digits: null, style: "" }),
  text(80, 176, "from"),
  [
    box(324, 144, 304, 154, "around faint", 4),
    box(324, 240, 304, 26, "around value", 4),
    box(572, 144, 56, 154, "around value", 4),
  ],
  [
    arrow(
      [
        [650, 144],
        [604, 144],
      ],
      "value",
    ),
    text(658, 144, "end", "value bold left"),
  ],
  [
    arrow(
      [
        [80, 240],
        [112, 240],
      ],
      "value",
    ),
    text(72, 240, "start", "value bold right"),
  ],
  [
    arrow([
      [120, 40],
      [168, 66],
    ]),
    text(114, 36, "transitions", "bold right"),
  ],
  text(390, 310, "Nothing may enter START or leave END.", "small faint"),
]);

const pictures = {
  "path-score": pathScore(),
  "start-end-table": table,
  forward: trellis("Forward: previous in the boxes, scores on the arrows", values, { style: "value" }),
  "forward-step": forwardStep,
  shares: trellis(
    "Shares: the arrows into each box add up to 1",
    { ...values, edges: shares },
    { style: "value", isShare: true },
  ),
  backward: trellis("Backward: one unit of gradient flows from right to left", gradients, { style: "gradient" }),
  "backward-step": backwardStep,
  "loss-gradient": lossGradient(),
  viterbi: trellis("Viterbi: each box keeps its best arrow, which is drawn thick", best.values, {
    style: "value",
    total: "best score",
    digits: 1,
    winners,
  }),
  "max-gradient": trellis("With max, the whole gradient follows the best path", best.gradients, {
    style: "gradient",
    total: "best score",
    digits: 0,
  }),
};

const folder = process.argv[2] ?? fileURLToPath(new URL("../../docs/images", import.meta.url));
for (const [name, svg] of Object.entries(pictures)) writeFileSync(join(folder, `${name}.svg`), svg);
