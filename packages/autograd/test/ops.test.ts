// Every op, on random shapes: its value against a definition by index, then its first and second derivatives.
import * as ag from "@backtag/autograd";
import { linear } from "@backtag/autograd/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BACKENDS, expectClose, expectGradcheck, expectSecondOrder, leaf } from "./helpers.js";

const { tensor, zeros } = ag;
type Tensor = ag.Tensor;
type Index = number[];

const range = (length: number) => Array.from({ length }, (_, i) => i);
const total = (values: number[]) => values.reduce((a, b) => a + b, 0);
const largest = (values: number[]) => Math.max(...values);
const logTotal = (values: number[]) => Math.log(total(values.map(Math.exp)));

function indicesOf(shape: readonly number[]): Index[] {
  return shape.reduce((all: Index[], length) => all.flatMap((index) => range(length).map((i) => [...index, i])), [[]]);
}

/** The number at an index, with broadcasting. */
function at({ data, shape }: Tensor, index: Index): number {
  const own = index.slice(index.length - shape.length);
  return data[shape.reduce((flat, length, axis) => flat * length + (length === 1 ? 0 : own[axis]), 0)];
}

const build = (shape: readonly number[], entry: (index: Index) => number) =>
  new ag.Tensor(Float64Array.from(indicesOf(shape), entry), shape);

/** The random choices that a case is made of. */
class Draw extends ag.Random {
  /** Mostly 1 to 3, and now and then `least`. */
  size = (least = 0) => (this.int(10) === 0 ? least : 1 + this.int(3));
  shape = (leastRank = 0, least = 0) => range(leastRank + this.int(4 - leastRank)).map(() => this.size(least));
  /** An axis, and the same as the op is told it: half of the time, counted from the end. */
  axis = (rank: number) => {
    const axis = this.int(rank);
    return [axis, this.int(2) ? axis : axis - rank];
  };
  /** A shape that broadcasts to this one. */
  narrowed = (shape: number[]) => shape.slice(this.int(shape.length + 1)).map((n) => (this.int(3) ? n : 1));
  values = (shape: number[]) => this.uniform(shape, 2, { dtype: "float64" });
  positive = (shape: number[]) => build(shape, () => 0.5 + this.next());
}

interface Case {
  inputs: Tensor[];
  op: (...inputs: Tensor[]) => Tensor;
  expected: Tensor;
}

const unary =
  (op: Case["op"], f: (v: number) => number, domain: "values" | "positive" = "values") =>
  (draw: Draw): Case => {
    const x = draw[domain](draw.shape());
    return { inputs: [x], op, expected: build(x.shape, (i) => f(at(x, i))) };
  };

/** Two shapes, either of which may be the one that is stretched, and what they broadcast to. */
function broadcastPair(draw: Draw, whole = draw.shape()): number[][] {
  const keeps = whole.map(() => draw.int(4));
  const [a, b] = [0, 1].map((side) => whole.map((n, axis) => (keeps[axis] === side ? 1 : n)));
  const shorten = (shape: number[]): number[] => (shape[0] === 1 ? shorten(shape.slice(1)) : shape);
  return draw.int(2) ? [shorten(a), b, whole] : [a, shorten(b), whole];
}

const binary =
  (op: Case["op"], f: (p: number, q: number) => number) =>
  (draw: Draw): Case => {
    const [left, right, shape] = broadcastPair(draw);
    const [a, b] = [draw.values(left), draw.positive(right)];
    return { inputs: [a, b], op, expected: build(shape, (i) => f(at(a, i), at(b, i))) };
  };

const runAlong = (x: Tensor, axis: number, index: Index) => range(x.shape[axis]).map((k) => at(x, index.with(axis, k)));

