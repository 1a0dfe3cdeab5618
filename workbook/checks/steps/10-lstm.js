import { drawLstm } from "../cases.js";
import { frozen, Misuse, measure, NO_RETURN } from "../measure.js";
import { dot, expectedOf, logistic, lstmStep } from "../reference.js";

const SHAPES = [
  [1, 1],
  [2, 1],
  [1, 2],
  [2, 2],
  [2, 3],
];

const squash = (name, f) => ({
  title: `${name}(x)`,
  hint: "Work out the result from x.data, and return a new Value with the input x and one slope.",
  shapes: [[]],
  make: (draw) => ({ x: draw.number() }),
  expected: (input) => expectedOf(({ x }) => f(x), input),
  given: (code, input) => measure(code, ({ x }) => code[name](x), input),
});

export const parts = [
  squash("sigmoid", logistic),
  squash("tanh", Math.tanh),
  {
    title: "linear(x, weights)",
    hint: "Each row of the weights gives one Value: the add of mul(row[k], x[k]) over k.",
    shapes: SHAPES,
    make: (draw, inputs, outputs) => ({ x: draw.list(inputs), weights: draw.table(outputs, inputs) }),
    expected: (input) => expectedOf(({ x, weights }) => weights.map((row) => dot(row, x)), input),
    given: (code, input) => measure(code, ({ x, weights }) => code.linear(x, weights), input),
  },
  {
    title: "lstmCell(x, { hidden, cell }, { input, recurrent, bias }), with its result shown as [hidden, cell]",
    hint: "Entry k has i = sums[k], f = sums[size + k], g = sums[2 × size + k] and o = sums[3 × size + k].",
    shapes: SHAPES,
    make: (draw, width, size) => ({
      x: draw.list(width),
      hidden: draw.list(size),
      cell: draw.list(size),
      ...drawLstm(draw, width, size),
    }),
    expected: (input) => expectedOf(lstmStep, input),
    given(code, input) {
      function step({ x, hidden, cell, ...weights }) {
        const next = code.lstmCell(x, frozen({ hidden, cell }), frozen(weights));
        if (next === undefined) throw new Misuse(`Your result is undefined. ${NO_RETURN}`);
        if (!next?.hidden || !next.cell) throw new Misuse("Return an object with these two names: { hidden, cell }.");
        return [next.hidden, next.cell];
      }
      return measure(code, step, input);
    },
  },
];

const swapped = (order) => [
  `Gates are swapped: you read ${order}. The order is i, f, g, o.`,
  "[i, f, g, o]",
  `[${order}]`,
];

export const mistakes = [
  ["A wrong sign: sigmoid has exp(−x).", "-x.data", "x.data"],
  ["The slope of sigmoid is made from its result, not from x.", "s * (1 - s)", "x.data * (1 - x.data)"],
  ["The slope of tanh is made from its result, not from x.", "t * t", "x.data * x.data"],
  ...["f, i, g, o", "i, f, o, g", "f, i, o, g", "i, g, f, o", "i, o, f, g", "o, f, g, i", "i, o, g, f"].map(swapped),
  [
    "The gates are interleaved. Each is one unbroken run of `size` sums.",
    "sums.slice(run * size, (run + 1) * size)",
    "sums.filter((_, k) => k % 4 === run)",
  ],
  ["The bias is forgotten.", "fromState[k], bias", "fromState[k]"],
  ["The old hidden state is forgotten in the sums.", "fromState[k], ", ""],
  ["The candidate goes through tanh. Only the gates are sigmoids.", "tanh(g[k])", "sigmoid(g[k])"],
  ["The hidden state is made from the old cell. It needs the new one.", "tanh(memory)", "tanh(state.cell[k])"],
  ["The new cell goes through tanh before the output gate.", "tanh(memory)", "memory"],
  ["Brackets are missing: 1 / 1 + e is not 1 / (1 + e).", "1 / (1 + Math.exp(-x.data))", "1 / 1 + Math.exp(-x.data)"],
  [
    "Each weight is added to its input. Multiply them, and add up the products.",
    "mul(weight, x[k])",
    "add(weight, x[k])",
  ],
  ["The recurrent weights read the cell. They must read the hidden state.", "linear(state.hidden", "linear(state.cell"],
  ["The input gate is used without its sigmoid.", "sigmoid(i[k])", "i[k]"],
  ["The forget gate is used without its sigmoid.", "sigmoid(f[k])", "f[k]"],
  ["The output gate is used without its sigmoid.", "sigmoid(o[k])", "o[k]"],
];
