import { sum } from "../reference.js";

/** The sine of the sum, as an op whose slopes are wrong by `errors`. */
function sineOfSum({ Value }, errors) {
  return (list) => {
    const total = sum(list.map((x) => x.data));
    const derivatives = errors.map((error) => Math.cos(total) + error);
    return new Value(Math.sin(total), list, derivatives);
  };
}

const cases = {
  shapes: [[1], [2], [3]],
  make: (draw, count) => ({ numbers: draw.list(count), errors: draw.list(count) }),
};
const F = "where f(x) is the sine of the sum of x, and its derivatives are wrong by `errors`";

export const parts = [
  {
    title: `numericGradient(f, numbers), ${F}`,
    hint: "For each i, call f twice, on Values in which only number i has moved by h = 1e-6. Use only its data.",
    ...cases,
    expected: ({ numbers }) => ({ result: numbers.map(() => Math.cos(sum(numbers))) }),
    given: (code, { numbers, errors }) => ({ result: code.numericGradient(sineOfSum(code, errors), numbers) }),
  },
  {
    title: `gradientError(f, numbers), ${F}`,
    hint: "Subtract the two gradients entry by entry, and return the largest absolute difference.",
    ...cases,
    expected: ({ errors }) => ({ result: Math.max(...errors.map(Math.abs)) }),
    given: (code, { numbers, errors }) => ({ result: code.gradientError(sineOfSum(code, errors), numbers) }),
  },
];

export const mistakes = [
  ["The two nudged points are 2h apart, not h.", "(2 * h)", "h"],
  [
    "The slopes are nearly 0. Write x / (2 * h), because x / 2 * h multiplies by h. Write a millionth as 1e-6.",
    "(2 * h)",
    "2 * h",
  ],
  ["A wrong sign: take the lower point from the upper one.", "(2 * h)", "(-2 * h)"],
  ["All the numbers are nudged at once. Move one, and keep the others still.", "k === i", "true"],
  ["A slope that is too low is wrong too. Take the absolute difference.", "Math.abs", ""],
  ["The distances are added up. Return the largest.", "Math.max(...distances)", "distances.reduce((a, b) => a + b)"],
  [
    "The number is only nudged up, but the distance is taken as 2h. Nudge it down too.",
    "nudged(i, -h)",
    "nudged(i, 0)",
  ],
  ["That is the smallest distance. Return the largest.", "Math.max(", "Math.min("],
];
