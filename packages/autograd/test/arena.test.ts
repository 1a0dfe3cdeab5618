import * as ag from "@backtag/autograd";
import { expect, test } from "vitest";
import { expectClose, spoilScratch } from "./helpers.js";

const { full, Random, withArena, withoutArena, zeros } = ag;
const ENDED = "was made inside withArena, which has ended";

test.each(["float32", "float64"] as const)(
  "%s training gives the very same numbers inside, step after step",
  (dtype) => {
    const trained = (around: typeof withArena) => {
      const random = new Random(1);
      const table = new ag.Embedding({ numEmbeddings: 90, embeddingDim: 21, dtype, random });
      const layer = new ag.Linear({ inFeatures: 21, outFeatures: 7, dtype, random });
      const moves = random.normal([7, 7], 1, { dtype, requiresGrad: true });
      const weights = [table.weight, ...layer.parameters(), moves];
      const optimizers = [new ag.Adam(weights, { lr: 0.1 }), new ag.Sgd(weights, { lr: 0.1, momentum: 0.5 })];
      const losses = [[1, 2, 1, 8], [3], [0, 4, 4, 4, 5, 6, 7]].map((ids) => {
        spoilScratch(); // this shows in whatever an op reads without having written it
        return around(() => {
          const scores = ag.tanh(layer.forward(ag.dropout(table.forward(ids), 0.5, { random })));
          const loss = ag.logsumexp(ag.logMatmulExp(ag.logMatmulExp(scores, moves), moves));
          optimizers[0].zeroGrad();
          loss.backward();
          ag.clipGradNorm(weights, 0.1);
          for (const optimizer of optimizers) optimizer.step();
          return loss.item();
        });
      });
      return [losses, weights.map((weight) => weight.toArray())];
    };
    expect(trained(withArena)).toEqual(trained((step) => step()));
  },
);

test("memory is used again", () => {
  const [first, second] = [0, 1].map(() => withArena(() => zeros([100]).data));
  expect(second.buffer).toBe(first.buffer);
  expect(second.byteOffset).toBe(first.byteOffset);
});

test.each([1, 1000])("every use of a tensor of %i numbers is an error once its arena has ended", (size) => {
  const weight = full([size], 2, { requiresGrad: true });
  const [y, view, loss] = withArena(() => {
    const product = ag.mul(weight, 3);
    ag.sum(product).backward();
    return [product, ag.unsqueeze(product, 0), withoutArena(() => ag.sum(product))];
  });
  const uses = [
    () => y.data,
    () => view.toArray(),
    () => String(y),
    () => ag.add(y, 1),
    () => y.detach(),
    () => weight.assign(y),
    () => loss.backward(),
    () => weight.grad?.data,
    () => new ag.Sgd([weight], { lr: 1 }).step(),
    () => ag.sum(weight).backward(),
  ];
  for (const use of uses) expect(use).toThrow(ENDED);
  expect([loss.item(), weight.data[0]]).toEqual([6 * size, 2]);
});

test("an inner arena leaves the outer one's tensors alone, and an error ends only its own", () => {
  withArena(() => {
    const outer = full([100], 1);
    const inner = withArena(() => full([100], 2));
    expect(() => withArena(() => full([100], 3).item())).toThrow("item");
    const later = full([100], 4);
    expect(() => inner.data).toThrow(ENDED);
    expect([ag.sum(outer).item(), ag.sum(later).item()]).toEqual([100, 400]);
  });
  expect(ag.sum(full([100], 5)).item()).toBe(500);
});

test("tensors and weights survive when the kernels' memory is outgrown", () => {
  const weight = full([100], 1, { requiresGrad: true });
  const sgd = new ag.Sgd([weight], { lr: 1 });
  const step = () => {
    sgd.zeroGrad();
    ag.sum(weight).backward();
    sgd.step();
  };
  withArena(() => {
    step();
    const early = full([100], 7);
    const large = withArena(() => ag.sum(full([early.data.buffer.byteLength / 4], 1)).item());
    const late = ag.add(early, 1);
    step();
    expect(late.data.buffer).not.toBe(early.data.buffer);
    expect(large).toBe(early.data.buffer.byteLength / 4);
    expectClose(
      ag.stack([early, late, weight]),
      [7, 8, -1].map((value) => new Array(100).fill(value)),
      0,
    );
  });
});

test.each([withArena, withoutArena, ag.withRounding])("%o refuses an async function", (around) => {
  expect(() => around(async () => 1)).toThrow(`${around.name} cannot hold across an await`);
});

test("outside an arena, what a backward pass leaves behind lasts", () => {
  const table = new ag.Embedding({ numEmbeddings: 9, embeddingDim: 40 });
  const weight = full([40], 2, { requiresGrad: true });
  const kept: ag.Tensor[] = [];
  const spy = (x: ag.Tensor) => ag.record("spy", x.detach(), [x], [(g) => kept[kept.push(g, ag.mul(g, 1)) - 1]]);
  const loss = ag.sum(ag.mul(spy(ag.add(table.forward([3]), weight)), 5));
  loss.backward();
  loss.backward();
  spoilScratch();
  expect(kept.map(({ data }) => [...data])).toEqual(new Array(4).fill(new Array(40).fill(5)));
  expect(weight.grad?.toArray()).toEqual(new Array(40).fill(10));
  expect(table.weight.grad?.toArray<number[][]>()[3]).toEqual(new Array(40).fill(10));
});
