import { type Backend, crossEntropy, grad, gradcheck, Random, reshape, withBackend } from "@backtag/autograd";
import { describe, expect, test } from "vitest";
import { bracketed } from "../../corpus/test/reading.js";
import { type Sentence, spansToTags, Tagger, tagsToSpans } from "../src/index.js";
import type { TaggerModel } from "../src/model/model.js";
import {
  ALL_KINDS,
  BARE,
  CORPUS,
  emissionsOf,
  encoded,
  sentence,
  trainTiny,
  UNSEEN,
  untrained,
  watch,
} from "./tiny.js";

const TAGGING = { training: false, random: new Random(0) };
const lossOf = (model: TaggerModel, sentences: Sentence[], pass = TAGGING) => model.loss(sentences, pass);

/** The loss of a training pass, with the same dropout each time. */
function noisyLoss(model: TaggerModel, sentences: Sentence[]) {
  for (const { encoder } of model.members) encoder.study?.(sentences);
  return () => lossOf(model, sentences, { training: true, random: new Random(7) });
}

/** Weights that start at zero would hide a gradient that is wrong only elsewhere. */
function scramble(tagger: Tagger) {
  const random = new Random(3);
  for (const weight of tagger.model.parameters()) weight.assign(random.uniform(weight.shape, 0.8));
  return tagger;
}

function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>) {
  expect(a.length).toBe(b.length);
  return Array.from(a).reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
}

function enumerate(tagger: Tagger, tokens: string[]) {
  const emissions = emissionsOf(tagger, [{ tokens }]);
  const [{ paths }] = tagger.decoder().crf.enumerate(reshape(emissions, [1, ...emissions.shape]));
  return paths
    .map(({ path, probability }) => ({ spans: tagsToSpans(path.map((tag) => tagger.model.tags[tag])), probability }))
    .sort((a, b) => b.probability - a.probability);
}