const reduction =
  (op: typeof ag.sum, f: (run: number[]) => number, least = 0) =>
  (draw: Draw): Case => {
    const x = draw.values(draw.shape(0, least));
    const keepDim = draw.int(2) === 0;
    if (x.shape.length === 0 || draw.int(4) === 0) {
      const expected = build(keepDim ? x.shape.map(() => 1) : [], () => f([...x.data]));
      return { inputs: [x], op: (x) => op(x, undefined, { keepDim }), expected };
    }
    const [axis, given] = draw.axis(x.shape.length);
    const { data, shape } = build(x.shape.with(axis, 1), (i) => f(runAlong(x, axis, i)));
    const expected = new ag.Tensor(data, keepDim ? shape : shape.toSpliced(axis, 1));
    return { inputs: [x], op: (x) => op(x, given, { keepDim }), expected };
  };

const overAxes =
  (op: typeof ag.sum, f: (run: number[]) => number, least = 0) =>
  (draw: Draw): Case => {
    const x = draw.values(draw.shape(0, least));
    const rank = x.shape.length;
    const axes = draw.shuffle(range(rank)).slice(draw.int(rank + 1));
    const given = axes.map((axis) => (draw.int(2) ? axis : axis - rank));
    const keepDim = draw.int(2) === 0;
    const kept = x.shape.map((length, axis) => (axes.includes(axis) ? 1 : length));
    const line = (i: Index) => indicesOf(x.shape).filter((j) => j.every((n, a) => axes.includes(a) || n === i[a]));
    const { data } = build(kept, (i) => f(line(i).map((j) => at(x, j))));
    const expected = new ag.Tensor(data, keepDim ? kept : kept.filter((_, axis) => !axes.includes(axis)));
    return { inputs: [x], op: (x) => op(x, given, { keepDim }), expected };
  };

const normalising =
  (op: typeof ag.softmax, f: (logProbability: number) => number) =>
  (draw: Draw): Case => {
    const x = draw.values(draw.shape(1));
    const [axis, given] = draw.axis(x.shape.length);
    const expected = build(x.shape, (i) => f(at(x, i) - logTotal(runAlong(x, axis, i))));
    return { inputs: [x], op: (x) => op(x, given), expected };
  };

const semiring =
  (op: Case["op"], plus: (terms: number[]) => number) =>
  (draw: Draw): Case => {
    const [rows, inner, columns] = [draw.size(), draw.size(1), draw.size()];
    const [a, b] = [draw.values([rows, inner]), draw.values([inner, columns])];
    const expected = build([rows, columns], ([i, j]) => plus(range(inner).map((k) => at(a, [i, k]) + at(b, [k, j]))));
    return { inputs: [a, b], op, expected };
  };

