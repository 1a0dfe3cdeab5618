// What the page and its training worker agree on.
import type { EpochReport, Sentence, Settings, StepReport } from "@backtag/ner";

/** A network small enough to learn in seconds, with the plain loss of parts 1 to 4 and no rules to help it. */
export const SETTINGS = {
  model: "bilstm-crf",
  wordSize: 24,
  charSize: 12,
  charHiddenSize: 12,
  hiddenSize: 32,
  epochs: 15,
  patience: 0,
  lr: 0.01,
  dropout: 0.4,
  averaging: 0,
  recallCost: 0,
  trainWithRules: false,
} satisfies Partial<Settings>;

/** From the page to the worker. */
export type Order = { kind: "train"; sentences: Sentence[] } | { kind: "stop" };

/** From the worker to the page. A `model` is the bytes of a model file. */
export type News =
  | { kind: "start"; heldOut: readonly Sentence[] }
  | { kind: "step"; report: StepReport }
  | { kind: "epoch"; report: EpochReport; model: Uint8Array }
  | { kind: "end"; model: Uint8Array }
  | { kind: "failure"; message: string };
