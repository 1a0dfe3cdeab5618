// What the page and its training worker agree on.
import type { EpochReport, Sentence, Settings, StepReport } from "@backtag/toolkit";
import type { ChannelOptions } from "birpc";

/** A network small enough to learn in seconds, with the plain loss of parts 1 to 4 and no rules to help it. */
export const SETTINGS = {
  model: "bilstm-crf",
  wordSize: 24,
  charSize: 12,
  charHiddenSize: 12,
  hiddenSize: 32,
  epochs: 15,
  patience: 0,
  // The page is for watching the curves, so it holds sentences out however few there are.
  devShare: 0.1,
  finalEpochs: 0,
  lr: 0.01,
  dropout: 0.4,
  averaging: 0,
  recallCost: 0,
  trainWithRules: false,
} satisfies Partial<Settings>;

/** The contents of a corpus's file. The worker parses them, since a large file would freeze the page. */
export interface CorpusFile {
  contents: Blob;
  /** If the reader chose one. */
  encoding?: string;
}

/** What the worker has learnt of a corpus by the time that training starts. */
export interface CorpusSummary {
  /** In sentences. */
  size: number;
  warnings: string[];
}

/** The model at one moment of a run, as the bytes of its file. */
export interface Snapshot {
  bytes: Uint8Array;
  /** "step 17" or "epoch 3". */
  moment: string;
  /** On the held-out sentences, if there are any. */
  f1: number | null;
}

/** What the page can ask of the worker. A number of steps may be `Infinity`. */
export interface Trainer {
  /** Pauses after `steps`. At the end, it gives the model with the best F1. */
  train(corpus: CorpusFile, steps: number): Promise<Snapshot>;
  /** Takes this many more steps, and pauses. */
  advance(steps: number): void;
  stop(): void;
}

/** What the worker tells the page while it trains. */
export interface Watcher {
  /** `heldOut` is only the first of the held-out sentences. */
  started(summary: CorpusSummary, heldOut: readonly Sentence[]): void;
  reached(snapshot: Snapshot): void;
  stepped(report: StepReport, isPaused: boolean): void;
  finishedEpoch(report: EpochReport): void;
}

/** Either end's options for birpc. A run takes as long as it takes, so no call times out. */
export function channel(other: Pick<Worker, "postMessage" | "onmessage">): ChannelOptions & { timeout: number } {
  return {
    post: (message) => other.postMessage(message),
    on: (receive) => (other.onmessage = ({ data }) => receive(data)),
    timeout: -1,
  };
}
