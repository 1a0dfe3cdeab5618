// backtag against its peers. Both sides run in one go, by turns, so that they meet the same machine.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { EpochReport } from "@backtag/toolkit";
import { Command } from "commander";
import { COMMAND, corpus, job, peer, scratchFolder } from "./places.js";
import { count, figuresOf, main, positive, run, someOf, type Words } from "./processes.js";
import { hardware, median, printTable, round, total, withRange } from "./report.js";

interface Flags {
  only?: string[];
  repeats: number;
  epochs: number;
  seconds: number;
  peers: boolean;
}

type Figures = Record<string, number>;
type Trial = (flags: Flags) => Promise<Figures>;

const NODE = process.execPath;
const folder = scratchFolder();
const modelFile = (kind: string): string => join(folder, `${kind}.safetensors`);

/** The test split stands in for dev on both sides, because the peer times its tagging on that. */
async function trainOurs(kind: string, flags: Words): Promise<Figures> {
  const { train, test } = corpus("wnut17");
  const { output, seconds } = await run([
    ...[NODE, "--import", pathToFileURL(job("peak")).href, COMMAND, "train", train, "--dev", test],
    ...["--model", kind, "--out", modelFile(kind), "--json", ...flags],
  ]);
  const [report, { peakMegabytes }] = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const epochSeconds = total(report.history.map((epoch: EpochReport) => epoch.seconds));
  return { epochSeconds, peakMegabytes, seconds };
}

/** The default model on WikiGold, from the start of the process to its end. */
function trainDefault(threads: number): Trial {
  return async () => {
    const { train, dev } = corpus("wikigold");
    const flags = ["--dev", dev, "--out", modelFile("pooled"), "--threads", threads, "--json"];
    const { output, seconds } = await run([NODE, COMMAND, "train", train, ...flags]);
    return { seconds, devF1: JSON.parse(output).devF1 };
  };
}

async function tagAll(flags: Flags): Promise<Figures> {
  if (!existsSync(modelFile("pooled"))) await trainDefault(1)(flags);
  return figuresOf([NODE, job("tag-all"), modelFile("pooled"), corpus("wikigold").test]);
}

function trainLample(threads: number): Trial {
  return ({ epochs }) => trainOurs("lample", ["--epochs", epochs, "--batch-size", 32, "--threads", threads]);
}

function trainTorch(threads: number): Trial {
  return ({ epochs }) => {
    const { train, dev, test } = corpus("wnut17");
    const flags = ["--epochs", epochs, "--threads", threads, "--tag-passes", threads === 1 ? 5 : 0];
    return figuresOf([...peer("torch_peer.py"), "train", train, test, dev, ...flags]);
  };
}

/** The model that a training row left behind, or else a new one. */
async function trained(kind: string): Promise<string> {
  if (!existsSync(modelFile(kind))) await trainOurs(kind, ["--epochs", 1, "--threads", 1]);
  return modelFile(kind);
}

function tagWarm(kind: string): Trial {
  return async () => figuresOf([NODE, job("tag"), await trained(kind), corpus("wnut17").test]);
}

function step(program: () => Words, batch: number): Trial {
  return ({ seconds }) => figuresOf([...program(), "--batch", batch, "--seconds", seconds]);
}

/** So short a time needs several tries to be steady. */
async function wholeProcess(command: Words): Promise<Figures> {
  const times: number[] = [];
  while (times.length < 7) times.push(1000 * (await run(command)).seconds);
  return { milliseconds: median(times) };
}

async function tagOneSentence(): Promise<Figures> {
  const text = join(folder, "sentence.txt");
  writeFileSync(text, "Ines flew from Porto to New York on Friday to see the Knicks.\n");
  return wholeProcess([NODE, COMMAND, "tag", await trained("lample"), text]);
}

async function crfsuite(): Promise<Figures> {
  const { train, test } = corpus("wnut17");
  return figuresOf([...peer("crfsuite_peer.py"), train, test]);
}

const ourStep = (): Words => [NODE, job("step")];
const torchStep = (): Words => [...peer("torch_peer.py"), "step"];

/** In the order in which they run. Each is one process, and may serve several rows. */
const TRIALS: Record<string, Trial> = {
  default: trainDefault(1),
  defaultTwo: trainDefault(2),
  tagAll,
  train: trainLample(1),
  torchTrain: trainTorch(1),
  tag: tagWarm("lample"),
  tagCold: async () =>
    figuresOf([NODE, COMMAND, "eval", await trained("lample"), corpus("wnut17").test, "--threads", 1, "--json"]),
  torchTrainTwo: trainTorch(2),
  trainTwo: trainLample(2),
  torchStepOne: step(torchStep, 1),
  stepOne: step(ourStep, 1),
  torchStep: step(torchStep, 32),
  step: step(ourStep, 32),
  tfjsStep: step(() => peer("tfjs_step.js"), 32),
  jaxStep: step(() => peer("jax_step.js"), 32),
  sentence: tagOneSentence,
  emptyNode: () => wholeProcess([NODE, "-e", ""]),
  features: () => trainOurs("feature-crf", ["--threads", 1]),
  crfsuite,
  featuresTag: tagWarm("feature-crf"),
};

type TrialName = keyof typeof TRIALS;
type Source = [trial: TrialName, figure: string];

interface Row {
  /** What `--only` calls it. */
  name: string;
  title: string;
  ours: Source;
  peer?: string;
  theirs?: Source;
}

const OURS = "tokensPerSecond";
const THEIRS = "tokens_per_s";

