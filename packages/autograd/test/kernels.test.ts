// The SIMD kernels against their twins. The LSTM's backward pass is tested through the LSTM, and Adam's with the optimisers.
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
  withBackend,
  zeros,
} from "@backtag/autograd";
import { openScratch, withRounding } from "@backtag/autograd/fast";
import { linear } from "@backtag/autograd/internal";
import { afterEach, describe, expect, test, vi } from "vitest";
import { Kernels } from "../src/fast/twins.js";
import { mask } from "../src/nn/dropout.js";
import { addRows } from "../src/ops/loops.js";
import { multiply } from "../src/ops/matmul.js";
import { BACKENDS, expectClose, spoilScratch } from "./helpers.js";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

// A tile is 4 rows by 8 columns, and the inner axis goes in blocks of 512. Gradients turn each axis into the inner one.
const SIZES = [
  ...[1, 2, 3, 4, 5, 9].flatMap((rows) =>
    [1, 3, 4, 5, 7, 8, 9, 17].map((columns) => [rows, 1 + (columns % 6), columns]),
  ),
  ...[511, 512, 513, 1025].flatMap((long) => [
    [1, long, 1],
    [5, long, 9],
    [long, 5, 9],
    [5, 9, long],
  ]),
];

test.each(["matmul", "linear"])("%s and its transposed products equal their twins at awkward sizes", (name) => {
  const random = new Random(1);
  for (const [rows, inner, columns] of SIZES) {
    const a = random.uniform([rows, inner], 1, { requiresGrad: true });
    const b = random.uniform([inner, columns], 1, { requiresGrad: true });
    const gradOutput = random.uniform([rows, columns], 1);
    const [simd, twin, plain] = BACKENDS.map((backend) =>
      withBackend(backend, () => {
        spoilScratch();
        const y = name === "matmul" ? matmul(a, b) : linear(a, transpose(b));
        spoilScratch();
        return [y, ...grad(y, [a, b], { gradOutput })];
      }),
    );
    for (const fast of [simd, twin]) for (const [i, result] of fast.entries()) expectClose(result, plain[i], 3e-5);
  }
});

/** Runs `compute` on the kernels and on their twins, each time over spoilt memory. */
function expectTwinsAgree(compute: () => Tensor[], tolerance: number) {
  const [simd, twin] = (["simd", "typescript"] as const).map((backend) =>
    withBackend(backend, () => {
      spoilScratch();
      return compute();
    }),
  );
  for (const [i, result] of simd.entries()) expectClose(result, twin[i], tolerance);
}

