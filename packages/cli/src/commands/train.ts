import { constants } from "node:os";
import { setImmediate } from "node:timers/promises";
import {
  type EpochReport,
  InputError,
  readVectors,
  type Sentence,
  type StartReport,
  type TrainOptions,
  train,
  type Vectors,
} from "@backtag/ner";
import { countCovered, countTokens, reviewCorpus } from "@backtag/ner/internal";
import { RULES } from "@backtag/ner/settings";
import { type CorpusFlags, defaultThreads } from "../flags.js";
import { nameOf, readChunks, readCorpus } from "../io/files.js";
import { loadModel } from "../io/models.js";
import { describeFailure, note, print, printJson, warn } from "../io/output.js";
import { prepareOutputs, writeAtomically } from "../io/saving.js";
import { CheckpointFile } from "../train/checkpoint.js";
import { ProgressDisplay } from "../train/progress.js";
import { formatReport } from "../train/report.js";
import { startWorkers } from "../workers.js";

interface TrainFlags extends CorpusFlags {
  out: string;
  dev?: string;
  vectors?: string;
  maxVectors?: number;
  from?: string;
  resume?: boolean;
  threads?: number;
  report?: string;
  json?: boolean;
}

/** `backtag train TRAIN --out MODEL` */
export async function run(path: string, flags: TrainFlags): Promise<void> {
  const began = performance.now();
  const checkpoint = new CheckpointFile(flags.out);
  prepareOutputs(
    [flags.out, checkpoint.path, checkpoint.oldPath, flags.report].filter((output) => output !== undefined),
    [path, flags.dev === "none" ? undefined : flags.dev, flags.vectors, flags.from].filter((one) => one !== undefined),
  );
  const threads = flags.threads ?? defaultThreads();
  // They start up while the files are read.
  const workers = startWorkers(threads - 1);
  const { sentences, options } = await readInputs(path, flags);
  const resume = flags.resume ? checkpoint.read() : undefined;

  let display: ProgressDisplay | undefined;
  let history: EpochReport[] = [];
  let resumedFromEpoch = 0;
  const advice = (): string =>
    checkpoint.isOurs ? ` To go on after epoch ${history.length}, run the same command with --resume.` : "";
  // Files are written synchronously, so a handler never runs in the middle of one and can leave at once.
  const stop = (signal: "SIGINT" | "SIGTERM"): void => {
    display?.clear();
    note(`Stopped, and ${flags.out} was not written.${advice()}`);
    process.exit(128 + constants.signals[signal]);
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);

  try {
    const tagger = await train(sentences, {
      ...options,
      resume,
      workers,
      onStart(start) {
        ({ history } = start);
        resumedFromEpoch = history.length;
        checkpoint.isOurs = resume !== undefined;
        announce(start, flags, threads);
        display = new ProgressDisplay(start.settings.epochs, history);
      },
      onStep: (step) => display?.step(step),
      onEpoch(epoch) {
        history.push(epoch);
        display?.epoch(epoch);
      },
      onCheckpoint: (bytes) => checkpoint.write(bytes),
    });
    // A Ctrl-C during the last epoch is heard here, before the old model is replaced. It can take two turns of the loop.
    await setImmediate();
    await setImmediate();
    process.off("SIGINT", stop).off("SIGTERM", stop);
    writeAtomically(flags.out, tagger.save());
    if (flags.report) writeAtomically(flags.report, formatReport(nameOf(path), tagger, history));
    checkpoint.remove();
  } catch (error) {
    display?.clear();
    const message = describeFailure(error);
    if (resume && !checkpoint.isOurs && message.includes("checkpoint")) {
      throw new InputError(`${message}; without --resume, training starts afresh`, { file: checkpoint.path });
    }
    // Resuming cannot mend a fault in the settings.
    throw message.includes("diverged") || !checkpoint.isOurs ? error : new Error(`${message}.${advice()}`);
  }
  conclude(history, flags, { seconds: (performance.now() - began) / 1000, resumedFromEpoch });
}

async function readInputs(path: string, flags: TrainFlags): Promise<{ sentences: Sentence[]; options: TrainOptions }> {
  const from = flags.from === undefined ? undefined : (await loadModel(flags.from)).tagger;
  const { sentences } = await readCorpus(path, flags);
  const columns = from?.model.description.columns;
  if (columns !== undefined && columns !== (sentences[0].columns?.length ?? 0)) {
    throw new InputError(`it takes ${columns} extra input columns; name as many with --feature-columns`, {
      file: flags.from,
    });
  }
  const dev =
    flags.dev === undefined || flags.dev === "none" ? flags.dev : (await readCorpus(flags.dev, flags)).sentences;
  for (const warning of reviewCorpus(sentences, dev === "none" ? [] : dev)) warn(warning);
  const vectors = flags.vectors === undefined ? undefined : await loadVectors(flags.vectors, sentences, flags);
  const settings = Object.fromEntries(Object.entries(flags).filter(([name]) => Object.hasOwn(RULES, name)));
  return { sentences, options: { ...settings, dev, vectors, from } };
}

async function loadVectors(path: string, sentences: Sentence[], { maxVectors }: TrainFlags): Promise<Vectors> {
  const file = nameOf(path);
  const words = new Set(sentences.flatMap(({ tokens }) => tokens));
  const vectors = await readVectors(readChunks(path), { words, maxVectors, file });
  const covered = countCovered(vectors, words);
  const coverage = `${covered} of ${words.size} training words (${((100 * covered) / words.size).toFixed(1)}%)`;
  note(`${file}: kept ${vectors.words.length} vectors of size ${vectors.size}, which cover ${coverage}`);
  if (covered < words.size / 10) warn("few training words have a vector; are these vectors for the same language?");
  return vectors;
}

function announce({ settings, train, dev, history }: StartReport, flags: TrainFlags, threads: number): void {
  const size = `${train.length} sentences (${countTokens(train)} tokens)`;
  note(`Training ${settings.model} on ${size} with ${threads} ${threads === 1 ? "thread" : "threads"}.`);
  if (dev.length > 0) note(`F1 is measured on ${dev.length} ${flags.dev ? "dev" : "held-out"} sentences.`);
  else if (!flags.dev && settings.devShare > 0) warn("too few entities to hold some out, so the last epoch is kept");
  if (history.length > 0) note(`Resuming after epoch ${history.length}.`);
}

function conclude(
  history: EpochReport[],
  { out, json }: TrainFlags,
  { seconds, resumedFromEpoch }: { seconds: number; resumedFromEpoch: number },
): void {
  const epochs = history.length;
  const { bestEpoch } = history[epochs - 1];
  const { devF1 } = history[bestEpoch - 1];
  // Every epoch has the same tokens, so the speed over all of them is the harmonic mean.
  const tokensPerSecond = epochs / history.reduce((total, epoch) => total + 1 / epoch.tokensPerSecond, 0);
  const score = devF1 === null ? "" : `, with dev F1 ${devF1.toFixed(2)}`;
  if (json) printJson({ devF1, bestEpoch, epochs, seconds, tokensPerSecond, resumedFromEpoch, history });
  else print(`Wrote ${out}: epoch ${bestEpoch} of ${epochs}${score}.`);
  if (!json) note(`It took ${seconds.toFixed(1)} s.`);
}
