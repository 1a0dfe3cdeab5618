// Training on 200 sentences of WikiGold and tagging its test set, beside a transformer that is fine-tuned in Python.
import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findFiles } from "@backtag/cli/pretrained";
import { score, tagsToSpans } from "@backtag/toolkit";
import { draw } from "../draw.js";
import { COMMAND, corpus, peer, scratchFolder } from "../places.js";
import { figuresOf, run } from "../processes.js";
import { median, printTable, round, startTable } from "../report.js";
import { type Flags, locate, read, SMALL, timeTraining, writeCorpus } from "./common.js";

interface Figures {
  name: string;
  seconds: number;
  peakMegabytes: number;
  tokensPerSecond: number;
}

type PeerReport = Record<"seconds" | "peak_rss_mb" | "tokens_per_second" | "steps" | "all_steps", number> & {
  tags: string[][];
};

/** A line of the table, and the figures that the two sides are compared by. */
type Result = [cells: string[], figures: Figures];

async function ours(model: string, train: string, folder: string, flags: Flags): Promise<Result> {
  const [pretrained, out, text] = [locate(model, flags), join(folder, "model"), join(folder, "sentence.txt")];
  await findFiles(pretrained); // so that no download is timed
  const { seconds, peakMegabytes } = await timeTraining([
    train,
    "--pretrained",
    pretrained,
    "--out",
    out,
    "--threads",
    1,
  ]);

  writeFileSync(text, "Ines flew from Porto to New York on Friday to see the Knicks.\n");
  const starts: number[] = [];
  while (starts.length < 3) starts.push((await run([process.execPath, COMMAND, "tag", out, text])).seconds);
  const evaluate = [process.execPath, COMMAND, "eval", out, corpus("wikigold").test, "--json", "--threads"];
  const { tokensPerSecond, f1 } = await figuresOf([...evaluate, 1]);
  const onTwo = (await figuresOf([...evaluate, 2])).tokensPerSecond;

  const name = `backtag, ${model}`;
  const cells = [
    ...[name, round(seconds), round(peakMegabytes), f1.toFixed(1), round(tokensPerSecond)],
    `${round(onTwo)} (${(onTwo / tokensPerSecond).toFixed(2)} times)`,
    ...[round(median(starts)), round(statSync(out).size / 1e6)],
  ];
  return [cells, { name, seconds, peakMegabytes, tokensPerSecond }];
}

async function theirs(train: string, folder: string, precision: string[], flags: Flags): Promise<Result> {
  const [script, model] = [peer("transformer_peer.py"), locate(flags.peerModel, flags)];
  if (!existsSync(model)) await run([...script, "fetch", model]);
  const limit = flags.peerSteps ? ["--steps", flags.peerSteps] : [];
  const gold = read(corpus("wikigold").test);
  const files = [train, writeCorpus(folder, "test", gold)];
  const found = await figuresOf<PeerReport>([...script, "tune", model, ...files, ...precision, ...limit]);
  const { f1 } = score(
    gold,
    found.tags.map((tags) => ({ spans: tagsToSpans(tags) })),
  );
  const { seconds, peak_rss_mb: peakMegabytes, tokens_per_second: tokensPerSecond, steps, all_steps } = found;

  const name = ["Transformers,", flags.peerModel, ...precision].join(" ");
  const isWhole = steps === all_steps;
  const time = round(seconds) + (isWhole ? "" : ` (scaled up from ${steps} of ${all_steps} steps)`);
  const cells = [name, time, round(peakMegabytes), isWhole ? f1.toFixed(1) : "", round(tokensPerSecond), "", "", ""];
  return [cells, { name, seconds, peakMegabytes, tokensPerSecond }];
}

export async function speed(flags: Flags): Promise<void> {
  const folder = scratchFolder();
  const train = writeCorpus(folder, "train", draw(read(corpus("wikigold").train), 200, 1));
  const table = startTable("Speed on 200 sentences of WikiGold", [
    ...["Tagger", "Training, s", "Memory, MB", "Test F1", "Tagging, tokens/s", "On two threads"],
    ...["First sentence, s", "Model, MB"],
  ]);
  const show = ([cells, figures]: Result): Figures => {
    table.add(cells);
    return figures;
  };
  const [own, peers]: Figures[][] = [[], []];
  for (const model of flags.models ?? [SMALL]) own.push(show(await ours(model, train, folder, flags)));
  for (const precision of flags.peers ? [[], ["--bf16"]] : [])
    peers.push(show(await theirs(train, folder, precision, flags)));
  table.end("Training and tagging have one thread, unless the column says otherwise.");

  const ratios = own.flatMap((our) =>
    peers.map((their) => [
      ...[our.name, their.name, round(their.seconds / our.seconds), round(their.peakMegabytes / our.peakMegabytes)],
      round(our.tokensPerSecond / their.tokensPerSecond),
    ]),
  );
  const head = ["Tagger", "Against", "Times as fast in training", "Times less memory", "Times as fast in tagging"];
  if (flags.peers) printTable("Against fine-tuning", head, ratios);
}