describe.each(ALL_KINDS)("%s", (model) => {
  test("fits a small set, and tags the same after saving and loading", async () => {
    const { tagger, history } = await watch({ model, epochs: 25 });
    expect(history[24].loss).toBeLessThan(history[0].loss / 3);
    expect(tagger.tagAll(CORPUS).map(bracketed)).toEqual(CORPUS.map(bracketed));

    const loaded = Tagger.load(tagger.save());
    expect(loaded.tagAll(UNSEEN, { nBest: 3 })).toEqual(tagger.tagAll(UNSEEN, { nBest: 3 }));
    expect(loaded.settings).toEqual({ ...tagger.settings, model });
    expect(encoded(loaded.save())).toBe(encoded(tagger.save()));
  });

  test("passes gradcheck from words to loss, with dropout and a partial label", async () => {
    const batch = ["[a b]X a", "b? [a]X"].map(sentence);
    const tagger = scramble(await untrained({ model, wordSize: 2, charHiddenSize: 1, hiddenSize: 2, l2: 0.1 }, batch));
    const { ok, worst } = gradcheck(noisyLoss(tagger.model, batch), tagger.model.parameters());
    expect(ok, JSON.stringify(worst)).toBe(true);
  });

  test("has the same loss and gradients on every backend", async () => {
    const tagger = scramble(await untrained({ model }));
    const [simd, ...others] = (["simd", "typescript", "plain"] as Backend[]).map((backend) =>
      withBackend(backend, () => {
        const loss = noisyLoss(tagger.model, CORPUS)();
        const gradients = grad(loss, tagger.model.parameters()).flatMap(({ data }) => [...data]);
        return [loss.item(), ...gradients, ...emissionsOf(tagger, UNSEEN).data];
      }),
    );
    for (const other of others) expect(largestDifference(simd, other)).toBeLessThan(1e-3);
  });

  test("gives confidences and n best readings that agree with enumeration", async () => {
    const tagger = scramble(await untrained({ model }));
    const inputs = [["Ines", "left", "New", "York"], ["Zoë"], ["in", "Oslo"]];
    let entitiesChecked = 0;
    for (const { tokens, spans, nBest = [] } of tagger.tagAll(inputs, { nBest: 5 })) {
      const all = enumerate(tagger, tokens);
      expect(spans).toEqual(all[0].spans);
      expect(tagger.tag(tokens).spans).toEqual(spans);
      expect(nBest).toHaveLength(Math.min(5, all.length));
      nBest.forEach(({ entities, probability }, rank) => {
        expect(probability).toBeCloseTo(all[rank].probability, 4);
        expect(entities).toHaveLength(all[rank].spans.length);
        all[rank].spans.forEach(({ type, start, end }, i) => {
          const having = all.filter((path) =>
            path.spans.some((s) => s.type === type && s.start === start && s.end === end),
          );
          const chance = having.reduce((total, path) => total + path.probability, 0);
          expect(entities[i]).toMatchObject({ type, text: tokens.slice(start, end).join(" ") });
          expect(entities[i].confidence).toBeCloseTo(chance, 4);
          entitiesChecked++;
        });
      });
    }
    expect(entitiesChecked).toBeGreaterThan(5);
  });

  test("takes sentences of one token or none, alone and in a batch", async () => {
    const empty = { tokens: [], spans: [] };
    const tagger = scramble(await trainTiny({ model, epochs: 1, dev: [empty, ...UNSEEN] }, [empty, ...CORPUS]));
    expect(tagger.tagAll([])).toEqual([]);
    expect(tagger.tag("")).toMatchObject({ tokens: [], entities: [] });
    expect(tagger.tag([], { nBest: 2 }).nBest).toEqual([{ entities: [], probability: 1 }]);

    const inputs = [[], ["Lima"], CORPUS[3].tokens, []];
    tagger.tagAll(inputs, { nBest: 2 }).forEach(({ spans, nBest = [] }, i) => {
      const alone = tagger.tag(inputs[i], { nBest: 2 });
      expect(spans).toEqual(alone.spans);
      expect(nBest[0].probability).toBeCloseTo(alone.nBest?.[0].probability as number, 4);
    });
    expect(lossOf(tagger.model, [empty, CORPUS[8]]).item()).toBeCloseTo(lossOf(tagger.model, [CORPUS[8]]).item(), 4);
    expect(lossOf(tagger.model, [CORPUS[8]]).item()).toBeGreaterThan(0);
  });

  test("takes any string as a word or a type", async () => {
    const awkward = ["[__proto__]constructor 10 2", "toString [constructor]__proto__", "2 [7]10 [valueOf]2"].map(
      sentence,
    );
    const tagger = await trainTiny({ model, epochs: 30, ...BARE }, awkward);
    for (const one of [tagger, Tagger.load(tagger.save())]) {
      expect(one.types.toSorted()).toEqual(["10", "2", "__proto__", "constructor"]);
      expect(one.tagAll(awkward).map(bracketed)).toEqual(awkward.map(bracketed));
    }
  });
});

test("bilstm-softmax is cross-entropy, in value and in gradient, and its transitions stay at zero", async () => {
  const { model } = await trainTiny({ model: "bilstm-softmax", trainWithRules: false, ...BARE });
  const gold = CORPUS.flatMap(({ spans, tokens }) => spansToTags(spans, tokens.length, "bioes"));
  const targets = gold.map((tag) => model.tags.indexOf(tag));
  const [{ encoder }] = model.members;
  const losses = [
    lossOf(model, CORPUS),
    crossEntropy(encoder.forward(encoder.encode?.(CORPUS), TAGGING), targets, { reduction: "sum" }),
  ];
  const [ours, plain] = losses.map((loss) => grad(loss, model.parameters()).flatMap(({ data }) => [...data]));
  expect(losses[0].item()).toBeCloseTo(losses[1].item(), 3);
  expect(largestDifference(ours, plain)).toBeLessThan(1e-4);
  const { transitions, start, end } = model.members[0].crf;
  expect([transitions, start, end].every(({ data }) => data.every((score) => score === 0))).toBe(true);
});

test("lstm-crf reads only to the left, and bilstm-crf both ways", async () => {
  // The second word is the same, because a token's bigram includes it.
  const pair = ["Ines left Porto", "Ines left today"].map(sentence);
  const changeAtFirstToken = async (model: "lstm-crf" | "bilstm-crf") => {
    const rows = emissionsOf(await untrained({ model }), pair).toArray<number[][]>();
    return largestDifference(rows[0], rows[3]);
  };
  expect(await changeAtFirstToken("lstm-crf")).toBeLessThan(1e-6);
  expect(await changeAtFirstToken("bilstm-crf")).toBeGreaterThan(1e-4);
});

