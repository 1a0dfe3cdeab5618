// A tiny corpus and tiny models, for the tests of the taggers and the trainer.

import { readSafetensors, writeSafetensors } from "@backtag/autograd/internal";
import {
  type EpochReport,
  type Sentence,
  type StartReport,
  type Tagger,
  type TrainingWorker,
  type TrainOptions,
  train,
  type Vectors,
} from "../src/index.js";
import { workerHandler } from "../src/internal.js";
import { MODEL_KINDS, SETTINGS } from "../src/settings.js";

export const ALL_KINDS = MODEL_KINDS;

/** Reads a sentence written as `[Ines Vale]PER left`. A token that ends in `?` has an unknown tag. */
export function sentence(text: string): Sentence {
  const result: Required<Pick<Sentence, "tokens" | "spans" | "unknown">> = { tokens: [], spans: [], unknown: [] };
  let start = 0;
  text.split(" ").forEach((word, t) => {
    const [, opens, token, type, unknown] = /^(\[)?(.+?)(?:\](.+))?(\?)?$/.exec(word) as RegExpExecArray;
    if (opens) start = t;
    if (type) result.spans.push({ type, start, end: t + 1 });
    if (unknown) result.unknown.push(t);
    result.tokens.push(token);
  });
  return result;
}

export const CORPUS = [
  "[Ines]PER left [Porto]LOC",
  "[Tomas Berg]PER lives in [Oslo]LOC",
  "rain fell in [New York]LOC today",
  "we met [Ana Maria Vale]PER in [Porto]LOC",
  "[Oslo]LOC wakes",
  "nobody left today",
  "[Kofi]PER met [Ines]PER",
  "they flew to [Lima]LOC",
  "[Lima]LOC",
  "[Kofi]PER lives in [New York]LOC",
  "rain",
  "they met [Tomas Berg]PER today",
].map(sentence);

export const UNSEEN = ["[Ines]PER flew to [Oslo]LOC", "we met [Zoë]PER in [Quito]LOC", "[Kofi]PER wakes"].map(sentence);

/** This value for each setting whose name matches. */
function every(pattern: RegExp, value: number) {
  return Object.fromEntries(Object.keys(SETTINGS).flatMap((name) => (pattern.test(name) ? [[name, value]] : [])));
}

export const TINY: TrainOptions = {
  ...every(/Size$/, 3),
  ...every(/^lr$|Lr$/, 0.05),
  ...every(/dropout/i, 0.1),
  ...every(/^(lrDecay|patience|l2|lowerCase)$/, 0),
  ...{ wordSize: 6, hiddenSize: 9, batchSize: 4, networks: 1, optimizer: "adam", seed: 1, epochs: 2, dev: "none" },
};

/** Nothing random or added in the loss, and no average: the weights and the likelihood, as they are. */
export const BARE: TrainOptions = every(/dropout|^averaging$|^recallCost$|^entitySwap$/i, 0);

export function trainTiny(options: TrainOptions = {}, sentences: readonly Sentence[] = CORPUS) {
  return train(sentences, { ...TINY, ...options });
}

/** Trains, and keeps all that the run reports. */
export async function watch(options: TrainOptions = {}, sentences: readonly Sentence[] = CORPUS) {
  const history: EpochReport[] = [];
  const checkpoints: Uint8Array[] = [];
  const snapshots: Uint8Array[] = [];
  const onEpoch = (report: EpochReport, tagger: Tagger) => {
    history.push(report);
    snapshots.push(tagger.save());
  };
  const tagger = await trainTiny({ ...options, onEpoch, onCheckpoint: (bytes) => checkpoints.push(bytes) }, sentences);
  return { tagger, history, checkpoints, snapshots };
}

/** A model as it is before its first step. */
export function untrained(options: TrainOptions = {}, sentences: readonly Sentence[] = CORPUS) {
  const stop = new AbortController();
  const onStart: TrainOptions["onStart"] = (start) => {
    options.onStart?.(start);
    stop.abort();
  };
  return trainTiny({ ...options, signal: stop.signal, onStart }, sentences);
}

/** What a run reports before its first step. */
export async function startOf(options: TrainOptions, sentences = CORPUS) {
  let start: StartReport | undefined;
  await untrained({ ...options, onStart: (report) => (start = report) }, sentences);
  return start as StartReport;
}

export function emissionsOf(tagger: Tagger, sentences: readonly Pick<Sentence, "tokens">[]) {
  return tagger.decoder().emissions(sentences);
}

/** A worker on this thread, for whole jobs. Its messages are copied as they are between threads. */
export function localWorker(): TrainingWorker {
  const handle = workerHandler();
  return { request: async (message) => structuredClone(await handle(structuredClone(message))) };
}

/** A worker that never gets round to helping. */
export function idleWorker(): TrainingWorker {
  return { request: () => new Promise(() => {}) };
}

export function vectorsOf(rows: Record<string, number[]>): Vectors {
  const values = Object.values(rows);
  return { words: Object.keys(rows), size: values[0].length, values: Float32Array.from(values.flat()) };
}

/** Bytes in a form that is quick to compare. */
export function encoded(bytes: Uint8Array) {
  return Buffer.from(bytes).toString("base64");
}

/** A file with other metadata, and with no checksum, as the files of formats 1 and 2 have none. */
export function withMetadata(bytes: Uint8Array, changes: Record<string, string>) {
  const contents = readSafetensors(bytes);
  const { checksum, ...metadata } = contents.metadata;
  return writeSafetensors({ ...contents, metadata: { ...metadata, ...changes } });
}
