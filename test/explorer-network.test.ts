import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { SETTINGS } from "../packages/explorer/src/network/protocol.js";
import { parseCorpus, type Sentence, Tagger, train } from "../packages/toolkit/src/index.js";
import { enumerate, total } from "./explorer/enumerate.js";
import {
  backtag,
  expectNumbers,
  folder,
  isSkipped,
  MARKUP,
  named,
  numbers,
  PAGE,
  press,
  useChromium,
} from "./explorer/page.js";

const CORPUS = ["Ines", "Omar", "Chen", "Petra"]
  .flatMap((name) => ["Porto", "Oslo", MARKUP].map((place) => `${name}\tB-PER\nleft\tO\n${place}\tB-<i>\n.\tO\n\n`))
  .join("")
  .repeat(6);

const RAGGED = "Ines\tB-PER\nleft\tO\nPorto\n.\tO\n";
/** Long enough that no test sees its training finish. */
const LONG = CORPUS.repeat(300);
/** 我们明天去北京, of which the last two are a place. */
// Each sentence ends in its own letter, since copies are never held out.
const GBK_ROWS = "\xce\xd2\tO\n\xc3\xc7\tO\n\xc3\xf7\tO\n\xcc\xec\tO\n\xc8\xa5\tO\n\xb1\xb1\tB-LOC\n\xbe\xa9\tI-LOC\n";
const GBK = Buffer.from(
  Array.from({ length: 40 }, (_, index) => `${GBK_ROWS}\xb0${String.fromCharCode(0xc0 + index)}\tO\n\n`).join(""),
  "latin1",
);

const choose = (page: Page, name: string, contents: string | Buffer) =>
  page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
async function drop(page: Page, files: Record<string, string | Buffer>) {
  const given = Object.entries(files).map(([name, contents]) => ({ name, bytes: [...Buffer.from(contents)] }));
  const dataTransfer = await page.evaluateHandle((all) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of all) transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, given);
  await page.locator("#training").dispatchEvent("drop", { dataTransfer });
}
/** Types a sentence to tag, and waits for the frame that shows it. */
async function say(page: Page, text: string) {
  await page.getByLabel("Sentence", { exact: true }).fill(text);
  await page.evaluate(() => new Promise(requestAnimationFrame));
}
const trained = (page: Page) => page.locator("#training button", { hasText: "Train again" }).waitFor();

const status = (page: Page) => page.locator("#training [role=status]");
const says = (page: Page, text: string | RegExp) => status(page).filter({ hasText: text }).waitFor();
const complains = (page: Page, text: string) => page.locator("#training .problem", { hasText: text }).waitFor();
const push = (page: Page, name: string) => press(page.locator("#training"), name);
const pick = (page: Page, label: string) => page.getByRole("combobox", { name: "Model" }).selectOption({ label });
const readout = async (page: Page, name: string) => (await numbers(named(page.locator("#training"), name)))[0];
/** All that the figures show of a run and its model. */
const figures = (page: Page) =>
  page
    .locator("#training :is(.readouts, .columns, select), #reach, #tagging")
    .evaluateAll((all) => all.map((part) => part.innerHTML));

async function save(page: Page) {
  const [download] = await Promise.all([page.waitForEvent("download"), push(page, "Save the model")]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** Tries to reload, says no if the browser asks, and tells whether it did. */
async function isAskedAtReload(page: Page) {
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => true));
  const reloaded = page.waitForEvent("load").then(() => false);
  await page.evaluate(() => void setTimeout(() => location.reload()));
  return Promise.race([asked, reloaded]);
}

/** Trains again with steps and pauses. Going on must clear an old error, and must keep the focus in figure 10. */
async function trainWithPauses(page: Page) {
  const reach = page.locator("#reach");
  await push(page, "First step");
  await says(page, "Paused. Showing the network after step 1,");
  const gradients = await numbers(named(reach, "emissions"));
  await reach.getByRole("button", { name: "One step" }).dblclick();
  await says(page, "Paused. Showing the network after step 3,");
  expect(await readout(page, "steps")).toBe(3);
  expect(await numbers(named(reach, "emissions"))).not.toEqual(gradients);

  await push(page, "Continue");
  await push(page, "Pause");
  await says(page, "Paused.");
  await says(page, `after step ${await readout(page, "steps")},`);
  await choose(page, "empty.txt", "");
  await complains(page, "empty.txt");
  await reach.getByRole("button", { name: "Continue" }).press("Enter");
  expect(await page.locator("#training .problem").textContent(), "an old error").toBe("");
  await says(page, "Finished.");
  expect(await reach.locator(":focus").count(), "the focus, now that its button has gone").toBe(1);
}

