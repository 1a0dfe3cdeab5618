import * as ag from "@backtag/autograd";
import { ARENA_BYTES, Arena, Heap } from "@backtag/autograd/fast";
import { expect, test, vi } from "vitest";
import { mixInto, readStrided, squaredLength } from "../src/data.js";
import { moveByAdam } from "../src/nn/adam.js";
import { addRows, fillByPairs } from "../src/ops/loops.js";
import { moveRows } from "../src/ops/rows.js";
import { expectClose } from "./helpers.js";

const { full, Random, zeros } = ag;

test.each(["float32", "float64"] as const)("%s values and gradients are the same inside, step after step", (dtype) => {
  const random = new Random(1);
  const table = new ag.Embedding({ numEmbeddings: 9, embeddingDim: 5, dtype, random });
  const layer = new ag.Linear({ inFeatures: 5, outFeatures: 3, dtype, random });
  const moves = random.normal([3, 3], 1, { dtype, requiresGrad: true });
  const step = (ids: number[]) => {
    const scores = ag.tanh(layer.forward(ag.dropout(table.forward(ids), 0.5, { random: new Random(2) })));
    const loss = ag.logsumexp(ag.logMatmulExp(ag.logMatmulExp(scores, moves), moves));
    return [loss, ...ag.grad(loss, [table.weight, ...layer.parameters(), moves])].map((x) => x.toArray());
  };
  const arena = new Arena();
  for (const ids of [[1, 2, 1, 8], [3], [0, 4, 4, 4, 5, 6, 7]]) {
    // Spoilt memory shows in whatever an op has kept from the last step, or reads without having written it.
    arena.reset().use(() => full([10_000], NaN));
    expect(arena.reset().use(() => step(ids))).toEqual(step(ids));
  }
});

test("tensors keep apart until a reset, after which their memory is used again", () => {
  const arena = new Arena();
  const [first, second] = arena.use(() => [full([3], 1), full([3], 2, { dtype: "float64" })]);
  arena.use(() => full([3], 3));
  expectClose(ag.concat([first, second]), [1, 1, 1, 2, 2, 2], 0);
  const again = arena.reset().use(() => zeros([3]));
  expect(again.data.buffer).toBe(first.data.buffer);
  expect(again.data.byteOffset).toBe(first.data.byteOffset);
  expectClose(again, [0, 0, 0], 0);
});

test("what does not fit gets ordinary memory", () => {
  new Arena().use(() => {
    const { buffer } = zeros([1]).data;
    const room = (buffer.byteLength - 64) / 4;
    const made = [zeros([room + 1]), zeros([room]), full([1], 7), ...ag.unstack(full([1, 2], 7))];
    expect(made.map(({ data }) => data.buffer === buffer)).toEqual([false, true, false, false]);
    expectClose(made[3], [7, 7], 0);
  });
});

test("arenas nest, and an error leaves none in use", () => {
  const isShared = () => zeros([1]).data.buffer instanceof SharedArrayBuffer;
  const [outer, inner] = [new Arena(new SharedArrayBuffer(ARENA_BYTES)), new Arena()];
  expect(outer.use(() => [isShared(), inner.use(isShared), isShared()])).toEqual([true, false, true]);
  expect(() => outer.use(() => zeros([2]).item())).toThrow("item");
  expect(isShared()).toBe(false);
});

test.each([false, true])("training in a heap (shared: %s) gives the plain weights, with no plain loop", (shared) => {
  const trained = (inHeap: boolean) => {
    const random = new Random(1);
    const table = new ag.Embedding({ numEmbeddings: 9, embeddingDim: 5, random });
    const layer = new ag.Linear({ inFeatures: 5, outFeatures: 67, random });
    const weights = [table.weight, ...layer.parameters()];
    const adam = new ag.Adam(weights, { lr: 0.1 });
    const average = zeros([9, 5]);
    const kept = [...weights, average, ...adam.stateDict().values()].filter(({ dtype }) => dtype === "float32");
    const step = (ids: number[]) => {
      const moves = { from: Int32Array.from(ids), to: Int32Array.from(ids, (id) => id % 2), weights: ids };
      const rows = ag.concat([table.forward(ids), moveRows(table.weight, moves, 2)]);
      ag.sum(ag.tanh(layer.forward(rows))).backward();
      const length = ag.clipGradNorm(weights, 1);
      adam.step();
      adam.zeroGrad();
      mixInto(average.data, 0.75, table.weight.data, 0.25);
      return length;
    };
    const batches = [[1, 2, 1, 8], [3], [0, 4, 4, 4, 5, 6]];
    if (!inHeap) return [ag.tensor(ag.withBackend("plain", () => batches.map(step))), ...kept];
    const heap = Heap.withRoomFor([...kept.map(({ data }) => data.byteLength), ARENA_BYTES], shared);
    for (const tensor of kept) heap.adopt(tensor);
    const arena = new Arena(heap.buffer, heap.reserve(ARENA_BYTES));
    const plainLoops = [addRows, mixInto, squaredLength, moveByAdam].map((op) => vi.spyOn(op, "plain"));
    const lengths = batches.map((ids) => arena.reset().use(() => step(ids)));
    expect(plainLoops.map(({ mock }) => mock.calls.length)).toEqual([0, 0, 0, 0]);
    vi.restoreAllMocks();
    return [ag.tensor(lengths), ...kept];
  };
  const plain = trained(false);
  for (const [i, result] of trained(true).entries()) expectClose(result, plain[i], 1e-4);
});

test.each(["float32", "float64"] as const)("%s sums, products and transposes in a heap are the plain ones", (dtype) => {
  const heap = Heap.withRoomFor([ARENA_BYTES], false);
  const arena = new Arena(heap.buffer, heap.reserve(ARENA_BYTES));
  const results = (shape: number[]) => {
    const random = new Random(1);
    const [x, row, column] = [shape, shape.slice(-1), shape.with(-1, 1)].map((of) => random.normal(of, 1, { dtype }));
    const made = [ag.add(x, row), ag.mul(column, x), ag.transpose(x, 0, -1), ag.add(x, x), ag.mul(x, 3), x];
    return made.map((result) => result.toArray());
  };
  const plainLoops = [fillByPairs, readStrided].map((op) => vi.spyOn(op, "plain"));
  for (const shape of [[1], [7], [3, 5], [2, 0], [4, 16], [2, 3, 17], [5, 1, 2]]) {
    const plain = results(shape);
    for (const loop of plainLoops) loop.mockClear();
    expect(arena.reset().use(() => results(shape))).toEqual(plain);
    for (const loop of plainLoops) expect(loop).not.toHaveBeenCalled();
  }
  // What the kernels cannot do is left to those loops.
  const others = () => [results([2, 2, 3, 2]), ag.add(full([3], 0.1), full([3], 0.1, { dtype: "float64" })).toArray()];
  expect(arena.reset().use(others)).toEqual(others());
  vi.restoreAllMocks();
});
