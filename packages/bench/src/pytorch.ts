// Checks that PyTorch, given only a `lample` model file, computes the emissions that backtag does.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random, withBackend } from "@backtag/autograd";
import { parseCorpus, Tagger, train } from "@backtag/toolkit";
import { Command } from "commander";
import { peer, ROOT, scratchFolder } from "./places.js";
import { figuresOf, main } from "./processes.js";
import { largestDifference, printTable } from "./report.js";

const TOLERANCE = 1e-4;
const folder = scratchFolder();
const { sentences } = parseCorpus(readFileSync(join(ROOT, "examples/data/english.conll")));
const training = sentences.slice(0, 100);
const unseen = [
  ...sentences.slice(100, 150).map(({ tokens }) => tokens),
  ["Zoë", "paid", "1,984", "€", "in", "İZMİR", "😀", "北京", "٣", "__proto__", `A${"ab".repeat(50)}z`],
  ["Maria", "’s", "car", "“", "Lon\u00ADdon", "”", "—", "１９８４", "ﬁrst", "\u200E", "the\u200D", "👩\u200D🔬", "…"],
  ["Oslo"],
];

/** A plain model, and one with tag sharing and random vectors, for some words that it trains on and some others. */
async function trainSamples(): Promise<string[]> {
  const tokens = sentences.slice(50, 130).flatMap((sentence) => sentence.tokens);
  const words = [...new Set(tokens.map((token, i) => (i % 3 === 0 ? token : token.toLowerCase())))];
  const values = new Random(1).normal([words.length, 50], 0.5).data as Float32Array;
  const files: string[] = [];
  for (const vectors of [undefined, { words, size: 50, values }]) {
    const settings = { model: "lample", epochs: 3, batchSize: 8, tagSharing: vectors ? 0.25 : 0 } as const;
    const tagger = await train(training, { ...settings, dev: "none", vectors });
    files.push(join(folder, vectors ? "with-vectors" : "without-vectors"));
    writeFileSync(files[files.length - 1], tagger.save());
  }
  return files;
}

async function compare(given: string[]): Promise<void> {
  const script = peer("load_in_pytorch.py");
  const input = join(folder, "sentences.json");
  writeFileSync(input, JSON.stringify(unseen));
  const rows: string[][] = [];
  for (const file of given.length > 0 ? given : await trainSamples()) {
    const tagger = Tagger.load(readFileSync(file), { file });
    // That backend does not round its products.
    const ours = withBackend("typescript", () => tagger.decoder().emissions(unseen.map((tokens) => ({ tokens })))).data;
    const theirs = (await figuresOf<number[][][]>([...script, file, input])).flat(2);
    const difference = largestDifference(ours, theirs);
    const agree = difference <= TOLERANCE;
    if (!agree) process.exitCode = 1;
    const name = file.replace(join(folder, "/"), "");
    rows.push([name, String(ours.length), difference.toExponential(1), agree ? "yes" : "**no**"]);
  }
  printTable("Emissions in PyTorch", ["Model", "Emissions", "Largest difference", `Within ${TOLERANCE}`], rows);
}

await main(
  new Command("npm run bench:pytorch --")
    .argument("[models...]", "lample model files; by default, two small ones are trained")
    .action(compare),
);
