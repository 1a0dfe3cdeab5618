import { readSafetensors, writeSafetensors } from "@backtag/autograd/internal";
import { Network } from "@backtag/ner";
import { loadTransformer, PieceTokenizer, Transformer, tokenVectors } from "@backtag/transformer";
import { afterEach, expect, test, vi } from "vitest";
import { expectClose } from "../../autograd/test/helpers.js";
import { crossValidate, suggest, Tagger, train } from "../src/index.js";
import { pretrainedSupport } from "../src/model/pretrained.js";
import { readPretrained } from "../src/pretrained/index.js";
import { CORPUS, emissionsOf, encoded, sentence, TINY, trainTiny, UNSEEN, vectorsOf, watch } from "./tiny.js";
import { filesOf, tinyTransformer } from "./tiny-transformer.js";

afterEach(() => vi.restoreAllMocks());

const pretrained = await tinyTransformer("roberta");

test.each(["bert", "distilbert", "roberta", "xlm-roberta"])(
  "a tagger on %s learns, and its one file gives the very same scores",
  async (family) => {
    const tagger = await trainTiny({ pretrained: await tinyTransformer(family), model: "bilstm-crf", epochs: 20 });
    expect(tagger.evaluate(CORPUS).f1).toBeGreaterThan(90);
    const bytes = tagger.save();
    const loaded = Tagger.load(bytes);
    const saved = encoded(bytes);
    bytes.fill(0);
    expect(emissionsOf(loaded, UNSEEN).data).toEqual(emissionsOf(tagger, UNSEEN).data);
    expect(encoded(loaded.save())).toBe(saved);
  },
);

test("the vectors are those of the checkpoint's lower layers, up to rounding to 8 bits, and no more layers are stored", async () => {
  const files = filesOf("bert");
  const lowest = await readPretrained(files, { layers: 1 });
  const tokens = UNSEEN[0].tokens;
  const transformer = await loadTransformer(files.config, files.weights);
  const exact = tokenVectors(transformer, new PieceTokenizer(files.tokenizer, files.tokenizerConfig), [tokens], {
    layers: [1],
  });
  expectClose(exact, lowest.vectorsOf([{ tokens }])[0], 0.1);
  const { tensors, byteTables } = readSafetensors((await trainTiny({ pretrained: lowest })).save());
  expect([...byteTables.keys()].filter((name) => name.includes("blocks.0.")).length).toBeGreaterThan(3);
  expect([...tensors.keys(), ...byteTables.keys()].filter((name) => name.includes("blocks.1."))).toEqual([]);
});

test("a sentence's scores do not depend on its batch, however long it is and whatever its tokens are", async () => {
  const tagger = await trainTiny({ pretrained });
  const inputs = [
    ...UNSEEN,
    { tokens: [] },
    { tokens: ["Ines", "\u200b", "</s>", "Oslo"] },
    { tokens: Array(1500).fill("Porto") },
    ...CORPUS,
  ];
  const alone = inputs.flatMap((one) => [...emissionsOf(tagger, [one]).data]);
  expect(alone).toHaveLength(9 * inputs.flatMap(({ tokens }) => tokens).length);
  expect([...emissionsOf(tagger, inputs).data]).toEqual(alone);
});

test("each sentence is encoded once, over all epochs and folds, and nothing is kept afterwards", async () => {
  const forward = vi.spyOn(Transformer.prototype, "forward");
  const count = () => forward.mock.calls.flatMap(([sequences]) => sequences).length;
  const all = [...CORPUS, ...UNSEEN];
  pretrained.vectorsOf(all);
  const once = count();
  const fractions: number[] = [];
  await trainTiny({ pretrained, epochs: 3, dev: UNSEEN, onEncode: ({ fraction }) => fractions.push(fraction) });
  expect([count(), fractions.at(-1)]).toEqual([2 * once, 1]);
  const { dev, ...options } = TINY;
  await crossValidate(all, { ...options, pretrained, folds: 3 });
  expect(count()).toBe(3 * once);
});