const CASES: Record<string, (draw: Draw) => Case> = {
  neg: unary(ag.neg, (v) => -v),
  exp: unary(ag.exp, Math.exp),
  log: unary(ag.log, Math.log, "positive"),
  tanh: unary(ag.tanh, Math.tanh),
  sigmoid: unary(ag.sigmoid, (v) => (1 + Math.tanh(v / 2)) / 2),
  relu: unary(ag.relu, (v) => (v + Math.abs(v)) / 2),
  add: binary(ag.add, (p, q) => p + q),
  sub: binary(ag.sub, (p, q) => p - q),
  mul: binary(ag.mul, (p, q) => p * q),
  div: binary(ag.div, (p, q) => p / q),
  sum: reduction(ag.sum, total),
  mean: reduction(ag.mean, (run) => total(run) / run.length, 1),
  max: reduction(ag.max, largest, 1),
  logsumexp: reduction(ag.logsumexp, logTotal),
  min: reduction(ag.min, (run) => Math.min(...run), 1),
  "sum over several axes": overAxes(ag.sum, total),
  "mean over several axes": overAxes(ag.mean, (run) => total(run) / run.length, 1),
  "max over several axes": overAxes(ag.max, largest, 1),
  "min over several axes": overAxes(ag.min, (run) => Math.min(...run), 1),
  "logsumexp over several axes": overAxes(ag.logsumexp, logTotal),
  sqrt: unary(ag.sqrt, Math.sqrt, "positive"),
  abs: unary(ag.abs, Math.abs),
  pow: binary(
    (a, b) => ag.pow(b, a),
    (p, q) => Math.exp(p * Math.log(q)),
  ),
  "pow of either sign": unary(
    (x) => ag.pow(x, 3),
    (v) => v * v * v,
  ),
  maximum: binary(ag.maximum, Math.max),
  minimum: binary(ag.minimum, Math.min),
  clamp: binary(
    (x, top) => ag.clamp(x, -1, top),
    (p, q) => Math.min(Math.max(p, -1), q),
  ),
  "clamp from below": binary((x, least) => ag.clamp(x, least), Math.max),
  "clamp from above": unary(
    (x) => ag.clamp(x, null, 0.5),
    (v) => Math.min(v, 0.5),
  ),
  "where by a comparison": binary(
    (a, b) => ag.where(ag.lt(a, b), ag.neg(a), b),
    (p, q) => (p < q ? -p : q),
  ),
  softmax: normalising(ag.softmax, Math.exp),
  logSoftmax: normalising(ag.logSoftmax, (v) => v),
  logMatmulExp: semiring(ag.logMatmulExp, logTotal),
  maxPlusMatmul: semiring(ag.maxPlusMatmul, largest),
  where(draw) {
    const [left, right, shape] = broadcastPair(draw);
    const [a, b, condition] = [draw.values(left), draw.values(right), build(draw.narrowed(shape), () => draw.int(2))];
    const expected = build(shape, (i) => at(at(condition, i) ? a : b, i));
    return { inputs: [a, b], op: (a, b) => ag.where(condition, a, b), expected };
  },
  matmul(draw) {
    const [left, right, batch] = broadcastPair(draw, draw.shape().slice(1));
    const [rows, inner, columns] = [draw.size(), draw.size(), draw.size()];
    const [a, b] = [draw.values([...left, rows, inner]), draw.values([...right, inner, columns])];
    const entry = (i: Index) => total(range(inner).map((k) => at(a, i.with(-1, k)) * at(b, i.with(-2, k))));
    return { inputs: [a, b], op: ag.matmul, expected: build([...batch, rows, columns], entry) };
  },
  "matmul by a vector"(draw) {
    const a = draw.values(draw.shape(1));
    const b = draw.values(a.shape.slice(-1));
    const expected = build(a.shape.slice(0, -1), (i) => total(range(b.size).map((k) => at(a, [...i, k]) * b.data[k])));
    return { inputs: [a, b], op: ag.matmul, expected };
  },
  "matmul of a vector"(draw) {
    const b = draw.values(draw.shape(2));
    const a = draw.values(b.shape.slice(-2, -1));
    const entry = (i: Index) => total(range(a.size).map((k) => a.data[k] * at(b, i.toSpliced(-1, 0, k))));
    return { inputs: [a, b], op: ag.matmul, expected: build(b.shape.toSpliced(-2, 1), entry) };
  },
  linear(draw) {
    const x = draw.values(draw.shape(1));
    const weight = draw.values([draw.size(), ...x.shape.slice(-1)]);
    const entry = (i: Index) =>
      total(range(weight.shape[1]).map((k) => at(x, i.with(-1, k)) * at(weight, [...i.slice(-1), k])));
    return { inputs: [x, weight], op: linear, expected: build(x.shape.with(-1, weight.shape[0]), entry) };
  },
  reshape(draw) {
    const x = draw.values(draw.shape(1));
    const shape = draw.shuffle([...x.shape]);
    const given = x.size > 0 && draw.int(2) ? shape.with(draw.int(shape.length), -1) : shape;
    return { inputs: [x], op: (x) => ag.reshape(x, given), expected: new ag.Tensor(x.data.slice(), shape) };
  },
  unsqueeze(draw) {
    const x = draw.values(draw.shape());
    const [axis, given] = draw.axis(x.shape.length + 1);
    const expected = build(x.shape.toSpliced(axis, 0, 1), (i) => at(x, i.toSpliced(axis, 1)));
    return { inputs: [x], op: (x) => ag.unsqueeze(x, given), expected };
  },
  transpose(draw) {
    const x = draw.values(draw.shape(2));
    const [[a, givenA], [b, givenB]] = [draw.axis(x.shape.length), draw.axis(x.shape.length)];
    const swap = (i: readonly number[]) => i.with(a, i[b]).with(b, i[a]);
    const expected = build(swap(x.shape), (i) => at(x, swap(i)));
    return { inputs: [x], op: (x) => ag.transpose(x, givenA, givenB), expected };
  },
  broadcastTo(draw) {
    const shape = draw.shape();
    const x = draw.values(draw.narrowed(shape));
    return { inputs: [x], op: (x) => ag.broadcastTo(x, shape), expected: build(shape, (i) => at(x, i)) };
  },
  slice(draw) {
    const x = draw.values(draw.shape(1));
    const [axis, given] = draw.axis(x.shape.length);
    const [start, end] = [0, 1].map(() => draw.int(x.shape[axis] + 1)).sort();
    const from = start < x.shape[axis] && draw.int(2) ? start - x.shape[axis] : start;
    const expected = build(x.shape.with(axis, end - start), (i) => at(x, i.with(axis, i[axis] + start)));
    return { inputs: [x], op: (x) => ag.slice(x, given, from, end), expected };
  },
  concat(draw) {
    const shape = draw.shape(1);
    const [axis, given] = draw.axis(shape.length);
    const inputs = range(draw.size(1)).map(() => draw.values(shape.with(axis, draw.size())));
    const joined = shape.with(axis, total(inputs.map((x) => x.shape[axis])));
    const expected = build(joined, (i) => inputs.flatMap((x) => runAlong(x, axis, i))[i[axis]]);
    return { inputs, op: (...parts) => ag.concat(parts, given), expected };
  },
  stack(draw) {
    const shape = draw.shape().slice(1);
    const [axis, given] = draw.axis(shape.length + 1);
    const inputs = range(draw.size(1)).map(() => draw.values(shape));
    const expected = build(shape.toSpliced(axis, 0, inputs.length), (i) => at(inputs[i[axis]], i.toSpliced(axis, 1)));
    return { inputs, op: (...parts) => ag.stack(parts, given), expected };
  },
  unstack(draw) {
    const shape = draw.shape(1);
    const [axis, given] = draw.axis(shape.length);
    const x = draw.values(shape.with(axis, draw.size(1)));
    // Some pieces are used twice, and some never.
    const picks = range(3).map(() => draw.int(x.shape[axis]));
    const op = (x: Tensor) => {
      const pieces = ag.unstack(x, given);
      return ag.stack(picks.map((pick) => pieces[pick]));
    };
    const expected = build([3, ...shape.toSpliced(axis, 1)], ([n, ...i]) => at(x, i.toSpliced(axis, 0, picks[n])));
    return { inputs: [x], op, expected };
  },
  lookup(draw) {
    const [rows, width] = [draw.size(1), draw.shape().slice(1)];
    const [table, ids] = [draw.values([rows, ...width]), build(draw.shape().slice(1), () => draw.int(rows))];
    const rank = ids.shape.length;
    const expected = build([...ids.shape, ...width], (i) => at(table, [at(ids, i.slice(0, rank)), ...i.slice(rank)]));
    return { inputs: [table], op: (table) => ag.lookup(table, ids), expected };
  },
  gather(draw) {
    const shape = draw.shape(1);
    const [axis, given] = draw.axis(shape.length);
    const x = draw.values(shape.with(axis, draw.size(1)));
    const ids = build(shape, () => draw.int(x.shape[axis]));
    const expected = build(shape, (i) => at(x, i.with(axis, at(ids, i))));
    return { inputs: [x], op: (x) => ag.gather(x, given, ids), expected };
  },
  moveRows(draw) {
    const x = draw.values([3, draw.size()]);
    const [from, to] = [3, 2].map((limit) => Int32Array.from(range(4), () => draw.int(limit)));
    const weights = range(4).map(draw.next);
    const entry = ([row, j]: Index) => total(weights.map((w, i) => (to[i] === row ? w * at(x, [from[i], j]) : 0)));
    return {
      inputs: [x],
      op: (x) => ag.moveRows(x, { from, to, weights }, 2),
      expected: build([2, x.shape[1]], entry),
    };
  },
  crossEntropy(draw) {
    const x = draw.values([draw.size(), draw.size(1)]);
    const targets = range(x.shape[0]).map(() => draw.int(x.shape[1]));
    const losses = targets.map((target, i) => logTotal(runAlong(x, 1, [i, 0])) - at(x, [i, target]));
    const reduction = (["none", "sum", "mean", undefined] as const)[draw.int(4)];
    const divisor = reduction === "sum" ? 1 : losses.length || 1;
    const expected = leaf(reduction === "none" ? losses : total(losses) / divisor);
    return { inputs: [x], op: (x) => ag.crossEntropy(x, targets, { reduction }), expected };
  },
};

