// How cost grows with size, and where the time goes.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { formatCorpus, parseCorpus, type Sentence } from "@backtag/toolkit";
import { Command } from "commander";
import type { Profile } from "./jobs/profile.js";
import { corpus, job, scratchFolder } from "./places.js";
import { count, figuresOf, main, positive, someOf } from "./processes.js";
import { hardware, printTable, round } from "./report.js";

interface Flags {
  only?: string[];
  seconds: number;
  times: number;
  sentences?: number;
}

const NODE = process.execPath;

const STEP_SIZES = {
  length: [16, 64, 256],
  tags: [5, 17, 65, 257],
  hidden: [50, 100, 200, 400],
  vocabulary: [2_000, 20_000, 200_000],
};

async function step({ seconds }: Flags): Promise<void> {
  const rows: string[][] = [];
  for (const [name, sizes] of Object.entries(STEP_SIZES)) {
    let first: number | undefined;
    for (const size of sizes) {
      const { stepSeconds, tokensPerSecond } = await figuresOf([
        NODE,
        job("step"),
        `--${name}`,
        size,
        "--seconds",
        seconds,
      ]);
      first ??= stepSeconds;
      rows.push([name, ...[size, 1000 * stepSeconds, stepSeconds / first, tokensPerSecond].map(round)]);
    }
  }
  printTable(
    "One training step",
    ["What varies", "Size", "ms a step", "Times the smallest", "Tokens/s"],
    rows,
    "32 sentences of 16 tokens, 17 tags, hidden size 100 and 20,000 words, but for what varies.",
  );
}

/** One row for each figure: the small case, the large one, and their ratio. */
function growth(labels: Record<string, string>, [small, large]: Record<string, number>[]): string[][] {
  return Object.entries(labels).map(([key, label]) => [
    label,
    ...[small[key], large[key], large[key] / small[key]].map(round),
  ]);
}

async function crf(): Promise<void> {
  const results: Record<string, number>[] = [];
  for (const length of [1000, 10_000]) results.push(await figuresOf([NODE, "--expose-gc", job("crf"), length]));
  const labels = {
    forward: "forward, ms",
    backward: "backward, ms",
    forwardMegabytes: "memory held after forward, MB",
    backwardMegabytes: "memory held after backward, MB",
  };
  printTable("The CRF loss of one sentence, 17 tags", ["", "1,000 tokens", "10,000", "Ratio"], growth(labels, results));
}

/** Moves each letter along the alphabet, so that every copy of a corpus brings new words of the same lengths. */
function rotate(token: string, places: number): string {
  return token.replace(/[a-z]/gi, (letter) => {
    const first = (letter < "a" ? "A" : "a").charCodeAt(0);
    return String.fromCharCode(first + ((letter.charCodeAt(0) - first + places) % 26));
  });
}

function writeCopies(copies: number, { sentences: limit }: Flags): string {
  const sentences = parseCorpus(readFileSync(corpus("wnut17").train)).sentences.slice(0, limit);
  const copy = (places: number): Sentence[] =>
    sentences.map(({ tokens, spans }) => ({ tokens: tokens.map((token) => rotate(token, places)), spans }));
  const all = Array.from({ length: copies }, (_, places) => copy(places)).flat();
  const file = join(scratchFolder(), "train.conll");
  writeFileSync(file, formatCorpus(all, { to: "conll" }));
  return file;
}

async function epoch(flags: Flags): Promise<void> {
  const results: Record<string, number>[] = [];
  for (const copies of [1, flags.times])
    results.push(await figuresOf([NODE, job("epoch"), writeCopies(copies, flags)]));
  const labels = {
    tokens: "tokens",
    readSeconds: "reading, seconds",
    readMegabytes: "reading, peak MB",
    trainSeconds: "setting up and one epoch, seconds",
    trainMegabytes: "one epoch, peak MB",
  };
  printTable(
    "Reading a corpus and training the default model",
    ["", "WNUT-17", `${flags.times} times it`, "Ratio"],
    growth(labels, results),
    "Each copy has its letters shifted, so the vocabulary grows with the corpus. Memory is the whole process's.",
  );
}

async function profile(flags: Flags): Promise<void> {
  for (const kind of ["pooled", "lample"]) await profileOf(kind, writeCopies(1, flags));
}

async function profileOf(kind: string, file: string): Promise<void> {
  const command = [NODE, job("profile"), file, kind];
  const { groups, tokensPerSecond } = await figuresOf<Profile>(command);
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
  const rows = groups.map(({ name, share, largest }) => {
    const parts = largest.filter(([, part]) => part >= 0.005);
    return [
      name,
      percent(share),
      parts.map(([place, part]) => `${basename(place).trim()} ${percent(part)}`).join(", "),
    ];
  });
  printTable(
    `Where \`${kind}\` training on WNUT-17 spends its time`,
    ["Part", "Share", "Most of it"],
    rows,
    `Under the profiler, training ran at ${round(tokensPerSecond)} tokens/s.`,
  );
}

const TABLES = { step, crf, epoch, profile };
const names = Object.keys(TABLES);
await main(
  new Command("npm run bench:scaling --")
    .option("--only <tables>", `some of ${names.join(",")}`, someOf(names))
    .option("--seconds <n>", "how long each size of step is repeated", positive, 1)
    .option("--times <n>", "how many copies of WNUT-17 make the large corpus", count, 10)
    .option("--sentences <n>", "use only this many sentences of WNUT-17, for a quick trial", count)
    .action(async (flags: Flags) => {
      const chosen = Object.entries(TABLES).filter(([name]) => flags.only?.includes(name) ?? true);
      if (chosen.some(([name]) => name === "epoch" || name === "profile")) corpus("wnut17");
      for (const [, table] of chosen) await table(flags);
      if (flags.sentences) console.log(`Only the first ${flags.sentences} sentences of WNUT-17 were used.`);
      console.log(`${hardware()}.`);
    }),
);
