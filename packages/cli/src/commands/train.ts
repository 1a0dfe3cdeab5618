import { constants } from "node:os";
import { setImmediate } from "node:timers/promises";
import { countTokens } from "@backtag/corpus";
import { DivergenceError, type EpochReport, type StartReport, train } from "@backtag/toolkit";
import { CheckpointError, partsOfModel, STORE_PARTS } from "@backtag/toolkit/internal";
import { nameOf } from "../io/files.js";
import { counted, describeFailure, note, print, printJson, warn } from "../io/output.js";
import { lockOutput, type OutputFile, prepareOutputs, writeAtomically } from "../io/saving.js";
import { DEFAULT_THREADS } from "../threads/start.js";
import { CheckpointFile } from "../train/checkpoint.js";
import { findInputs, type InputFlags, readInputs } from "../train/inputs.js";
import { ENCODING_TASK, TaskProgress, TrainingProgress } from "../train/progress.js";
import { formatReport } from "../train/report.js";
import { startWorkers } from "../workers.js";

type TrainFlags = InputFlags & {
  out: string;
  partial?: boolean;
  resume?: boolean;
  threads?: number;
  report?: string;
  json?: boolean;
};

/** `backtag train TRAIN... --out MODEL` */
export async function run(paths: string[], flags: TrainFlags): Promise<void> {
  const began = performance.now();
  const checkpoint = new CheckpointFile(flags.out);
  const inputs = findInputs(paths, flags);
  const outputs: OutputFile[] = [
    [flags.out, "model"],
    [checkpoint.path, "checkpoint"],
  ];
  if (flags.report !== undefined) outputs.push([flags.report, "page"]);
  prepareOutputs(outputs, inputs.all);
  lockOutput(flags.out);

  const encoding = new TaskProgress(ENCODING_TASK);
  let display: TrainingProgress | undefined;
  let history: EpochReport[] = [];
  let startingF1: number | undefined;
  let [resumedFromEpoch, bytes] = [0, 0];
  const advice = (): string =>
    checkpoint.belongsToRun ? ` To go on after epoch ${history.length}, run the same command with --resume.` : "";
  // Files are written synchronously, so a handler never runs in the middle of one and can leave at once.
  const stop = (signal: "SIGINT" | "SIGTERM"): void => {
    encoding.clear();
    display?.clear();
    note(`Stopped, and ${flags.out} was not written.${advice()}`);
    process.exit(128 + constants.signals[signal]);
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);

  const resume = flags.resume ? checkpoint.read() : undefined;
  const threads = flags.threads ?? DEFAULT_THREADS;
  // They start up while the files are read.
  const workers = startWorkers(threads - 1);
  const [sentences, options] = await readInputs(inputs, flags);
  try {
    const tagger = await train(sentences, {
      ...options,
      partial: flags.partial,
      resume,
      workers,
      onEncode({ fraction }) {
        encoding.show(fraction);
        display?.restartClock();
      },
      onStart(start) {
        ({ history, startingF1 } = start);
        resumedFromEpoch = history.length;
        checkpoint.belongsToRun = resume !== undefined;
        printStart(start, flags, threads);
        display = new TrainingProgress(start.settings.epochs, history);
      },
      onStep: (step) => display?.step(step),
      onEpoch(epoch) {
        history.push(epoch);
        display?.epoch(epoch);
      },
      [STORE_PARTS]: (parts) => checkpoint.write(parts),
    });
    // A Ctrl-C during the last epoch is handled here, before the old model is replaced. It can take two turns of the loop.
    await setImmediate();
    await setImmediate();
    process.off("SIGINT", stop).off("SIGTERM", stop);
    // Another file may have taken an output's name while the run went on.
    prepareOutputs(outputs, []);
    const saved = partsOfModel(tagger);
    bytes = saved.reduce((total, { length }) => total + length, 0);
    writeAtomically(flags.out, ...saved);
    if (flags.report) writeAtomically(flags.report, formatReport(paths.map(nameOf).join(", "), tagger, history));
    checkpoint.remove();
  } catch (error) {
    encoding.clear();
    display?.clear();
    if (error instanceof CheckpointError) throw checkpoint.errorAbout(error);
    if (error instanceof DivergenceError || !checkpoint.belongsToRun) throw error;
    throw new Error(`${describeFailure(error)}.${advice()}`);
  }
  printResult(history, flags, { seconds: (performance.now() - began) / 1000, resumedFromEpoch, bytes, startingF1 });
}

function printStart(start: StartReport, flags: TrainFlags, threads: number): void {
  const { settings, train, dev, history, warnings, startingF1 } = start;
  const size = `${train.length} sentences (${countTokens(train)} tokens)`;
  note(`Training ${settings.model} on ${size} with ${counted(threads, "thread")}.`);
  if (dev.length > 0) note(`F1 is measured on ${dev.length} ${flags.dev ? "dev" : "held-out"} sentences.`);
  if (startingF1 !== undefined)
    note(`${flags.from} starts at F1 ${startingF1.toFixed(2)} on ${dev.length > 0 ? "those" : "them"}.`);
  for (const warning of warnings) warn(warning);
  if (history.length > 0) note(`Resuming after epoch ${history.length}.`);
}

type RunSummary = Record<"seconds" | "resumedFromEpoch" | "bytes", number> & { startingF1?: number };

function printResult(history: EpochReport[], flags: TrainFlags, summary: RunSummary): void {
  const epochs = history.length;
  const { bestEpoch } = history[epochs - 1];
  const { devF1 } = history[bestEpoch - 1];
  // Every epoch has the same tokens, so the speed over all of them is the harmonic mean.
  const tokensPerSecond = epochs / history.reduce((total, epoch) => total + 1 / epoch.tokensPerSecond, 0);
  const score = devF1 === null ? "" : `, with dev F1 ${devF1.toFixed(2)}`;
  if (devF1 !== null && devF1 < (summary.startingF1 ?? 0)) warn(`the new model scores less than ${flags.from} did`);
  if (flags.json) {
    printJson({ devF1, bestEpoch, epochs, ...summary, tokensPerSecond, history });
    return;
  }
  print(`Wrote ${flags.out}: epoch ${bestEpoch} of ${epochs}${score}.`);
  note(`It took ${summary.seconds.toFixed(1)} s, and the model is ${(summary.bytes / 1e6).toFixed(2)} MB.`);
}
