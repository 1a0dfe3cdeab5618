// Plays a labeller who knows the right answers against `backtag label`, and counts the corrections.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { CallName, Item, Mark, Pin, ReplyOf, RequestOf } from "@backtag/label";
import { parseCorpus, type Sentence, Tagger } from "@backtag/toolkit";
import { Command } from "commander";
import pMap from "p-map";
import { COMMAND, corpus, scratchFolder } from "./places.js";
import { count, main, someOf } from "./processes.js";
import { hardware, printTable } from "./report.js";

/** The most corrections, as a percentage of unaided labelling's, and the least F1. */
const GOALS = { snips: { share: 45, f1: 86 }, references: { share: 50, f1: 83 } };

type Name = keyof typeof GOALS;
type Call = <Which extends CallName>(name: Which, request: RequestOf<Which>) => Promise<ReplyOf<Which>>;
type Flags = { only: Name[]; records: number; seed: number; jobs: number; dev?: boolean };

function read(path: string): Sentence[] {
  return parseCorpus(readFileSync(path), { file: path }).sentences;
}

function marksOf({ spans, offsets = [] }: Sentence): Mark[] {
  return spans.map(({ type, start, end }) => ({ type, start: offsets[start][0], end: offsets[end - 1][1] }));
}

function lackedBy(marks: Mark[], others: Mark[]): Mark[] {
  return marks.filter((a) => !others.some((b) => a.type === b.type && a.start === b.start && a.end === b.end));
}

/** Marking an entity replaces those that it overlaps, so only the other wrong ones must be deleted. */
function correctionsOf(marks: Mark[], gold: Mark[]): Pin[] {
  const spurious = marks.filter((a) => !gold.some((b) => a.start < b.end && b.start < a.end));
  const deletions = spurious.map(({ start, end }) => ({ type: null, start, end }));
  return [...lackedBy(gold, marks), ...deletions].sort((a, b) => a.start - b.start);
}

/** Makes the first correction that the record needs, lets the server decode again, and so on. Gives their number. */
async function correct(call: Call, { id, marks }: Item, gold: Mark[]): Promise<number> {
  const pins: Pin[] = [];
  for (let shown = marks; ; ) {
    const [first] = correctionsOf(shown, gold);
    if (!first) return pins.length;
    pins.push(first);
    shown = (await call("decode", { id, pins })).marks;
  }
}

async function play(name: Name, { records, seed, dev }: Flags): Promise<string[]> {
  const files = corpus(name);
  const answers = new Map(read(files.train).map((sentence) => [sentence.text, marksOf(sentence)]));
  const folder = scratchFolder();
  const [pool, out] = [join(folder, "pool.jsonl"), join(folder, "labels.jsonl")];
  writeFileSync(pool, [...answers.keys()].map((text) => `${JSON.stringify({ text })}\n`).join(""));
  const words = [COMMAND, "label", pool, "--out", out, "--seed", String(seed)];
  const server = spawn(process.execPath, words, { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  const address = String((await once(server.stdout, "data"))[0]).trim();
  const call: Call = async (which, request) => {
    const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(request) };
    const response = await fetch(`${address}api/${which}`, options);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };

  const sums = { unaided: 0, corrections: 0, withoutPins: 0 };
  const slowest = { answer: 0, training: 0 };
  let { item, state } = await call("next", {});
  while (item && state.counts.accepted < records) {
    const marks = answers.get(item.text) as Mark[];
    sums.unaided += marks.length;
    sums.withoutPins += correctionsOf(item.marks, marks).length;
    sums.corrections += await correct(call, item, marks);
    const began = performance.now();
    ({ item, state } = await call("answer", { id: item.id, revision: item.revision, verdict: "accept", marks }));
    slowest.answer = Math.max(slowest.answer, performance.now() - began);
    // A person takes seconds over a record. Waiting for the model stands for that, and makes the result repeatable.
    for (; state.training.isRunning; state = await call("state", {})) await setTimeout(50);
    slowest.training = Math.max(slowest.training, performance.now() - began);
    if (state.training.error) throw new Error(state.training.error);
    if (state.counts.accepted % 50 === 0) console.error(`${name}: ${state.counts.accepted}`, sums);
  }
  const { path } = await call("writeModel", {});
  server.kill();
  const { f1 } = Tagger.load(readFileSync(path)).evaluate(read(dev ? files.dev : files.test));
  const share = (100 * sums.corrections) / sums.unaided;
  const shown = state.curve.at(-1);
  return [
    name,
    String(sums.unaided),
    `${sums.corrections} (${share.toFixed(1)}%)`,
    String(sums.withoutPins),
    f1.toFixed(1),
    shown ? `${shown.f1.toFixed(0)} (${shown.low.toFixed(0)}–${shown.high.toFixed(0)})` : "none",
    `${slowest.answer.toFixed(0)} ms`,
    `${(slowest.training / 1000).toFixed(1)} s`,
    `${GOALS[name].share}% and ${GOALS[name].f1}: ${share <= GOALS[name].share && f1 >= GOALS[name].f1 ? "met" : "missed"}`,
  ];
}

async function measure(flags: Flags): Promise<void> {
  const head = ["Corpus", "Unaided", "Corrections", "Without decoding again", "F1", "F1 in the page"];
  printTable(
    `Labelling ${flags.records} records`,
    [...head, "Slowest answer", "Longest training", "Goal"],
    await pMap(flags.only, (name) => play(name, flags), { concurrency: flags.jobs }),
    `F1 on the ${flags.dev ? "dev" : "test"} file, with seed ${flags.seed}. ${hardware()}.`,
  );
}

const names = Object.keys(GOALS);
await main(
  new Command("npm run bench:label --")
    .option("--only <corpora>", `some of ${names.join(", ")}`, someOf(names), names)
    .option("--records <n>", "how many records to label", count, 200)
    .option("--seed <n>", "decides the pool's order and the training", count, 1)
    .option("--jobs <n>", "corpora side by side", count, 1)
    .option("--dev", "judge on the dev files, to choose settings")
    .action(measure),
);