test("it works with vectors, names, lower case, features, suggestions and an added type", async () => {
  const vectors = vectorsOf({ ines: [1, 0], oslo: [0, 1] });
  const names = [{ text: "Quito", type: "LOC" }];
  const first = await trainTiny({ pretrained, vectors, names, model: "pooled", lowerCase: 0.3, epochs: 15 });
  const from = Tagger.load(first.save());
  expect(from.tag("Kofi lives in Oslo").entities.map(({ text, confidence }) => [text, confidence > 0.5])).toEqual([
    ["Kofi", true],
    ["Oslo", true],
  ]);
  expect(suggest(from, ["Omar flew to Quito today.", "Nobody met them in Lima."], { count: 1 })).toHaveLength(1);
  const more = ["[Acme]ORG met [Ines]PER in [Oslo]LOC", "they left [Acme]ORG"].map(sentence);
  const next = await trainTiny({ from, wordSize: 2, epochs: 10 }, [...more, ...CORPUS]);
  expect(Tagger.load(next.save()).tag("they left Acme").entities).toMatchObject([{ type: "ORG", text: "Acme" }]);
});

test("a resumed run gives the same bytes, from a checkpoint that holds no transformer", async () => {
  const options = { pretrained, epochs: 3, dev: UNSEEN };
  const { tagger, checkpoints } = await watch(options);
  const resume = checkpoints[2];
  expect(readSafetensors(resume).byteTables.size).toBe(0);
  expect(encoded((await trainTiny({ ...options, resume })).save())).toBe(encoded(tagger.save()));
  for (const other of [undefined, await tinyTransformer("bert")]) {
    await expect(trainTiny({ ...options, resume, pretrained: other })).rejects.toThrow(
      "another pretrained transformer",
    );
  }
});

test("what cannot work is refused", async () => {
  const [plain, from] = [await trainTiny(), await trainTiny({ pretrained })];
  const refusals: [string, object][] = [
    ["no use for a pretrained transformer", { pretrained, model: "feature-crf" }],
    ["has no transformer, and that cannot be changed", { pretrained, from: plain }],
    ["has the transformer roberta", { pretrained: await tinyTransformer("bert"), from }],
    ["pretrainedLayers needs a pretrained transformer", { pretrainedLayers: 1 }],
    ["must come from readPretrained", { pretrained: "a name, where nothing can find it" }],
  ];
  for (const [message, options] of refusals) await expect(trainTiny(options)).rejects.toThrow(message);
  await expect(tinyTransformer("bert", 99)).rejects.toThrow("so 99 cannot be kept");

  const contents = readSafetensors(from.save());
  contents.byteTables.delete("pretrained.words.weight.codes");
  delete contents.metadata.checksum;
  expect(() => Tagger.load(writeSafetensors(contents))).toThrow('weight "words.weight" is missing');
  const { open } = pretrainedSupport;
  pretrainedSupport.open = undefined;
  expect(() => Tagger.load(from.save())).toThrow('first import "backtag/pretrained"');
  pretrainedSupport.open = open;
});

test("RoBERTa reads punctuation as it stands in running text", async () => {
  const piecesOf = vi.spyOn(PieceTokenizer.prototype, "piecesOf");
  pretrained.vectorsOf([{ tokens: "? Ines 's ( new ) car , $ 5 .".split(" ") }]);
  const read = piecesOf.mock.calls.filter((call) => call.length === 2);
  expect(read.map(([token, afterSpace]) => (afterSpace ? " " : "") + token).join("")).toBe(" ? Ines's (new) car, $5.");
});

test("by default several networks each project the vectors, but an encoder of one's own is trained once", async () => {
  const { model, settings } = await train(CORPUS, { pretrained, epochs: 1 });
  const projections = [...model.namedParameters()].filter(([name]) => name.endsWith("projection.weight"));
  expect(settings.networks).toBeGreaterThan(1);
  expect(projections.map(([, { shape }]) => shape)).toEqual(
    Array(settings.networks).fill([settings.projectionSize, pretrained.size]),
  );
  class Own extends Network {}
  expect((await train(CORPUS, { pretrained, encoder: Own, epochs: 1 })).model.members).toHaveLength(1);
});
