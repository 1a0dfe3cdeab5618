// Opens the built page from file:// in Chromium, and reads what it shows.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, expect } from "vitest";
import { chromiumPath } from "../../scripts/chromium.js";
import { useBrowser } from "../chromium.js";

export const PAGE = fileURLToPath(new URL("../../dist/explorer.html", import.meta.url));
export const COMMAND = fileURLToPath(new URL("../../dist/backtag.js", import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "backtag-explorer-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
export const backtag = (args: string[], input?: string) =>
  spawnSync(process.execPath, [COMMAND, ...args], { cwd: folder, encoding: "utf8", input });

export const MARKUP = '<img/src="x">';
export const isSkipped = !chromiumPath && process.env.BACKTAG_REQUIRE_CHROMIUM !== "1";
if (isSkipped) process.stderr.write("Skipped the browser tests of the interactive page: no chromium on PATH.\n");

/** The exact numbers in part of the page. Each must also be what its text says, to the digits that are shown. */
export async function numbers(part: Locator) {
  const found = await part
    .locator("data")
    .evaluateAll((all) => all.map((data) => [data.getAttribute("value"), data.textContent] as string[]));
  return found.map(([exact, text]) => {
    const [, digits, decimals = "", exponent = "0"] = /^[+<]?(-?\d+(?:\.(\d+))?)(?:e([+-]\d+))?%?$/.exec(
      text.replaceAll("−", "-").replaceAll(",", ""),
    ) as string[];
    const value = (Number(exact) * (text.endsWith("%") ? 100 : 1)) / 10 ** Number(exponent);
    expect(Math.abs(Number(digits) - value), text).toBeLessThanOrEqual(
      (text[0] === "<" ? 1 : 0.501) * 10 ** -decimals.length,
    );
    return Number(exact);
  });
}
export const named = (part: Locator, name: string) => part.locator(`[data-name="${name}"]`);
export const press = (part: Locator | Page, name: string) => part.getByRole("button", { name, exact: true }).click();

/** Opens a link in the same tab, and waits until the page has read it. */
export const follow = (page: Page, hash: string) =>
  page.evaluate(async (hash) => {
    location.hash = hash;
    await new Promise((resolve) => addEventListener("hashchange", () => setTimeout(resolve), { once: true }));
  }, hash);

export async function expectNumbers(part: Locator, expected: number | number[] | number[][], digits = 9) {
  expect(await numbers(part)).toEqual([expected].flat(2).map((value) => expect.closeTo(value, digits)));
}

/** Starts Chromium for the tests of a `describe`, and gives the function that opens the page. */
export function useChromium() {
  const open = useBrowser({
    timeout: 150_000,
    allowsRequest: (url) => /^(blob|data):/.test(url),
    isConsoleFault: (message) => message.type() === "error",
  });
  return async (hash = "", options: BrowserContextOptions = {}) => {
    const page = await open(pathToFileURL(PAGE).href, hash, { offline: true, ...options });
    // Part 5 is drawn last. A locator would look for it only twice a second.
    await page.waitForFunction(() => document.querySelector("#training [role=status]"));
    return page;
  };
}
