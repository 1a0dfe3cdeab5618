import { drawCrf, drawForbidding, drawLabelled, drawLong, SENTENCES } from "../cases.js";
import { frozen, Misuse, NO_RETURN } from "../measure.js";
import { NO_END, NO_START, ROWS, TRANSPOSED } from "../mistakes.js";
import { dot, labelled, logSumExp, logZOf, lossOf, slopes } from "../reference.js";

const TAGS = [[1], [2], [3]];
const mergeColumns = (scores) => scores.map((_, to) => logSumExp(scores.map((row) => row[to])));

/** The tables that a function returned, under the labels that the reader sees. */
function gradientsIn(result) {
  if (result === undefined) throw new Misuse(`Your result is undefined. ${NO_RETURN}`);
  const missing = ["emissions", "transitions", "start", "end"].find((name) => !result?.[name]);
  if (missing) throw new Misuse(`Return an object { emissions, transitions, start, end }. Yours has no ${missing}.`);
  return labelled(result);
}

const ofLogZ = {
  isOptional: true, // a folder from an earlier release has the whole sweep in lossGradients
  shapes: SENTENCES,
  expected: (crf) => labelled(slopes(logZOf, crf)),
  given: (code, crf) => gradientsIn(code.logZGradients(frozen(crf))),
};

const ofLoss = {
  shapes: SENTENCES,
  expected: ({ gold, ...crf }) => labelled(slopes((nudged) => lossOf(nudged, gold), crf)),
  given: (code, { gold, ...crf }) => gradientsIn(code.lossGradients(frozen(crf), frozen(gold))),
};

const FORBIDDEN = "If no path reaches a tag, exp(score − total) is NaN there. Use the softmax helper, which gives 0.";
const long = {
  hint: "There are too many paths to list, and Z is too large for exp. Sweep once each way, and stay in logs.",
  shapes: [[]],
  isLarge: true,
};

export const parts = [
  {
    title: "scoreTable(previous, obs, transitions)",
    hint: "scores[from][to] = previous[from] + obs[to] + transitions[from][to], in plain numbers.",
    shapes: TAGS,
    make: (draw, tags) => ({ previous: draw.list(tags), obs: draw.list(tags), transitions: draw.table(tags, tags) }),
    expected: ({ previous, obs, transitions }) => ({
      result: transitions.map((row, from) => row.map((score, to) => score + previous[from] + obs[to])),
    }),
    given: (code, input) => ({ result: code.scoreTable(...Object.values(frozen(input))) }),
  },
  {
    title: "backwardStep(scores, arriving)",
    hint: "The logsumexp of column `to` splits arriving[to] among its cells. Their shares are the column's softmax.",
    shapes: TAGS,
    make: (draw, tags) => ({ scores: draw.table(tags, tags), arriving: draw.list(tags) }),
    expected: ({ scores, arriving }) => ({ result: slopes((nudged) => dot(arriving, mergeColumns(nudged)), scores) }),
    given: (code, input) => ({ result: code.backwardStep(...Object.values(frozen(input))) }),
  },
  {
    ...ofLogZ,
    title: "logZGradients(crf)",
    hint:
      "At each word, the emissions get the gradient that has arrived, and the transitions collect the cells of " +
      "backwardStep. The sums of its rows arrive at the word before. end gets the gradient that arrives at the last " +
      "word, and start gets the gradient that arrives at the first word.",
    make: drawCrf,
  },
  {
    ...ofLogZ,
    title: "logZGradients(crf), with forbidden transitions",
    hint: FORBIDDEN,
    make(draw, ...shape) {
      const { gold, ...crf } = drawForbidding(draw, ...shape);
      return crf;
    },
  },
  {
    ...ofLogZ,
    ...long,
    title: "logZGradients(crf), on 40 words",
    make: drawLong,
    expected: ({ emissions }) => labelled({ emissions: emissions.map((obs) => slopes(logSumExp, obs)) }),
  },
  {
    ...ofLoss,
    title: "lossGradients(crf, gold)",
    hint:
      "Begin with the gradient of log Z. Then take 1 off for the gold path's start, its end, each of its emissions " +
      "and each of its transitions. No two rows may be the same list, or both will change.",
    make: drawLabelled,
  },
  { ...ofLoss, title: "lossGradients(crf, gold), with forbidden transitions", hint: FORBIDDEN, make: drawForbidding },
  {
    ...ofLoss,
    ...long,
    title: "lossGradients(crf, gold), on 40 words",
    make: (draw) => ({ ...drawLong(draw), gold: Array(40).fill(0) }),
    expected: ({ emissions }) =>
      labelled({ emissions: emissions.map((obs) => slopes((x) => logSumExp(x) - x[0], obs)) }),
  },
];

