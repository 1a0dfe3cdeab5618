// The docs' tables of settings come from settings.ts. To write them again, run this file with `vitest run -u`.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { recipeOf } from "../src/model/recipes.js";
import { describeDefault, flagOf, SETTING_GROUPS } from "../src/settings.js";
import { KIND_DEFAULTS } from "../src/training/defaults.js";

const PAGE = fileURLToPath(new URL("../../../docs/training.md", import.meta.url));

test("docs/training.md shows the table of settings", async () => {
  const lample: Record<string, unknown> = { ...recipeOf("lample").defaults, ...KIND_DEFAULTS.lample };
  let page = readFileSync(PAGE, "utf8");
  for (const [heading, settings] of Object.entries(SETTING_GROUPS)) {
    const rows = Object.entries(settings).map(([name, setting]) => {
      const ofLample = name in lample ? describeDefault({ help: "", default: lample[name] }) : "";
      return `| \`--${flagOf(name)}\` | ${describeDefault(setting)} | ${ofLample} | ${setting.help} |\n`;
    });
    const table = new RegExp(`(### ${heading}\n[^|#]*\\| Flag .*\n.*\n)(?:\\|.*\n)+`);
    expect(page).toMatch(table);
    page = page.replace(table, (_, head) => head + rows.join(""));
  }
  await expect(page).toMatchFileSnapshot(PAGE);
});
