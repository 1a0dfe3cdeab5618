// The tagger's short cuts against its plain definitions.
import { grad, mul, Random, withBackend } from "@backtag/autograd";
import { withRounding } from "@backtag/autograd/fast";
import { defaultFeatures } from "@backtag/crf";
import { keptShares } from "@backtag/lstm/fast";
import { expect, test, vi } from "vitest";
import { expectClose } from "../../autograd/test/helpers.js";
import type { FeatureEncoder } from "../src/encoders/features.js";
import { sumOfSquares } from "../src/encoders/features.js";
import { listFeatures } from "../src/encoders/listing.js";
import { Memo, MOST_KEPT } from "../src/encoders/memo.js";
import { pairsIn, templatesOf } from "../src/encoders/templates.js";
import { FEWEST_CALLS, ROOM } from "../src/fast/inputs.js";
import { keepLists, MOST_TOKENS } from "../src/fast/lists.js";
import { joinPenalty } from "../src/fast/penalty.js";
import { Tagger } from "../src/index.js";
import { contextOf } from "../src/model/description.js";
import { CORPUS, emissionsOf, trainTiny, UNSEEN, untrained } from "./tiny.js";

/** Wide enough that its products are rounded. */
const WIDE = { wordSize: 24, hiddenSize: 24, lr: 0.01 };

const repeated = <Result>(length: number, work: () => Result) => Array.from({ length }, work);

test("rounded products and kept words give the plain scores, and a sentence alone gets the very same", async () => {
  const tagger = await trainTiny({ ...WIDE, epochs: 5 });
  const sentences = [...CORPUS, ...UNSEEN];
  const plain = withBackend("plain", () => emissionsOf(tagger, sentences));
  const [cold, ...warm] = repeated(FEWEST_CALLS + 1, () => emissionsOf(tagger, sentences));
  expectClose(cold, plain, 1e-3);
  for (const { data } of warm) expect(data).toEqual(cold.data);
  const fresh = Tagger.load(tagger.save());
  expect(sentences.map((one) => fresh.tag(one))).toEqual(tagger.tagAll(sentences));
});

test("only words that keep coming back keep their shares of the gates, and only while there is room", async () => {
  const tagger = await untrained({ ...WIDE, model: "lample" });
  const tables = vi.spyOn(keptShares, "set");
  /** How many of these words have shares for both directions, once they have been tagged so often. */
  const keptAfter = (calls: number, stem: string, count: number) => {
    const words = Array.from({ length: count }, (_, i) => stem + i);
    repeated(calls, () => tagger.tag(words));
    return tables.mock.lastCall?.[1].filter((shares) => shares?.length === 2).length;
  };
  expect(keptAfter(FEWEST_CALLS - 1, "a", ROOM + 100)).toBe(0);
  expect(keptAfter(1, "a", ROOM + 100)).toBe(ROOM);
  expect(keptAfter(FEWEST_CALLS, "b", 800)).toBe((800 * ROOM) / MOST_KEPT);
  tables.mockRestore();
});

test("a tagger forgets what it had worked out when a weight changes", async () => {
  const tagger = await trainTiny({ ...WIDE, model: "lample", epochs: 1 });
  for (const weight of tagger.model.members[0].encoder.parameters()) {
    const [before] = repeated(FEWEST_CALLS, () => emissionsOf(tagger, CORPUS).data);
    weight.assign(mul(weight.detach(), 2));
    const after = emissionsOf(tagger, CORPUS).data;
    expect(after).toEqual(emissionsOf(Tagger.load(tagger.save()), CORPUS).data);
    expect(after).not.toEqual(before);
  }
});

test("a tagger that is kept while its model trains follows its weights, and keeps no words", async () => {
  const tables = vi.spyOn(keptShares, "set");
  let early: Tagger | undefined;
  const pairs: unknown[][] = [];
  const onEpoch = (_: unknown, now: Tagger) => {
    early ??= now;
    tables.mockClear();
    early.tagAll(CORPUS);
    expect(tables).not.toHaveBeenCalled();
    pairs.push([early.tagAll(CORPUS), Tagger.load(now.save()).tagAll(CORPUS)]);
  };
  await trainTiny({ ...WIDE, epochs: 3, onEpoch });
  for (const [kept, loaded] of pairs) expect(kept).toEqual(loaded);
  expect(pairs[2][0]).not.toEqual(pairs[0][0]);
  tables.mockRestore();
});

test("an epoch with rounded products ends near one with exact products", async () => {
  const run = () => trainTiny({ ...WIDE, epochs: 1, optimizer: "sgd", batchSize: 12 });
  const [rounded, exact] = [await run(), await withBackend("typescript", run)].map(({ model }) => model.parameters());
  for (const [i, weight] of rounded.entries()) expectClose(weight, exact[i], 1e-4);
});

