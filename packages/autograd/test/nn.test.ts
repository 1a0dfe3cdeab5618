import * as ag from "@backtag/autograd";
import { describe, expect, test } from "vitest";
import { expectClose, expectGradcheck, expectSecondOrder, leaf } from "./helpers.js";
import oracles from "./oracles/optimizers.json" with { type: "json" };

const { Adam, AdamW, clipGradNorm, dropout, Embedding, Linear, mean, mul, Random, Sgd, sum, tensor } = ag;

describe("Random", () => {
  test("a seed decides the stream", () => {
    const draw = (seed: number) => new Random(seed).normal([5], 1).toArray();
    expect(draw(1)).toEqual(draw(1));
    expect(draw(1)).not.toEqual(draw(2));
  });

  test("manualSeed restarts the stream of layers and dropout", () => {
    const draw = (seed: number) => {
      ag.manualSeed(seed);
      return dropout(new Linear({ inFeatures: 4, outFeatures: 4 }).weight, 0.5).toArray();
    };
    expect(draw(1)).toEqual(draw(1));
    expect(draw(1)).not.toEqual(draw(2));
  });

  test("uniform and normal have the right mean and variance", () => {
    const random = new Random(1);
    for (const x of [random.uniform([20_000], Math.sqrt(12)), random.normal([20_000], 2)]) {
      expectClose(mean(x), 0, 0.05);
      expectClose(mean(mul(x, x)), 4, 0.03);
    }
  });

  test("shuffle gives every order about equally often", () => {
    const random = new Random(1);
    const orders = Array.from({ length: 6000 }, () => random.shuffle([..."abc"]).join(""));
    const counts = ["abc", "acb", "bac", "bca", "cab", "cba"].map((order) => orders.filter((o) => o === order).length);
    expectClose(tensor(counts), new Array(6).fill(1000), 0.08);
  });
});

class Classifier extends ag.Module {
  readonly words = this.register("words", new Embedding({ numEmbeddings: 4, embeddingDim: 3 }));
  readonly output = this.register("output", new Linear({ inFeatures: 3, outFeatures: 2 }));
  readonly tied = this.register("tied", this.output.bias);

  loss() {
    return ag.crossEntropy(this.output.forward(ag.tanh(this.words.forward([0, 1, 3, 1]))), [0, 1, 1, 1]);
  }
}

describe("layers", () => {
  test("Linear is x · weightᵀ + bias over any leading axes", () => {
    const layer = new Linear({ inFeatures: 2, outFeatures: 1 });
    layer.weight.assign([[1, 10]]);
    layer.bias.assign([0.5]);
    expectClose(layer.forward(tensor([[[1, 2]], [[3, 4]]])), [[[21.5]], [[43.5]]]);
    expect(() => layer.forward(ag.zeros([2, 3]))).toThrow("an input of [2, 3] does not fit a weight of [1, 2]");
  });

  test("a sparse Embedding and a Linear pass gradcheck, to second order", () => {
    const model = new Classifier();
    expectGradcheck(() => model.loss(), model.parameters());
    expectSecondOrder(() => model.loss(), model.parameters());
  });

  test("a Module names its parameters, and lists each that trains once", () => {
    const model = new Classifier();
    model.words.weight.requiresGrad = false;
    expect([...model.namedParameters().keys()]).toEqual(["words.weight", "output.weight", "output.bias", "tied"]);
    expect(model.parameters()).toEqual([model.output.weight, model.output.bias]);
  });

  test("loadStateDict copies everything, or nothing", () => {
    const [source, target] = [new Classifier(), new Classifier()];
    const before = target.loss().item();
    const state = () => source.namedParameters();
    expect(() => target.loadStateDict(state().set("tied", ag.zeros([3])))).toThrow('"tied" has shape [3], not [2]');
    expect(() => target.loadStateDict(state().set("more", ag.zeros([3])))).toThrow('no place for the tensor "more"');
    expect(() => target.loadStateDict(new Map([...state()].slice(0, -1)))).toThrow('"tied" is missing');
    expect(target.loss().item()).toBe(before);
    target.loadStateDict(state());
    expect(target.loss().item()).toBe(source.loss().item());
  });

  test.each([0.1, 0.25, 0.5, 0.9])("dropout zeroes a share of %f, and scales up the rest", (p) => {
    const x = ag.full([20_001], 1, { requiresGrad: true });
    const y = dropout(x, p, { random: new Random(1) });
    const kept = y.data.filter((v) => v !== 0);
    expect(Math.abs(1 - kept.length / x.size - p)).toBeLessThan(0.01);
    expectClose(tensor([...new Set(kept)]), [1 / (1 - p)], 1e-6);
    expectClose(ag.grad(sum(y), [x])[0], y);
  });

  test("dropout passes gradcheck, can be turned off, and refuses a bad p", () => {
    const x = leaf([1, 2, 3, 4, 5]);
    const f = (x: ag.Tensor) => dropout(x, 0.4, { random: new Random(1) });
    expectGradcheck(f, [x]);
    expectSecondOrder(f, [x]);
    expect(dropout(x, 0.5, { training: false })).toBe(x);
    for (const p of [1, -0.1, NaN]) expect(() => dropout(x, p)).toThrow("dropout: p must be");
  });
});

