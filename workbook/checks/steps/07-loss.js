import { drawCrf, drawLabelled, SENTENCES } from "../cases.js";
import { frozen, measure, valuesOf } from "../measure.js";
import { expectedOf, logZOf, lossOf, slopes } from "../reference.js";

export const parts = [
  {
    title: "loss(crf, gold)",
    hint: "−log(exp(score) / Z) is log Z − score.",
    shapes: SENTENCES,
    make: drawLabelled,
    expected: ({ gold, ...crf }) => expectedOf((nudged) => lossOf(nudged, gold), crf),
    given: (code, { gold, ...crf }) => measure(code, (values) => code.loss(values, frozen(gold)), crf),
  },
  {
    title: "marginals(crf)",
    hint: "Go backward from logZ(crf), and read the grad of each emission.",
    shapes: SENTENCES,
    make: drawCrf,
    expected: (crf) => ({ result: slopes(logZOf, crf).emissions }),
    given: (code, crf) => ({ result: code.marginals(valuesOf(code, crf)) }),
  },
];

const LOSS = "sub(logZ(crf), pathScore(crf, gold))";

export const mistakes = [
  [
    "A wrong sign: that is the log of the probability. The loss is minus that.",
    LOSS,
    "sub(pathScore(crf, gold), logZ(crf))",
  ],
  ["The gold path's score is never taken off.", LOSS, "logZ(crf)"],
  [
    "The difference is taken in plain numbers, so no gradient gets back. Use your sub on the Values.",
    LOSS,
    "new crf.start[0].constructor(logZ(crf).data - pathScore(crf, gold).data)",
  ],
  ["Every grad is still 0. Call backward before you read them.", "backward(logZ(crf));", ""],
  ["Those are the emissions themselves. The probabilities are in grad, not in data.", "score.grad", "score.data"],
  ["Each grad is already a probability, and needs no exp.", "score.grad", "Math.exp(score.grad)"],
  [
    "That is the gradient of a loss, which has a path taken off. Go backward from log Z alone.",
    "backward(logZ(crf))",
    "backward(loss(crf, crf.emissions.map(() => 0)))",
  ],
];