describe("the product in 16-bit integers", () => {
  const rounded = (a: Tensor, b: Tensor) => withRounding(() => matmul(a, b));

  test.each([
    ...[1, 2, 4, 5].flatMap((rows) => [1, 8, 9, 16, 17, 25].map((columns) => [rows, 20 + (columns % 2), columns])),
    ...[511, 512, 513, 1025].flatMap((inner) => [1, 6].map((rows) => [rows, inner, 17])),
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

  test("keeps a weight packed only until it changes", () => {
    const [x, weight] = [full([1, 40], 1), full([3, 40], 1)];
    const first = () => withRounding(() => linear(x, weight), "tagging").data[0];
    expect([first(), first()]).toEqual([expect.closeTo(40, 1), expect.closeTo(40, 1)]);
    weight.assign(full([3, 40], 2));
    expect(first()).toBeCloseTo(80, 1);
  });
});

test.each([1, 30, 600, 5000])("the product in log space equals its plain version with scores of up to %i", (bound) => {
  const random = new Random(bound);
  const scores = (shape: number[]) => {
    const x = random.uniform(shape, bound, { dtype: "float64", requiresGrad: true });
    for (let i = 0; i < x.size; i++) if (random.next() < 0.3) x.data[i] = -Infinity;
    return x;
  };
  for (const [rows, inner, columns] of [...SIZES.slice(0, 48), [7, 33, 33]]) {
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
    for (const fast of [simd, twin])
      for (const [i, result] of fast.entries()) expectClose(result, plain[i], 1e-14 * (9 + bound));
  }
});

test("the float64 product and max-plus equal their twins on each side of a tile of 8 columns", () => {
  const random = new Random(1);
  const options = { dtype: "float64", requiresGrad: true } as const;
  for (const [rows, inner] of [
    [1, 1],
    [2, 9],
    [9, 3],
  ]) {
    for (let columns = 1; columns <= 17; columns++) {
      const [a, b] = [random.uniform([rows, inner], 1, options), random.uniform([inner, columns], 1, options)];
      const gradOutput = random.uniform([rows, columns], 1, options);
      expectTwinsAgree(() => [matmul(a, b), ...grad(matmul(a, b), [a, b], { gradOutput })], 1e-14);
      expectTwinsAgree(() => {
        const scratch = openScratch("float64");
        return [scratch.take(scratch.multiply(scratch.put(a), scratch.pack(scratch.put(b)), scratch.put(gradOutput)))];
      }, 1e-14);
      a.data[0] = -Infinity;
      expectTwinsAgree(() => [maxPlusMatmul(a, b)], 0);
    }
  }
});

const LENGTHS = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 1023];

test("drop and its twin drop the same numbers, also where the seed wraps around", () => {
  for (const size of LENGTHS) {
    for (const seed of [0, -2, 2 ** 31 - 2]) {
      const x = new Random(size).uniform([size], 1);
      const scratch = openScratch("float32");
      const [dropped, after] = [scratch.put(x), scratch.put(x)];
      scratch.simd?.drop(dropped.at, size, seed, 2 ** 29, 2);
      expect(scratch.take(dropped).data).toEqual(mask.plain(x, seed, 2 ** 29, 2).data);
      expect(scratch.take(after).data).toEqual(x.data);
    }
  }
});

test.each(["copy", "addTo"] as const)("%s equals its twin, and leaves the rows around its own alone", (kernel) => {
  for (const size of LENGTHS) {
    const x = new Random(size).uniform([4, size], 1);
    expectTwinsAgree(() => {
      const scratch = openScratch("float32");
      const block = scratch.put(x);
      scratch.kernels[kernel](block.row(1), block.row(3), size);
      return [scratch.take(block)];
    }, 0);
  }
});

test("a step of the LSTM equals its twin from the smallest sums to the largest, and leaves other rows alone", () => {
  for (const size of LENGTHS) {
    for (const bound of [1e-3, 1, 10, 1e4]) {
      const random = new Random(size);
      const blocks = [random.uniform([3, 4 * size], bound), random.uniform([5, size], 1)];
      expectTwinsAgree(() => {
        const scratch = openScratch("float32");
        const [gates, states] = blocks.map((block) => scratch.put(block));
        scratch.kernels.lstmStep(gates.row(0), gates.row(2), states.row(0), states.row(1), states.row(3), size);
        return [scratch.take(gates), scratch.take(states)];
      }, 6e-7);
    }
  }
});

test.each([1, 4, 17])("many moves of rows of %i run as a kernel, and give the very sums of the plain loop", (width) => {
  const random = new Random(width);
  const source = random.uniform([30, width], 1).data;
  // Lists that are part of a longer one, as the features' are.
  const [from, to] = [30, 7].map((limit) => Int32Array.from({ length: 203 }, () => random.int(limit)).subarray(3));
  const plainLoop = vi.spyOn(addRows, "plain");
  const sums = (count: number) =>
    addRows(new Float32Array(8 * width), source, width, { from: from.slice(-count), to: to.subarray(-count) }, count);
  spoilScratch();
  const byKernel = sums(200);
  expect(plainLoop).not.toHaveBeenCalled();
  expect(byKernel).toEqual(withBackend("plain", () => sums(200)));
  sums(2);
  expect(plainLoop).toHaveBeenCalledTimes(2);
});

test("a product over an empty axis is zero, whatever scratch held", () => {
  spoilScratch();
  expectClose(matmul(zeros([5, 0]), zeros([0, 9])), zeros([5, 9]));
});

test("float32 runs on SIMD unless another backend is chosen", () => {
  const twin = vi.spyOn(Kernels.prototype, "multiply");
  const square = () => matmul(tensor([[3]]), tensor([[3]])).item();
  expect([square(), twin.mock.calls.length]).toEqual([9, 0]);
  expect([withBackend("typescript", square), twin.mock.calls.length]).toEqual([9, 1]);
  expect(() => withBackend("plain", () => zeros([2]).item())).toThrow("item");
  expect(() => withBackend("gpu" as never, square)).toThrow('not "gpu"');
  expect([square(), twin.mock.calls.length]).toEqual([9, 1]);
});

test("numbers survive an odd offset and the growth of WebAssembly memory", () => {
  const bytes = Uint8Array.of(9, 0x00, 0x00, 0xc0, 0x3f, 0x00, 0x00, 0x00, 0xc0);
  const buffer = new Float32Array(4);
  new Uint8Array(buffer.buffer).set(bytes.subarray(1), 4);
  const x = new Tensor(buffer.subarray(1, 3), [2, 1]);
  const read = () => matmul(x, tensor([[1]]));
  const before = read();

  const scratch = openScratch("float32");
  const memorySize = () => scratch.heap.byteLength;
  const size = memorySize();
  const block = scratch.put(x);
  scratch.reserve(1, size);
  expect(memorySize()).toBeGreaterThan(size);
  for (const result of [scratch.take(block), before, read()]) expectClose(result, [[1.5], [-2]], 0);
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
  const twin = vi.spyOn((await import("../src/fast/twins.js")).Kernels.prototype, "multiply");
  vi.stubGlobal("WebAssembly", replacement);
  const weight = fresh.tensor([[3]], { requiresGrad: true });
  fresh.matmul(weight, weight).backward();
  new fresh.Adam([weight], { lr: 1 }).step();
  expect([weight.grad?.item(), weight.item()]).toEqual([6, expect.closeTo(2, 5)]);
  expect(twin).toHaveBeenCalled();
});
