// Scores that would flatter, and training that would spoil a model without a word.
import { readFileSync } from "node:fs";
import { readSafetensors, writeSafetensors } from "@backtag/autograd/internal";
import { describe, expect, test } from "vitest";
import { crossValidate, parseCorpus, type StartReport, Tagger, train } from "../src/index.js";
import { assessGuesses } from "../src/internal.js";
import { CORPUS, sentence, trainTiny, vectorsOf, withMetadata } from "./tiny.js";

const QUICK = { model: "feature-crf", epochs: 2 } as const;
const { sentences } = parseCorpus(readFileSync("examples/data/english.conll"));
const some = sentences.slice(0, 60);

test("no copy of a held-out sentence is trained on", async () => {
  let start = {} as StartReport;
  await train([...some, ...some], { ...QUICK, devShare: 0.2, onStart: (report) => (start = report) });
  const trained = new Set(start.train.map(({ tokens }) => tokens.join()));
  expect(start.dev).toHaveLength(24);
  expect(start.dev.filter(({ tokens }) => trained.has(tokens.join()))).toEqual([]);
});

describe("the interval", () => {
  const gold = Array.from({ length: 50 }, (_, i) => sentence(`[a${i}]PER`));
  const guesses = (right: number) =>
    gold.map((_, i) => [{ type: i < right ? "PER" : "LOC", start: 0, end: 1, confidence: 1 }]);

  test("has width when all is right, or all is wrong", () => {
    expect(assessGuesses(gold, guesses(50)).interval.map(Math.round)).toEqual([94, 100]);
    expect(assessGuesses(gold, guesses(0)).interval.map(Math.round)).toEqual([0, 6]);
  });

  test("is no narrower for copies", () => {
    const [fiveGold, fiveGuesses] = [Array(5).fill(gold).flat(), Array(5).fill(guesses(30)).flat()];
    expect(assessGuesses(fiveGold, fiveGuesses).interval).toEqual(assessGuesses(gold, guesses(30)).interval);
  });
});

describe("cross-validation from a model", async () => {
  const trained = await train(some, QUICK);
  const contents = readSafetensors(withMetadata(trained.save(), {}));
  delete contents.metadata.learnt;
  const options = { epochs: 1, folds: 2, curve: false };

  test.each([trained, Tagger.load(writeSafetensors(contents))])("refuses that model's own sentences", (from) =>
    expect(crossValidate(some, { from, ...options })).rejects.toThrow(/has learnt \d+ of these 60 sentences/),
  );

  test("scores only the others", async () => {
    const { folds, warnings } = await crossValidate([...some.slice(0, 3), ...CORPUS], { from: trained, ...options });
    expect(folds[0].sentences + folds[1].sentences).toBe(CORPUS.length);
    expect(warnings).toEqual([expect.stringContaining("are not scored: 3")]);
  });
});

test("a type that differs from another only in case is refused", async () => {
  const from = await trainTiny();
  const file = parseCorpus(readFileSync("test/fixtures/faults/type-case.conll")).sentences;
  await expect(trainTiny({ from }, file)).rejects.toThrow("line 1: the type Per differs from the model's type PER");
  await expect(trainTiny({}, [...CORPUS, ...file])).rejects.toThrow("only in case");
  expect(() => from.evaluate(file)).toThrow("only in case");
});

test("one huge number among the vectors leaves the others' scale", async () => {
  const rows = Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`w${i}`, [Math.sin(i), Math.cos(i)]]));
  const firstRow = async (stray: number[]) => {
    const { model } = await trainTiny({ vectors: vectorsOf({ ...rows, stray }) });
    return model.namedParameters().get("network.vectors.weight")?.data[3];
  };
  expect(await firstRow([99999, 0])).toBeCloseTo((await firstRow([1, 0])) as number, 3);
});

test("a huge learning rate is blamed on lr", () =>
  expect(train(CORPUS, { lr: 1000 })).rejects.toThrow("lr 1000 is far too large"));