export const mistakes = [
  [TRANSPOSED, "+ transitions[from][to]", "+ transitions[to][from]"],
  [ROWS, "scores.map((row) => row[to])", "scores[to]", "shares[to][from]", "shares[from][to]"],
  ["Each share must be multiplied by the gradient that arrived at its column.", "arriving[to] * ", ""],
  [
    "The gradient arrives at a column, so it is arriving[to], not arriving[from].",
    "arriving[to] * ",
    "arriving[from] * ",
  ],
  [
    "The result is transposed. Its rows are `from`.",
    "arriving[to] * shares[to][from]",
    "arriving[from] * shares[from][to]",
  ],
  [NO_START, "start[tag] + ", ""],
  [NO_END, " + end[tag]", ""],
  ["A gradient is overwritten instead of added. Every step uses the same transitions: +=.", "+= cells", "= cells"],
  ["The gradient of the transitions is transposed. Its rows are `from`.", "+= cells[from][to]", "+= cells[to][from]"],
  [
    "The same gradient arrives at every word. previous[from] collects the sum of its row of cells, not of its column.",
    "cells.map((row) => row.reduce((sum, cell) => sum + cell, 0))",
    "arriving",
  ],
  [
    "The rows of the transitions' gradient are all one list, as fill makes them. Make each row on its own.",
    "tags.map(() => tags.map(() => 0))",
    "Array(tags.length).fill(tags.map(() => 0))",
  ],
  [
    "start and emissions[0] are the same list, so gold is taken off twice. Copy it.",
    "grads.start = [...arriving];",
    "grads.start = grads.emissions[0];",
  ],
  [
    "The table that leads to word t is made from the `previous` of word t − 1, and not from its own.",
    "row[to])));\n  }",
    "row[to])));\n    tables[t] = scoreTable(previous, emissions[t], transitions);\n  }",
  ],
  ["The forward sweep takes a max. It must be a logsumexp: merge.", "merge(tables", "Math.max(...tables"],
  ["That is the gradient of log Z alone. Take 1 off for each score that the gold path uses.", "-= 1", "-= 0"],
  ["A wrong sign: the gold path's score is subtracted, so its uses count −1.", "-= 1", "+= 1"],
  [
    "A wrong sign: the gradient is what the model expects minus gold, not gold minus that.",
    "tag);\n  });\n  return grads;",
    "tag); }); return JSON.parse(JSON.stringify(grads), (_, x) => (typeof x === 'number' ? -x : x));",
  ],
  ["The gold path's transitions are not taken off.", "if (t > 0) minusGold", "if (false) minusGold"],
  [
    "The gold path's transitions are transposed. The earlier tag is the row.",
    "[gold[t - 1]], tag",
    "[tag], gold[t - 1]",
  ],
  ["The gold path's start score is not taken off.", "minusGold(grads.start, gold[0]);", ""],
  ["The gold path's end score is not taken off.", "minusGold(grads.end, gold.at(-1));", ""],
  ["obs belongs to the new word, so it goes with `to`, not `from`.", "+ obs[to]", "+ obs[from]"],
  ["The scores themselves are used as shares. A column's shares are its softmax.", "softmax(scores.map", "(scores.map"],
  [
    "previous + end is a list of scores. The gradient that arrives at the last word is their softmax.",
    "arriving = softmax(",
    "arriving = (",
  ],
  [
    "end and the last word's emissions are the same list, so gold is taken off twice. Copy it.",
    "end: [...arriving]",
    "end: arriving",
    "[t] = [...arriving]",
    "[t] = arriving",
  ],
  [
    "The gold path's emission at the first word is not taken off.",
    "minusGold(grads.emissions",
    "if (t > 0) minusGold(grads.emissions",
  ],
  ["The gradient is set to −1. Subtract 1 from what is there: -= 1.", "-= 1", "= -1"],
];
