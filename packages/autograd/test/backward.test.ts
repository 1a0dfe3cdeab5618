import * as ag from "@backtag/autograd";
import { describe, expect, test } from "vitest";
import { expectClose, expectGradcheck, expectSecondOrder, leaf } from "./helpers.js";

const { add, grad, gradcheck, mul, noGrad, record, sum, tensor } = ag;

describe("backward", () => {
  test("a value that is used twice waits for all of its gradient", () => {
    const x = leaf(3);
    const u = mul(x, x);
    const y = add(mul(u, u), u);
    y.backward();
    expect([y.item(), x.grad?.item(), u.grad]).toEqual([90, 114, null]);
  });

  test("a chain of 200,000 ops does not overflow the stack", () => {
    const [x, one] = [leaf(1), tensor(1)];
    let y = x;
    for (let i = 0; i < 200_000; i++) y = add(y, one);
    y.backward();
    expect([y.item(), x.grad?.item()]).toEqual([200_001, 1]);
  });

  test("a second pass adds exactly one more gradient", () => {
    const x = leaf(2);
    const y = mul(5, mul(x, x));
    y.backward();
    expectClose(x.grad, 20, 0);
    y.backward();
    expectClose(x.grad, 40, 0);
    x.grad = null;
    y.backward(tensor(0.5));
    expectClose(x.grad, 10, 0);
  });

  test.each<[string, (x: ag.Tensor) => void]>([
    ["assign", (x) => x.assign(5)],
    ["a view", (x) => ag.reshape(x, [1]).assign([5])],
    ["detach", (x) => x.detach().assign(5)],
    ["Sgd", (x) => new ag.Sgd([x], { lr: 1 }).step()],
    ["Adam", (x) => new ag.Adam([x]).step()],
  ])("a change through %s after the forward pass is an error that leaves no trace", (_, change) => {
    const [x, later] = [leaf(2), leaf(1)];
    const y = add(mul(x, x), later);
    x.grad = tensor(1);
    change(x);
    expect(() => y.backward()).toThrow("changed after mul used it");
    expect([x.grad.item(), later.grad]).toEqual([1, null]);
  });

  test("each leaf's gradient is its own", () => {
    const [a, b, start] = [leaf([1]), leaf([2]), leaf([1])];
    add(a, b).backward(start);
    a.grad?.assign([7]);
    expect([b.grad?.item(), start.item()]).toEqual([1, 1]);
  });

  test("it says what is missing", () => {
    expect(() => leaf([1, 2]).backward()).toThrow("an output of [2] needs a gradient");
    expect(() => leaf([1, 2]).backward(tensor([1]))).toThrow("an output of [2] needs a gradient");
    expect(() => tensor(1).backward()).toThrow("requiresGrad");
    expect(() => grad(leaf(1), [tensor(1)])).toThrow("inputs[0] does not have requiresGrad");
  });

  test("backwardSteps shows each node's gradient and what it sent, and leaves .grad alone", () => {
    const x = leaf(3).named("x");
    const y = add(mul(x, x), 1);
    const steps = Array.from(ag.backwardSteps(y), ({ node, gradient, sent }) => [
      node.label ?? node.op?.name,
      gradient.item(),
      sent.map((share) => share?.item()),
    ]);
    expect(steps).toEqual([
      ["add", 1, [1, undefined]],
      ["mul", 1, [3, 3]],
      ["x", 6, []],
    ]);
    expect(x.grad).toBeNull();
  });

  test("recording stays on between two steps, and sparse shares are shown in full", () => {
    const x = leaf([1, 2]);
    const steps = ag.backwardSteps(ag.unstack(x)[1]);
    expectClose(steps.next().value.sent[0], [0, 1]);
    expect(mul(x, 2).requiresGrad).toBe(true);
  });
});

describe("grad, noGrad and detach", () => {
  test("grad answers for inner nodes and unused inputs, and leaves .grad alone", () => {
    const [x, unused] = [leaf(3), leaf([1, 2])];
    const u = mul(x, x);
    const gradients = grad(mul(u, x), [u, x, unused]);
    expect(gradients.map((g) => g.toArray())).toEqual([3, 27, [0, 0]]);
    expect([x.grad, gradients[1].requiresGrad]).toEqual([null, false]);
  });

  test("createGraph goes to any order", () => {
    const x = leaf(2);
    let y = mul(mul(x, x), mul(x, x));
    for (const expected of [32, 48, 48, 24]) {
      [y] = grad(y, [x], { createGraph: true });
      expectClose(y, expected);
    }
  });

  test("createGraph holds under noGrad, for a sparse table too", () => {
    const table = new ag.Embedding({ numEmbeddings: 2, embeddingDim: 1 });
    const y = mul(table.forward(1), table.forward(1));
    const [slope] = noGrad(() => grad(y, [table.weight], { createGraph: true }));
    expectClose(grad(sum(slope), [table.weight])[0], [[0], [2]]);
  });

  test("a fused op whose inputs come from each other, or are the same, has both derivatives", () => {
    const f = (x: ag.Tensor) => ag.logMatmulExp(ag.logMatmulExp(x, x), x);
    const x = new ag.Random(1).uniform([2, 2], 1);
    expectGradcheck(f, [x]);
    expectSecondOrder(f, [x]);
  });

  test("noGrad records nothing, enableGrad undoes it, and an error restores the mode", () => {
    const x = leaf(2);
    expect(noGrad(() => mul(x, x))).toMatchObject({ op: null, requiresGrad: false });
    expect(noGrad(() => ag.enableGrad(() => grad(mul(x, x), [x])))[0].item()).toBe(4);
    expect(() => noGrad(() => x.assign([1, 2]))).toThrow("assign");
    expect(mul(x, x).op?.name).toBe("mul");
  });

  test("detach stops the gradient", () => {
    const x = leaf(3);
    expectClose(grad(mul(x, x.detach()), [x])[0], 3);
  });
});

