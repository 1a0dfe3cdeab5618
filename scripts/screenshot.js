// Remakes the pictures of the two built pages in docs/images.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseCorpus } from "backtag/ner";
import { launchChromium } from "./chromium.js";

const pathOf = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));

/** The backward pass, part of the way through. */
async function shootExplorer(browser) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 1000 }, colorScheme: "light" });
  await page.goto(new URL("../dist/explorer.html", import.meta.url).href);
  const figure = page.locator("#graph-steps");
  await figure.locator('[data-key="scores 2"]').click();
  await figure.screenshot({
    path: pathOf("docs/images/explorer.png"),
    style: ".top, .predictions, figcaption { display: none !important } figure { border-radius: 0 !important }",
  });
}

/** A labelled sentence as a line of the file that `backtag label` keeps. */
function answerLine({ tokens, spans }) {
  const lengthOf = (count) => [...tokens.slice(0, count).join(" ")].length;
  const entities = spans.map(({ type, start, end }) => ({
    type,
    start: start && lengthOf(start) + 1,
    end: lengthOf(end),
  }));
  return `${JSON.stringify({ text: tokens.join(" "), entities })}\n`;
}

/** A new sentence, pre-labelled by a model of some sentences of the sample corpus. */
async function shootLabelling(browser) {
  const folder = mkdtempSync(join(tmpdir(), "backtag-screenshot-"));
  const { sentences } = parseCorpus(readFileSync(pathOf("examples/data/english.conll")));
  writeFileSync(join(folder, "labels.jsonl"), sentences.slice(0, 30).map(answerLine).join(""));
  writeFileSync(
    join(folder, "pool.txt"),
    sentences
      .slice(30)
      .map(({ tokens }) => `${tokens.join(" ")}\n`)
      .join(""),
  );
  const args = "label pool.txt --out labels.jsonl --types PER,ORG,LOC --port 0".split(" ");
  const server = spawn(process.execPath, [pathOf("dist/backtag.js"), ...args], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const address = server.stdout.iterator({ destroyOnReturn: false }).next();
  const exited = once(server, "exit");
  try {
    const page = await browser.newPage({ viewport: { width: 920, height: 560 }, colorScheme: "light" });
    await page.goto(String((await address).value).trim());
    await page.getByText(/trained on 30$/).waitFor();
    const has = async (selector) => (await page.locator(selector).count()) > 0;
    while (!((await has("mark.doubtful")) && (await has("mark:not(.doubtful)")))) {
      await page.keyboard.press("s");
      await page.getByText("Saving…").waitFor({ state: "detached" });
    }
    await page.reload();
    await page.locator("#record").waitFor();
    await page.screenshot({ path: pathOf("docs/images/label.png") });
  } finally {
    server.kill();
    await exited;
    rmSync(folder, { recursive: true });
  }
}

const browser = await launchChromium();
try {
  await shootExplorer(browser);
  await shootLabelling(browser);
} finally {
  await browser.close();
}