const OPTIMIZERS: [string, (parameters: ag.Tensor[]) => ag.Optimizer][] = [
  ["Sgd", (parameters) => new Sgd(parameters, { lr: 0.1, momentum: 0.9 })],
  ["Adam", (parameters) => new Adam(parameters, { lr: 0.05 })],
  ["AdamW", (parameters) => new AdamW(parameters, { lr: 0.05, weightDecay: 0.1 })],
];

describe("optimisers", () => {
  describe.each([
    ["float64", "simd", 1e-12],
    ["float32", "simd", 1e-6],
    ["float32", "typescript", 1e-6],
  ] as const)("in %s on %s", (dtype, backend, tolerance) => {
    test.each(oracles)("$kind $options steps as PyTorch's does", ({ kind, options, initial, steps }) => {
      const table = new Embedding({ numEmbeddings: 4, embeddingDim: 2, sparse: kind === "SparseAdam", dtype });
      table.weight.assign(initial);
      const Kind = kind === "SGD" ? Sgd : kind === "AdamW" ? AdamW : Adam;
      const { weight_decay: weightDecay, ...others } = options;
      const optimizer = new Kind(table.parameters(), { ...others, ...(weightDecay && { weightDecay }) });
      for (const { gradient, weights } of steps) {
        const rows = [0, 1, 2, 3].filter((row) => gradient[row].some((v) => v !== 0));
        optimizer.zeroGrad();
        table.forward(rows).backward(leaf(rows.map((row) => gradient[row])));
        ag.withBackend(backend, () => optimizer.step());
        expectClose(table.weight, weights, tolerance);
      }
    });
  });

  test.each([1, 3, 5, 1264, 1265, 2048, 2049, 4099])("SIMD Adam equals its twin on %i numbers", (size) => {
    const [simd, twin] = (["simd", "typescript"] as const).map((backend) => {
      const random = new Random(size);
      const weights = random.normal([size], 1, { requiresGrad: true });
      const optimizer = new AdamW([weights], { lr: 0.1 });
      for (let step = 0; step < 3; step++) {
        weights.grad = ag.relu(random.normal([size], 1));
        ag.withBackend(backend, () => optimizer.step());
      }
      return ag.concat([weights, ...Array.from(optimizer.stateDict().values(), (x) => ag.reshape(x, [-1]))]);
    });
    expectClose(simd, twin, 1e-6);
  });

  test.each(OPTIMIZERS)("%s moves only the rows that were used, each once", (_, make) => {
    const [sparse, dense] = [true, false].map((sparse) => {
      const table = new Embedding({ numEmbeddings: 4, embeddingDim: 1, sparse });
      table.weight.assign([[1], [2], [3], [4]]);
      sum(ag.add(table.forward([2, 0, 2]), table.forward([2]))).backward();
      sum(table.forward([0])).backward();
      expectClose(table.weight.grad, [[2], [0], [5], [0]]);
      make(table.parameters()).step();
      return table.weight;
    });
    expectClose(sparse, [[dense.data[0]], [2], [dense.data[2]], [4]], 1e-6);
  });

  test("a sparse table that is also used whole gets both gradients", () => {
    const table = new Embedding({ numEmbeddings: 2, embeddingDim: 1 });
    sum(table.forward([1])).backward();
    ag.add(sum(table.weight), sum(table.forward([1]))).backward();
    expectClose(table.weight.grad, [[1], [3]]);
  });

  test.each(OPTIMIZERS)("%s learns, and goes on from its stateDict to the same weights", (_, make) => {
    const train = (model: Classifier, optimizer: ag.Optimizer) => {
      for (let step = 0; step < 20; step++) {
        optimizer.zeroGrad();
        model.loss().backward();
        optimizer.step();
      }
    };
    ag.manualSeed(1);
    const [unbroken, resumed] = [new Classifier(), new Classifier()];
    const [first, second] = [make(unbroken.parameters()), make(resumed.parameters())];
    train(unbroken, first);
    resumed.loadStateDict(unbroken.namedParameters());
    second.loadStateDict(first.stateDict());
    train(unbroken, first);
    train(resumed, second);
    expect(resumed.parameters().map((p) => p.data)).toEqual(unbroken.parameters().map((p) => p.data));
    expect(resumed.loss().item()).toBeLessThan(0.05);
  });

  test.each(OPTIMIZERS)("%s leaves alone what is frozen or has no gradient", (_, make) => {
    const [frozen, unused] = [tensor(1), leaf(2)];
    frozen.grad = tensor(1);
    make([frozen, unused]).step();
    expect([frozen.item(), unused.item()]).toEqual([1, 2]);
  });

  test("bad settings are refused", () => {
    expect(() => new Sgd([leaf(1)], { lr: NaN })).toThrow("lr must be");
    expect(() => new Sgd([leaf(1)], { lr: 1, momentum: 1 })).toThrow("momentum must be");
    expect(() => new Adam([leaf(1)], { betas: [0.9, 1] })).toThrow("beta must be");
    expect(() => new AdamW([leaf(1)], { weightDecay: -1 })).toThrow("weightDecay must be");
  });
});

