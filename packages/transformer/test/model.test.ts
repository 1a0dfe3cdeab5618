import * as ag from "@backtag/autograd";
import { readSafetensors } from "@backtag/autograd/internal";
import { Block, readCheckpoint, readConfig, Transformer } from "@backtag/transformer";
import { expect, test } from "vitest";
import { bytesOf, FAMILIES, jsonOf, largestDifference, transformerOf } from "./checkpoints.js";

test.each(FAMILIES)("%s has the states and the gradients that Transformers computes", async (family) => {
  const transformer = await transformerOf(family);
  const expected = bytesOf(family, "expected.safetensors");
  const states = transformer.forward(jsonOf(family, "expected.json").sequences);
  const theirs = readSafetensors(expected).tensors.get("states") as ag.Tensor;
  expect(ag.stack(states).shape).toEqual(theirs.shape);
  expect(largestDifference(ag.stack(states).data, theirs.data)).toBeLessThan(1e-4);

  const top = states[3];
  ag.sum(ag.mul(ag.reshape(top, [-1]), ag.cos(ag.arange(top.size)))).backward();
  const parameters = transformer.namedParameters();
  for await (const [name, gradient] of readCheckpoint(transformer.config, new Blob([expected]))) {
    expect(largestDifference(parameters.get(name)?.grad?.data ?? [], gradient.data), name).toBeLessThan(1e-4);
    parameters.delete(name);
  }
  expect([...parameters.keys()]).toEqual([]);
});

test.each(["simd", "plain"] as const)("a block passes gradcheck on %s", (backend) => {
  const random = new ag.Random(1);
  const block = new Block({ width: 4, heads: 2, innerWidth: 5, eps: 1e-5 }, { random });
  const x = random.normal([6, 4]);
  const check = () => ag.gradcheck(() => block.forward(x, [3, 1, 2]), [x, ...block.parameters()]);
  expect(ag.withBackend(backend, check).ok).toBe(true);
});

test("a sequence's numbers are the same in any batch, with rounded products too", () => {
  // Wide and long enough for every product to be rounded, and of no size that a kernel's tiles divide.
  const sizes = { width: 66, heads: 3, innerWidth: 101, layers: 2, positions: 50, maxPieces: 50 };
  const random = new ag.Random(1);
  const transformer = new Transformer({ ...readConfig(jsonOf("bert", "config.json")), ...sizes }, { random });
  const sequences = [3, 47, 0, 22, 22, 1, 9].map((length) => Array.from({ length }, () => random.int(200)));
  const run = (batch: number[][]) => ag.withArena(() => ag.noGrad(() => [...transformer.forward(batch)[2].data]));
  const both = () => [run(sequences), sequences.flatMap((sequence) => run([sequence]))];
  const [exact, rounded] = [both(), ag.withRounding(both)];
  expect(exact[0]).toEqual(exact[1]);
  expect(rounded[0]).toEqual(rounded[1]);
  expect(rounded[0]).not.toEqual(exact[0]);
  expect(largestDifference(rounded[0], exact[0])).toBeLessThan(1e-2);
});

test("the lower layers alone give the same lower states", async () => {
  const [whole, lower] = [await transformerOf("roberta"), await transformerOf("roberta", { layers: 1 })];
  const statesOf = (transformer: Transformer) => transformer.forward([[0, 9, 2]]).map((state) => state.toArray());
  expect(statesOf(lower)).toEqual(statesOf(whole).slice(0, 2));
  await expect(transformerOf("roberta", { layers: 4 })).rejects.toThrow("the model has 3 layers, not 4");
});

test("what is not a list of sequences that fit is refused", async () => {
  const transformer = await transformerOf("roberta");
  expect(transformer.forward([new Array(24).fill(5)])[3].shape).toEqual([24, 12]);
  expect(() => transformer.forward([new Array(25).fill(5)])).toThrow("a sequence has 25 pieces, but 24 fit");
  expect(() => transformer.forward([0, 5, 2] as never)).toThrow("a list of sequences");
  expect(() => transformer.forward([[0, 9999, 2]])).toThrow("index 9999");
});
