// The sample trainer by itself, with no toolkit.
import { Adam, gradcheck, Random, tensor, withRandom } from "@backtag/autograd";
import type { Sentence } from "@backtag/corpus";
import { Crf, defaultFeatures } from "@backtag/crf";
import { expect, test } from "vitest";
import { Memo } from "../src/encoders/memo.js";
import { tagSharer } from "../src/encoders/tag-sharing.js";
import { templatesOf } from "../src/encoders/templates.js";
import {
  Decoder,
  type EncoderContext,
  FeatureEncoder,
  fit,
  Model,
  Network,
  scoreSentences,
  tagsOfTypes,
} from "../src/index.js";
import { labelsOf } from "../src/labels.js";

const SENTENCES: Sentence[] = [
  { tokens: ["Ines", "Vale", "left"], spans: [{ type: "PER", start: 0, end: 2 }] },
  { tokens: ["rain", "fell", "in", "Oslo"], spans: [{ type: "LOC", start: 3, end: 4 }] },
  { tokens: ["rain"], spans: [] },
];
const tags = tagsOfTypes(["LOC", "PER"]);

function contextWith(changes: Partial<EncoderContext["settings"]> = {}): EncoderContext {
  const settings = {
    ...{ wordSize: 6, charSize: 3, charHiddenSize: 3, shapeSize: 3, bigramSize: 0, columnSize: 1, hiddenSize: 8 },
    ...{ layers: 1, dropout: 0.1, wordDropout: 0.1, vectorScale: 1, featureDropout: 0.1, l2: 0, tagSharing: 0 },
    ...{ rareFeatures: true, caseHint: false, shapePatterns: false },
    ...changes,
  };
  const context = { tags, settings, vocabularies: {}, columns: 0, vectorSize: 0 };
  for (const Encoder of [Network, FeatureEncoder]) {
    Object.assign(context.vocabularies, Encoder.vocabularies(SENTENCES, context));
  }
  return context;
}

function setUp() {
  const members = Object.entries({ network: Network, features: FeatureEncoder }).map(([name, Encoder]) => ({
    name,
    encoder: withRandom(new Random(1), () => new Encoder(contextWith())),
    crf: new Crf({ tags, scheme: "bioes" }),
  }));
  const model = new Model(members);
  return { model, options: { optimizers: [new Adam(model.parameters(), { lr: 0.05 })], batchSize: 2, seed: 1 } };
}

test("it learns a small corpus, and tags it", async () => {
  const { model, options } = setUp();
  await fit(model, SENTENCES, { ...options, epochs: 15 });
  const decoder = new Decoder(model, { mix: 0.5, entityBias: 0, temperature: 1 });
  expect(decoder.spans(scoreSentences(model, SENTENCES, 2))).toEqual(SENTENCES.map(({ spans }) => spans));
});

test("a run that is stopped after an epoch and taken up again ends with the same weights", async () => {
  const [whole, parts] = [setUp(), setUp()];
  await fit(whole.model, SENTENCES, { ...whole.options, epochs: 3 });
  const events: string[] = [];
  await fit(parts.model, SENTENCES, {
    ...parts.options,
    epochs: 3,
    onStep: ({ step, steps }) => events.push(`${step}/${steps}`),
    onEpoch: (epoch) => events.push(`epoch ${epoch}`),
    shouldStop: () => events.includes("epoch 1"),
  });
  expect(events).toEqual(["1/2", "2/2", "epoch 1"]);
  await fit(parts.model, SENTENCES, { ...parts.options, epochs: 3, epochsDone: 1 });
  const [expected, actual] = [whole, parts].map(({ model }) => model.parameters().map(({ data }) => [...data]));
  expect(actual).toEqual(expected);
});

test("the penalties of an epoch add up to l2/2 · |w|², and have the right gradient", () => {
  const encoder = new FeatureEncoder(contextWith({ l2: 0.5 }));
  const { weight } = encoder.weights;
  weight.assign(new Random(1).uniform(weight.shape, 1));
  encoder.study(SENTENCES);
  const penalties = SENTENCES.map((one) => encoder.penalty(encoder.encode([one]))?.item() ?? 0);
  const squares = [...weight.data].reduce((total, w) => total + w * w, 0);
  expect(penalties.reduce((a, b) => a + b)).toBeCloseTo(0.25 * squares, 3);
  const ids = encoder.encode(SENTENCES.slice(1));
  expect(gradcheck(() => encoder.penalty(ids) ?? tensor(0), [weight]).ok).toBe(true);
});

test("without hints, patterns or clusters, a batch has the CRF package's default features", () => {
  const encoder = new FeatureEncoder(contextWith());
  const { from, to, items } = encoder.encode([...SENTENCES, ...SENTENCES]);
  const found = Array.from({ length: items }, (): string[] => []);
  for (const [i, row] of from.entries()) found[to[i]].push(encoder.weights.names[row]);
  const expected = [...SENTENCES, ...SENTENCES].flatMap(({ tokens }) => defaultFeatures(tokens));
  expect(found.map((names) => names.sort())).toEqual(expected.map((names) => names.sort()));
});

test("an extra column gives a token the values at it and beside it", () => {
  const featuresOf = templatesOf(
    { ...contextWith(), columns: 1 },
    (template) => (value) => (template.startsWith("column") ? template + value : undefined),
  );
  const found: string[] = [];
  featuresOf({ tokens: ["a", "b"], columns: [["N", "V"]] }, (names, t) => t === 0 && found.push(...names));
  expect(found).toEqual(["column1=N", "column1-1=<edge>", "column1+1=V"]);
});

test("a memo computes a word once, and stays bounded", () => {
  const memo = new Memo<object>();
  const first = memo.get("a long word indeed", () => ({}));
  expect(memo.get("a long word indeed", () => ({}))).toBe(first);
  for (let i = 0; i < 20_000; i++) memo.get(String(i), () => ({}));
  expect(memo.get("a long word indeed", () => ({}))).not.toBe(first);
});

test("a tag gets a part of the scores of related tags, and O has none", () => {
  const scoresFrom = (giver: string) => {
    const shared = tagSharer(contextWith({ tagSharing: 0.25 }))(tensor([tags.map((tag) => Number(tag === giver))]));
    return Object.fromEntries(tags.map((tag, i) => [tag, shared.data[i]]));
  };
  expect(scoresFrom("B-PER")).toMatchObject({ O: 0, "B-PER": 2, "S-PER": 0.5, "B-LOC": 0.75, "S-LOC": 0.25 });
  expect(Object.values(scoresFrom("O"))).toEqual([1, 0, 0, 0, 0, 0, 0, 0, 0]);
});

test("a token of unknown tag may have any tag but those of the types that are ruled out", () => {
  const example = { tokens: ["a", "b"], spans: [], unknown: [0], ruledOut: ["ORG"] };
  expect(labelsOf(example, ["O", "S-ORG", "S-PER"])[0]).toEqual([0, 2]);
});
