// Each WebAssembly kernel against its TypeScript twin, on odd sizes, empty arrays, infinities and NaN. The LSTM's
// kernels are tested through the LSTM, and the products of ops/semiring.ts against their plain ops.
import {
  concat,
  div,
  full,
  grad,
  logMatmulExp,
  matmul,
  maxPlusMatmul,
  Random,
  Tensor,
  tensor,
  transpose,
  unsqueeze,
  unstack,
  withArena,
  withBackend,
  withRounding,
} from "@backtag/autograd";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { copyOf, type Dtype, type FloatArray } from "../src/data.js";
import { type ElementwiseName, FUNCTIONS } from "../src/kernels/functions.js";
import type { AdamState, Kernels } from "../src/kernels/kernels.js";
import { broadcastStrides, layoutOf } from "../src/kernels/layout.js";
import { TypeScriptKernels } from "../src/kernels/typescript.js";
import { WasmKernels } from "../src/kernels/wasm.js";
import { multiply } from "../src/ops/matmul.js";
import { sizeOf, stridesOf } from "../src/shape.js";
import { BACKENDS, expectClose, spoilScratch } from "./helpers.js";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

const SPECIAL = [0, -0, 1, -1, 2, 0.5, Infinity, -Infinity, NaN, 1e-40, 1e-20, -1e-20, 88.5, -100, 1e30, -1e30];

/** Random numbers, of which a part are special. */
function draw(random: Random, size: number, dtype: Dtype, bound = 1, special = 0) {
  const values = Array.from({ length: size }, () =>
    random.next() < special ? SPECIAL[random.int(SPECIAL.length)] : bound * (2 * random.next() - 1),
  );
  return copyOf(values, dtype);
}

type Tolerance = { relative?: number; absolute?: number };

/**
 * `compute` draws its arrays from the seed. The WebAssembly kernels must give the twins' numbers, and the very same
 * ones whether the arrays lie in an arena or not.
 */
function expectTwinsAgree(
  seed: number,
  compute: (kernels: Kernels, random: Random) => FloatArray[],
  { relative = 0, absolute = 0 }: Tolerance = {},
) {
  const run = (kernels: Kernels) => compute(kernels, new Random(seed)).flatMap((array) => Array.from(array));
  const twin = run(new TypeScriptKernels());
  spoilScratch();
  const outside = run(new WasmKernels());
  spoilScratch();
  const inside = withArena(() => run(new WasmKernels()));
  expect(inside.findIndex((value, i) => !Object.is(value, outside[i]))).toBe(-1);
  expect(outside.length).toBe(twin.length);
  const at = twin.findIndex((wanted, i) =>
    Number.isFinite(wanted)
      ? !(Math.abs(outside[i] - wanted) <= absolute + relative * Math.abs(wanted))
      : !Object.is(outside[i], wanted),
  );
  if (at >= 0) expect.fail(`entry ${at} is ${outside[at]}, but the twin gives ${twin[at]}`);
}

const check = <Case>(cases: fc.Arbitrary<Case>, holds: (one: Case) => void, numRuns = 60) =>
  fc.assert(fc.property(cases, holds), { seed: 1, numRuns });

const seed = fc.nat();
const dtype = fc.constantFrom<Dtype>("float32", "float64");
const length = fc.constantFrom(0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 17);
const long = fc.constantFrom(1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 255, 257, 1023);
const special = fc.constantFrom(0, 0.05, 0.5);

