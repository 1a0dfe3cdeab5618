import * as ag from "@backtag/autograd";
import { Crf, Memm } from "@backtag/crf";
import { expect, test } from "vitest";
import { leaf } from "./helpers.js";

const { detectAnomaly, sum } = ag;
const at = (what: string, line: number) => new RegExp(`^${what}, at .*anomaly\\.test\\.ts:${line}:\\d+$`);

test("the first op with a bad value is named, with its line", () => {
  const faulty = () => ag.log(leaf([1, -1]));
  expect(() => detectAnomaly(() => ag.tanh(faulty()))).toThrow(at("log gave NaN", 10));
  expect(() => detectAnomaly(() => ag.exp(ag.tensor(100)))).toThrow("exp gave Infinity");
  expect(() => detectAnomaly(() => ag.neg(leaf(NaN).named("w")))).toThrow("neg was given NaN in w");
  expect(() => detectAnomaly(faulty)).toThrow(ag.NotFiniteError);
  expect(faulty().data[1]).toBeNaN();
});

test("a bad gradient names the op whose derivative made it, and the line of its forward call", () => {
  const x = leaf([0, 4]).named("x");
  const forward = () => ag.sqrt(x);
  expect(() => detectAnomaly(() => sum(forward()).backward())).toThrow(
    at("the gradient of sqrt is Infinity for x", 20),
  );
  expect(x.grad).toBeNull();
});

test("an async function is checked until it settles", async () => {
  await expect(detectAnomaly(() => Promise.resolve(leaf(0)).then((x) => ag.div(x, x)))).rejects.toThrow("div gave NaN");
});

test.each([Crf, Memm])("forbidden scores are no anomaly, and the checks change no gradient", (Kind) => {
  const crf = new Kind({ tags: ["O", "B-X", "I-X", "E-X", "S-X"], scheme: "bioes" });
  for (const batch of [1, 3]) {
    const emissions = new ag.Random(1).normal([batch, 3, 5], 1, { requiresGrad: true });
    const gold = [[1, null, 3], [4], [0, 0]].slice(0, batch);
    const gradient = () => ag.grad(crf.loss(emissions, gold), [emissions])[0].data;
    expect(detectAnomaly(gradient)).toEqual(gradient());
  }
});
