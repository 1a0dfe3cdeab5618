// What the tables of the pretrained benchmark share.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { formatCorpus, parseCorpus, type Sentence, type Settings } from "@backtag/toolkit";
import { COMMAND, job } from "../places.js";
import { run, type Words } from "../processes.js";

export interface Flags {
  models?: string[];
  folder?: string;
  rows?: string[];
  draws: number;
  dev?: boolean;
  settings?: Partial<Settings>;
  threads: number;
  peerModel: string;
  peerSteps?: number;
  peers: boolean;
  sentences: number;
  tokens: number;
  epochs: number;
}

export const SMALL = "distilbert/distilroberta-base";
export const BEST = "FacebookAI/roberta-base";
export const MULTILINGUAL = "distilbert/distilbert-base-multilingual-cased";
export const CHINESE = "google-bert/bert-base-chinese";

/** What `--pretrained` is given for this model. */
export function locate(model: string, { folder }: Flags): string {
  return folder === undefined ? model : join(folder, model);
}

export function read(file: string): Sentence[] {
  return parseCorpus(readFileSync(file), { file }).sentences;
}

/** Writes a column file into the folder, and gives its path. */
export function writeCorpus(folder: string, name: string, sentences: Sentence[]): string {
  const file = join(folder, `${name}.conll`);
  writeFileSync(file, formatCorpus(sentences, { to: "conll" }));
  return file;
}

/** Runs `backtag train`, and gives the time and the memory of the whole process. */
export async function timeTraining(words: Words): Promise<Record<"seconds" | "peakMegabytes", number>> {
  const node = [process.execPath, "--import", pathToFileURL(job("peak")).href];
  const { output, seconds } = await run([...node, COMMAND, "train", ...words]);
  return { seconds, ...JSON.parse(output.trimEnd().split("\n").at(-1) as string) };
}
