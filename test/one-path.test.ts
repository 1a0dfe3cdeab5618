// The code that a reader finds is the code that runs. V8 counts the calls of each function in the built command.
import { readdirSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { sample, scratch } from "./command.js";

const { ok, read, path } = scratch({ train: sample(0, 64) });
afterEach(() => vi.unstubAllEnvs());

/** Trains the default model, and gives a function that says how often a function was called, on all threads. */
function countCalls(threads: number) {
  const folder = `calls-${threads}`;
  vi.stubEnv("NODE_V8_COVERAGE", path(folder));
  ok(`train train --out model-${threads} --epochs 2 --threads ${threads}`);
  const scripts = readdirSync(path(folder)).flatMap((file) => JSON.parse(read(`${folder}/${file}`).toString()).result);
  const functions = scripts.filter(({ url }) => url.includes("/dist/")).flatMap((script) => script.functions);
  return (name: string) =>
    functions.reduce((count, { functionName, ranges }) => count + (functionName === name ? ranges[0].count : 0), 0);
}

test("on one thread and on two, the command runs trainingStep and the forward loop, and writes the same model", () => {
  const steps = 2 * (64 / 16);
  for (const threads of [1, 2]) {
    const callsOf = countCalls(threads);
    expect([callsOf("fit"), callsOf("trainingStep")]).toEqual([1, steps]);
    // The network and the features each have a CRF.
    expect(callsOf("forwardAlgorithm")).toBe(2 * steps);
  }
  expect(read("model-2").equals(read("model-1"))).toBe(true);
});