describe("gradcheck, and ops of your own", () => {
  const cubeWith = (derivative: (g: ag.Tensor, x: ag.Tensor) => ag.Tensor) => (x: ag.Tensor) => {
    const data = x.data.map((v) => v ** 3);
    return record("cube", new ag.Tensor(data, x.shape), [x], [(g) => derivative(g, x)], { higherOrder: true });
  };

  test("a right derivative passes, to second order", () => {
    const cube = cubeWith((g, x) => mul(g, mul(3, mul(x, x))));
    expectGradcheck(cube, [leaf([1, -2])]);
    expectSecondOrder(cube, [leaf([1, -2])]);
  });

  test("a wrong derivative fails, with the worst entry and both values", () => {
    const cube = cubeWith((g, x) => mul(g, mul(2, mul(x, x))));
    const { ok, maxError, worst } = gradcheck((a, b) => add(a, sum(cube(b))), [leaf(1), leaf([1, 3, 2])]);
    expect(ok).toBe(false);
    expect(maxError).toBeCloseTo(9, 6);
    expect(worst).toEqual({ input: 1, name: "inputs[1]", index: 1, analytic: 18, numeric: expect.closeTo(27, 6) });
  });

  test.each<[string, (x: ag.Tensor) => ag.Tensor]>([
    ["one that ignores g", cubeWith((_, x) => mul(3, mul(x, x)))],
    ["one that is off by a thousandth", cubeWith((g, x) => mul(g, mul(3.003, mul(x, x))))],
    ["NaN", cubeWith((g) => mul(g, NaN))],
    ["a cut graph", (x) => mul(x.detach(), 2)],
  ])("it catches %s", (_, f) => {
    expect(gradcheck(f, [leaf([1, 2])]).ok).toBe(false);
  });

  test("float32 inputs are checked in float64, and given back as they were", () => {
    const x = tensor(3);
    const { ok, worst } = gradcheck((x) => mul(x, x), [x]);
    expect([ok, worst.numeric]).toEqual([true, expect.closeTo(6, 6)]);
    expect(() => gradcheck((x) => ag.cast(x, "float32"), [x])).toThrow("float32");
    expect([x.dtype, x.item(), x.requiresGrad, x.grad]).toEqual(["float32", 3, false, null]);
  });

  test("an op may give all its gradients in one call, which a pass makes once", () => {
    let calls = 0;
    const product = (a: ag.Tensor, b: ag.Tensor) =>
      record(
        "product",
        noGrad(() => mul(a, b)),
        [a, b],
        (g) => {
          calls++;
          return [mul(g, b), mul(g, a)];
        },
        { higherOrder: true },
      );
    const [a, b] = [leaf(2), leaf(3)];
    const y = product(a, b);
    y.backward();
    expect([a.grad?.item(), b.grad?.item(), calls]).toEqual([3, 2, 1]);
    expectClose(y.op?.derivatives[1](tensor(10), y) as ag.Tensor, 20);
    expectSecondOrder(product, [leaf([1, 2]), leaf([3, -1])]);
  });

  test("a check of nothing is refused", () => {
    expect(() => gradcheck(sum, [ag.zeros([0])])).toThrow("no numbers");
  });

  test("a faulty op is named", () => {
    const x = leaf([1, 2]);
    expect(() => record("mine", x, [x], [])).toThrow("mine: 1 inputs need as many derivatives");
    const backwardWith = (share: unknown) => () => sum(cubeWith(() => share as ag.Tensor)(x)).backward();
    expect(backwardWith(ag.zeros([3]))).toThrow("cube: its derivative gave [3] for an input of [2]");
    expect(backwardWith(undefined)).toThrow("cube: its derivative must return a tensor");
  });

  test("a derivative may hand a fused op the same tensor in every pass", () => {
    const [x, constant] = [leaf([[1]]), tensor([[2]], { dtype: "float64" })];
    const y = cubeWith(() => constant)(ag.logMatmulExp(x, x));
    y.backward();
    y.backward();
    expectClose(x.grad, [[8]]);
  });
});

test.each([0, 1])("the pieces of a split on axis %i give the gradient that slices give", (axis) => {
  const x = new ag.Random(1).normal([12, 12], 1, { requiresGrad: true });
  const sizes = [2, 0, 6, 4];
  const slices = [0, 2, 2, 8].map((start, i) => ag.slice(x, axis, start, start + sizes[i]));
  const gradientOf = ([a, b, , d]: ag.Tensor[]) => ag.grad(ag.sum(ag.exp(ag.concat([d, b, a, a], axis))), [x])[0];
  expect(gradientOf(ag.split(x, sizes, axis)).toArray()).toEqual(gradientOf(slices).toArray());
});