// biome-ignore format: one row of the table a line
const ROWS: Row[] = [
  { name: "default", title: "default model, whole run on WikiGold, seconds", ours: ["default", "seconds"] },
  { name: "default", title: "its dev F1", ours: ["default", "devF1"] },
  { name: "default2", title: "the same on two threads, seconds", ours: ["defaultTwo", "seconds"], peer: "one thread", theirs: ["default", "seconds"] },
  { name: "tagall", title: "default model, `tagAll` with confidences, tokens/s", ours: ["tagAll", "together"] },
  { name: "single", title: "`tag` for each sentence, tokens/s", ours: ["tagAll", "oneByOne"], peer: "`tagAll`", theirs: ["tagAll", "together"] },
  { name: "train", title: "training, one thread, seconds", ours: ["train", "epochSeconds"], peer: "PyTorch", theirs: ["torchTrain", "train_s"] },
  { name: "train2", title: "training, two threads, seconds", ours: ["trainTwo", "epochSeconds"], peer: "PyTorch", theirs: ["torchTrainTwo", "train_s"] },
  { name: "tag", title: "tagging from tokens, warm, tokens/s", ours: ["tag", OURS], peer: "PyTorch, from ids", theirs: ["torchTrain", "tag_tokens_per_s"] },
  { name: "cold", title: "tagging in a cold `backtag eval`, tokens/s", ours: ["tagCold", OURS], peer: "PyTorch, warm", theirs: ["torchTrain", "tag_tokens_per_s"] },
  { name: "step1", title: "fixed step, batch 1, tokens/s", ours: ["stepOne", OURS], peer: "PyTorch", theirs: ["torchStepOne", THEIRS] },
  { name: "step32", title: "fixed step, batch 32, tokens/s", ours: ["step", OURS], peer: "PyTorch", theirs: ["torchStep", THEIRS] },
  { name: "js", title: "fixed step, batch 32, tokens/s", ours: ["step", OURS], peer: "TensorFlow.js", theirs: ["tfjsStep", THEIRS] },
  { name: "js", title: "fixed step, batch 32, tokens/s", ours: ["step", OURS], peer: "jax-js", theirs: ["jaxStep", THEIRS] },
  { name: "memory", title: "peak memory in training, MB", ours: ["train", "peakMegabytes"], peer: "PyTorch", theirs: ["torchTrain", "peak_rss_mb"] },
  { name: "start", title: "`backtag tag` on one sentence, ms", ours: ["sentence", "milliseconds"], peer: "empty `node`", theirs: ["emptyNode", "milliseconds"] },
  { name: "crfsuite", title: "`feature-crf`, whole training, seconds", ours: ["features", "seconds"], peer: "CRFsuite", theirs: ["crfsuite", "train_s"] },
  { name: "crfsuite", title: "`feature-crf`, tagging from tokens, tokens/s", ours: ["featuresTag", OURS], peer: "CRFsuite", theirs: ["crfsuite", "tag_tokens_per_s"] },
];

async function measure(flags: Flags): Promise<void> {
  const rows = ROWS.filter(({ name }) => flags.only?.includes(name) ?? true);
  const isNeeded = (trial: string): boolean =>
    rows.some(({ ours, theirs }) => ours[0] === trial || (flags.peers && theirs?.[0] === trial));
  const trials = (Object.keys(TRIALS) as TrialName[]).filter(isNeeded);
  // A missing folder should be heard of now, not minutes from now.
  if (trials.some((trial) => /^torch|^crfsuite/.test(trial))) peer("torch_peer.py");
  if (trials.includes("jaxStep")) peer("jax_step.js");

  const results = new Map<TrialName, Figures[]>(trials.map((trial) => [trial, []]));
  for (let repeat = 1; repeat <= flags.repeats; repeat++) {
    for (const trial of trials) {
      const figures = await TRIALS[trial](flags);
      results.get(trial)?.push(figures);
      const used = rows
        .flatMap(({ ours, theirs }) => (theirs ? [ours, theirs] : [ours]))
        .filter(([name]) => name === trial);
      const shown = new Set(used.map(([, figure]) => `${figure} ${round(figures[figure])}`));
      console.error(`${repeat}/${flags.repeats} ${trial}: ${[...shown].join(", ")}`);
    }
  }

  const valuesOf = ([trial, figure]: Source): number[] => (results.get(trial) ?? []).map((figures) => figures[figure]);
  const cells = rows.map((row) => {
    const [ours, theirs] = [valuesOf(row.ours), row.theirs ? valuesOf(row.theirs) : []];
    if (theirs.length === 0) return [row.title, withRange(ours), "", "", ""];
    const ratio = median(ours) / median(theirs);
    return [
      row.title,
      withRange(ours),
      row.peer ?? "",
      withRange(theirs),
      (row.title.endsWith(", seconds") ? 1 / ratio : ratio).toFixed(2),
    ];
  });
  const versions = new Set([...results.values()].flatMap(([figures]) => figures.peer ?? []));
  printTable(
    "Speed",
    ["`lample` on WNUT-17, batch 32, unless stated", "backtag", "Peer", "Its figure", "Ratio"],
    cells,
    `Medians of ${flags.repeats} fresh processes, with the range. \`lample\` trains for ${flags.epochs} epochs. A ratio of seconds is the peer's over ours.\n` +
      `${[hardware(), ...versions].join("; ")}.`,
  );
}

const names = [...new Set(ROWS.map(({ name }) => name))];
await main(
  new Command("npm run bench --")
    .option("--only <rows>", `some of ${names.join(",")}`, someOf(names))
    .option("--repeats <n>", "processes for each figure", count, 3)
    .option("--epochs <n>", "epochs in each training run", count, 3)
    .option("--seconds <n>", "how long each fixed step is repeated", positive, 3)
    .option("--no-peers", "measure backtag alone")
    .action(measure),
);