function checkCase({ inputs, op, expected }: Case) {
  expectClose(op(...inputs), expected);
  const single = op(...inputs.map((x) => ag.cast(x, "float32")));
  expect(single.dtype).toBe("float32");
  expectClose(single, expected, 1e-5);

  for (const x of inputs) x.requiresGrad = true;
  ag.sum(op(...inputs)).backward();
  expect(inputs.map((x) => x.grad?.shape)).toEqual(inputs.map((x) => x.shape));
  if (inputs.every((x) => x.size === 0)) return;
  expectGradcheck(op, inputs);
  if (expected.data.every(Number.isFinite)) expectSecondOrder(op, inputs);
}

function checkProperty(name: string) {
  const property = fc.property(fc.noBias(fc.noShrink(fc.nat())), (seed) => checkCase(CASES[name](new Draw(seed))));
  fc.assert(property, { seed: 1, numRuns: 30 });
}

describe("value, gradient and gradient of the gradient, over shapes and axes", () => {
  test.each(Object.keys(CASES))("%s", checkProperty);
  test.each(["logMatmulExp", "maxPlusMatmul"])("%s, plain", (name) =>
    ag.withBackend("plain", () => checkProperty(name)),
  );
});

describe("edges", () => {
  test("logsumexp takes -Infinity and large numbers", () => {
    const [pq, r] = [leaf([-Infinity, -Infinity]), leaf(1.5)];
    const y = ag.logsumexp(ag.stack([ag.logsumexp(pq), r]));
    y.backward();
    expect([y.item(), pq.grad?.toArray(), r.grad?.item()]).toEqual([1.5, [0, 0], 1]);

    const large = leaf([1000, 1000]);
    expect(ag.logsumexp(large).item()).toBeCloseTo(1000.693147, 6);
    expectClose(ag.grad(ag.logsumexp(large), [large])[0], [0.5, 0.5]);
  });

  test("a row of nothing but -Infinity has probability 0", () => {
    const x = tensor([-Infinity, -Infinity]);
    expect(ag.softmax(x).toArray()).toEqual([0, 0]);
    expect(ag.logSoftmax(x).toArray()).toEqual([-Infinity, -Infinity]);
  });

  test("a NaN spoils its whole row, so that a diverged loss never looks finite", () => {
    const x = tensor([[NaN, 1]]);
    expect(ag.softmax(x).toArray()).toEqual([[NaN, NaN]]);
    expect(ag.crossEntropy(x, [1]).item()).toBeNaN();
    for (const op of [ag.max, ag.logsumexp]) expect(op(x).item()).toBeNaN();
    for (const op of [ag.logMatmulExp, ag.maxPlusMatmul]) expect(op(x, zeros([2, 1])).item()).toBeNaN();
  });

  test("a repeated index adds up its gradients, and a bad one is refused", () => {
    const table = leaf([5, 6, 7]);
    ag.sum(ag.mul(ag.lookup(table, [2, 0, 2]), tensor([1, 10, 100]))).backward();
    expectClose(table.grad, [10, 0, 101]);
    for (const bad of [3, -1, 0.5, NaN]) expect(() => ag.lookup(table, [bad])).toThrow(`lookup: index ${bad} is not`);
  });

  test("a broadcast operand's gradient is summed on the right axis", () => {
    const [column, row, scalar] = [leaf([[1], [2]]), leaf([10, 20]), leaf(3)];
    ag.sum(ag.mul(ag.add(ag.mul(column, row), scalar), tensor([1, 2]))).backward();
    expectClose(column.grad, [[50], [50]]);
    expectClose(row.grad, [3, 6]);
    expectClose(scalar.grad, 6);
  });

  test("sigmoid and tanh do not overflow", () => {
    const x = leaf([-800, 800]);
    expectClose(ag.sigmoid(x), [0, 1]);
    expectClose(ag.tanh(x), [-1, 1]);
    for (const op of [ag.sigmoid, ag.tanh]) expectClose(ag.grad(ag.sum(op(x)), [x])[0], [0, 0]);
  });

  test.each(BACKENDS)("logMatmulExp loses no path to underflow (%s)", (backend) => {
    const [previous, transitions] = [leaf([[0, -1000]]), ag.stack([leaf([0, -Infinity]), leaf([0, 0])])];
    const y = ag.withBackend(backend, () => ag.logMatmulExp(previous, transitions));
    expectClose(y, [[0, -1000]]);
    expectClose(ag.grad(y, [previous], { gradOutput: tensor([[0, 1]]) })[0], [[0, 1]]);
  });

  test.each(Object.entries({ logMatmulExp: ag.logMatmulExp, maxPlusMatmul: ag.maxPlusMatmul }))(
    "fused %s equals plain on far-apart scores",
    (_, op) => {
      const score = fc.oneof(
        fc.integer({ min: -3, max: 3 }),
        fc.integer({ min: -2000, max: 2000 }),
        fc.constant(-Infinity),
      );
      const matrix = fc.array(fc.array(score, { minLength: 3, maxLength: 3 }), { minLength: 3, maxLength: 3 });
      const property = fc.property(matrix, matrix, (left, right) => {
        const [a, b] = [leaf(left), leaf(right)];
        const gradOutput = new Draw(1).values([3, 3]);
        const [fast, plain] = [op(a, b), ag.withBackend("plain", () => op(a, b))].map((y) =>
          ag.stack([y, ...ag.grad(y, [a, b], { gradOutput })]),
        );
        expectClose(fast, plain);
      });
      fc.assert(property, { seed: 1, numRuns: 200 });
    },
  );

  test.each(BACKENDS)("+Infinity on either side of logMatmulExp reaches only its own entries (%s)", (backend) => {
    const [wild, tame] = [ag.stack([leaf([Infinity, 0]), leaf([0, 0])]), zeros([2, 2])];
    const [left, right] = ag.withBackend(backend, () => [ag.logMatmulExp(wild, tame), ag.logMatmulExp(tame, wild)]);
    expectClose(ag.reshape(left, [4]), [Infinity, Infinity, Math.LN2, Math.LN2]);
    expectClose(ag.reshape(right, [4]), [Infinity, Math.LN2, Infinity, Math.LN2]);
  });

  test("logMatmulExp sees a right-hand matrix that has changed since its last call", () => {
    const [a, b] = [zeros([1, 1]), tensor([[1]])];
    expectClose(ag.logMatmulExp(a, b), [[1]]);
    expectClose(ag.logMatmulExp(a, b.assign([[2]])), [[2]]);
  });

  test("max and logsumexp take 300,000 numbers", () => {
    const x = tensor(new Array(300_000).fill(0), { dtype: "float64" });
    expect(ag.max(x).item()).toBe(0);
    expect(ag.logsumexp(x).item()).toBeCloseTo(12.611538, 6);
  });

  test("at a tie max picks the first, and at 0 relu passes nothing", () => {
    const x = leaf([0, 2, 2]);
    expectClose(ag.grad(ag.max(x), [x])[0], [0, 1, 0]);
    expectClose(ag.grad(ag.sum(ag.relu(x)), [x])[0], [0, 1, 1]);
  });

  test("where reads nothing that it does not choose", () => {
    const x = leaf([NaN, 2]);
    const y = ag.sum(ag.where(tensor([0, 1]), x, 5));
    expectClose(y, 7);
    expectClose(ag.grad(y, [x])[0], [0, 1]);
  });

  test("mixed precisions give float64, and each gradient has its own input's dtype", () => {
    const [single, double] = [tensor([[2]], { requiresGrad: true }), leaf([[3]])];
    for (const y of [ag.mul(single, double), ag.matmul(single, double), ag.logMatmulExp(single, double)]) {
      expect([y, ...ag.grad(y, [single, double])].map((x) => x.dtype)).toEqual(["float64", "float32", "float64"]);
    }
    expectClose(ag.grad(ag.mul(ag.cast(double, "float32"), 2), [double])[0], [[2]]);
    expect(ag.sub(0.1, leaf(0)).item()).toBe(0.1);
  });
});

