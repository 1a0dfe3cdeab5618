// Everything that needs a model. The command runs it on a thread of its own, so that the server never waits for it.
import {
  crossValidate,
  parseCorpus,
  type Span,
  suggestAsync,
  type Tagger,
  type TrainOptions,
  tagWithPins,
  tokenize,
  train,
} from "@backtag/toolkit";
import type { Mark, Pin } from "../protocol.js";
import { byStart, overlap } from "../ranges.js";

export interface Example {
  text: string;
  entities: Mark[];
}

/** The index of a text or an example in the caller's list, with the model's entities for it. */
export interface Choice {
  index: number;
  marks: Mark[];
}

/** A model that is soon replaced trains on about this many tokens in all, within these numbers of epochs. */
const QUICK = { tokens: 120_000, fewestEpochs: 4, mostEpochs: 60 };

export type RemoteLearner = {
  [Name in keyof Learner]: (...given: Parameters<Learner[Name]>) => Promise<Awaited<ReturnType<Learner[Name]>>>;
};

export class Learner {
  private tagger?: Tagger;
  private lastJob: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: TrainOptions) {
    // The promise never settles, so the transformer encodes no sentence twice for as long as the thread lives.
    if (typeof options.pretrained === "object") void options.pretrained.remember(() => new Promise(() => {}));
  }

  /** Trains the model that gives the pre-labels. Until it is ready, the previous model is used. */
  async learn(examples: Example[]): Promise<void> {
    this.tagger = await this.enqueue(() => train(examples, this.quickOptions(examples)));
  }

  /** Chooses the `count` texts that are most useful to label, best first. */
  async choose(texts: string[], labelled: string[], count: number): Promise<Choice[]> {
    const tagger = this.tagger as Tagger;
    // Given as tokens, a record is ranked whole, and not sentence by sentence.
    const pool = texts.map((text) => tagger.tokenize(text));
    if (!texts.some((text) => /[\p{L}\p{N}]/u.test(text))) return [];
    const indices = (await suggestAsync(tagger, pool, { count, labelled })).map(({ index }) => index);
    const marks = await this.tag(indices.map((index) => texts[index]));
    return indices.map((index, i) => ({ index, marks: marks[i] }));
  }

  async tag(texts: string[]): Promise<Mark[][]> {
    return (this.tagger as Tagger).tagAll(texts).map(({ entities }) => entities.map(asMark));
  }

  async decode(text: string, pins: Pin[]): Promise<Mark[]> {
    return tagWithPins(this.tagger as Tagger, text, pins).map(asMark);
  }

  /** The examples that cross-validation suspects, the likeliest first, each with all its fixes made. */
  async suspects(examples: Example[]): Promise<Choice[]> {
    const lines = examples.map((example) => JSON.stringify(example)).join("\n");
    const { sentences } = parseCorpus(lines, { layout: "jsonl", offsets: "utf-16" });
    const options = { ...this.quickOptions(examples), curve: false };
    const { suspects } = await this.enqueue(() => crossValidate(sentences, options));
    const fixed = new Map<number, Mark[]>();
    for (const suspect of suspects) {
      const { offsets = [], line = 1 } = sentences[suspect.sentence];
      const inText = ({ type, start, end }: Span): Mark => ({
        type,
        start: offsets[start][0],
        end: offsets[end - 1][1],
      });
      const range = inText({ ...suspect, type: "" });
      const kept = (fixed.get(line - 1) ?? examples[line - 1].entities).filter((mark) => !overlap(mark, range));
      fixed.set(line - 1, [...kept, ...suspect.proposed.map(inText)]);
    }
    return Array.from(fixed, ([index, marks]) => ({ index, marks: marks.sort(byStart) }));
  }

  /** Trains the final model, and returns its file. It holds no example out, since each was chosen to teach something. */
  async finish(examples: Example[]): Promise<Uint8Array> {
    return (await this.enqueue(() => train(examples, { devShare: 0, ...this.options }))).save();
  }

  private quickOptions(examples: Example[]): TrainOptions {
    const tokens = examples.reduce((total, { text }) => total + tokenize(text).tokens.length, 0);
    const most = this.options.pretrained ? QUICK.mostEpochs / 2 : QUICK.mostEpochs;
    const epochs = Math.min(Math.max(Math.round(QUICK.tokens / tokens), QUICK.fewestEpochs), most);
    return { epochs, ...this.options, dev: "none" };
  }

  /** Runs a job after all the earlier jobs have ended, so that only one model trains at a time. */
  private enqueue<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.lastJob.then(job);
    this.lastJob = result.catch(() => {});
    return result;
  }
}

function asMark({ type, start, end, confidence }: Mark): Mark {
  return { type, start, end, confidence };
}
