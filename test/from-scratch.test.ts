// The one-file CRF gives the numbers of the real packages.
import { readFileSync } from "node:fs";
import { grad, Random, tensor } from "@backtag/autograd";
import { Crf } from "@backtag/crf";
import { expect, test } from "vitest";
import example from "../examples/data/three-words.json" with { type: "json" };
import { expectClose, range } from "../packages/crf/test/helpers.js";

const source = readFileSync("examples/from-scratch.js", "utf8");
const [definitions] = source.split("// 4. ");
const scratch = new Function(`${definitions}; return { Value, backward, forward, loss, viterbi, crf, gold };`)();
const deepMap = (value: unknown, f: (leaf: never) => unknown): unknown =>
  Array.isArray(value) ? value.map((inner) => deepMap(inner, f)) : f(value as never);

test("it has at most 150 lines, and imports nothing", () => {
  expect(source.trimEnd().split("\n").length).toBeLessThanOrEqual(150);
  expect(source).not.toMatch(/\b(import|require)\b/);
});

test("its numbers are the worked example's", () => {
  const typed = deepMap([scratch.crf.emissions, scratch.crf.transitions], ({ data }) => data);
  expect([typed, scratch.gold]).toEqual([
    [example.emissions, example.transitions],
    example.gold.map((name) => example.tags.indexOf(name)),
  ]);
});

test.each(range(40))("log Z, the loss, every gradient and the best path are backtag's, in random case %i", (seed) => {
  const random = new Random(seed);
  const [words, tags] = [1 + random.int(6), 1 + random.int(4)];
  const draw = (...shape: number[]) =>
    random.normal(shape, seed % 4 === 0 ? 500 : 2, { dtype: "float64", requiresGrad: true });
  const crf = new Crf({ tags: range(tags).map(String), dtype: "float64" });
  for (const scores of crf.parameters()) scores.assign(draw(...scores.shape));
  const gold = range(words).map(() => random.int(Math.max(tags - 1, 1)));
  // In some cases nothing may move into the last tag, which gold does not use.
  if (tags > 1 && seed % 3 === 0)
    for (const from of range(tags)) crf.transitions.data[from * tags + tags - 1] = -Infinity;
  const emissions = tensor([draw(words, tags).toArray()], { dtype: "float64", requiresGrad: true });

  const numbers = [emissions.toArray<number[][][]>()[0], ...crf.parameters().map((scores) => scores.toArray())];
  const values = deepMap(numbers, (number) => new scratch.Value(number)) as unknown[];
  const small = { emissions: values[0], transitions: values[1], start: values[2], end: values[3] };
  const [loss, smallLoss] = [crf.loss(emissions, [gold]), scratch.loss(small, gold)];
  scratch.backward(smallLoss);
  const [[ofEmissions], ...others] = grad(loss, [emissions, ...crf.parameters()]).map((one) =>
    one.toArray<number[][]>(),
  );
  expectClose([scratch.forward(small).data, smallLoss.data], [crf.logPartition(emissions).item(), loss.item()], 1e-9);
  expectClose(
    deepMap(values, ({ grad }) => grad),
    [ofEmissions, ...others],
    1e-9,
  );
  expect(scratch.viterbi(small)).toEqual(crf.decode(emissions)[0].path);
});
