// Entity F1 with each transformer. A model's rows run in one process, so each sentence is encoded once for them all.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { withThreads } from "@backtag/autograd";
import { findPretrained } from "@backtag/cli/pretrained";
import { type Pretrained, type Sentence, type TrainingWorker, train } from "@backtag/toolkit";
import { draw } from "../draw.js";
import { type CorpusName, corpus, ROOT } from "../places.js";
import { mean, round, startTable, withRange } from "../report.js";
import { BEST, CHINESE, type Flags, locate, read, SMALL } from "./common.js";

interface Row {
  title: string;
  corpus: CorpusName | "snips";
  /** Without it, the whole training set is used, and the dev set chooses the epoch. */
  size?: number;
  /** The models that it is run with, unless others are asked for. */
  models: string[];
}

export const ROWS: Record<string, Row> = {
  "wikigold-50": { title: "50 of WikiGold", corpus: "wikigold", size: 50, models: [SMALL, BEST] },
  "wikigold-200": { title: "200 of WikiGold", corpus: "wikigold", size: 200, models: [SMALL, BEST] },
  snips: { title: "The first 200 of snips", corpus: "snips", size: 200, models: [SMALL] },
  wikigold: { title: "WikiGold", corpus: "wikigold", models: [SMALL, BEST] },
  wnut17: { title: "WNUT-17", corpus: "wnut17", models: [SMALL, BEST] },
  "weibo-200": { title: "200 of Weibo", corpus: "weibo", size: 200, models: [CHINESE] },
  weibo: { title: "Weibo", corpus: "weibo", models: [CHINESE] },
};

function trainingSets({ corpus: name, size }: Row, draws: number): Sentence[][] {
  const all = read(corpus(name).train);
  // The file of snips is shuffled already.
  if (size === undefined || name === "snips") return [all.slice(0, size)];
  return Array.from({ length: draws }, (_, i) => draw(all, size, i + 1));
}

function lowered(sentence: Sentence): Sentence {
  const tokens = sentence.tokens.map((token) => token.toLowerCase());
  return { ...sentence, tokens, text: sentence.text?.toLowerCase() };
}

/** A line of the table for each way in which the row is judged. */
async function measure(row: Row, pretrained: Pretrained, workers: TrainingWorker[], flags: Flags): Promise<string[][]> {
  const files = corpus(row.corpus);
  const judged = read(flags.dev ? files.dev : files.test);
  const tests = [{ title: row.title, gold: judged, scores: [] as number[] }];
  if (row.corpus === "snips") tests.push({ title: `${row.title}, lower case`, gold: judged.map(lowered), scores: [] });
  const dev = row.size === undefined ? read(files.dev) : undefined;
  for (const sentences of trainingSets(row, flags.draws)) {
    const began = performance.now();
    const tagger = await train(sentences, { ...flags.settings, pretrained, dev, workers });
    for (const { gold, scores } of tests) scores.push(withThreads(workers, () => tagger.evaluate(gold)).f1);
    const seconds = round((performance.now() - began) / 1000);
    console.error(`${row.title}: F1 ${tests[0].scores.at(-1)?.toFixed(1)}, in ${seconds} s`);
  }
  return tests.map(({ title, scores }) => [title, withRange(scores, mean, (f1) => f1.toFixed(1))]);
}

export async function accuracy(flags: Flags): Promise<void> {
  // Threads run a script that lies beside the built command.
  const { startWorkers } = await import(pathToFileURL(join(ROOT, "dist/command/workers.js")).href);
  const workers: TrainingWorker[] = startWorkers(flags.threads - 1);
  const chosen = (flags.rows ?? Object.keys(ROWS)).map((name) => ROWS[name]);
  const table = startTable("Accuracy", ["Transformer", "Trained on", flags.dev ? "Dev F1" : "Test F1"]);
  for (const model of flags.models ?? new Set(chosen.flatMap(({ models }) => models))) {
    // Unless rows are named, a model that has rows of its own runs only those.
    const own = chosen.filter(({ models }) => models.includes(model));
    const rows = flags.models && (flags.rows || own.length === 0) ? chosen : own;
    const pretrained = await findPretrained(locate(model, flags), { layers: flags.settings?.pretrainedLayers });
    await pretrained.remember(async () => {
      for (const row of rows) {
        for (const cells of await measure(row, pretrained, workers, flags)) table.add([model, ...cells]);
      }
    });
  }
  const settings = flags.settings ? `the settings ${JSON.stringify(flags.settings)}` : "the default settings";
  table.end(`With ${settings}. A range is that of draws 1 to ${flags.draws}, after their mean.`);
}