describe("clipGradNorm", () => {
  const withGradient = (values: number[]) => {
    const parameter = ag.zeros([values.length], { requiresGrad: true, label: "w" });
    parameter.grad = tensor(values);
    return parameter;
  };

  test("it scales dense and sparse gradients by one factor, and only when they are too long", () => {
    const table = new Embedding({ numEmbeddings: 2, embeddingDim: 1 });
    sum(table.forward([1, 1, 1])).backward();
    const dense = withGradient([0, 4]);
    const parameters = [table.weight, dense, dense, leaf(1)];
    expect(clipGradNorm(parameters, 6)).toBe(5);
    expect(clipGradNorm(parameters, 1)).toBe(5);
    expectClose(table.weight.grad, [[0], [0.6]], 1e-6);
    expectClose(dense.grad, [0, 0.8], 1e-6);
  });

  test("two parameters that were sent the same gradient are scaled once each", () => {
    const [a, b] = [leaf([1, 1]), leaf([1, 1])];
    sum(ag.add(a, b)).backward();
    clipGradNorm([a, b], 1);
    for (const x of [a, b]) expectClose(x.grad, [0.5, 0.5]);
  });

  test("a huge float32 gradient does not overflow", () => {
    const parameter = withGradient([3e20, 4e20]);
    clipGradNorm([parameter], 1);
    expectClose(parameter.grad, [0.6, 0.8], 1e-6);
  });

  test("nor does a float64 gradient whose square would", () => {
    const parameters = [[3e200, 4e200], [12e200]].map((values) => Object.assign(leaf(values), { grad: leaf(values) }));
    expect(clipGradNorm(parameters, 13) / 1e200).toBeCloseTo(13, 12);
    expectClose(ag.concat(parameters.map(({ grad }) => grad)), [3, 4, 12]);
  });

  test.each([NaN, Infinity])("a gradient of %f is reported, and spreads nowhere", (bad) => {
    const [good, spoilt] = [withGradient([30, 40]), withGradient([bad, 1])];
    expect(() => clipGradNorm([good, spoilt], 1)).toThrow("the gradient of w is not finite");
    expect([good.grad?.toArray(), spoilt.grad?.data[1]]).toEqual([[30, 40], 1]);
  });
});
