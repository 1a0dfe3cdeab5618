// The SIMD kernels against their twins. The LSTM's are tested through the LSTM, and Adam's with the optimisers.
import { grad, matmul, Random, Tensor, tensor, transpose, withBackend, zeros } from "@backtag/autograd";
import { linear, openScratch } from "@backtag/autograd/internal";
import { afterEach, expect, test, vi } from "vitest";
import { simdKernels } from "../src/kernels/backend.js";
import { Kernels } from "../src/kernels/twins.js";
import { expectClose, spoilScratch } from "./helpers.js";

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
    const [simd, twin] = (["simd", "typescript"] as const).map((backend) =>
      withBackend(backend, () => {
        spoilScratch();
        const y = name === "matmul" ? matmul(a, b) : linear(a, transpose(b));
        spoilScratch();
        return [y, ...grad(y, [a, b], { gradOutput })];
      }),
    );
    for (const [i, result] of simd.entries()) expectClose(result, twin[i], 3e-5);
  }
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

test("J3 numbers survive an odd offset and the growth of WebAssembly memory", () => {
  const bytes = Uint8Array.of(9, 0x00, 0x00, 0xc0, 0x3f, 0x00, 0x00, 0x00, 0xc0);
  const buffer = new Float32Array(4);
  new Uint8Array(buffer.buffer).set(bytes.subarray(1), 4);
  const x = new Tensor(buffer.subarray(1, 3), [2, 1]);
  const read = () => matmul(x, tensor([[1]]));
  const before = read();

  const memorySize = () => simdKernels()?.memory.buffer.byteLength ?? 0;
  const [size, scratch] = [memorySize(), openScratch("float32")];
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
  const twin = vi.spyOn((await import("../src/kernels/twins.js")).Kernels.prototype, "multiply");
  vi.stubGlobal("WebAssembly", replacement);
  const weight = fresh.tensor([[3]], { requiresGrad: true });
  fresh.matmul(weight, weight).backward();
  new fresh.Adam([weight], { lr: 1 }).step();
  expect([weight.grad?.item(), weight.item()]).toEqual([6, expect.closeTo(2, 5)]);
  expect(twin).toHaveBeenCalled();
});
