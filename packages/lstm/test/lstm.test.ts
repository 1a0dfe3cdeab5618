import * as ag from "@backtag/autograd";
import { BiLstm, Lstm, LstmCell, type LstmResult, type LstmState } from "@backtag/lstm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  BACKENDS,
  expectClose,
  expectGradcheck,
  expectSecondOrder,
  leaf,
  spoilScratch,
} from "../../autograd/test/helpers.js";
import oracles from "./oracles/lstm.json" with { type: "json" };

const { noGrad, Random, reshape, sum, tensor, withBackend, zeros } = ag;

const flatten = (parts: ag.Tensor[]) => ag.concat(parts.map((part) => reshape(part, [part.size])));
const everything = ({ output, finalHidden, finalCell }: LstmResult) => flatten([output, finalHidden, finalCell]);

/** Sets each parameter of an LSTM of size 1 by the start of its name, and the others to 0. */
function withWeights(lstm: Lstm, weights: Record<string, number[]>): Lstm {
  for (const [name, parameter] of lstm.namedParameters()) {
    parameter.assign(reshape(leaf(weights[name.split("_l")[0]] ?? [0, 0, 0, 0]), parameter.shape).detach());
  }
  return lstm;
}

describe.each(BACKENDS.flatMap((backend) => (["float32", "float64"] as const).map((dtype) => ({ backend, dtype }))))(
  "$backend, $dtype",
  ({ backend, dtype }) => {
    const on = (body: () => void) => () => withBackend(backend, body);
    const sizeOne = { inputSize: 1, hiddenSize: 1, dtype };
    const sequence = (values: number[]) => tensor([values.map((v) => [v])], { dtype, requiresGrad: true });
    const [weight_ih, weight_hh, bias_ih] = [0.5, 0.25, 0.1].map((v) => [v, v, v, v]);
    const even = withWeights(new BiLstm(sizeOne), { weight_ih, weight_hh, bias_ih });

    for (const oracle of oracles) {
      test(
        `values and gradients equal PyTorch's: ${oracle.name}`,
        on(() => {
          const tolerance = dtype === "float64" ? 1e-12 : 1e-5;
          const lstm = new (oracle.bidirectional ? BiLstm : Lstm)({
            inputSize: oracle.inputSize,
            hiddenSize: oracle.hiddenSize,
            numLayers: oracle.layers,
            dtype,
          });
          lstm.loadStateDict(new Map(Object.entries(oracle.weights).map(([name, values]) => [name, leaf(values)])));
          const input = tensor(oracle.input, { dtype, requiresGrad: true });
          const result = lstm.forward(input, oracle.lengths);
          expect(result.output.dtype).toBe(dtype);
          for (const key of ["output", "finalHidden", "finalCell"] as const) {
            expectClose(result[key], oracle[key], tolerance);
          }
          result.output.backward(leaf(oracle.outputGradient));
          const leaves = lstm.namedParameters().set("input", input);
          for (const [name, expected] of Object.entries(oracle.gradients)) {
            expectClose(leaves.get(name)?.grad ?? null, expected, tolerance);
          }
        }),
      );
    }

    test(
      "padding changes neither the outputs nor the final states, and gets no gradient",
      on(() => {
        for (const padding of [[], [0, 0], [NaN, 99]]) {
          const input = sequence([1, 2, ...padding]);
          const { output, finalHidden } = even.forward(input, [2]);
          expectClose(
            flatten([output]),
            [0.21532, 0.445939, 0.539389, 0.403238, ...padding.flatMap(() => [0, 0])],
            1e-6,
          );
          expectClose(finalHidden, [[[0.539389]], [[0.445939]]], 1e-6);
          const [dInput, ...dWeights] = ag.grad(sum(output), [input, ...even.parameters()]);
          expect([...dInput.data.slice(2)]).toEqual(padding.map(() => 0));
          expect(flatten(dWeights).data.every(Number.isFinite)).toBe(true);
        }
      }),
    );

    test(
      "the gates are in the order input, forget, candidate, output",
      on(() => {
        const weights = { weight_ih: [0.1, 0.2, 0.3, 0.4], weight_hh: [0.5, 0.6, 0.7, 0.8], bias_hh: [0, 1, 0, 0] };
        const { output, finalCell } = withWeights(new Lstm(sizeOne), weights).forward(sequence([1, -1]));
        expectClose(flatten([output, finalCell]), [0.090852, -0.002345, -0.005598], 1e-6);
      }),
    );

    test(
      "saturated gates do not overflow, and a NaN is not hidden",
      on(() => {
        const input = sequence([-1600, 1600, 1e30]);
        const { output } = even.forward(input);
        expectClose(ag.slice(output, 2, 0, 1), [[[0], [Math.tanh(1)], [Math.tanh(2)]]], 1e-6);
        expectClose(ag.grad(sum(output), [input])[0], [[[0], [0], [0]]], 1e-6);
        expect(even.forward(sequence([NaN])).output.toArray()).toEqual([[[NaN, NaN]]]);
      }),
    );

    test(
      "an empty sequence or batch gives zeros, and a gradient of zeros",
      on(() => {
        for (const [batch, time] of [
          [2, 3],
          [2, 0],
          [0, 3],
        ]) {
          const input = ag.full([batch, time, 1], 1, { dtype, requiresGrad: true });
          const result = everything(even.forward(input, new Array(batch).fill(0)));
          expectClose(result, zeros([batch * (2 * time + 4)]));
          const gradients = flatten(ag.grad(sum(result), [input, ...even.parameters()]));
          expectClose(gradients, zeros(gradients.shape));

          const lstm = new BiLstm(sizeOne);
          sum(lstm.forward(input, new Array(batch).fill(0)).output).backward();
          for (const { grad, shape } of [input, ...lstm.parameters()]) expectClose(grad, zeros(shape));
        }
      }),
    );
  },
);

