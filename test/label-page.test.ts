// Drives the page of the real `backtag label` in Chromium, and compares what it shows with the file of labels.
import { execFileSync, spawnSync } from "node:child_process";
import type { Page, Route } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Mark } from "../packages/label/src/protocol.js";
import { formatCorpus, parseCorpus } from "../packages/toolkit/src/index.js";
import { scratch } from "./command.js";
import { isSkipped, MARKUP, press } from "./explorer/page.js";
import {
  alertText,
  calling,
  drag,
  eventually,
  keys,
  killServer,
  recordText,
  type Server,
  selected,
  shownMarks,
  startServer,
  tally,
  useTabs,
} from "./label/page.js";

const PEOPLE = ["Ada Byron", "Omar Diaz", "Mei Tanaka", "Ivan Petrov", "Lena Berg", "Kofi Mensah", "Sara Cohen"];
const PLACES = ["Lagos", "Oslo", "Lima", "Perth", "Quito", "Turin"];
/** Every record has one shape, so the tests need not know which comes next. */
const POOL = PEOPLE.flatMap((person) => PLACES.map((place) => `${person} flew to ${place} today`));
const ARABIC = "سافر أحمد علي إلى Paris أمس";
const CHINESE = "👩‍👩‍👧𠮷田在北京工作🇯🇵";
const HOSTILE = `${MARKUP} </script><b>bold</b> &amp;`;

const lines = (texts: string[]) => texts.map((text) => `${JSON.stringify({ text })}\n`).join("");
const files = scratch({
  "pool.jsonl": lines(POOL),
  "scripts.jsonl": lines([ARABIC, CHINESE, HOSTILE]),
  "story.txt": "The rain had stopped by noon. Ada Byron left the house. Nobody saw her go.\n",
  "names.tsv": "Ada Byron\tPER\n",
});

/** The entities of a text in the file, as `train` reads them, or undefined if the text is not there. */
function saved(text: string, file = "labels.jsonl") {
  const { sentences } = parseCorpus(files.read(file), { file });
  const records = formatCorpus(sentences, { to: "jsonl" }).trim().split("\n");
  const record = records.map((line) => JSON.parse(line)).find((found) => found.text === text);
  return record?.entities.map(({ type, start, end }: Mark) => `${type} ${[...text].slice(start, end).join("")}`);
}

function truth(text: string) {
  const [first, last, , , place] = text.split(" ");
  return [`PER ${first} ${last}`, `LOC ${place}`];
}

/** Corrects the whole record by keyboard, whatever its pre-labels are, and gives its text. */
async function correctByKeyboard(page: Page) {
  await keys(page, "Home Shift+End x Home Shift+ArrowRight 1 End ArrowLeft 2");
  const text = await recordText(page);
  await eventually(() => shownMarks(page)).toEqual(truth(text));
  return text;
}

async function addType(page: Page, name: string) {
  await keys(page, "t");
  await page.keyboard.type(name);
  await calling(page, "addType", "Enter");
}

