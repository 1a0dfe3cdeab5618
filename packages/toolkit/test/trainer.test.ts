import { readSafetensors } from "@backtag/autograd/internal";
import { describe, expect, test } from "vitest";
import { bracketed } from "../../corpus/test/reading.js";
import { InputError, Tagger, type TrainOptions, train } from "../src/index.js";
import {
  ALL_KINDS,
  BARE,
  CORPUS,
  emissionsOf,
  encoded,
  sentence,
  startOf,
  trainTiny,
  UNSEEN,
  untrained,
  vectorsOf,
  watch,
} from "./tiny.js";

const saved = async (options: TrainOptions) => encoded((await trainTiny(options)).save());

test("the seed decides the weights", async () => {
  expect(await saved({ seed: 5 })).toBe(await saved({ seed: 5 }));
  const [five, six] = [await trainTiny({ seed: 5 }), await trainTiny({ seed: 6 })];
  expect(emissionsOf(five, UNSEEN).data).not.toEqual(emissionsOf(six, UNSEEN).data);
});

test.each([
  [[], {}, /training set has no sentences/],
  [[sentence("no names here")], {}, /no entities/],
  [[{ tokens: ["a"], spans: [{ type: "X", start: 0, end: 2 }] }], {}, /sentence 0 of the training set has the span/],
  [CORPUS, { dev: [{ tokens: "text" }] }, /sentence 0 of the dev set/],
  [CORPUS, { epochs: 0 }, /epochs must be a whole number from 1/],
  [CORPUS, { model: "bert" }, /model must be one of/],
  [CORPUS, { epoch: 3 }, /no setting called "epoch"/],
])("bad input is refused with its cause: %#", async (sentences, options, message) => {
  const error = await train(sentences, options as TrainOptions).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

describe("the dev set", () => {
  test("a share is held out, by the seed, and its words are not learned", async () => {
    const sentences = Array.from({ length: 20 }, (_, i) => sentence(`[${"n".repeat(i + 1)}]PER left`));
    const options = { model: "bilstm-crf", dev: undefined, devShare: 0.25 } as const;
    const { train, dev } = await startOf(options, sentences);
    expect([train.length, dev.length, new Set([...train, ...dev]).size]).toEqual([15, 5, 20]);
    expect((await startOf(options, sentences)).dev).toEqual(dev);
    expect((await startOf({ ...options, seed: 2 }, sentences)).dev).not.toEqual(dev);
    const { word } = (await untrained(options, sentences)).model.description.vocabularies;
    expect(dev.filter(({ tokens }) => word.includes(tokens[0]))).toEqual([]);
  });

  test('with "none", all is trained on and the last epoch is kept', async () => {
    expect(await startOf({ dev: "none" })).toMatchObject({ train: CORPUS, dev: [] });
    const { tagger, history, snapshots } = await watch({ dev: "none", epochs: 3, patience: 1 });
    expect(history.map(({ devF1, bestEpoch }) => [devF1, bestEpoch])).toEqual([1, 2, 3].map((epoch) => [null, epoch]));
    expect(encoded(tagger.save())).toBe(encoded(snapshots[2]));
  });

  test("too few sentences to share are all trained on", async () => {
    const start = await startOf({ dev: undefined, devShare: 0.1 }, CORPUS.slice(0, 3));
    expect([start.train.length, start.dev.length]).toEqual([3, 0]);
  });

  test("training stops early, and the model scores what its best epoch did", async () => {
    const { tagger, history } = await watch({ model: "feature-crf", dev: UNSEEN, epochs: 50, patience: 2 });
    const { bestEpoch } = history[history.length - 1];
    expect(history).toHaveLength(bestEpoch + 2);
    expect(tagger.evaluate(UNSEEN).f1).toBe(Math.max(...history.map(({ devF1 }) => devF1 as number)));
  });

  test("entities of a type that training never saw count as missed", async () => {
    const dev = [sentence("[Ines]PER joined [Acme]ORG")];
    const tagger = await trainTiny({ dev, epochs: 5 });
    expect(tagger.types).toEqual(["LOC", "PER"]);
    expect(tagger.evaluate(dev).types.ORG).toMatchObject({ gold: 1, predicted: 0, recall: 0 });
  });
});

test("a signal stops the run after the current step, with the best whole epoch", async () => {
  const controller = new AbortController();
  const epochs: number[] = [];
  const onStep: TrainOptions["onStep"] = ({ epoch }) => {
    epochs.push(epoch);
    if (epoch === 3) controller.abort();
  };
  const { tagger, snapshots, checkpoints } = await watch({ epochs: 4, signal: controller.signal, onStep });
  expect(epochs).toEqual([1, 1, 1, 2, 2, 2, 3]);
  expect(encoded(tagger.save())).toBe(encoded(snapshots[1]));
  expect(await saved({ epochs: 4, resume: checkpoints.at(-1) })).toBe(await saved({ epochs: 4 }));
});

test("the run waits for onStep, whose tagger has that step's weights, and learns the same", async () => {
  const options = { epochs: 2, averaging: 0 };
  const seen: string[] = [];
  const onStep: TrainOptions["onStep"] = async (_, tagger) => {
    const before = encoded(tagger.save());
    await new Promise((resume) => setTimeout(resume));
    tagger.evaluate(CORPUS);
    expect(encoded(tagger.save())).toBe(before);
    seen.push(before);
  };
  expect(await saved({ ...options, onStep })).toBe(await saved(options));
  expect(new Set(seen).size).toBe(6);
});

test("numbers that stop being finite end the run with a message, and reach no checkpoint", async () => {
  const from = await untrained({ model: "bilstm-crf" });
  from.model.namedParameters().get("network.lstm.weight_hh_l0")?.data.fill(3e38);
  from.model.namedParameters().get("network.output.weight")?.data.fill(3e38);
  const checkpoints: Uint8Array[] = [];
  const run = trainTiny({ from, onCheckpoint: (bytes) => checkpoints.push(bytes) });
  await expect(run).rejects.toThrow(/diverged in epoch 1: \w+ gave .*learning rate is too high/);
  expect(checkpoints).toHaveLength(1);
});

test("clipping bounds the length of a step", async () => {
  const options = { model: "bilstm-crf", optimizer: "sgd", momentum: 0, lr: 1, embeddingLr: 1, ...BARE } as const;
  const numbers = ({ model }: Tagger) => model.parameters().flatMap(({ data }) => [...data]);
  const before = numbers(await untrained(options));
  const after = numbers(await trainTiny({ ...options, epochs: 1, batchSize: 100, clip: 0.25 }));
  expect(Math.hypot(...after.map((value, i) => value - before[i]))).toBeCloseTo(0.25, 4);
});

describe("vectors", () => {
  // Words of one shape and one context, so that only its vector can tell what an unseen one is.
  const [people, places] = [
    ["aa", "ab", "ac", "ad"],
    ["ba", "bb", "bc", "bd"],
  ];
  const sentences = [...people.map((w) => `see [${w}]PER`), ...places.map((w) => `see [${w}]LOC`)].map(sentence);
  const vectors = vectorsOf(
    Object.fromEntries([
      ...[...people, "xx"].map((word) => [word, [2, -2, 0]]),
      ...[...places, "yy"].map((word) => [word, [-2, 2, 0]]),
    ]),
  );

  test.each(["bilstm-crf", "lample"] as const)("%s knows an unseen word by its vector", async (model) => {
    const options = { model, vectors, epochs: 20, charHiddenSize: 0 };
    const tagger = Tagger.load((await trainTiny(options, sentences)).save());
    const tagged = tagger.tagAll(["see xx", "see yy", "see Yy"]);
    expect(tagged.map(bracketed)).toEqual(["see [xx]PER", "see [yy]LOC", "see [Yy]LOC"]);
  });

  test("their scale in the file makes no difference", async () => {
    const small = { ...vectors, values: vectors.values.map((value) => value / 64) };
    const [a, b] = await Promise.all([vectors, small].map((given) => trainTiny({ vectors: given }, sentences)));
    expect(a.save()).toEqual(b.save());
  });

  test("frozen ones are in the model and not in a checkpoint, so resuming needs the same ones", async () => {
    const options = { model: "bilstm-crf", vectors, vectorScale: 0 } as const;
    const { tagger, checkpoints } = await watch(options, sentences);
    const table = Tagger.load(tagger.save()).model.namedParameters().get("network.vectors.weight");
    expect([...(table?.data ?? [])]).toEqual([0, 0, 0, ...vectors.values].map((value) => expect.closeTo(value, 2)));
    expect([...readSafetensors(checkpoints[1]).tensors.keys()].filter((name) => name.includes("vectors"))).toEqual([]);

    const resume = (given?: typeof vectors) =>
      trainTiny({ ...options, vectors: given, resume: checkpoints[1] }, sentences);
    expect(encoded((await resume(vectors)).save())).toBe(encoded(tagger.save()));
    for (const other of [undefined, { ...vectors, values: vectors.values.map((value) => value + 1) }]) {
      await expect(resume(other)).rejects.toThrow(/another set of vectors/);
    }
  });

  test("a model with no network refuses them", async () => {
    await expect(trainTiny({ model: "feature-crf", vectors })).rejects.toThrow(/no use for vectors/);
  });
});

describe("going on from a model", () => {
  const more = ["[Ines]PER joined [Acme]BIZ", "[Acme]BIZ left [Porto]LOC", "[Zoë]PER joined [Initech]BIZ"].map(
    sentence,
  );

  test.each(ALL_KINDS)("%s keeps what it knew, and learns new words and a new type", async (model) => {
    const from = await trainTiny({ model });
    const bytes = encoded(from.save());
    const grown = await untrained({ from }, more);
    expect(grown.types).toEqual(["LOC", "PER", "BIZ"]);
    const known = [CORPUS[1], CORPUS[2]];
    const old = emissionsOf(from, known).toArray<number[][]>();
    const now = emissionsOf(grown, known).toArray<number[][]>();
    for (const [t, row] of old.entries())
      expect(now[t].slice(0, 9)).toEqual(row.map((score) => expect.closeTo(score, 4)));
    const movesOf = (tagger: Tagger) =>
      tagger
        .decoder()
        .crf.toTable()
        .slice(0, 9)
        .map((row) => row.slice(0, 9));
    expect(movesOf(grown)).toEqual(movesOf(from));

    const tagger = await trainTiny({ from, epochs: 40 }, more);
    expect(tagger.tagAll(more).map(bracketed)).toEqual(more.map(bracketed));
    expect(encoded(from.save())).toBe(bytes);
  });

  test("its sizes and its kind cannot change", async () => {
    const from = await untrained({ model: "bilstm-crf" });
    await expect(trainTiny({ from, hiddenSize: 4 })).rejects.toThrow(/hiddenSize 9, and that cannot be changed to 4/);
    await expect(trainTiny({ from, model: "memm" })).rejects.toThrow(/cannot be changed to memm/);
  });
});

describe("resuming", () => {
  const cases: [string, () => TrainOptions | Promise<TrainOptions>][] = [
    ...ALL_KINDS.map((model): [string, () => TrainOptions] => [model, () => ({ model })]),
    ["SGD with momentum and decay", () => ({ optimizer: "sgd", momentum: 0.9, lrDecay: 0.5 })],
    ["a running average", () => ({ averaging: 1 })],
    ["a held-out dev set", () => ({ dev: undefined, devShare: 0.3 })],
    ["an older model", async () => ({ from: await trainTiny({}, UNSEEN) })],
  ];

  test.each(cases)("from every checkpoint gives the bytes of an unbroken run: %s", async (_, make) => {
    const options = { dev: UNSEEN, epochs: 3, ...(await make()) };
    const whole = await watch(options);
    expect(whole.checkpoints).toHaveLength(4);
    for (const [done, resume] of whole.checkpoints.entries()) {
      const { tagger, snapshots } = await watch({ ...options, resume });
      expect(snapshots.map(encoded)).toEqual(whole.snapshots.slice(done).map(encoded));
      expect(encoded(tagger.save())).toBe(encoded(whole.tagger.save()));
    }
  });

  test("a finished run can be given more epochs", async () => {
    const { checkpoints } = await watch({ epochs: 1 });
    const { history } = await watch({ epochs: 3, resume: checkpoints[1] });
    expect(history.map(({ epoch }) => epoch)).toEqual([2, 3]);
  });

  test("other data, other settings and a model file are refused", async () => {
    const { tagger, checkpoints } = await watch({ epochs: 1 });
    const resume = checkpoints[1];
    await expect(trainTiny({ resume }, CORPUS.slice(1))).rejects.toThrow(/another training set/);
    await expect(trainTiny({ resume, dev: UNSEEN })).rejects.toThrow(/another dev set/);
    await expect(trainTiny({ resume, seed: 2 })).rejects.toThrow(/seed 1, and that cannot be changed to 2/);
    await expect(trainTiny({ resume: tagger.save() })).rejects.toThrow(
      /not a usable backtag checkpoint: it is a model/,
    );
  });
});

describe("a run that could not be finished is refused at once", () => {
  const entities = (types: number) =>
    Array.from({ length: types }, (_, i) => ({ type: `T${i}`, start: i, end: i + 1 }));
  const words = (count: number, from = 0) =>
    Array.from({ length: count }, (_, i) => (from + i).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[+digit]));

  test("a long sentence with very many tags", async () => {
    const run = trainTiny({ model: "bilstm-crf" }, [{ tokens: words(20_000), spans: entities(500), line: 7 }]);
    await expect(run).rejects.toThrow(/line 7 has 20000 tokens, and with 500 entity types the limit is 12993/);
  });

  test("a checkpoint too large to write", async () => {
    const sentences = [0, 1, 2].map((i) => ({ tokens: words(50_000, i * 50_000), spans: entities(1) }));
    const run = trainTiny({ model: "bilstm-crf", wordSize: 2048 }, sentences);
    await expect(run).rejects.toThrow(/the checkpoint would take .* GB, and the limit is 2 GB; lower --word-size/);
  });
});
