// One run of training, as the page sees it: a worker to command, and signals that follow what it reports.
import { type EpochReport, type Sentence, type StepReport, Tagger } from "@backtag/toolkit";
import { batch, signal } from "@preact/signals";
import { type BirpcReturn, createBirpc } from "birpc";
import {
  type CorpusFile,
  type CorpusSummary,
  channel,
  SETTINGS,
  type Snapshot,
  type Trainer,
  type Watcher,
} from "./protocol.js";

/** The bundle of worker.ts, which the build puts here. */
declare const WORKER_SOURCE: string;
const workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

/** A model that no longer changes. */
export interface Model {
  tagger: Tagger;
  /** For the reader: "the network after epoch 3". */
  name: string;
  /** Labelled sentences that it was not trained on, if any are known, and its F1 on them. */
  heldOut: readonly Sentence[];
  f1?: number | null;
  /** How far its training had come: "epoch 3". */
  moment?: string;
}

/** Only the worker's reports move a run from one phase to another. */
export type Phase = "training" | "paused" | "stopped" | "finished" | "failed";

export class Run {
  readonly phase = signal<Phase>("training");
  readonly steps = signal<StepReport[]>([]);
  readonly epochs = signal<EpochReport[]>([]);
  summary?: CorpusSummary;
  private heldOut: readonly Sentence[] = [];
  /** Steps come faster than frames, so they wait here for the next one. */
  private readonly unseenSteps: StepReport[] = [];
  private readonly worker = new Worker(workerUrl);
  private readonly trainer: BirpcReturn<Trainer, Watcher>;

  /** `onModel` gets the model after the first step, after each epoch, at each pause and at the end. */
  constructor(private readonly onModel: (model: Model) => void) {
    const watcher: Watcher = {
      started: (summary, heldOut) => Object.assign(this, { summary, heldOut }),
      reached: (snapshot) => this.receive(snapshot),
      stepped: (report, isPaused) => {
        if (this.unseenSteps.push(report) === 1) requestAnimationFrame(() => this.enter(this.phase.value));
        if (isPaused) this.enter("paused");
        else this.phase.value = "training";
      },
      finishedEpoch: (report) => (this.epochs.value = [...this.epochs.value, report]),
    };
    this.trainer = createBirpc<Trainer, Watcher>(watcher, channel(this.worker));
    this.worker.onerror = ({ message }) => this.abandon(message || "the worker could not be run");
  }

  /** Whether it can still take a step. */
  get isLive(): boolean {
    return this.phase.value === "training" || this.phase.value === "paused";
  }

  /** Pauses after this many steps, and resolves when the run is over. */
  async train({ contents, encoding }: CorpusFile, steps: number): Promise<void> {
    try {
      const best = await this.trainer.train({ contents, encoding }, steps);
      const epochs = this.epochs.value.length;
      this.receive(best, epochs > 1 && best.f1 !== null ? ", its best" : "");
      this.enter(epochs < SETTINGS.epochs ? "stopped" : "finished");
    } catch (error) {
      this.enter("failed");
      throw error;
    } finally {
      this.worker.terminate();
    }
  }

  /** Takes this many more steps, and pauses. */
  advance(steps: number): void {
    this.trainer.advance.asEvent(steps);
  }

  /** Ends the run, and keeps its best epoch or its last step, whichever is better. */
  stop(): void {
    this.trainer.stop.asEvent();
  }

  /** Ends the run at once, however busy the worker is. `train` then throws this message. */
  abandon(message: string): void {
    this.trainer.$close(new Error(message));
  }

  private receive({ bytes, moment, f1 }: Snapshot, remark = ""): void {
    const name = `the network after ${moment}${remark}`;
    this.onModel({ tagger: Tagger.load(bytes), name, heldOut: this.heldOut, f1, moment });
  }

  /** A phase is shown together with the steps that led to it. */
  private enter(phase: Phase): void {
    batch(() => {
      this.steps.value = this.steps.value.concat(this.unseenSteps.splice(0));
      this.phase.value = phase;
    });
  }
}