describe.skipIf(isSkipped)("the network in the page", () => {
  const open = useChromium();

  test("it trains in a worker, tags exactly, and saves a model that the command uses and that pauses do not change", async () => {
    const page = await open();
    const training = page.locator("#training");
    const before = await numbers(named(page.locator("#reach"), "its marginal"));
    await Promise.all([page.waitForEvent("worker"), press(training, "Train")]);
    await trained(page);
    const [epochs, , loss, f1] = await numbers(training.locator(".readouts"));
    expect(epochs).toBe(15);
    expect(loss).toBeLessThan(2);
    expect(f1).toBeGreaterThan(60);
    expect(total(await numbers(named(page.locator("#reach"), "its marginal")))).toBeGreaterThan(5 * total(before));

    const { bytes } = await save(page);
    writeFileSync(join(folder, "saved.model"), bytes);
    const text = "Sarah visited Rome";
    await say(page, text);
    const { entities } = JSON.parse(backtag(["tag", "saved.model", "--format", "jsonl"], text).stdout);
    expect(await page.locator("mark span").allTextContents()).toEqual(["Sarah", "Rome"]);
    await expectNumbers(
      page.locator(".tagged"),
      entities.map((entity) => entity.confidence),
      3,
    );

    // The saved network's scores for those three words, listed path by path.
    const decoder = Tagger.load(bytes).decoder();
    const table = decoder.crf.toTable();
    const count = decoder.crf.tags.length;
    const { marginals, ranked, logZ } = enumerate({
      emissions: decoder.emissions([{ tokens: text.split(" ") }]).toArray<number[][]>(),
      transitions: table,
      start: table[count].slice(0, count),
      end: table.map((row) => row[count + 1]),
    });
    await expectNumbers(
      page.locator(".tagged"),
      [0, 2].map((t) => marginals[t][ranked[0].path[t]]),
      5,
    );
    await expectNumbers(
      page.locator("#tagging table"),
      ranked.slice(0, 3).map(({ score }) => Math.exp(score - logZ)),
      5,
    );
    const { transitions, start, end } = decoder.model.members[0].crf;
    const moves = transitions.toArray<number[][]>().map((row, from) => [...row, end.data[from]]);
    await expectNumbers(training.locator(".heat-map"), [[...start.data], ...moves]);

    await trainWithPauses(page);
    expect((await save(page)).bytes.equals(bytes)).toBe(true);
  });

  test("one word's gradient reaches only the steps that each LSTM took before it", async () => {
    const page = await open();
    const figure = page.locator("#reach");
    const reached = async (name: string) => (await numbers(named(figure, name))).map((length) => length > 0);
    const words = await figure.locator("thead button").allTextContents();
    expect(await reached("LSTM reading →")).toEqual(words.map(() => true));
    await figure.locator("thead button").nth(2).click();
    expect(await reached("LSTM reading →")).toEqual(words.map((_, t) => t <= 2));
    expect(await reached("LSTM reading ←")).toEqual(words.map((_, t) => t >= 2));
    await press(figure, "Another sentence");
    expect(await figure.locator("thead button").allTextContents()).not.toEqual(words);
  });

  test("a model saved early in a run is named for its corpus, and Stop ends the run and keeps a model", async () => {
    const page = await open();
    await choose(page, "long.conll", LONG);
    await says(page, /Training\..*long.conll/);
    const { name, bytes } = await save(page);
    expect(name).toMatch(/^long-(step|epoch)-\d+\.safetensors$/);
    expect(Tagger.load(bytes).types).toEqual(["<i>", "PER"]);
    await press(page, "Stop");
    await trained(page);
    expect(await readout(page, "epoch")).toBeLessThan(15);
    expect(await page.locator("#tagging .status").textContent()).not.toContain("untrained");
  });

  test("Stop keeps the latest step if it beats the best epoch", async () => {
    const page = await open();
    const { sentences } = parseCorpus(readFileSync("examples/data/english.conll"));
    const stopper = new AbortController();
    let [heldOut, bestEpochF1, steps, f1]: [readonly Sentence[], number, number, number] = [[], Infinity, 0, 0];
    await train(sentences, {
      ...SETTINGS,
      signal: stopper.signal,
      onStart: ({ dev }) => (heldOut = dev),
      onEpoch: ({ epoch, devF1 }) => (bestEpochF1 = Math.max(epoch > 1 ? bestEpochF1 : 0, devF1 ?? 0)),
      onStep(_, tagger) {
        steps++;
        f1 = tagger.evaluate(heldOut).f1;
        if (f1 > bestEpochF1) stopper.abort();
      },
    });
    await push(page, "One step");
    await says(page, "Paused.");
    await page
      .locator("#training")
      .getByRole("button", { name: "One step" })
      .evaluate((button: HTMLElement, more) => Array.from({ length: more }, () => button.click()), steps - 1);
    await says(page, `Paused. Showing the network after step ${steps},`);
    await push(page, "Stop");
    await says(page, `Stopped. Showing the network after step ${steps},`);
    expect(await readout(page, "F1 of the model shown")).toBe(f1);
  });

  test("only the worker parses a corpus, so the page responds meanwhile and can cancel it", async () => {
    const page = await open();
    const before = await figures(page);
    // A worker that never gets the corpus stands for one that is busy with a large file.
    await page.evaluate(() => {
      Worker.prototype.postMessage = () => {};
    });
    const started = page.waitForEvent("worker");
    // If the page parsed these rows itself, it would refuse them.
    await choose(page, "large.conll", RAGGED);
    const ended = (await started).waitForEvent("close");
    await says(page, "Reading large.conll…");
    await push(page, "Cancel");
    await ended;
    await says(page, "Showing the untrained network");
    expect([await figures(page), await page.locator("#training .problem").textContent()]).toEqual([before, ""]);
  });

  test("the page says what it leaves out of dropped files and long texts, and shows every warning", async () => {
    const page = await open();
    const long = `Ines\tB-PER\n${"and\tO\n".repeat(13)}\n`;
    await drop(page, { "first.conll": long, "second.conll": CORPUS, "third.conll": CORPUS });
    await says(page, /Finished.*first.conll/);
    expect(await page.locator("#training .messages").textContent()).toContain("left out second.conll, third.conll");
    await say(page, "word ".repeat(300));
    expect(await page.getByLabel("Sentence", { exact: true }).inputValue()).toHaveLength(1500);
    expect(await page.locator("#tagging .problem").textContent()).toContain("first 1,000 of these 1,500 characters");
    expect(await page.locator("#reach .status").first().textContent()).toMatch(/first \d+ of its 200 tokens/);

    const records = [
      { text: "Ines left", label: [[0, 5, "PER"]] },
      { text: "Omar left", label: [[4, 5, "PER"]] },
      { text: "Chen left", label: [[0, 2, "PER"]] },
      { text: " ", label: [] },
    ];
    const text = records.map((record) => JSON.stringify(record)).join("\n");
    const { warnings } = parseCorpus(text);
    expect(warnings.length).toBeGreaterThan(3);
    await choose(page, "odd.jsonl", text);
    await says(page, "odd.jsonl, 3 sentences");
    const shown = await page.locator("#training .messages").textContent();
    for (const warning of warnings) expect(shown).toContain(warning);
  });

  test("a dropped corpus trains and its text stays text, but a model that needs extra columns is refused", async () => {
    const page = await open();
    await drop(page, { [`${MARKUP}.gz`]: gzipSync(CORPUS) });
    await trained(page);
    await say(page, `Ines left Oslo . ${MARKUP}`);
    expect(await page.locator("#training [role=status]").textContent()).toContain(`${MARKUP}.gz, 72 sentences`);
    expect(await page.locator(".tagged b").allTextContents()).toContain("<i>");
    expect(await page.locator("img, figure i").count()).toBe(0);

    const sentences = parseCorpus("Ines\tN\tB-PER\nleft\tV\tO\n", { featureColumns: [2] }).sentences;
    await choose(page, "columns.model", Buffer.from((await train(sentences, { epochs: 1 })).save()));
    await complains(page, "columns.model: this model needs extra columns");
    await say(page, "Still here");
    expect(await page.locator(".tagged").textContent()).toContain("here");
  });

  test("it opens the command's models, and lives on after bad files", async () => {
    const page = await open();
    writeFileSync(join(folder, "tiny.conll"), CORPUS);
    await say(page, "Omar left Porto .");
    const lstms = { "feature-crf": 0, "lstm-crf": 1, pooled: 2 };
    for (const [kind, count] of Object.entries(lstms)) {
      const flags = ["--model", kind, "--epochs", "8", "--threads", "1", "--dev", "none"];
      expect(backtag(["train", "tiny.conll", "--out", kind, ...flags]).status).toBe(0);
      await choose(page, "mine", readFileSync(join(folder, kind)));
      await page.getByText(`Showing the ${kind} model in mine`).waitFor();
      const { entities } = JSON.parse(backtag(["tag", kind, "--format", "jsonl"], "Omar left Porto .").stdout);
      expect(entities).toHaveLength(2);
      await expectNumbers(
        page.locator(".tagged"),
        entities.map((entity) => entity.confidence),
        3,
      );
      expect(await page.locator('#reach [data-name^="LSTM"]').count()).toBe(count);
      const whyNotFigure11 = kind === "pooled" ? "blends the scores of all the parts" : "marginals that training sees";
      expect(await page.locator("#reach .stack").textContent()).toContain(whyNotFigure11);
    }

    const shown = await page.locator("#tagging").textContent();
    const bad = {
      "empty.txt": "",
      "ragged.conll": RAGGED,
      "cut.model": readFileSync(join(folder, "pooled")).subarray(0, 5000),
      "cut.gz": gzipSync(CORPUS).subarray(0, 40),
      "picture.png": Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"),
    };
    for (const [name, contents] of Object.entries(bad)) {
      await choose(page, name, contents);
      await page.locator("#training").getByRole("alert").getByText(`${name}:`).waitFor();
      expect(await page.locator("#tagging").textContent()).toBe(shown);
    }
    await say(page, " ");
    await choose(page, "good.conll", CORPUS);
    await trained(page);
    expect(await page.locator("#training .problem").textContent()).toBe("");
  });

  test("the status gives the corpus and the F1 of the model shown, which is the best and not the last", async () => {
    const page = await open();
    // Tags that follow no rule, so that the F1 wanders.
    const noisy = Array.from(
      { length: 200 },
      (_, i) => `w${i % 23}\t${(i * i) % 7 < 2 ? "B-X" : "O"}\nv${i % 5}\t${i % 3 ? "O" : "B-Y"}\nn${i}\tO\n\n`,
    ).join("");
    await choose(page, "noisy.conll", noisy);
    await says(page, "Finished.");
    let heldOut: readonly Sentence[] = [];
    const scores: unknown[] = [];
    await train(parseCorpus(noisy).sentences, {
      ...SETTINGS,
      onStart: ({ dev }) => (heldOut = dev),
      onEpoch: ({ devF1 }) => scores.push(devF1),
    });
    const { bytes } = await save(page);
    const { f1 } = Tagger.load(bytes).evaluate(heldOut);
    expect(f1).toBeGreaterThan(scores.at(-1) as number);
    expect(await readout(page, "F1 of the model shown")).toBe(f1);
    await choose(page, "plain.conll", "Hello\tO\n");
    await complains(page, "plain.conll");
    expect(await status(page).textContent()).toContain(`F1 of ${f1.toFixed(1)}. Corpus: noisy.conll, 200 sentences.`);

    await choose(page, "mine.safetensors", bytes);
    await says(page, "model in mine.safetensors");
    expect(await status(page).textContent()).not.toMatch(/F1|Corpus/);
    await choose(page, "one.conll", "Ines\tB-PER\nleft\tO\n");
    await says(page, /Finished.*one.conll, 1 sentence\./);
    await page.getByText("too few entities to hold some out").waitFor();
  });

  test("a file that cannot be trained on gets a message, and costs nothing during a run or after it", async () => {
    const page = await open();
    const openBadFiles = async () => {
      await choose(page, "plain.conll", "Hello\tO\nthere\tO\n");
      await complains(page, "plain.conll: the training set has no entities");
      await choose(page, "scores.json", readFileSync("examples/data/scores.json"));
      await complains(page, "scores.json: it holds scores");
    };
    await choose(page, "long.conll", LONG);
    await says(page, "Training.");
    await openBadFiles();
    await says(page, /Training\..*long.conll/);
    for (const [button, phase] of [
      ["Pause", "Paused."],
      ["Stop", "Stopped."],
    ]) {
      await push(page, button);
      await says(page, phase);
      const before = await figures(page);
      await openBadFiles();
      expect(await figures(page)).toEqual(before);
    }
    await push(page, "Train again");
    await says(page, /Training\..*long.conll/);
  });

  test("a trained model outlives a double click, an early stop, another corpus and a model file", async () => {
    const page = await open();
    await choose(page, "mine.conll", CORPUS.repeat(10));
    await says(page, "Finished.");
    const first = await save(page);
    await page.getByRole("button", { name: "Train again" }).dblclick({ delay: 150 });
    await says(page, /Finished.*other runs/);
    await push(page, "First step");
    await says(page, "Paused.");
    await push(page, "Stop");
    await says(page, "Stopped. Showing the network after step 1,");
    await choose(page, "long.conll", LONG);
    await says(page, /Training\..*long.conll/);
    await choose(page, "first.safetensors", first.bytes);
    await says(page, "model in first.safetensors");

    await pick(page, "Run 4, on long.conll (paused)");
    await push(page, "Continue");
    await says(page, /Training\..*long.conll/);
    await pick(page, "Run 1, on mine.conll (finished)");
    await says(page, /Finished.*mine.conll, 720 sentences/);
    expect(await readout(page, "epoch")).toBe(15);
    expect(await save(page)).toEqual(first);
  });

  test("the browser asks before a reload while any run's model is unsaved", async () => {
    const page = await open();
    await push(page, "One step");
    await says(page, "Paused.");
    await save(page);
    await push(page, "One step");
    await says(page, "after step 2");
    await pick(page, "Untrained, for the Chinese sample");
    expect(await isAskedAtReload(page)).toBe(true);
    await pick(page, "Run 1, on the English sample (paused)");
    await save(page);
    expect(await isAskedAtReload(page)).toBe(false);
  });

  test("a corpus is read in the encoding that the menu shows, and other flags are said to be the command's", async () => {
    const page = await open();
    await choose(page, "gbk.conll", GBK);
    await complains(page, "name its encoding with the menu below");
    // A wrong choice may still decode, so the menu stays.
    for (const encoding of ["Cyrillic (1251)", "Simplified Chinese (GBK)"]) {
      await page.getByLabel("Encoding").selectOption({ label: encoding });
      await push(page, "Read it again");
      await says(page, encoding.includes("GBK") ? /Finished.*other runs/ : "Finished.");
      expect(await page.getByLabel("Encoding").locator("option:checked").textContent()).toBe(encoding);
    }
    expect(await page.locator("#reach thead button").allTextContents()).toEqual([
      ..."我们明天去北京",
      expect.stringMatching(/^\p{sc=Han}$/u),
    ]);

    await choose(page, "numbers.jsonl", '{"tokens": ["Ines", "left"], "ner_tags": [1, 0]}\n');
    await complains(page, "give them to “backtag train”");
    expect(await page.getByLabel("Encoding").count()).toBe(0);

    await choose(
      page,
      "old.conll",
      Buffer.from(CORPUS.replaceAll("Ines", "Inés").replaceAll("left", "quittée"), "latin1"),
    );
    await complains(page, "name its encoding with the menu below");
    await page.getByLabel("Encoding").selectOption("windows-1252");
    await push(page, "Read it again");
    await says(page, /Finished.*old.conll/);
    expect(await page.locator("#reach thead button").allTextContents()).toContain("quittée");
  });

  test("text in a script that the model has not seen gets a hint, and the sample that has it", async () => {
    const page = await open();
    const hint = page.locator("#tagging .hint");
    expect(await hint.count()).toBe(0);
    await say(page, "Иван уехал");
    expect(await hint.textContent()).toContain("Open a corpus");
    await say(page, "我们明天去北京。");
    await press(hint, "Train on the Chinese sample");
    await says(page, /Finished.*the Chinese sample/);
    expect(await hint.count()).toBe(0);
    expect(await page.locator("mark span").allTextContents()).toEqual(["北京"]);
    await say(page, "Maria flew to Nairobi.");
    expect(await hint.getByRole("button").textContent()).toBe("Train on the English sample");
  });

  test("nothing sticks out of a narrow phone while paused, with a long name and a message", async () => {
    const page = await open("", { viewport: { width: 320, height: 700 } });
    await choose(page, `${"long".repeat(30)}.conll`, LONG);
    await push(page, "Pause");
    await choose(page, "gbk.conll", GBK);
    await complains(page, "gbk.conll");
    await page.locator("#licences summary").click();
    for (const part of await page.locator("#network figure, #licences").all()) {
      expect(await part.evaluate((figure) => figure.scrollWidth - figure.clientWidth)).toBe(0);
    }
  });

  test("the page carries the licences of the libraries in it, and of no others", () => {
    const [, escaped] = /id="licences".*?<p[^>]*>(.*?)<\/p>/s.exec(readFileSync(PAGE, "utf8")) ?? expect.fail();
    const notices = escaped.split(/^## (?=\S+(?: \d|$))/m);
    const noticeOf = (name: string) => notices.find((text) => text.split(/\s/)[0] === name);
    const { dependencies } = JSON.parse(readFileSync("packages/explorer/package.json", "utf8"));
    for (const name of ["backtag", ...Object.keys(dependencies), "d3-array", "esm-seedrandom", "@exodus/bytes"]) {
      expect(noticeOf(name), name).toMatch(/copyright/i);
    }
    expect(noticeOf("preact")).toContain(readFileSync("node_modules/preact/LICENSE", "utf8").trim());
    expect(noticeOf("commander")).toBeUndefined();
  });
});
