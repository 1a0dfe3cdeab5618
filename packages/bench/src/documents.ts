// What is lost by tagging a document in place of its gold tokens: wrong ends of sentences, and wrong tokens.
// Then what a model of raw text scores, on text as it was written and in lower case.
// With --megabytes, how much memory a long one takes.
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Random } from "@backtag/autograd";
import { inText, toCodePoints } from "@backtag/corpus";
import { formatCorpus, parseCorpus, type Span, score, train } from "@backtag/toolkit";
import { Command } from "commander";
import { COMMAND, corpus, job, scratchFolder } from "./places.js";
import { figuresOf, main, positive, run } from "./processes.js";
import { proseOf } from "./prose.js";
import { hardware, printTable, round } from "./report.js";

const FEW = 200;
const backtag = [process.execPath, COMMAND];
const CORPORA = [
  { title: "WikiGold", name: "wikigold", hasSpaces: true },
  { title: "UNER Chinese", name: "uner-zh", hasSpaces: false },
] as const;

async function measureF1(dev: boolean, seeds: number[]): Promise<void> {
  const folder = scratchFolder();
  const [few, model, document] = ["few", "model", "document.txt"].map((name) => join(folder, name));
  const rows: string[][] = [];
  for (const { title, name, hasSpaces } of CORPORA) {
    const files = corpus(name);
    const gold = dev ? files.dev : files.test;
    const [sentences, judged] = [files.train, gold].map((file) => parseCorpus(readFileSync(file)).sentences);
    writeFileSync(few, formatCorpus(new Random(1).shuffle(sentences).slice(0, FEW), { to: "conll" }));
    const { text, entities } = proseOf(judged, hasSpaces);
    writeFileSync(document, text);
    const offset = toCodePoints(text);
    const spans = entities.map(({ type, start, end }) => ({ type, start: offset(start), end: offset(end) }));

    for (const [size, ...inputs] of [
      [String(FEW), few],
      ["all", files.train, "--dev", files.dev],
    ]) {
      const [onTokens, onProse] = await meanOver(seeds, async (seed) => {
        await run([...backtag, "train", ...inputs, "--out", model, "--threads", 1, "--seed", seed]);
        const tagged = await figuresOf<{ entities: Span[] }>([
          ...backtag,
          "tag",
          model,
          document,
          "--input",
          "document",
        ]);
        const { f1 } = await figuresOf([...backtag, "eval", model, gold, "--json"]);
        return [f1, score([{ spans }], [{ spans: tagged.entities }]).f1];
      });
      rows.push([title, size, ...[onTokens, onProse, onProse - onTokens].map((f1) => f1.toFixed(1))]);
    }
  }
  printTable("Documents", ["F1", "Training sentences", "Gold tokens", "As a document", "Change"], rows);
}

/** Trains on the first records of a corpus of raw text, and scores what `tag` finds in the texts of another. */
async function measureRawText(dev: boolean, seeds: number[]): Promise<void> {
  const rows: string[][] = [];
  for (const [name, count] of [
    ["references", 100],
    ["snips", 200],
  ] as const) {
    const files = corpus(name);
    const [records, gold] = [files.train, dev ? files.dev : files.test].map(
      (file) => parseCorpus(readFileSync(file)).sentences,
    );
    const wanted = gold.map(({ spans, offsets = [] }) => ({ spans: spans.map((span) => inText(span, offsets)) }));
    const texts = gold.map(({ text = "" }) => text);
    // Lowering must not move an offset, as that of "İ" would.
    const lowered = texts.map((text) =>
      text.replace(/\p{Lu}/gu, (letter) => letter.toLowerCase().slice(0, letter.length)),
    );
    const scores = await meanOver(seeds, async (seed) => {
      const tagger = await train(records.slice(0, count), { seed });
      return [texts, lowered].map(
        (some) =>
          score(
            wanted,
            tagger.tagAll(some).map(({ entities }) => ({ spans: entities })),
          ).f1,
      );
    });
    rows.push([name, String(count), ...scores.map((f1) => f1.toFixed(1))]);
  }
  printTable("Raw text", ["F1", "Training records", "As written", "In lower case"], rows);
}

async function meanOver(seeds: number[], measure: (seed: number) => Promise<number[]>): Promise<number[]> {
  const runs: number[][] = [];
  for (const seed of seeds) runs.push(await measure(seed));
  return runs[0].map((_, i) => runs.reduce((total, figures) => total + figures[i], 0) / runs.length);
}

/** WikiGold's prose again and again. Some names get a new ending each time, as a long text keeps bringing new words. */
async function measureMemory(megabytes: number): Promise<void> {
  const folder = scratchFolder();
  const [model, document] = ["model", "document.txt"].map((name) => join(folder, name));
  const file = corpus("wikigold").train;
  await run([...backtag, "train", file, "--out", model, "--dev", "none", "--epochs", 4]);
  const { text } = proseOf(parseCorpus(readFileSync(file)).sentences, true);
  const random = new Random(1);
  const varied = (name: string): string => (random.next() < 0.2 ? name + random.int(36 ** 2).toString(36) : name);
  do appendFileSync(document, `${text.replace(/\b[A-Z][a-z]{3,}/g, varied)}\n\n`);
  while (statSync(document).size < megabytes * 1e6);

  const measured = [process.execPath, "--import", pathToFileURL(job("peak")).href, COMMAND];
  // The output is larger than the document, and only its last line is wanted.
  const tag = ["sh", "-c", '"$@" | tail -n 1', "sh", ...measured, "tag", model, document, "--input", "document"];
  const { output, seconds } = await run(tag);
  const figures = [statSync(document).size / 1e6, JSON.parse(output).peakMegabytes, seconds];
  printTable("A long document", ["Its MB", "Peak memory, MB", "Seconds"], [figures.map(round)], `${hardware()}.`);
}

await main(
  new Command("npm run bench:documents --")
    .option("--dev", "judge on the dev sets, to choose rules")
    .option("--megabytes <n>", "measure the peak memory on a document of this size instead", positive)
    .option("--seeds <n>", "the mean of the seeds from 1 to this", positive, 1)
    .action(async ({ dev, megabytes, seeds: count }) => {
      if (megabytes) return measureMemory(megabytes);
      const seeds = Array.from({ length: count }, (_, i) => i + 1);
      await measureRawText(dev, seeds);
      await measureF1(dev, seeds);
    }),
);
