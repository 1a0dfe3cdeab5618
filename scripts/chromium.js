// Finds and starts the Chromium that is installed, for the page's tests and its screenshot.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);

/** Where it is on PATH, or undefined. */
export const chromiumPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);

/** Starts it without a window, and without the connections that it makes for itself. */
export function launchChromium() {
  if (!chromiumPath) throw new Error(`Chromium is needed, and none of ${NAMES.join(", ")} is on PATH`);
  const off = ["gpu", "quic", "background-networking", "component-update", "sync"];
  const args = ["--no-first-run", ...off.map((feature) => `--disable-${feature}`)];
  return chromium.launch({ executablePath: chromiumPath, args });
}
