// Where the corpora, the peers and our own programs are. Paths are relative to the bundles in build/benchmarks.
import { createReadStream, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readVectors, type Sentence, type Vectors } from "@backtag/toolkit";

export const ROOT: string = fileURLToPath(new URL("../..", import.meta.url));
export const COMMAND: string = join(ROOT, "dist/backtag.js");

const CORPORA = {
  wikigold: ["train.conll", "dev.conll", "test.conll"],
  wnut17: ["wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"],
  "uner-zh": ["zh_gsdsimp-ud-train.iob2", "zh_gsdsimp-ud-dev.iob2", "zh_gsdsimp-ud-test.iob2"],
  weibo: ["train.conll", "dev.conll", "test.conll"],
};

/** Corpora of raw text with offsets. */
const RAW_FILES = ["train.jsonl", "dev.jsonl", "test.jsonl"];

export type CorpusName = keyof typeof CORPORA;

export interface Splits {
  train: string;
  dev: string;
  test: string;
}

function within(variable: string, path: string, advice: string): string {
  const folder = process.env[variable];
  if (!folder) throw new Error(`${variable} is not set. ${advice}`);
  const whole = resolve(folder, path);
  if (!existsSync(whole)) throw new Error(`${whole} is missing (${variable} is ${folder}). ${advice}`);
  return whole;
}

export function corpus(name: CorpusName | "references" | "snips"): Splits {
  const advice = "It names the folder of corpora; packages/bench/README.md says how to get them.";
  const files = name === "references" || name === "snips" ? RAW_FILES : CORPORA[name];
  const [train, dev, test] = files.map((file) => within("BACKTAG_DATA", join(name, file), advice));
  return { train, dev, test };
}

function ofPeers(path: string): string {
  return within("BACKTAG_PEERS", path, "It names the folder that `packages/bench/peers/setup.sh FOLDER` fills.");
}

export function glove(): string {
  return ofPeers("glove.100d.txt");
}

/** The GloVe vectors of these sentences' words, and the top of the file, which sets their scale and their clusters. */
export function readGlove(sentences: readonly Sentence[]): Promise<Vectors> {
  const words = new Set(sentences.flatMap(({ tokens }) => tokens));
  return readVectors(createReadStream(glove()), { words, maxVectors: 20_000 });
}

/** The command that starts one of the scripts in peers/. */
export function peer(script: string): string[] {
  const path = join(ROOT, "packages/bench/peers", script);
  if (script.endsWith(".py")) return [ofPeers("py/bin/python"), "-B", path];
  ofPeers("js/node_modules");
  return [process.execPath, path];
}

/** The bundle of one of the programs in jobs/. */
export function job(name: string): string {
  return join(ROOT, "build/benchmarks/jobs", `${name}.js`);
}

/** A folder that lasts until this process ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "backtag-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
