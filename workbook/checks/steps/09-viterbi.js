import { drawCrf, drawForbidding, drawLong, SENTENCES } from "../cases.js";
import { frozen, judgePath } from "../measure.js";
import { NO_END, NO_START, ROWS, TRANSPOSED } from "../mistakes.js";
import { bestPath } from "../reference.js";

const given = (code, { gold, ...crf }) => judgePath(crf, code.viterbi(frozen(crf)));
// Wrong methods often find the best path by luck, so longer sentences are tried too.
const search = {
  shapes: [...SENTENCES, ...Array(8).fill([5, 3])],
  expected: (crf) => judgePath(crf, bestPath(crf)),
  given,
};

export const parts = [
  {
    title: "viterbi(crf)",
    hint: "Keep the best score and the best `from` for each tag. Choose only after adding end, and then walk back.",
    make: drawCrf,
    ...search,
  },
  {
    title: "viterbi(crf), with forbidden transitions",
    hint: "A whole column may be -Infinity. A search for the largest must still give an index.",
    make: drawForbidding,
    ...search,
  },
  {
    title: "viterbi(crf), on 40 words",
    hint: "There are too many paths to list. Keep only the best way into each tag.",
    shapes: [[]],
    isLarge: true,
    make: drawLong,
    expected: (crf) =>
      judgePath(
        crf,
        crf.emissions.map((obs) => obs.indexOf(Math.max(...obs))),
      ),
    given,
  },
];

const GREEDY =
  "That is a greedy choice. The best tag so far may not be on the best path: follow back-pointers from the end.";
const POINTERS = "pointers.push(columns.map(argmax));";
const WITH_END = "score + end[tag]";

export const mistakes = [
  [NO_START, "start[tag] + score", "score"],
  [NO_END, WITH_END, "score"],
  [TRANSPOSED, "obs, transitions)", "obs, transitions.map((_, to) => transitions.map((row) => row[to])))"],
  [ROWS, "scores.map((row) => row[to])", "scores[to]"],
  [GREEDY, POINTERS, "pointers.push(obs.map(() => argmax(previous)));"],
  [
    GREEDY,
    POINTERS,
    "pointers.push(obs.map(() => argmax(previous)));",
    "Math.max(...column)",
    "column[argmax(previous)]",
  ],
  [
    "The sweep merges with logsumexp. The best path needs max.",
    "Math.max(...column)",
    "Math.log(column.reduce((sum, x) => sum + Math.exp(x), 0))",
  ],
  ["The back-pointers are followed in the wrong order. Begin with the last word's.", "pointers.reverse()", "pointers"],
  ["The path is back to front.", "return path;", "return path.reverse();"],
  [
    "Each back-pointer must be read at the tag that was found just before, and not always at the last word's tag.",
    "cameFrom[path[0]]",
    "cameFrom[path.at(-1)]",
  ],
  [
    "`previous` holds the winners' indices. It must hold their scores: the max, not the argmax.",
    "Math.max(...column)",
    "argmax(column)",
  ],
  [
    "`previous` never changes. After each word it must hold the best score of each column.",
    "previous = columns",
    "columns",
  ],
];
