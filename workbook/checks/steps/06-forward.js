import { drawCrf, drawForbidding, drawLong, SENTENCES } from "../cases.js";
import { measure } from "../measure.js";
import { CUT, NO_END, NO_START, ROWS, TRANSPOSED } from "../mistakes.js";
import { expectedOf, logSumExp, logZOf, sum } from "../reference.js";

const nextPrevious = ({ previous, obs, transitions }) =>
  obs.map((score, to) => score + logSumExp(transitions.map((row, from) => previous[from] + row[to])));

const sweep = {
  shapes: SENTENCES,
  expected: ({ gold, ...crf }) => expectedOf(logZOf, crf),
  given: (code, { gold, ...crf }) => measure(code, code.logZ, crf),
};

export const parts = [
  {
    title: "forwardStep(previous, obs, transitions)",
    hint: "For each `to`, take the logsumexp over `from` of previous[from] + obs[to] + transitions[from][to].",
    shapes: [[1], [2], [3]],
    make: (draw, tags) => ({ previous: draw.list(tags), obs: draw.list(tags), transitions: draw.table(tags, tags) }),
    expected: (input) => expectedOf(nextPrevious, input),
    given: (code, input) => measure(code, (x) => code.forwardStep(x.previous, x.obs, x.transitions), input),
  },
  {
    title: "logZ(crf)",
    hint: "Begin with start + emissions[0], take a step for each later word, add end, and merge what is left.",
    make: drawCrf,
    ...sweep,
  },
  {
    title: "logZ(crf), with forbidden transitions",
    hint: "-Infinity needs no special care if you use only your add and your logsumexp.",
    make: drawForbidding,
    ...sweep,
  },
  {
    title: "logZ(crf), on 40 words",
    hint: "There are too many paths to list, and Z is too large for exp. Carry `previous`, and stay in logs.",
    shapes: [[]],
    isLarge: true,
    make: drawLong,
    expected: ({ emissions }) => ({ result: sum(emissions.map(logSumExp)) }),
    given: sweep.given,
  },
];

const COLUMN = "scores.map((row) => row[to])";
const MAX = "((list) => list.reduce((a, b) => (b.data > a.data ? b : a)))";
const ONE_NUMBER =
  "One number is carried instead of one for each tag. A step must begin in the tag where a path ended.";

export const mistakes = [
  [TRANSPOSED, "transitions[from][to])", "transitions[to][from])"],
  [ROWS, COLUMN, "scores[to]"],
  ["obs belongs to the new word, so it goes with `to`, not `from`.", "obs[to],", "obs[from],"],
  ["`previous` belongs to the old word, so it goes with `from`, not `to`.", "add(previous[from]", "add(previous[to]"],
  [ONE_NUMBER, "add(previous[from]", "add(logsumexp(previous)"],
  [
    ONE_NUMBER,
    "previous = forwardStep(previous, obs, transitions)",
    "previous = forwardStep(previous.map(() => logsumexp(previous)), obs, transitions)",
  ],
  ["That is max, which keeps only the best path. Z needs them all: logsumexp.", "logsumexp(scores", `${MAX}(scores`],
  [
    "The last merge is a max. It must be a logsumexp too.",
    "logsumexp(previous.map((score",
    `${MAX}(previous.map((score`,
  ],
  [NO_START, "add(start[tag], score)", "score"],
  [NO_END, "add(score, end[tag])", "score"],
  ["The first word is counted twice. The loop begins at the second.", "emissions.slice(1)", "emissions"],
  [
    CUT,
    "add(previous[from], obs[to], transitions[from][to])",
    "new obs[0].constructor(previous[from].data + obs[to].data + transitions[from][to].data)",
  ],
  [
    "`previous` never changes. forwardStep returns a new list, so keep it: previous = forwardStep(…).",
    "previous = forwardStep",
    "forwardStep",
  ],
  [
    "The first word's emissions are forgotten. At that word, `previous` is start plus its emissions.",
    "add(start[tag], score)",
    "start[tag]",
  ],
  [
    "The ways into a tag are added up. They are different paths, so merge them with logsumexp.",
    "logsumexp(scores",
    "add(...scores",
  ],
  [
    "The last word's tags are added up. Merge them with logsumexp.",
    "logsumexp(previous.map((score",
    "add(...previous.map((score",
  ],
  ["The loop stops one word early.", "emissions.slice(1)", "emissions.slice(1, -1)"],
];
