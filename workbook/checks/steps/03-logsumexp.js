import { measure } from "../measure.js";
import { expectedOf, logSumExp } from "../reference.js";

const part = (title, hint, score) => ({
  title: `logsumexp(list)${title}`,
  hint,
  shapes: [[1], [2], [3], [5]],
  make: (draw, count) => ({ list: draw.list(count).map((x) => score(x, draw)) }),
  expected: (input) => expectedOf(({ list }) => logSumExp(list), input),
  given: (code, input) => measure(code, ({ list }) => code.logsumexp(list), input),
});

const STABLE = "Take the largest input out before exp, and add it back after log. Do the same for the slopes.";

export const parts = [
  part("", "The result is the log of the sum of exp(x). Each slope is exp(x) divided by that sum.", (x) => x),
  part(", on large scores", STABLE, (x) => x + 1000),
  part(", on very low scores", STABLE, (x) => x - 1000),
  part(", on scores that are far apart", STABLE, (x) => x * 1000),
  part(", with forbidden scores", "-Infinity has the slope 0, even when all the inputs are -Infinity.", (x, draw) =>
    draw.below(2) ? -Infinity : x,
  ),
];

const LARGEST = "Math.max(...list.map((x) => x.data))";

export const mistakes = [
  ["That is max, not logsumexp: the smaller inputs count too.", "largest + Math.log(total)", "largest"],
  ["The largest input is taken out, but never added back.", "largest + Math.log(total)", "Math.log(total)"],
  ["The slopes must add up to 1. Divide each by the sum.", "weight / total", "weight"],
  [
    "Logsumexp does not copy its gradient as add does. It splits the gradient, and each slope is that input's share.",
    "weight / total",
    "1",
  ],
  ["exp overflows: exp(1000) is Infinity. Take the largest input out first.", LARGEST, "0"],
  [
    "The slopes overflow, though the result does not. Take the largest input out of them too.",
    "weights.map((weight) => weight / total)",
    "list.map((x) => Math.exp(x.data) / (total * Math.exp(largest)))",
  ],
  ["exp underflows to 0. The search for the largest input must not begin at 0.", "Math.max(", "Math.max(0, "],
  [
    "When every input is -Infinity, x − largest is NaN. Return -Infinity with slopes of 0 before you get there.",
    "largest === -Infinity",
    "false",
  ],
  ["That logarithm has base 10. Use the natural logarithm, Math.log.", "Math.log(", "Math.log10("],
  ["The log is never taken of the sum.", "Math.log(total)", "total"],
  ["A wrong sign: take exp(x − largest), not exp(largest − x).", "x.data - largest", "largest - x.data"],
  ["The smallest input is taken out, so exp overflows on the others. Take out the largest.", "Math.max(", "Math.min("],
  [
    "The largest input is taken out of the sum, but not out of the slopes. Divide exp(x − largest) by that sum.",
    "weights.map((weight) => weight / total)",
    "list.map((x) => Math.exp(x.data) / total)",
  ],
];
