// What `train` is given, and what it reports along the way.
import type { Bytes } from "@backtag/autograd";
import type { Column, Name, Sentence, Vectors } from "@backtag/corpus";
import type { Labelled } from "../labelled.js";
import type { EncoderClass } from "../model/encoder.js";
import type { Pretrained } from "../model/pretrained.js";
import type { Settings } from "../settings.js";
import type { Tagger } from "../tagger.js";

/** Any of the settings, and what else a run may be given. */
export interface TrainOptions extends Partial<Settings> {
  /** Chooses the best epoch. By default a large training set has a part held out; with `"none"`, the last epoch is kept. */
  dev?: readonly Labelled[] | "none";
  /** A class of your own, in the place of the network. It stands alone unless `model` is `"pooled"`. */
  encoder?: EncoderClass;
  /** Pretrained word vectors, from `readVectors`. */
  vectors?: Vectors;
  /** A pretrained transformer: in Node a name on the hub or a folder, and anywhere the result of `readPretrained`. */
  pretrained?: string | Pretrained;
  /** Known names, from `parseNames`. The model keeps them, and learns how far to trust a match. */
  names?: readonly Name[];
  /** Where the extra columns lay, as `parseCorpus` was told. The model stores it, for the commands to look there too. */
  featureColumns?: Column[];
  /** Continues training from this model, which is not changed. New words and types are added. */
  from?: Tagger;
  /** With `from`, the old model labels the types that the sentences never label. With `false`, every O means no entity. */
  partial?: boolean;
  /**
   * Resumes a run from its last checkpoint. The sentences, the vectors, the transformer, the names and `from` must be
   * the same as before.
   */
  resume?: Uint8Array;
  /** Threads that help with the arithmetic. A seed gives the same weights with any number of them. */
  workers?: readonly TrainingWorker[];
  /** Stops the run after the current step. `train` then resolves to the best model so far, or rejects if it was aborted already. */
  signal?: AbortSignal;
  onStart?: (report: StartReport) => void;
  /** Is called before the first step, with the fraction of the tokens that the transformer has encoded. */
  onEncode?: (report: { fraction: number }) => unknown;
  /** Is called after each step. If it returns a promise, training waits for it. `tagger` is as in `onEpoch`. */
  onStep?: (report: StepReport, tagger: Tagger) => unknown;
  /** Is called after each epoch. The weights of `tagger` go on changing, so `save` it to keep them. */
  onEpoch?: (report: EpochReport, tagger: Tagger) => unknown;
  /** Gets all that `resume` needs, before the first epoch and after each one. */
  onCheckpoint?: (checkpoint: Bytes) => unknown;
  /** @internal Like `onCheckpoint`, without the copy that adds a tenth to a run's memory. The parts change after it returns. */
  [STORE_PARTS]?: (checkpoint: Uint8Array[]) => void;
}

/** The key of an option that only the command gives. */
export const STORE_PARTS: unique symbol = /* @__PURE__ */ Symbol();

/** The options that are not settings. */
export const OTHER_OPTIONS: readonly string[] = [
  ...["dev", "encoder", "vectors", "pretrained", "names", "featureColumns", "from", "partial", "resume", "workers"],
  ...["signal", "onStart", "onEncode", "onStep", "onEpoch", "onCheckpoint"],
];

/** What a run is about to do. */
export interface StartReport {
  /** With every default filled in. */
  settings: Settings;
  /** The training sentences and the dev sentences. */
  train: readonly Sentence[];
  dev: readonly Sentence[];
  /** The epochs that a resumed run has already done. */
  history: EpochReport[];
  /** With `from`: that model's F1 on the dev sentences or, if there are none, on the training sentences. */
  startingF1?: number;
  /** Advice to show to the user. */
  warnings: string[];
}

/** How far the current epoch has come. */
export interface StepReport {
  epoch: number;
  /** How many of this epoch's tokens are done, from 0 to 1. */
  fraction: number;
  /** The mean loss of a sentence in this epoch so far. */
  loss: number;
  tokensPerSecond: number;
  /** Is set during the `finalEpochs`, which have no epoch reports. `fraction` then covers all of those epochs. */
  isFinal?: true;
}

/** How one epoch went. */
export interface EpochReport {
  /** From 1. */
  epoch: number;
  /** The mean loss of a sentence. */
  loss: number;
  /** From 0 to 100, or null without a dev set. */
  devF1: number | null;
  /** The epoch whose weights are kept so far. */
  bestEpoch: number;
  /** The time of the training pass alone. */
  seconds: number;
  tokensPerSecond: number;
}

/** Another thread, as `startWorkers` of `backtag/workers` makes it. Only `train` and `crossValidate` know what to `request` of it. */
export interface TrainingWorker {
  request(message: unknown): Promise<unknown>;
}

/** The options after the transformer that `pretrained` names has been loaded. */
export type ReadyOptions = Omit<TrainOptions, "pretrained"> & { pretrained?: Pretrained };
