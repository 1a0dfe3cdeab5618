// Starts Chromium for the tests of both pages.
import type { Browser, BrowserContextOptions, ConsoleMessage } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchChromium } from "../scripts/chromium.js";

interface Rules {
  timeout: number;
  /** Whether the page may request this URL, which is not under its own address. */
  allowsRequest?(url: string): boolean;
  isConsoleFault(message: ConsoleMessage): boolean;
}

/**
 * Starts Chromium for the tests of a `describe`, and gives the function that opens a tab. A test fails if its page
 * throws, makes a request elsewhere, or logs a fault, such as a refusal by the security policy.
 */
export function useBrowser({ timeout, allowsRequest, isConsoleFault }: Rules) {
  let browser: Browser;
  const faults: string[] = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    for (const context of browser.contexts()) await context.close();
    expect(faults.splice(0)).toEqual([]);
  });
  return async (address: string, hash: string, options: BrowserContextOptions) => {
    const context = await browser.newContext(options);
    context.setDefaultTimeout(timeout);
    context.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(address) && !allowsRequest?.(url)) faults.push(`request for ${url}`);
    });
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => isConsoleFault(message) && faults.push(message.text()));
    await page.goto(address + hash);
    return page;
  };
}