describe("partial labels", () => {
  test("the probability of a partial labelling is the sum over the ways to complete it", async () => {
    const { model } = scramble(await untrained({ model: "bilstm-crf", trainWithRules: true, ...BARE }));
    const chance = (text: string) => Math.exp(-lossOf(model, [sentence(text)]).item());
    const ways = ["[Ines]PER Vale left", "[Ines Vale]PER left", "[Ines]PER [Vale]PER left", "[Ines]PER [Vale]LOC left"];
    const total = ways.reduce((sum, way) => sum + chance(way), 0);
    expect(chance("[Ines]PER Vale? left") / total).toBeCloseTo(1, 4);
    expect(chance("Ines? Vale? left?")).toBeCloseTo(1, 4);
  });

  test("a name whose tag is mostly unknown is not learned as O", async () => {
    const tagsIt = async (text: string) => {
      const sentences = [...CORPUS, ...Array.from({ length: 8 }, () => sentence(text))];
      return bracketed((await trainTiny({ model: "feature-crf", epochs: 15 }, sentences)).tag("they flew to Lima"));
    };
    expect(await tagsIt("they flew to Lima?")).toBe("they flew to [Lima]LOC");
    expect(await tagsIt("they flew to Lima")).toBe("they flew to Lima");
  });

  test("a guess on a token of unknown tag is neither right nor wrong", async () => {
    const tagger = await trainTiny({ model: "feature-crf", epochs: 15 });
    expect(tagger.evaluate([sentence("[Ines]PER left Porto?")])).toMatchObject({ predicted: 1, correct: 1 });
    expect(tagger.evaluate([sentence("[Ines]PER left Porto")])).toMatchObject({ predicted: 2, correct: 1 });
  });
});

test.each(["bilstm-crf", "feature-crf"] as const)("%s learns what only an extra column tells", async (model) => {
  const sentences = ["[it]X it it", "it [it]X it", "it it [it]X", "it it it"].map(sentence).map((one) => ({
    ...one,
    columns: [one.tokens.map((_, t) => (one.spans[0]?.start === t ? "NOUN" : "VERB"))],
  }));
  const tagger = Tagger.load((await trainTiny({ model, epochs: 40, ...BARE }, sentences)).save());
  expect(tagger.tagAll(sentences).map(bracketed)).toEqual(sentences.map(bracketed));
  await expect(trainTiny({ model }, [...sentences, CORPUS[0]])).rejects.toThrow(/sentence 4 .* 1 extra column/);
});

test("gives back every token of a long sentence, in order and in its own spelling", async () => {
  const tagger = await trainTiny({ model: "pooled", epochs: 15 });
  const long = sentence(Array(2000).fill("[Tomas Berg]PER lives in [Oslo]LOC").join(" "));
  const odd = ["ÖL", "1984", "😀", "x".repeat(5000)];
  const [before, tagged, after] = tagger.tagAll([odd, long, CORPUS[0]]);
  expect(before.tokens).toEqual(odd);
  expect(tagged.text).toBe(long.tokens.join(" "));
  expect(tagged.entities.at(-1)).toMatchObject({ text: "Oslo", end: tagged.text.length });
  expect(tagged.entities.every(({ confidence }) => confidence > 0 && confidence <= 1 + 1e-6)).toBe(true);
  expect(after.spans).toEqual(CORPUS[0].spans);
  expect(tagger.evaluate([long]).gold).toBe(4000);
});

test("a feature model lists a name among the strongest features of its tag, and only legal moves", async () => {
  const { features, transitions } = (await trainTiny({ model: "feature-crf", epochs: 15 })).strongest(20);
  expect(features.some(({ tag, feature }) => tag === "S-LOC" && /lima|oslo|porto/i.test(feature))).toBe(true);
  expect(transitions).toHaveLength(20);
  expect(transitions.filter(({ from, to }) => /^[BI]-/.test(from) !== /^[IE]-/.test(to))).toEqual([]);
});