describe("the strided loop", () => {
  const TOLERANCES: Partial<Record<ElementwiseName, Tolerance>> = {
    gelu: { absolute: 2e-6 },
    sigmoid: { absolute: 2e-38 },
    logaddexp: { absolute: 2e-7 },
    geluSlope: { absolute: 2e-6 },
  };
  const names = Object.keys(FUNCTIONS) as ElementwiseName[];

  test.each(names)("%s equals its twin on operands that broadcast", (name) => {
    const isExact = names.indexOf(name) < names.indexOf("exp");
    const tolerance = isExact ? {} : { relative: 4e-7, absolute: 3e-39, ...TOLERANCES[name] };
    const shape = fc.array(length, { maxLength: 4 });
    const cases = fc.record({ seed, dtype, shape, special, bound: fc.constantFrom(1e-3, 1, 6, 90, 1e4) });
    check(cases, ({ seed, dtype, shape, special, bound }) => {
      const compute = (kernels: Kernels, random: Random) => {
        const shapes = Array.from({ length: FUNCTIONS[name].length }, () =>
          shape.slice(random.int(1.3)).map((size) => (random.next() < 0.3 ? 1 : size)),
        );
        const strides = shapes.map((own) => broadcastStrides(own, shape.length));
        const operands = shapes.map((own) => draw(random, sizeOf(own), dtype, bound, special));
        // A negative base would send the whole call to the twin.
        if (name === "pow" && special === 0) operands[0].set(operands[0].map(Math.abs));
        return [kernels.elementwise(name, layoutOf(shape, strides), operands)];
      };
      expectTwinsAgree(seed, compute, tolerance);
    });
  });

  test("a copy in any order of the axes equals its twin", () => {
    check(fc.record({ seed, dtype, shape: fc.array(length, { maxLength: 4 }) }), ({ seed, dtype, shape }) =>
      expectTwinsAgree(seed, (kernels, random) => {
        const order = random.shuffle([...shape.keys()]);
        const [sizes, strides] = [shape, stridesOf(shape)].map((list) => order.map((axis) => list[axis]));
        return [kernels.elementwise("copy", layoutOf(sizes, [strides]), [draw(random, sizeOf(shape), dtype, 1, 0.2)])];
      }),
    );
  });

  test("whole numbers that should be exact are", () => {
    const apply = (name: ElementwiseName, ...operands: number[]) =>
      new WasmKernels().elementwise(
        name,
        layoutOf([], [[]]),
        operands.map((value) => Float32Array.of(value)),
      )[0];
    const found = [apply("exp", 0), apply("log", 1), apply("cos", 0), apply("sigmoid", 0), apply("tanh", 30)];
    expect([...found, apply("pow", 3, 5), apply("pow", 10, 7), apply("gelu", 0)]).toEqual([
      1, 0, 1, 0.5, 1, 243, 1e7, 0,
    ]);
  });
});

describe("the kernels along an axis", () => {
  const block = fc.oneof(fc.tuple(length, length, long), fc.tuple(length, long, length));

  test.each(["sum", "logsumexp", "softmax"] as const)("%s equals its twin", (name) => {
    check(fc.record({ seed, block, special, bound: fc.constantFrom(1, 30) }), ({ seed, block, special, bound }) => {
      const compute = (kernels: Kernels, random: Random) => {
        const x = draw(random, sizeOf(block), "float32", bound, special);
        // Where 1e30 cancels, a sum depends on its order. A line with +Infinity has no softmax.
        if (name === "sum") x.set(x.map((value) => (Math.abs(value) > 1e29 ? value * Infinity : value)));
        if (name === "softmax") x.set(x.map((value) => (value === Infinity ? -Infinity : value)));
        return [name === "softmax" ? kernels.rewrite(name, x, block) : kernels.reduce(name, x, block)];
      };
      expectTwinsAgree(seed, compute, {
        relative: 5e-6,
        absolute: name === "softmax" ? 1e-37 : 4e-6 * Math.max(bound, special * 100),
      });
    });
  });

  test("layerNorm and its backward pass equal their twins", () => {
    check(
      fc.record({ seed, rows: length, width: long, odd: fc.constantFrom(0, NaN, Infinity) }),
      ({ seed, rows, width, odd }) => {
        const compute = (kernels: Kernels, random: Random) => {
          const [x, g] = [3, 1].map((bound) => draw(random, rows * width, "float32", bound));
          x[0] = odd;
          const [weight, bias] = [0, 1].map(() => draw(random, width, "float32"));
          const forward = kernels.layerNorm(x, weight, bias, 0.1);
          return [...Object.values(forward), kernels.layerNormBackward(g, weight, forward)];
        };
        expectTwinsAgree(seed, compute, { relative: 1e-6, absolute: 2e-6 });
      },
    );
  });
});

test("batches of products equal their twins, read either way round and with or without a bias", () => {
  // A tile is 4 rows by 8 columns, and the inner axis and the columns go in blocks.
  const large = fc.constantFrom(255, 257, 511, 512, 513, 1025);
  const sizes = fc.oneof(
    fc.tuple(length, length, length, length),
    fc.tuple(fc.constant(1), length, large, length),
    fc.tuple(fc.constant(2), large, length, length),
    fc.tuple(fc.constant(1), fc.constantFrom(1, 5), fc.constant(513), fc.constantFrom(191, 201)),
  );
  const holds = ({
    seed,
    dtype,
    sizes,
    odd,
  }: {
    seed: number;
    dtype: Dtype;
    sizes: [number, number, number, number];
    odd: number;
  }) => {
    const [batch, rows, inner, columns] = sizes;
    const compute = (kernels: Kernels, random: Random) => {
      const matrices = (height: number, width: number) => ({
        data: draw(random, batch * height * width, dtype),
        ...(random.next() < 0.5 ? { rowStride: width, columnStride: 1 } : { rowStride: 1, columnStride: height }),
      });
      const [left, right] = [matrices(rows, inner), matrices(inner, columns)];
      left.data[0] = odd;
      return [kernels.multiply(left, right, sizes, random.next() < 0.5 ? draw(random, columns, dtype) : undefined)];
    };
    expectTwinsAgree(seed, compute, { absolute: dtype === "float32" ? 5e-5 : 1e-13 });
  };
  check(fc.record({ seed, dtype, sizes, odd: fc.constantFrom(0, 0, NaN, Infinity) }), holds, 200);
});

