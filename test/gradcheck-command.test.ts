import { spawnSync } from "node:child_process";
import * as autograd from "@backtag/autograd";
import { MODEL_KINDS } from "@backtag/toolkit/settings";
import { afterEach, expect, test, vi } from "vitest";
import { run } from "../packages/cli/src/commands/gradcheck.js";

test("backtag gradcheck passes, and leaves out no op, layer or kind of tagger", () => {
  const { status, stdout } = spawnSync(process.execPath, ["dist/backtag.js", "gradcheck", "--json"], {
    encoding: "utf8",
  });
  const { ok, checks } = JSON.parse(stdout) as {
    ok: boolean;
    checks: { name: string; ok: boolean; maxError: number }[];
  };
  expect(checks.filter((check) => !check.ok || !(check.maxError < 1e-6))).toEqual([]);
  expect([status, ok]).toEqual([0, true]);

  // `cast` is an op, but a check in float64 cannot pass through float32. Those of the last line have no gradient.
  const unchecked = `cast tensor zeros full Tensor record grad backwardSteps noGrad enableGrad gradcheck withBackend
    toDot toMermaid Random manualSeed Module Sgd Adam AdamW clipGradNorm Optimizer saveWeights loadWeights
    ones eye arange oneHot NotFiniteError detectAnomaly withArena withoutArena withRounding withThreads serveKernels withRandom
    eq ne lt le gt ge argmax`.split(/\s+/);
  const ops = Object.keys(autograd).filter((name) => !unchecked.includes(name));
  const taggers = MODEL_KINDS.map((kind) => `tagger: ${kind}`);
  const names = checks.map(({ name }) => name);
  expect(
    [...ops, "LstmCell", "Lstm", "BiLstm", "Attention", "Block", "CRF loss", ...taggers].filter(
      (n) => !names.includes(n),
    ),
  ).toEqual([]);
});

// In this process, the command meets one right derivative and two wrong ones.
vi.mock("../packages/cli/src/gradcheck/checks.js", async () => {
  const { mul, record, tensor } = await import("@backtag/autograd");
  const identity = (name: string, slope: number) => ({
    name,
    f: (x: autograd.Tensor) => record(name, x, [x], [(g) => mul(g, slope)]),
    inputs: [tensor(0)],
  });
  return { allChecks: async () => [identity("right", 1), identity("wrong", 3), identity("broken", NaN)] };
});

afterEach(() => {
  process.exitCode = undefined;
});

async function outputOf(json: boolean) {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  await run({ json });
  const text = write.mock.calls.map(([chunk]) => chunk).join("");
  write.mockRestore();
  return text;
}

test("a wrong derivative is shown with both values, and fails the command", async () => {
  const text = await outputOf(false);
  expect(text).toMatch(/^right +1 +0\.0e\+0 +ok\nwrong +1 +2\.0e\+0 +FAILED$/m);
  expect(text).toContain("wrong: at number 0 of input 0, backward gives 3 but finite differences give 1\n");
  expect(text).toContain("1 of 3 gradients agree");
  expect(process.exitCode).toBe(1);
});

test("with --json too", async () => {
  expect(JSON.parse(await outputOf(true))).toEqual({
    ok: false,
    checks: [
      { name: "right", ok: true, maxError: 0 },
      { name: "wrong", ok: false, maxError: 2 },
      { name: "broken", ok: false, maxError: "Infinity" },
    ],
  });
  expect(process.exitCode).toBe(1);
});