const [wide, four] = [zeros([2, 3]), zeros([4])];

test.each<[string, () => unknown]>([
  ["add: shapes [2, 3] and [4]", () => ag.add(wide, four)],
  ["sub: shapes [2, 3] and [4]", () => ag.sub(wide, four)],
  ["mul: shapes [2, 3] and [4]", () => ag.mul(wide, four)],
  ["div: shapes [2, 3] and [4]", () => ag.div(wide, four)],
  ["where: shapes [4] and [2, 3] and []", () => ag.where(four, wide, 0)],
  ["matmul: shapes [2, 3] and [2, 3]", () => ag.matmul(wide, wide)],
  ["matmul: shapes [] and [4]", () => ag.matmul(tensor(1), four)],
  ["matmul of [2, 1, 1] and [3, 1, 1]", () => ag.matmul(zeros([2, 1, 1]), zeros([3, 1, 1]))],
  ["logMatmulExp: shapes [2, 3] and [4]", () => ag.logMatmulExp(wide, four)],
  ["maxPlusMatmul: shapes [2, 3] and [2, 3]", () => ag.maxPlusMatmul(wide, wide)],
  ...[ag.sum, ag.mean, ag.max, ag.logsumexp, ag.softmax, ag.logSoftmax, ag.unsqueeze, ag.unstack, ag.transpose].map(
    (op): [string, () => unknown] => [`${op.name}: axis 3 is out of range for shape [2, 3]`, () => op(wide, 3)],
  ),
  ["max: shape [0]", () => ag.max(zeros([0]))],
  ["reshape: cannot turn shape [2, 3] into [4, -1]", () => ag.reshape(wide, [4, -1])],
  ["broadcastTo: shape [2, 3] does not fit into [3]", () => ag.broadcastTo(wide, [3])],
  ["broadcastTo: [-1] is not a shape", () => ag.broadcastTo(zeros([1]), [-1])],
  ["slice: 1 to 4 is outside axis 1 of shape [2, 3]", () => ag.slice(wide, 1, 1, 4)],
  ["concat: shapes [2, 3] and [4]", () => ag.concat([wide, four])],
  ["concat: there is nothing", () => ag.concat([])],
  ["stack: shapes [2, 3] and [4]", () => ag.stack([wide, four])],
  ["gather: indices of [4] do not fit shape [2, 3]", () => ag.gather(wide, 1, four)],
  ["gather: index 3 is not one of 0 to 2", () => ag.gather(wide, 1, [[0], [3]])],
  ["crossEntropy: logits of [2, 3] do not fit 1 targets", () => ag.crossEntropy(wide, [0])],
  ["crossEntropy: index 3 is not one of 0 to 2", () => ag.crossEntropy(wide, [0, 3])],
  ["tensor: shape [2, 2] needs 2 entries", () => tensor([[1, 2], [3]])],
  ["tensor: shape [2] needs a number", () => tensor([1, "2" as never])],
  ["tensor: [1.5] is not a shape", () => zeros([1.5])],
  ["item: shape [2, 3]", () => wide.item()],
  ["assign: shape [4] does not fit a tensor of [2, 3]", () => wide.assign(four)],
])("an error names the op and the shapes: %s", (message, call) => {
  expect(call).toThrow(message);
});