test("a batch has the features of its sentences one after another, however many a token has", async () => {
  const { model } = await untrained({ model: "feature-crf", shapePatterns: true, rareFeatures: true });
  const encoder = model.members[0].encoder as FeatureEncoder;
  const featuresOf = templatesOf(contextOf(model.description), (name) => encoder.weights.rowOf(name));
  const expected: number[][] = [];
  let first = 0;
  for (const one of CORPUS) {
    featuresOf(one, (rows, t) => expected.push(...rows.map((row) => [row, first + t])));
    first += one.tokens.length;
  }
  const { from, to, items } = encoder.encode(CORPUS);
  expect(from.length / items).toBeGreaterThan(24);
  expect(Array.from(from, (row, i) => [row, to[i]])).toEqual(expected);
});

test("word pairs that are found by their words are those that are found by name, also with a bar in a word", async () => {
  const odd = ["a|b", "c", "a", "b|c", "|", "<edge>", "after=a", "d\ne"];
  const corpus = [...CORPUS, { tokens: odd, spans: [] }, { tokens: odd.slice(5), spans: [] }];
  const { model } = await trainTiny({ model: "feature-crf", rareFeatures: true, epochs: 1 }, corpus);
  const { weights } = model.members[0].encoder as FeatureEncoder;
  const known = (names: string[]) => names.flatMap((name) => weights.rowOf(name) ?? []);
  const twos = odd.flatMap((first) => odd.map((second) => [first, second]));
  for (const tokens of [[], ...twos, ...[...corpus, ...UNSEEN].map((one) => one.tokens)]) {
    const words = tokens.map((token) => token.toLowerCase());
    expect(pairsIn(words, known, weights.names)).toEqual(pairsIn.plain(words, known));
  }
  const words = odd.slice(5);
  expect(pairsIn(words, () => [], weights.names).flat()).toHaveLength(2 * words.length);
});

test("kept lists of features are the plain ones, and serve only the first sentences of a run, in training", async () => {
  const { model } = await untrained({ model: "feature-crf" });
  const encoder = model.members[0].encoder as FeatureEncoder;
  const [first, second, late, varied] = structuredClone(CORPUS);
  keepLists([first, second, { tokens: new Array(MOST_TOKENS).fill("filler") }, late]);
  const batch = [second, varied, { tokens: [] }, first, late, second];
  const plain = withBackend("plain", () => encoder.encode(batch));
  expect(withRounding(() => encoder.encode(batch))).toEqual(plain);

  const listed = vi.spyOn(listFeatures, "plain");
  expect(withRounding(() => encoder.encode(batch))).toEqual(plain);
  expect(listed.mock.calls.flatMap(([sentences]) => sentences)).toEqual([varied, batch[2], late]);
  listed.mockRestore();
  first.tokens = late.tokens;
  expect(encoder.encode([first])).toEqual(encoder.encode([late]));
});

test("features that are put together from kept words are the default ones", async () => {
  const featuresOf = templatesOf(
    contextOf((await untrained({ caseHint: false, shapePatterns: false })).description),
    (name) => name,
  );
  for (const { tokens } of [...CORPUS, ...CORPUS]) {
    const found = tokens.map((): string[] => []);
    featuresOf({ tokens }, (names, t) => found[t].push(...names));
    expect(found.map((names) => names.sort())).toEqual(defaultFeatures(tokens).map((names) => names.sort()));
  }
});

test("a memo works a word out once, and stays bounded", () => {
  const memo = new Memo<object>();
  const first = memo.get("a long word indeed", () => ({}));
  expect(memo.get("a long word indeed", () => ({}))).toBe(first);
  for (let i = 0; i < 20_000; i++) memo.get(String(i), () => ({}));
  expect(memo.get("a long word indeed", () => ({}))).not.toBe(first);
});

test("the fused penalty has the value and the gradient of the plain one", () => {
  joinPenalty();
  const table = new Random(1).uniform([6, 5], 2, { requiresGrad: true, dtype: "float64" });
  const [rows, shares] = [Int32Array.of(4, 0, 4, 2, 4), Float32Array.of(0.5, 1, 0.25, 2, 3)];
  const [fast, plain] = [sumOfSquares, sumOfSquares.plain].map((op) => op(table, rows, shares));
  expect(fast.op?.name).toBe("sumOfSquares");
  expectClose(fast, plain);
  expectClose(grad(fast, [table])[0], grad(plain, [table])[0]);
});
