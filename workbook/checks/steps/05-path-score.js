import { drawCrf, drawPath, SENTENCES } from "../cases.js";
import { frozen, measure } from "../measure.js";
import { CUT, NO_END, NO_START, TRANSPOSED } from "../mistakes.js";
import { expectedOf, scoreOf } from "../reference.js";

export const parts = [
  {
    title: "pathScore(crf, path)",
    hint: "A path uses one start score, one emission for each word, one transition between words, and one end score.",
    shapes: SENTENCES,
    make: (draw, ...shape) => ({ ...drawCrf(draw, ...shape), path: drawPath(draw, ...shape) }),
    expected: ({ path, ...crf }) => expectedOf((nudged) => scoreOf(nudged, path), crf),
    given: (code, { path, ...crf }) => measure(code, (values) => code.pathScore(values, frozen(path)), crf),
  },
];

export const mistakes = [
  [TRANSPOSED, "[path[t - 1]][tag]", "[tag][path[t - 1]]"],
  [NO_START, "start[path[0]],", ""],
  [NO_END, "end[path.at(-1)]", ""],
  ["The first word's emission is forgotten.", "terms.push(emissions", "if (t > 0) terms.push(emissions"],
  ["A path takes one emission from each row, not the whole row.", "emissions[t][tag]", "...emissions[t]"],
  [CUT, "add(...terms)", "Object.assign(add(...terms), { inputs: [], derivatives: [] })"],
  ["The transition from the first word to the second is forgotten.", "t > 0", "t > 1"],
  [
    "The start score is always that of tag 0. The path's first tag chooses it: start[path[0]].",
    "start[path[0]]",
    "start[0]",
  ],
  [
    "The end score is always the last in its list. The path's last tag chooses it: end[path.at(-1)].",
    "end[path.at(-1)]",
    "end.at(-1)",
  ],
  ["The end score is chosen by the path's first tag. It belongs to the last tag.", "end[path.at(-1)]", "end[path[0]]"],
];
