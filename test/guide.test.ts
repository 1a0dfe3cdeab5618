// The guide's pictures, its arithmetic and its setup. Its snippets and examples are in docs.test.ts.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeScratch, read, run } from "./docs/check.js";
import { equationsIn } from "./docs/equations.js";
import { fencedBlocks } from "./docs/page.js";
import { commands } from "./docs/shown.js";

test("the pictures are what scripts/pictures/draw.js draws from the packages' numbers", async () => {
  const folder = makeScratch();
  expect(await run("node node_modules/backtag/scripts/pictures/draw.js .", folder)).toMatchObject({ ok: true });
  const drawn = readdirSync(folder).filter((name) => name.endsWith(".svg"));
  expect(drawn).not.toEqual([]);
  for (const name of drawn) expect(read(`docs/images/${name}`), name).toBe(read(join(folder, name)));
});

test("the arithmetic that the guide writes out is right", () => {
  const equations = readdirSync("docs/guide").flatMap((name) => equationsIn(read(`docs/guide/${name}`)));
  expect(equations.length).toBeGreaterThan(70);
  expect(equations.filter(({ holds }) => !holds)).toEqual([]);
});

test.each([
  "So `log(527.3) − 5 = 1.278`.",
  "`softmax(1, 0) = 0.269, 0.731`",
  "```text\nOP: loss = 2 × 3    a remark\n   = 7\n```\n",
])("wrong arithmetic is noticed: %s", (page) => {
  expect(equationsIn(page)).toMatchObject([{ holds: false }]);
});

test("after the guide's setup, the examples run in a project as `npm init` makes it", async () => {
  const folder = makeScratch();
  writeFileSync(join(folder, "package.json"), '{ "type": "commonjs" }');
  const [setup] = fencedBlocks(read("docs/guide/README.md"));
  for (const { command } of commands(setup.code)) await run(command, folder);
  expect(await run("node examples/path-score.js", folder)).toMatchObject({ ok: true });
});
