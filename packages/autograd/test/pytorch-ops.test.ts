// Ops and layers against PyTorch's values and gradients, which oracles/ops.py wrote, and then to the second order.
import * as ag from "@backtag/autograd";
import { BiLstm } from "@backtag/lstm";
import { describe, expect, test } from "vitest";
import { BACKENDS, expectClose, expectSecondOrder } from "./helpers.js";
import oracles from "./oracles/ops.json" with { type: "json" };

const { add, mul } = ag;
type Case = { f: (...inputs: ag.Tensor[]) => ag.Tensor; module?: ag.Module };

function casesIn(dtype: ag.Dtype): Record<keyof typeof oracles, Case> {
  const norm = new ag.LayerNorm({ normalizedShape: [3, 4], eps: 0.01, dtype });
  const lstm = new BiLstm({ inputSize: 2, hiddenSize: 2, numLayers: 2, dtype });
  const loss = (x: ag.Tensor, reduction?: "none") => ag.crossEntropy(x, [2, -1, 0], { ignoreIndex: -1, reduction });
  const descend = (weight: ag.Tensor) => {
    const sgd = new ag.Sgd([weight], { lr: 0.1, momentum: 0.9, weightDecay: 0.3 });
    for (let step = 0; step < 3; step++) {
      sgd.zeroGrad();
      ag.sum(ag.pow(weight, 3)).backward();
      sgd.step();
    }
    return weight.detach();
  };
  const read = (x: ag.Tensor, hidden: ag.Tensor, cell: ag.Tensor) =>
    ag.concat(Object.values(lstm.forward(x, undefined, { hidden, cell })).map((part) => ag.reshape(part, [-1])));
  return {
    select: { f: (x) => ag.select(x, 1, -2) },
    squeeze: { f: (x) => mul(ag.squeeze(x), ag.squeeze(x, 0)) },
    permute: { f: (x) => ag.permute(x, [2, 0, 1]) },
    split: { f: (x) => mul(ag.split(x, 3, -1)[1], ag.split(x, [1, 2], 1)[0]) },
    pad: { f: (x) => ag.pad(x, [1, 2, 0, 1], 7) },
    clone: { f: ag.clone },
    logaddexp: { f: ag.logaddexp },
    log1p: { f: (x) => ag.log1p(mul(x, x)) },
    cumsum: { f: (x) => ag.cumsum(x, 1) },
    sin: { f: (x) => ag.sin(mul(9, x)) },
    cos: { f: (x) => ag.cos(mul(9, x)) },
    gelu: { f: (x) => ag.gelu(mul(3, x)) },
    crossEntropy: { f: (x) => add(loss(x), loss(x, "none")) },
    LayerNorm: { f: (x) => norm.forward(x), module: norm },
    Lstm: { f: read, module: lstm },
    Sgd: { f: descend },
    arange: { f: () => ag.concat([ag.arange(3, { dtype }), ag.arange(2, 5), ag.arange(1, -0.6, -0.5)]) },
    "ones and eye": { f: () => add(ag.ones([3, 1], { dtype }), ag.eye(3)) },
    oneHot: {
      f: () =>
        ag.oneHot(
          [
            [2, 0],
            [1, 1],
          ],
          3,
          { dtype },
        ),
    },
  };
}

/** The oracle's inputs. The last ones are the module's weights. */
function prepare(name: keyof typeof oracles, dtype: ag.Dtype) {
  const { f, module } = casesIn(dtype)[name];
  const weights = module?.parameters() ?? [];
  const given = oracles[name].inputs.map((values) => ag.tensor(values, { dtype, requiresGrad: true }));
  const first = given.length - weights.length;
  return { f, inputs: [...given.slice(0, first), ...weights.map((weight, i) => weight.assign(given[first + i]))] };
}

describe.each(Object.keys(oracles) as (keyof typeof oracles)[])("%s", (name) => {
  const expected = oracles[name];

  test.each(
    BACKENDS.flatMap(
      (backend) =>
        [
          [backend, "float32"],
          [backend, "float64"],
        ] as const,
    ),
  )("is PyTorch's on %s in %s", (backend, dtype) =>
    ag.withBackend(backend, () => {
      const { f, inputs } = prepare(name, dtype);
      const tolerance = dtype === "float32" ? 3e-5 : 1e-12;
      const y = f(...inputs);
      expect(y.dtype).toBe(dtype);
      expectClose(y, expected.y, tolerance);
      const gradients = y.requiresGrad ? ag.grad(ag.sum(mul(y, y)), inputs) : [];
      expect(gradients).toHaveLength(expected.gradients.length);
      for (const [i, gradient] of gradients.entries()) expectClose(gradient, expected.gradients[i], tolerance);
    }),
  );

  test.runIf(expected.gradients.length > 0)("passes gradcheck to the second order", () => {
    const { f, inputs } = prepare(name, "float64");
    expectSecondOrder(f, inputs.slice(0, 3));
  });
});

test("logaddexp of -Infinity, and crossEntropy of an ignored NaN, have gradients of 0", () => {
  const x = ag.tensor([-Infinity, -Infinity, 1000], { requiresGrad: true });
  const y = ag.logaddexp(x, ag.tensor([-Infinity, 2, -1000]));
  expect([y.toArray(), ag.grad(ag.sum(y), [x])[0].toArray()]).toEqual([
    [-Infinity, 2, 1000],
    [0, 0, 1],
  ]);
  const logits = ag.tensor(
    [
      [NaN, 0],
      [0, 0],
    ],
    { requiresGrad: true },
  );
  expectClose(
    ag.grad(ag.crossEntropy(logits, [-100, 1]), [logits])[0],
    [
      [0, 0],
      [0.5, -0.5],
    ],
    1e-6,
  );
  expect(ag.crossEntropy(logits, [-100, -100]).item()).toBe(0);
});

const matrix = ag.zeros([2, 3]);

test.each([
  ["select: index 3 is outside axis 1", () => ag.select(matrix, 1, 3)],
  ["squeeze: axis 0 of shape [2, 3] does not have size 1", () => ag.squeeze(matrix, 0)],
  ["names each of its 2 axes once", () => ag.permute(matrix, [0, 0])],
  ["the sizes [1, 1] do not make up axis 1", () => ag.split(matrix, [1, 1], 1)],
  ["up to 2 pairs of sizes", () => ag.pad(matrix, [1])],
  ["cumsum: an axis is a number", () => ag.cumsum(matrix, undefined as never)],
  ["steps of 0 do not lead from 0 to 3", () => ag.arange(0, 3, 0)],
  ["steps of 1 do not lead from 3 to 0", () => ag.arange(3, 0)],
  ["oneHot: index 3 is not one of 0 to 2", () => ag.oneHot([3], 3)],
  ["2 rows are read and 1 are written", () => ag.moveRows(matrix, { to: [0] }, 4)],
  ["must end in [2], but it is [2, 3]", () => new ag.LayerNorm({ normalizedShape: 2 }).forward(matrix)],
])("a misuse is refused: %s", (message, call) => expect(call).toThrow(message));
