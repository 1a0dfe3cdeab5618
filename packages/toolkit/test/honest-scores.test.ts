// Scores that would flatter, and training that would spoil a model without a word.
import { readFileSync } from "node:fs";
import { readSafetensors, writeSafetensors } from "@backtag/autograd/internal";
import { describe, expect, test } from "vitest";
import { crossValidate, formatCorpus, parseCorpus, type StartReport, score, Tagger, train } from "../src/index.js";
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

test("no sentence that the model to go on from has learnt is held out", async () => {
  const from = await train(some, QUICK);
  let dev: StartReport["dev"] = [];
  await train(sentences.slice(0, 80), { from, epochs: 1, devShare: 0.5, onStart: (report) => (dev = report.dev) });
  expect(dev).toHaveLength(10);
  const learnt = new Set(some.map(({ tokens }) => tokens.join()));
  expect(dev.filter(({ tokens }) => learnt.has(tokens.join()))).toEqual([]);
});

test("a fold's own sentences do not choose its epoch", async () => {
  const sizes: number[] = [];
  await crossValidate(CORPUS, {
    ...QUICK,
    folds: 3,
    curve: false,
    dev: CORPUS,
    onStart: ({ dev }) => sizes.push(dev.length),
  });
  expect(sizes).toEqual([8, 8, 8]);
});

test("a stray label does not make a model forget its type", async () => {
  const from = await train(some, { ...QUICK, epochs: 5 });
  const stray = some.findIndex(({ spans }) => spans.some(({ type }) => type === "PER"));
  const file = some.map((one, i) => ({ ...one, spans: one.spans.filter(({ type }) => type !== "PER" || i === stray) }));
  await expect(train(file, { from, epochs: 1 })).rejects.toThrow(/of the type PER.*would unlearn/);
  expect((await train(file, { from, epochs: 1, partial: true })).types).toEqual(from.types);
});

test("the library scores what was meant, or refuses", async () => {
  const tagger = await train(CORPUS, { ...QUICK, epochs: 8 });
  const [found, corrected] = tagger.tagAll(["Ines left Porto", "Ines left Porto"]);
  corrected.entities[0].type = "LOC";
  expect(score([corrected], [found]).f1).toBe(50);
  expect(formatCorpus([corrected], { to: "conll" })).toMatch(/^Ines\sB-LOC/);
  expect(() => score(CORPUS, CORPUS.toReversed())).toThrow("sentence 0 has other tokens");
  expect(() => tagger.evaluate([{ tokens: ["Ines"], spans: [{ type: "PER", start: 0, end: 4 }] }])).toThrow(
    "count tokens",
  );
  const inCodePoints = { type: "PER", start: 2, end: 6, text: "Ines" };
  expect(() => tagger.evaluate([{ text: "😀 Ines left", entities: [inCodePoints] }])).toThrow("string indices");
  // @ts-expect-error
  expect(() => tagger.evaluate(CORPUS, { forbid: [] })).toThrow("takes no options");
  // @ts-expect-error
  expect(() => tagger.save("model.safetensors")).toThrow("save takes no path");
  // @ts-expect-error
  expect(() => score(CORPUS, CORPUS, { strict: true })).toThrow("at most 2 arguments");
  // @ts-expect-error
  expect(() => train(CORPUS, QUICK, { dev: CORPUS })).toThrow("at most 2 arguments");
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

test.each(["PER ", "\tORG", " "])("the type %j is refused for its white space", async (type) => {
  const record = { text: "Ines left", entities: [{ type, start: 0, end: 4 }] };
  const message = `the type "${type}" has white space at an edge`;
  await expect(train([record])).rejects.toThrow(message);
  await expect(trainTiny({ dev: [record] })).rejects.toThrow(message);
  const tagger = await trainTiny();
  expect(() => tagger.evaluate([record])).toThrow(message);
});

test("a type called O is an entity type, in a program's records as in a file", async () => {
  const record = { text: "Acme grew", entities: [{ type: "O", start: 0, end: 4 }] };
  for (const records of [[record], parseCorpus(JSON.stringify(record)).sentences]) {
    const tagger = await train(records, { model: "feature-crf", epochs: 20 });
    expect(tagger.tag(record.text).entities).toMatchObject(record.entities);
  }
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
