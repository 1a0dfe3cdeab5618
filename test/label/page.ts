// Starts `backtag label`, opens its page in Chromium, and works the page as a person would.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { BrowserContextOptions, Page } from "playwright-core";
import { expect } from "vitest";
import { useBrowser } from "../chromium.js";
import { COMMAND } from "../command.js";

export interface Server {
  child: ChildProcess;
  address: string;
}

export function startServer(folder: string, args: string): Promise<Server> {
  const child = spawn(process.execPath, [COMMAND, "label", ...args.split(" ")], { cwd: folder });
  let output = "";
  return new Promise((resolve, reject) => {
    child.stderr.on("data", (text) => (output += text));
    child.stdout.on("data", (text) => {
      const address = /http:\S+/.exec(String(text))?.[0];
      if (address) resolve({ child, address });
    });
    child.on("exit", () => reject(new Error(output)));
  });
}

export async function killServer({ child }: Server) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

/** Starts Chromium, and gives the function that opens a tab. */
export function useTabs() {
  const open = useBrowser({ timeout: 60_000, isConsoleFault: (message) => /Security Policy/.test(message.text()) });
  return async ({ address }: Server, options: BrowserContextOptions = {}) => {
    const page = await open(address, "", options);
    await page.locator("#tally", { hasText: "saved" }).waitFor();
    return page;
  };
}

export const eventually = <Value>(read: () => Value) => expect.poll(read, { timeout: 30_000, interval: 20 });
export const recordText = async (page: Page) => (await page.locator("#record").textContent()) as string;
export const selected = async (page: Page) => (await page.locator("#record .selected").allTextContents()).join("");
export const alertText = (page: Page) => page.getByRole("alert").textContent();
export const tally = (page: Page) => page.locator("#tally").textContent();

/** The entities on screen, each as "TYPE text". */
export const shownMarks = (page: Page) =>
  page.locator("#record mark").evaluateAll((all) => all.map((mark) => `${mark.dataset.type} ${mark.textContent}`));

export async function keys(page: Page, names: string) {
  for (const name of names.split(" ")) await page.keyboard.press(name);
}

/** Does something that makes this call, and waits until the page has shown the reply. */
export async function calling(page: Page, name: string, act: string | (() => Promise<unknown>)) {
  const reply = page.waitForResponse(`**/api/${name}`);
  await (typeof act === "string" ? keys(page, act) : act());
  await (await reply).finished();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  await page.getByText("Saving…").waitFor({ state: "detached" });
}

/** Drags the mouse from the middle of one unit to the middle of another. */
export async function drag(page: Page, from: string, to: string) {
  await page.locator("#record").getByText(from, { exact: true }).first().hover();
  await page.mouse.down();
  await page.locator("#record").getByText(to, { exact: true }).first().hover();
  await page.mouse.up();
}
