// The guide's exercises and pictures. Its snippets and examples are in docs.test.ts.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeScratch, ROOT, read, run } from "./docs/check.js";

const EXERCISES = "examples/exercises";
const names = readdirSync(join(ROOT, EXERCISES)).filter((name) => /^\d/.test(name));

test("each exercise has a solution", () => {
  expect(names).not.toEqual([]);
  expect(readdirSync(join(ROOT, EXERCISES, "solutions"))).toEqual(names);
});

test.each(names)("%s fails with a hint until it is solved", async (name) => {
  const folder = makeScratch();
  const unsolved = await run(`node ${EXERCISES}/${name}`, folder);
  expect(unsolved).toEqual({ ok: false, stdout: expect.stringMatching(/^Not yet.*\nHint: /s), stderr: "" });
  const solved = await run(`node ${EXERCISES}/solutions/${name}`, folder);
  expect(solved).toEqual({ ok: true, stdout: expect.stringMatching(/^Solved/), stderr: "" });
});

test.each([
  ["1-logsumexp.js", "g * weight", "weight", "multiplies them by g"],
  ["1-logsumexp.js", "value - largest", "value", "overflows"],
  ["2-path-score.js", "[path[t - 1]][tag]", "[tag][path[t - 1]]", "the other way round"],
  ["3-forward-step.js", "obs[j] + transitions[i][j]", "obs[j] + transitions[j][i]", "the other way round"],
  ["4-backward-step.js", "gradient[i] +=", "gradient[j] +=", "column sums"],
  ["4-backward-step.js", "scores.map((row) => row[j])", "scores[j]", "is a row"],
  ["5-marginals.js", "return grad", "grad", "Return a tensor"],
  ["6-viterbi.js", "ops.max(previous)", "ops.logsumexp(previous)", "the last one too"],
  ["6-viterbi.js", "ops.max(scores, 0)", "ops.logsumexp(scores, 0)", "Every merge"],
])("%s notices %s turned into %s", async (name, right, wrong, hint) => {
  const folder = makeScratch();
  const path = join(EXERCISES, "solutions", name);
  writeFileSync(join(folder, path), read(path).replace(right, wrong));
  expect(await run(`node ${path}`, folder)).toMatchObject({ ok: false, stdout: expect.stringContaining(hint) });
});

test("the pictures are what scripts/pictures/draw.js draws from the packages' numbers", async () => {
  const folder = makeScratch();
  expect(await run("node node_modules/backtag/scripts/pictures/draw.js .", folder)).toMatchObject({ ok: true });
  const drawn = readdirSync(folder).filter((name) => name.endsWith(".svg"));
  expect(drawn).not.toEqual([]);
  for (const name of drawn) expect(read(`docs/images/${name}`), name).toBe(read(join(folder, name)));
});
