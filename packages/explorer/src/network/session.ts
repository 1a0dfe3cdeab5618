// The state of part 5: a corpus, a model, and perhaps a worker that is training the one on the other.
import { type EpochReport, type Sentence, type StepReport, Tagger, train } from "@backtag/ner";
import { type News, type Order, SETTINGS } from "./protocol.js";

/** The bundle of worker.ts, which the build puts here. */
declare const WORKER_SOURCE: string;
const workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

/** Labelled sentences, and what to call them. */
export interface NamedCorpus {
  name: string;
  sentences: Sentence[];
  warnings: string[];
}

/** A model, and where it came from. */
export interface Current {
  tagger: Tagger;
  /** For the reader: "the network after epoch 3". */
  name: string;
  /** Labelled sentences that it was not trained on, if any are known. */
  heldOut: readonly Sentence[];
}

/** What the figures of part 5 show. */
export class Session {
  current?: Current;
  epochs: EpochReport[] = [];
  /** The steps of the latest run. */
  steps: StepReport[] = [];
  problem = "";
  /** The reader's own sentence. */
  typed = "Maria Lindgren of Halvorsen Energy flew to Nairobi on Tuesday.";
  private worker?: Worker;
  private readonly watchers: (() => void)[] = [];
  private isStale = false;

  constructor(public corpus: NamedCorpus) {}

  get isTraining(): boolean {
    return this.worker !== undefined;
  }

  /** Calls `watcher` after changes, at most once a frame. */
  watch(watcher: () => void): void {
    this.watchers.push(watcher);
  }

  /** The same, but only when the model or the reader's sentence has changed, and not at every training step. */
  watchModel(watcher: () => void): void {
    let seen: Partial<Pick<Session, "current" | "typed">> = {};
    this.watch(() => {
      if (seen.current === this.current && seen.typed === this.typed) return;
      seen = { current: this.current, typed: this.typed };
      watcher();
    });
  }

  type(sentence: string): void {
    this.typed = sentence;
    this.changed();
  }

  /** Makes the network that training would begin with, so that the figures have something to show. */
  async prepare(): Promise<void> {
    let heldOut: readonly Sentence[] = [];
    const onStart = ({ dev }: { dev: readonly Sentence[] }): void => {
      heldOut = dev;
    };
    const tagger = await train(this.corpus.sentences, { ...SETTINGS, signal: AbortSignal.abort(), onStart });
    this.current = { tagger, name: "the untrained network", heldOut };
    this.changed();
  }

  /** Trains a new network from the start. */
  train(corpus: NamedCorpus = this.corpus): void {
    this.reset();
    this.corpus = corpus;
    let heldOut: readonly Sentence[] = [];
    const take = (model: Uint8Array, name: string): void => {
      this.current = { tagger: Tagger.load(model), name, heldOut };
    };
    this.worker = new Worker(workerUrl);
    this.worker.onerror = (event): void => this.fail(event.message || "the browser could not run the worker");
    this.worker.onmessage = ({ data: news }: MessageEvent<News>): void => {
      if (news.kind === "start") heldOut = news.heldOut;
      else if (news.kind === "step") this.steps.push(news.report);
      else if (news.kind === "failure") this.fail(news.message);
      else if (news.kind === "epoch") {
        this.epochs.push(news.report);
        take(news.model, `the network after epoch ${news.report.epoch}`);
      } else {
        const best = this.epochs.at(-1)?.bestEpoch;
        take(news.model, best ? `the network of epoch ${best}, its best` : "the network, stopped in its first epoch");
        this.dismissWorker();
      }
      this.changed();
    };
    this.order({ kind: "train", sentences: corpus.sentences });
  }

  /** Ends the run, and keeps its best epoch. */
  stop(): void {
    this.order({ kind: "stop" });
  }

  /** Shows a model from a file. */
  open(tagger: Tagger, file: string): void {
    this.reset();
    this.current = { tagger, name: `the ${tagger.settings.model} model in ${file}`, heldOut: [] };
  }

  /** Tells the reader of a fault, and changes nothing else. */
  complain(message: string): void {
    this.problem = message;
    this.changed();
  }

  private fail(cause: string): void {
    this.dismissWorker();
    this.complain(`Training on ${this.corpus.name} failed: ${cause}`);
  }

  private reset(): void {
    this.dismissWorker();
    this.epochs = [];
    this.steps = [];
    this.complain("");
  }

  private order(order: Order): void {
    this.worker?.postMessage(order);
  }

  private dismissWorker(): void {
    this.worker?.terminate();
    this.worker = undefined;
  }

  private changed(): void {
    if (this.isStale) return;
    this.isStale = true;
    requestAnimationFrame(() => {
      this.isStale = false;
      for (const watcher of this.watchers) watcher();
    });
  }
}