test("moving rows gives exactly the twin's numbers", () => {
  check(
    fc.record({ seed, dtype, width: length, count: fc.oneof(length, long), special }),
    ({ seed, dtype, width, count, special }) =>
      expectTwinsAgree(seed, (kernels, random) => {
        const [hasFrom, hasTo, hasWeights] = [0, 0, 0].map(() => random.next() < 0.6);
        const list = (limit: number) => Int32Array.from({ length: count }, () => random.int(limit));
        const source = draw(random, (hasFrom ? 30 : count) * width, dtype, 1, special);
        const weights = hasWeights ? draw(random, count, dtype) : undefined;
        const moves = { from: hasFrom ? list(30) : undefined, to: hasTo ? list(7) : undefined, weights };
        return [kernels.moveRows(source, width, moves, hasTo ? 7 : count)];
      }),
  );
});

test("copyRuns writes what its twin writes, and nothing between the runs", () => {
  const cases = fc.record({ seed, runs: length, run: length, gap: length, dtype, special });
  check(cases, ({ seed, runs, run, gap, dtype, special }) =>
    expectTwinsAgree(seed, (kernels, random) => {
      const target = draw(random, runs * (gap + run), dtype);
      kernels.copyRuns(draw(random, runs * run, dtype, 1, special), runs, target, gap, gap + run);
      return [target];
    }),
  );
});

test("dropout drops the same numbers as its twin, also where the seed wraps around", () => {
  check(
    fc.record({ seed, size: long, start: fc.constantFrom(0, -2, 2 ** 31 - 2), special }),
    ({ seed, size, start, special }) =>
      expectTwinsAgree(seed, (kernels, random) => [
        kernels.dropout(draw(random, size, "float32", 1, special), start, 2 ** 29, 2),
      ]),
  );
});

test("the optimisers' kernels equal their twins, on whole arrays and on some rows", () => {
  const cases = fc.record({
    seed,
    rows: length,
    width: fc.oneof(long, fc.constant(7001)),
    odd: fc.constantFrom(0, NaN),
  });
  check(
    cases,
    ({ seed, rows: count, width, odd }) => {
      const compute = (kernels: Kernels, random: Random) => {
        const state = [0, 1, 2].map(() => draw(random, count * width, "float32")) as AdamState;
        state[2].set(state[2].map(Math.abs));
        const target = draw(random, count * width, "float32");
        const rows =
          random.next() < 0.5 ? Int32Array.from(random.shuffle([...Array(count).keys()]).slice(1)) : undefined;
        const data = draw(random, (rows?.length ?? count) * width, "float32");
        data[0] = odd;
        kernels.adam(state, { data, rows }, { beta1: 0.9, beta2: 0.99, stepSize: 0.01, eps: 1e-3, shrink: 0.99 });
        kernels.mix(target, 0.75, { data, rows }, -0.5);
        return [...state, target, Float64Array.of(kernels.squaredLength(data))];
      };
      expectTwinsAgree(seed, compute, { relative: 1e-6, absolute: 2e-7 });
    },
    30,
  );
});

