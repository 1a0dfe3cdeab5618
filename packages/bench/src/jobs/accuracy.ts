// One training run on one thread, from files to a saved model, and then its scores: accuracy.js ORDER_AS_JSON

import { createReadStream, readFileSync, rmSync, writeFileSync } from "node:fs";
import {
  type EpochReport,
  parseCorpus,
  readVectors,
  type Sentence,
  type Span,
  score,
  type Tagger,
  train,
} from "@backtag/toolkit";
import { recipeOf } from "@backtag/toolkit/internal";
import { type Bin, CONFIDENCE_EDGES, type Order, type Outcome } from "../accuracy/outcome.js";
import { draw } from "../draw.js";

function read(file: string): Sentence[] {
  return parseCorpus(readFileSync(file), { file }).sentences;
}

function binsOf(tagger: Tagger, gold: Sentence[]): Bin[] {
  const bins = CONFIDENCE_EDGES.map(() => ({ entities: 0, right: 0, confidence: 0 }));
  tagger.tagAll(gold).forEach(({ spans, entities }, sentence) => {
    spans.forEach(({ type, start, end }, i) => {
      const { confidence } = entities[i];
      const bin = bins[CONFIDENCE_EDGES.findLastIndex((edge) => confidence >= edge)];
      bin.entities++;
      bin.confidence += confidence;
      if (gold[sentence].spans.some((span) => span.type === type && span.start === start && span.end === end))
        bin.right++;
    });
  });
  return bins;
}

function ruleFreeF1(tagger: Tagger, gold: Sentence[]): number {
  const decoder = tagger.decoder();
  const crf = recipeOf(tagger.settings.model).makeCrf({ tags: decoder.crf.tags });
  crf.loadStateDict(decoder.crf.stateDict());
  const found = Object.assign(Object.create(decoder), { crf }).predict(gold) as Span[][];
  return score(
    gold,
    found.map((spans) => ({ spans })),
  ).f1;
}

const { files, vectorFile, options, seed, size, out }: Order = JSON.parse(process.argv[2]);
const all = read(files.train);
const sentences = size ? draw(all, size, seed) : all;
const words = new Set(sentences.flatMap(({ tokens }) => tokens));
const history: EpochReport[] = [];

const tagger = await train(sentences, {
  ...options,
  seed: size ? undefined : seed,
  // Someone with a hundred sentences has no dev set besides.
  dev: size ? undefined : read(files.dev),
  vectors: vectorFile ? await readVectors(createReadStream(vectorFile), { words }) : undefined,
  onEpoch: (report) => history.push(report),
  onCheckpoint: (bytes) => writeFileSync(out, bytes),
});
writeFileSync(out, tagger.save());
const seconds = performance.now() / 1000; // since the process began
const { user, system } = process.cpuUsage();
rmSync(out);

const test = read(files.test);
const { precision, recall, f1 } = tagger.evaluate(test);
const outcome: Outcome = {
  devF1: tagger.evaluate(read(files.dev)).f1,
  testF1: f1,
  ruleFreeF1: ruleFreeF1(tagger, test),
  seconds,
  bins: binsOf(tagger, test),
  details: {
    ...{ precision, recall, cpuSeconds: (user + system) / 1e6, bestEpoch: history.at(-1)?.bestEpoch },
    devF1ByEpoch: history.map(({ devF1 }) => devF1 && Number(devF1.toFixed(1))),
    settings: tagger.settings,
  },
};
console.log(JSON.stringify(outcome));