describe.each(["simd", "plain"] as const)("gradcheck on %s", (backend) => {
  test.each(Object.entries({ Lstm, BiLstm }))("of a stacked %s over a ragged batch", (_, Kind) => {
    const random = new Random(1);
    const lstm = new Kind({ inputSize: 2, hiddenSize: Kind === Lstm ? 2 : 1, numLayers: 2, random });
    const inputs = [random.normal([3, 3, 2], 1), ...lstm.parameters()];
    withBackend(backend, () => expectGradcheck((x) => everything(lstm.forward(x, [2, 0, 3])), inputs));
  });

  test("of the gradient", () => {
    const random = new Random(1);
    const lstm = new BiLstm({ inputSize: 1, hiddenSize: 1, random });
    const inputs = [random.normal([2, 2, 1], 1), ...lstm.parameters()];
    withBackend(backend, () => expectSecondOrder((x) => everything(lstm.forward(x, [1, 2])), inputs));
  });
});

describe("the fused LSTM", () => {
  /** Values and gradients, with NaN in the scratch memory before each pass. */
  function run(backend: ag.Backend, forward: () => LstmResult, inputs: ag.Tensor[]): ag.Tensor {
    return withBackend(backend, () => {
      spoilScratch();
      const unrecorded = noGrad(() => everything(forward()));
      spoilScratch();
      const recorded = everything(forward());
      expectClose(unrecorded, recorded, 1e-6);
      spoilScratch();
      const gradOutput = new Random(1).uniform(recorded.shape, 1);
      return flatten([recorded, ...ag.grad(recorded, inputs, { gradOutput })]);
    });
  }

  test("equals the plain one at awkward sizes, recorded or not", () => {
    const size = fc.constantFrom(1, 2, 3, 4, 5, 7, 8, 9, 17);
    const sizes = fc.record({ inputSize: size, hiddenSize: size, numLayers: fc.constantFrom(1, 2) });
    const batches = fc.array(fc.nat(4), { minLength: 1, maxLength: 9 });
    const property = fc.property(sizes, batches, fc.constantFrom(Lstm, BiLstm), (options, lengths, Kind) => {
      const random = new Random(1);
      const lstm = new Kind({ ...options, random });
      const x = random.normal([lengths.length, 4, options.inputSize], 1, { requiresGrad: true });
      const [simd, twin, plain] = BACKENDS.map((backend) =>
        run(backend, () => lstm.forward(x, lengths), [x, ...lstm.parameters()]),
      );
      expectClose(simd, plain, 2e-5);
      expectClose(twin, plain, 2e-5);
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test.each([
    { inputSize: 513, hiddenSize: 3, lengths: [2, 1] },
    { inputSize: 3, hiddenSize: 129, lengths: [3, 2] },
    { inputSize: 2, hiddenSize: 3, lengths: [300, 215] },
  ])("equals its twin just over a block of the matrix product: %o", ({ lengths, ...sizes }) => {
    const random = new Random(1);
    const lstm = new Lstm({ ...sizes, random });
    const x = random.normal([2, lengths[0], sizes.inputSize], 0.3, { requiresGrad: true });
    const [simd, twin] = (["simd", "typescript"] as const).map((backend) =>
      run(backend, () => lstm.forward(x, lengths), [x, ...lstm.parameters()]),
    );
    expectClose(simd, twin, 5e-5);
  });

  test.each(BACKENDS)("reading shared and unused rows equals forward on copies of them (%s)", (backend) => {
    const random = new Random(1);
    const lstm = new BiLstm({ inputSize: 3, hiddenSize: 5, numLayers: 2, random });
    const table = random.normal([4, 3], 1, { requiresGrad: true });
    const sequences = [[2, 0, 2], [], [0], [2, 0, 3]];
    const viaCopies = () => {
      const padded = sequences.map((rows) => [...rows, 1, 1, 1].slice(0, 3));
      const result = lstm.forward(ag.lookup(table, padded), [3, 0, 1, 3]);
      const output = ag.lookup(reshape(result.output, [12, 10]), [0, 1, 2, 6, 9, 10, 11]);
      const finalHidden = ag.concat(ag.unstack(result.finalHidden).slice(2), 1);
      return { output, finalHidden, finalCell: finalHidden };
    };
    const viaRows = () => {
      const finalHidden = lstm.summaries(table, sequences);
      return { output: lstm.outputs(table, sequences), finalHidden, finalCell: finalHidden };
    };
    const inputs = [table, ...lstm.parameters()];
    const shared = run(backend, viaRows, inputs);
    expectClose(shared, run("plain", viaCopies, inputs), 1e-5);
  });

  test("begins from a given state, as the plain one does, and carries on where an earlier call stopped", () => {
    const sizes = fc.record({ hiddenSize: fc.constantFrom(1, 3, 4, 9), numLayers: fc.constantFrom(1, 2) });
    const batches = fc.oneof(fc.array(fc.nat(3), { minLength: 1, maxLength: 4 }), fc.constant(new Array(35).fill(2)));
    const property = fc.property(sizes, batches, fc.constantFrom(Lstm, BiLstm), (options, lengths, Kind) => {
      const random = new Random(1);
      const lstm = new Kind({ ...options, inputSize: 2, random });
      const x = random.normal([lengths.length, 3, 2], 1, { requiresGrad: true });
      const { shape } = lstm.forward(x).finalHidden;
      const [hidden, cell] = [0, 1].map(() => random.normal(shape, 1, { requiresGrad: true }));
      const [simd, twin, plain] = BACKENDS.map((backend) =>
        run(backend, () => lstm.forward(x, lengths, { hidden, cell }), [x, hidden, cell, ...lstm.parameters()]),
      );
      expectClose(simd, plain, 2e-5);
      expectClose(twin, plain, 2e-5);
    });
    fc.assert(property, { seed: 1, numRuns: 15 });

    const lstm = new Lstm({ inputSize: 2, hiddenSize: 3, numLayers: 2 });
    const x = new Random(1).normal([2, 5, 2], 1);
    const { finalHidden: hidden, finalCell: cell } = lstm.forward(ag.slice(x, 1, 0, 2));
    expectClose(
      lstm.forward(ag.slice(x, 1, 2), undefined, { hidden, cell }).output,
      ag.slice(lstm.forward(x).output, 1, 2),
      1e-6,
    );
    expect(() => lstm.forward(x, undefined, { hidden: x, cell })).toThrow("two tensors of [2, 2, 3]");
  });

  test.each(BACKENDS)("refuses a row that the table lacks (%s)", (backend) => {
    const lstm = new Lstm({ inputSize: 2, hiddenSize: 3 });
    for (const row of [4, -1, 0.5]) {
      expect(() => withBackend(backend, () => lstm.outputs(zeros([4, 2]), [[0, row]]))).toThrow(
        `${row} is not one of 0 to 3`,
      );
    }
  });

  test("is what runs by default: its graph does not grow with the sequence", () => {
    const lstm = new Lstm({ inputSize: 1, hiddenSize: 1 });
    const nodes = (time: number) => [...ag.backwardSteps(sum(lstm.forward(zeros([1, time, 1])).output))].length;
    expect(nodes(20)).toBe(nodes(2));
    expect(withBackend("plain", () => nodes(20) - nodes(2))).toBeGreaterThan(18);
  });

  test("can go backward twice, after other work, with some of its inputs frozen", () => {
    const lstm = new Lstm({ inputSize: 2, hiddenSize: 3 });
    const [frozen, trained] = lstm.parameters();
    frozen.requiresGrad = false;
    const x = new Random(1).normal([2, 3, 2], 1);
    const [expected] = withBackend("plain", () => ag.grad(sum(lstm.forward(x).output), [trained]));
    const loss = sum(lstm.forward(x).output);
    lstm.forward(ag.neg(x));
    loss.backward();
    loss.backward();
    expectClose(trained.grad, ag.mul(expected, 2), 1e-5);
    expect(frozen.grad).toBeNull();
  });
});

describe("LstmCell", () => {
  const options = () => ({ inputSize: 2, hiddenSize: 3, dtype: "float64" as const, random: new Random(1) });
  const x = new Random(2).normal([2, 4, 2], 1, { dtype: "float64" });

  test("a loop over a cell equals Lstm", () => {
    const cell = new LstmCell(options());
    let state: LstmState | undefined;
    const states = ag.unstack(x, 1).map((token) => {
      state = cell.forward(token, state);
      return state;
    });
    const { output, finalCell } = new Lstm(options()).forward(x);
    expectClose(
      output,
      ag.stack(
        states.map(({ hidden }) => hidden),
        1,
      ),
    );
    expectClose(finalCell, ag.unsqueeze(states[3].cell, 0));
  });

  test("it passes gradcheck for its input, state and weights", () => {
    const cell = new LstmCell(options());
    const inputs = [2, 3, 3].map((size, seed) => new Random(seed).normal([2, size], 1));
    const f = (x: ag.Tensor, hidden: ag.Tensor, memory: ag.Tensor) =>
      ag.stack(Object.values(cell.forward(x, { hidden, cell: memory })));
    expectGradcheck(f, [...inputs, ...cell.parameters()]);
  });
});

test("forgetBias is the total bias of the forget gate, in every layer and direction", () => {
  const named = new BiLstm({ inputSize: 1, hiddenSize: 2, numLayers: 2, forgetBias: 1 }).namedParameters();
  for (const suffix of ["l0", "l0_reverse", "l1", "l1_reverse"]) {
    const bias = ag.add(named.get(`bias_ih_${suffix}`) ?? NaN, named.get(`bias_hh_${suffix}`) ?? NaN);
    expect([...bias.data].flatMap((v, i) => (v === 1 ? [i] : []))).toEqual([2, 3]);
  }
});

// Half-zero inputs of over 1,024 numbers take the product that skips zeros, both forward and for the weights' gradient.
test.each([
  { inputSize: 17, hiddenSize: 13, lengths: [40, 1, 0, 24] },
  { inputSize: 257, hiddenSize: 19, lengths: [3, 2] },
])("on dropped-out input of width $inputSize, the kernels equal the plain version", ({ lengths, ...sizes }) => {
  const random = new Random(1);
  const lstm = new BiLstm({ ...sizes, random });
  const input = random.uniform([lengths.length, lengths[0], sizes.inputSize], 1, { requiresGrad: true });
  const [simd, plain] = (["simd", "plain"] as const).map((backend) =>
    withBackend(backend, () => {
      spoilScratch();
      const result = everything(lstm.forward(ag.dropout(input, 0.5, { random: new Random(2) }), lengths));
      const gradOutput = new Random(3).uniform(result.shape, 1);
      return flatten([result, ...ag.grad(result, [input, ...lstm.parameters()], { gradOutput })]);
    }),
  );
  expectClose(simd, plain, 3e-5);
});

test("bad sizes, shapes and lengths are named", () => {
  const sizes = { inputSize: 2, hiddenSize: 3 };
  const [lstm, x] = [new Lstm(sizes), zeros([2, 4, 2])];
  expect(() => new Lstm({ ...sizes, hiddenSize: 0 })).toThrow("hiddenSize must be a whole number from 1, not 0");
  expect(() => new Lstm({ ...sizes, numLayers: 1.5 })).toThrow("numLayers must be");
  expect(() => lstm.forward(zeros([4, 2]))).toThrow("inputs must be [batch, time, 2], not [4, 2]");
  expect(() => lstm.forward(x, [4])).toThrow("1 lengths for a batch of 2");
  for (const bad of [5, -1, 0.5]) expect(() => lstm.forward(x, [4, bad])).toThrow(`lengths[1] is ${bad}`);
  expect(() => new LstmCell(sizes).forward(zeros([2]))).toThrow("input must be [batch, 2], not [2]");
});
