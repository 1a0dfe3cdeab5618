import { measure } from "../measure.js";
import { expectedOf, sum } from "../reference.js";

const pair = (name, f, hint) => ({
  title: `${name}(a, b)`,
  hint,
  shapes: [[]],
  make: (draw) => ({ a: draw.number(), b: draw.number() }),
  expected: (input) => expectedOf(f, input),
  given: (code, input) => measure(code, ({ a, b }) => code[name](a, b), input),
});

export const parts = [
  {
    title: "add(...terms)",
    hint: "Return a new Value with the sum as its data, the terms as its inputs, and a slope for each term.",
    shapes: [[1], [2], [3], [5]],
    make: (draw, count) => ({ terms: draw.list(count) }),
    expected: (input) => expectedOf(({ terms }) => sum(terms), input),
    given: (code, input) => measure(code, ({ terms }) => code.add(...terms), input),
  },
  pair("mul", ({ a, b }) => a * b, "If a rises by 1, how much does a × b rise? That is its slope for a."),
  pair("sub", ({ a, b }) => a - b, "If b rises by 1, what happens to a − b? That is its slope for b."),
];

export const mistakes = [
  ["The result has forgotten its inputs, so no gradient can reach them.", "total, terms, derivatives", "total"],
  ["A sum's slope for a term is 1, not the term itself.", "map(() => 1)", "map((term) => term.data)"],
  ["The slopes are swapped: the slope of a × b for a is b.", "[b.data, a.data]", "[a.data, b.data]"],
  ["A wrong sign: a − b falls as b rises.", "[1, -1]", "[1, 1]"],
  ["The sum begins at 1. It must begin at 0.", "term.data, 0", "term.data, 1"],
  ["Those are the slopes of a sum. The slope of a × b for a is b, and for b it is a.", "[b.data, a.data]", "[1, 1]"],
  ["The slopes are swapped: a − b rises with a, and falls with b.", "[1, -1]", "[-1, 1]"],
  ["The slopes of a − b do not depend on a or b. They are 1 and −1.", "[1, -1]", "[a.data, -b.data]"],
];