describe.skipIf(isSkipped)("the labelling page", () => {
  const open = useTabs();

  describe("from nothing to a model, in order", () => {
    const start = (port: string) => startServer(files.folder, `pool.jsonl --out labels.jsonl --port ${port}`);
    let server: Server;
    beforeAll(async () => {
      server = await start("0");
    });
    afterAll(() => killServer(server));

    test("the mouse selects whole tokens, and types are added and renamed", async () => {
      const page = await open(server);
      const text = await recordText(page);
      const [first, last, , , place] = text.split(" ");
      await drag(page, last, first);
      await page.getByLabel("Type by name").fill("PER");
      await calling(page, "decode", () => press(page, "Mark"));
      await drag(page, place, place);
      await page.getByLabel("Type by name").fill("CITY");
      await calling(page, "decode", () => press(page, "Mark"));
      await drag(page, "today", "today");
      await calling(page, "decode", () => press(page, "CITY"));
      expect(await shownMarks(page)).toHaveLength(3);
      await drag(page, "today", "today");
      await calling(page, "decode", () => press(page, "Remove"));
      await calling(page, "answer", () => press(page, "Accept"));
      expect(saved(text)).toEqual([`PER ${first} ${last}`, `CITY ${place}`]);

      await press(page, "Types");
      await page.getByLabel("Name of CITY").fill("PER");
      await calling(page, "renameType", "Enter");
      expect(await alertText(page)).toContain("The type was not renamed.");
      await page.getByLabel("Name of CITY").fill("LOC");
      await calling(page, "renameType", "Enter");
      expect(saved(text)).toEqual(truth(text));
      expect(await page.locator(":focus").getAttribute("aria-label")).toBe("Name of LOC");
    });

    test("the keyboard labels, skips, and undoes corrections and answers", async () => {
      const page = await open(server);
      const text = await correctByKeyboard(page);
      await keys(page, "ArrowDown");
      expect(await page.locator("#reading").textContent()).toContain(`Selected ${truth(text)[0].slice(4)}, PER`);
      await calling(page, "decode", "2");
      expect((await shownMarks(page))[0]).toMatch(/^LOC/);
      await keys(page, "u");
      expect(await shownMarks(page)).toEqual(truth(text));
      await calling(page, "answer", "Enter");
      expect(saved(text)).toEqual(truth(text));
      expect(await page.evaluate(() => document.activeElement?.id)).toBe("record");

      await calling(page, "undo", "Control+z");
      expect([await recordText(page), await shownMarks(page)]).toEqual([text, truth(text)]);
      expect(saved(text)).toBeUndefined();
      await calling(page, "answer", "s");
      expect(await recordText(page)).not.toBe(text);
      expect(saved(text)).toBeUndefined();
    });

    test("an answer is found in the history and changed, and the waiting record keeps its corrections", async () => {
      const page = await open(server);
      const text = await correctByKeyboard(page);
      await calling(page, "answer", "Enter");
      const waiting = await correctByKeyboard(page);
      await keys(page, "h Tab");
      await page.keyboard.insertText(text.toUpperCase());
      await page.getByText("Answers 1 to 1 of 1,").waitFor();
      await keys(page, "Tab Enter");
      await page.getByRole("heading", { name: "Change an answer" }).waitFor();
      await calling(page, "answer", "ArrowUp x Enter");
      expect(saved(text)).toEqual(truth(text).slice(0, 1));
      await eventually(() => page.locator(".answer mark").count()).toBe(1);
      await calling(page, "undo", "u");
      expect(saved(text)).toEqual(truth(text));
      await keys(page, "b");
      expect([await recordText(page), await shownMarks(page)]).toEqual([waiting, truth(waiting)]);
    });

    test("a second tab cannot replace the first tab's answer", async () => {
      const [first, second] = [await open(server), await open(server)];
      const text = await correctByKeyboard(first);
      await calling(first, "answer", "Enter");
      await calling(second, "answer", "Home 2 Enter");
      expect(await alertText(second)).toMatch(/^Not saved\./);
      expect(await recordText(second)).toBe(await recordText(first));
      expect(saved(text)).toEqual(truth(text));
    });

    test("after a kill the answer stays on screen as not saved, and is saved when the command is back", async () => {
      const page = await open(server);
      const text = await correctByKeyboard(page);
      await killServer(server);
      await keys(page, "Enter");
      await eventually(() => alertText(page)).toMatch(/^Not saved\. backtag label does not answer/);
      expect([await recordText(page), await page.getByRole("status").textContent()]).toEqual([text, ""]);
      server = await start(new URL(server.address).port);
      await calling(page, "answer", "Enter");
      expect(saved(text)).toEqual(truth(text));
      const next = await recordText(page);
      await page.reload();
      expect([await recordText(page), await tally(page)]).toEqual([next, expect.stringMatching(/^4 saved/)]);
    });

    test.skipIf(spawnSync("prlimit").error)("on a full disk the answer stays on screen as not saved", async () => {
      const limitFiles = (bytes: number | string) =>
        execFileSync("prlimit", [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
      const page = await open(server);
      const text = await correctByKeyboard(page);
      limitFiles(files.read("labels.jsonl").length + 10);
      await calling(page, "answer", "Enter");
      limitFiles("unlimited");
      expect(await alertText(page)).toMatch(/^Not saved\./);
      expect([await recordText(page), await tally(page)]).toEqual([text, expect.stringMatching(/^4 saved/)]);
      expect(saved(text)).toBeUndefined();
      await calling(page, "answer", "Enter");
      expect([saved(text), await alertText(page)]).toEqual([truth(text), ""]);
    });

    test("the model learns to pre-label, and decodes the rest again around a correction", async () => {
      const page = await open(server);
      for (let i = 0; i < 24; i++) {
        await correctByKeyboard(page);
        await calling(page, "answer", "Enter");
      }
      await eventually(() => tally(page)).toMatch(/trained on \d\d$/);
      await correctByKeyboard(page);
      await calling(page, "answer", "Enter");
      const text = await recordText(page);
      expect(await shownMarks(page)).toEqual(truth(text));
      // Marking the first name drops the whole name's pre-label. Only the model can label the second name again.
      await calling(page, "decode", "Home 2");
      const [first, last, , , place] = text.split(" ");
      expect(await shownMarks(page)).toEqual([`LOC ${first}`, expect.stringContaining(` ${last}`), `LOC ${place}`]);
    });

    test.for([0, 1])("the model leaves a cleared selection alone (%i pre-labels)", async (count) => {
      const page = await open(server);
      // A record that was shown before the model was ready has fewer pre-labels than the model now finds.
      await page.route("**/api/next", async (route) => {
        const json = await (await route.fetch()).json();
        json.item.marks.length = count;
        await route.fulfill({ json });
      });
      await page.reload();
      const [first] = (await recordText(page)).split(" ");
      for (const act of ["Home Shift+End x", "Home 2"]) await calling(page, "decode", act);
      expect(await shownMarks(page)).toEqual([`LOC ${first}`]);
    });

    test("an entity that was removed can be marked again word by word", async () => {
      const page = await open(server);
      const [first, last, , , place] = (await recordText(page)).split(" ");
      for (const act of ["ArrowDown x", "Home 1", "ArrowRight 2"]) await calling(page, "decode", act);
      expect(await alertText(page)).toBe("");
      expect(await shownMarks(page)).toEqual([`PER ${first}`, `LOC ${last}`, `LOC ${place}`]);
    });

    test("a doubtful pre-label is marked, for the eye and for a screen reader", async () => {
      const page = await open(server);
      await page.route("**/api/next", async (route) => {
        const json = await (await route.fetch()).json();
        [json.item.marks[0].confidence, json.item.marks[1].confidence] = [0.85, 0.75];
        await route.fulfill({ json });
      });
      await page.reload();
      const place = (await recordText(page)).split(" ")[4];
      expect(await page.locator("mark.doubtful").allTextContents()).toEqual([place]);
      expect(await page.locator("#reading").textContent()).toContain(`: PER; ${place}: LOC, doubtful`);
    });

    test("while an answer is on its way, the record stays and further keys answer nothing", async () => {
      const page = await open(server);
      const text = await correctByKeyboard(page);
      const held: Route[] = [];
      await page.route("**/api/answer", (route) => void held.push(route));
      await keys(page, "Enter Enter s x");
      await page.getByText("Saving…").waitFor();
      await eventually(() => held.length).toBe(1);
      expect([await recordText(page), await shownMarks(page), saved(text)]).toEqual([text, truth(text), undefined]);
      await calling(page, "answer", () => held[0].continue());
      expect([saved(text), held.length]).toEqual([truth(text), 1]);
    });

    test("the review finds a wrong label and mends it", async () => {
      const page = await open(server);
      const text = await correctByKeyboard(page);
      await calling(page, "answer", "1 Enter");
      expect(saved(text)).not.toEqual(truth(text));
      await calling(page, "suspects", "r Tab Enter");
      const row = page.getByRole("listitem").filter({ hasText: text });
      await calling(page, "answer", () => press(row, "Take the model's"));
      expect([saved(text), await row.count()]).toEqual([truth(text), 0]);
    });

    test("the curve is shown, no view is wider than a phone, and `tag` takes the model", async () => {
      const page = await open(server, { viewport: { width: 390, height: 800 } });
      for (const key of "bhrym") {
        await keys(page, key);
        expect(await page.evaluate(() => document.documentElement.scrollWidth), key).toBe(390);
      }
      await page.getByRole("img", { name: /F1 on random records/ }).waitFor();
      expect(await page.locator('[data-name="F1"] dd').textContent()).toMatch(/^\d+ \(\d+ to \d+\)$/);
      await calling(page, "writeModel", () => press(page, "Write the model"));
      const model = await page
        .locator("p", { hasText: /^Wrote/ })
        .locator("bdi")
        .textContent();
      const [{ entities }] = files.records(`tag ${model}`, "Mei Berg flew to Oslo today\n");
      expect(entities).toMatchObject([
        { type: "PER", text: "Mei Berg" },
        { type: "LOC", text: "Oslo" },
      ]);
    });
  });

  test("right-to-left text, Chinese and emoji are selected exactly, and markup stays text", async ({
    onTestFinished,
  }) => {
    const server = await startServer(files.folder, "scripts.jsonl --out scripts-labels.jsonl --types X --port 0");
    onTestFinished(() => killServer(server));
    const page = await open(server);
    await addType(page, MARKUP);
    const work: Record<string, () => Promise<void>> = {
      async [ARABIC]() {
        await keys(page, "Home ArrowLeft Shift+ArrowLeft");
        expect(await selected(page)).toBe("أحمد علي");
        await keys(page, "1");
        await drag(page, "إلى", "Paris");
        await keys(page, "1");
      },
      async [CHINESE]() {
        await keys(page, "c Home 1");
        await drag(page, "𠮷", "田");
        await keys(page, "1 End 1 c");
      },
      async [HOSTILE]() {
        await keys(page, "c End ArrowLeft Shift+ArrowLeft 2 c");
      },
    };
    for (let i = 0; i < 3; i++) {
      await keys(page, "Home Shift+End x Escape");
      await work[await recordText(page)]();
      await calling(page, "answer", "Enter");
    }
    await page.getByRole("heading", { name: "Every record has an answer" }).waitFor();
    expect([ARABIC, CHINESE, HOSTILE].map((text) => saved(text, "scripts-labels.jsonl"))).toEqual([
      ["X أحمد علي", "X إلى Paris"],
      ["X 👩‍👩‍👧", "X 𠮷田", "X 🇯🇵"],
      [`${MARKUP} mp`],
    ]);
    await calling(page, "history", "h");
    expect(await page.locator(".answer .text").allTextContents()).toContain(HOSTILE);
    expect(await page.locator("img, b").count()).toBe(0);
  });

  test("a sentence of a document is shown in its place, pre-labelled from a list of names", async ({
    onTestFinished,
  }) => {
    const server = await startServer(
      files.folder,
      "story.txt --input document --out story.jsonl --names names.tsv --port 0",
    );
    onTestFinished(() => killServer(server));
    const page = await open(server);
    while (!(await recordText(page)).startsWith("Ada")) await calling(page, "answer", "s");
    expect(await shownMarks(page)).toEqual(["PER Ada Byron"]);
    const around = await page.locator(".context").allTextContents();
    expect(around.map((text) => text.trim())).toEqual(["The rain had stopped by noon.", "Nobody saw her go."]);
  });
});