describe("the product in 16-bit integers", () => {
  const rounded = (a: Tensor, b: Tensor) => withRounding(() => matmul(a, b));

  test.each([
    ...[1, 2, 4, 5].flatMap((rows) => [1, 8, 9, 16, 17, 25].map((columns) => [rows, 20 + (columns % 2), columns])),
    ...[511, 512, 513, 1025].flatMap((inner) => [1, 6].map((rows) => [rows, inner, 17])),
    [5, 513, 401],
  ])("is good to nearly four digits at %i by %i by %i", (rows, inner, columns) => {
    const random = new Random(1);
    const [a, b] = [random.uniform([rows, inner], 1), random.uniform([inner, columns], 1)];
    const compute = () => {
      spoilScratch();
      // Both are also read on their sides, as the backward pass does.
      const [left, right] = [transpose(a), transpose(b)];
      return [matmul(a, b), multiply(left, b, "left"), multiply(a, right, "right")].map((y) => div(y, inner ** 0.5));
    };
    const exact = withBackend("plain", compute);
    for (const [i, result] of withRounding(compute).entries()) expectClose(result, exact[i], 5e-4);
    expect(rounded(a, b).data).not.toEqual(matmul(a, b).data);
  });

  test("cannot overflow, keeps small rows beside large ones, and passes NaN and Infinity on", () => {
    const rowsOf = (values: number[]) => tensor(values.map((value) => new Array(700).fill(value)));
    const sums = rounded(rowsOf([1e6, -1e-9, 0, NaN, Infinity]), full([700, 1], 1)).data;
    expect([sums[0] / 7e8, sums[1] / -7e-7, sums[2]]).toEqual([expect.closeTo(1, 2), expect.closeTo(1, 2), 0]);
    expect([...sums.subarray(3)].filter(Number.isFinite)).toEqual([]);
  });

  test("gives a row the same numbers whatever its batch", () => {
    const random = new Random(1);
    const [a, b] = [random.uniform([9, 101], 1), random.uniform([101, 21], 1)];
    expect(concat(unstack(unsqueeze(a, 1)).map((row) => rounded(row, b))).data).toEqual(rounded(a, b).data);
  });
});

test.each([1, 30, 600, 5000])("the product in log space equals its plain version with scores of up to %i", (bound) => {
  const random = new Random(bound);
  const scores = (shape: number[]) => {
    const x = random.uniform(shape, bound, { dtype: "float64", requiresGrad: true });
    for (let i = 0; i < x.size; i++) if (random.next() < 0.3) x.data[i] = -Infinity;
    return x;
  };
  const sizes = [0, 1, 2, 5, 9].flatMap((rows) =>
    [1, 3, 4, 5, 8, 17].map((columns) => [rows, 1 + (columns % 6), columns]),
  );
  for (const [rows, inner, columns] of [...sizes, [7, 33, 33]]) {
    const [a, b] = [scores([rows, inner]), scores([inner, columns])];
    const gradOutput = random.uniform([rows, columns], 1, { dtype: "float64" });
    const [simd, twin, plain] = BACKENDS.map((backend) =>
      withBackend(backend, () => {
        spoilScratch();
        const y = logMatmulExp(a, b);
        spoilScratch();
        return [y, ...grad(y, [a, b], { gradOutput }), maxPlusMatmul(a, b)];
      }),
    );
    for (const fused of [simd, twin])
      for (const [i, result] of fused.entries()) expectClose(result, plain[i], 1e-14 * (9 + bound));
  }
});

test("float32 runs on SIMD unless another backend is chosen", () => {
  const twin = vi.spyOn(TypeScriptKernels.prototype, "multiply");
  const square = () => matmul(tensor([[3]]), tensor([[3]])).item();
  expect([square(), twin.mock.calls.length]).toEqual([9, 0]);
  expect([withBackend("typescript", square), twin.mock.calls.length]).toEqual([9, 1]);
  expect(() => withBackend("plain", () => full([2], 0).item())).toThrow("item");
  expect(() => withBackend("gpu" as never, square)).toThrow('not "gpu"');
  expect([square(), twin.mock.calls.length]).toEqual([9, 1]);
});

test("an array that is part of a larger buffer is read from its own offset", () => {
  const x = new Tensor(Float32Array.of(9, 1.5, -2, 9).subarray(1, 3), [2, 1]);
  expectClose(matmul(x, tensor([[1]])), [[1.5], [-2]], 0);
});

const refuse = function Module() {
  throw new Error("no SIMD");
};

test.each([
  ["WebAssembly", undefined],
  ["SIMD", { Module: refuse }],
])("without %s, the twins take over", async (_, replacement) => {
  vi.resetModules();
  const fresh = await import("@backtag/autograd");
  const twin = vi.spyOn((await import("../src/kernels/typescript.js")).TypeScriptKernels.prototype, "multiply");
  vi.stubGlobal("WebAssembly", replacement);
  const weight = fresh.full([9, 9], 3, { requiresGrad: true });
  const adam = new fresh.Adam([weight], { lr: 1 });
  fresh.withArena(() => {
    fresh.sum(fresh.matmul(weight, weight)).backward();
    adam.step();
  });
  expect(weight.data[0]).toBeCloseTo(2, 5);
  expect(twin).toHaveBeenCalled();
});
