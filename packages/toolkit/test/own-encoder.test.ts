import {
  add,
  Conv1d,
  concat,
  dropout,
  Embedding,
  Linear,
  Module,
  manualSeed,
  Random,
  reshape,
  slice,
  softmax,
  type Tensor,
  tanh,
  tensor,
  withBackend,
  withoutArena,
  zeros,
} from "@backtag/autograd";
import { currentBackend } from "@backtag/autograd/internal";
import { Network } from "@backtag/ner";
import { describe, expect, test, vi } from "vitest";
import { expectClose } from "../../autograd/test/helpers.js";
import { bracketed } from "../../corpus/test/reading.js";
import { type EncoderContext, type Pass, type Sentence, Tagger, type Tokens } from "../src/index.js";
import { CORPUS, emissionsOf, encoded, sentence, trainTiny, UNSEEN, vectorsOf, watch } from "./tiny.js";

class Conv extends Module {
  static vocabularies = (sentences: readonly Sentence[]) => ({ words: sentences.flatMap(({ tokens }) => tokens) });
  readonly words: string[];
  readonly word: Embedding;
  readonly conv: Conv1d;

  constructor({ tags, vocabularies }: EncoderContext) {
    super();
    this.words = vocabularies.words;
    this.word = this.register("word", new Embedding({ numEmbeddings: this.words.length + 1, embeddingDim: 6 }));
    this.conv = this.register(
      "conv",
      new Conv1d({ inChannels: 6, outChannels: tags.length, kernelSize: 3, padding: 1 }),
    );
  }

  forward(sentences: readonly Tokens[], { training }: Pass): Tensor {
    const lengths = sentences.map(({ tokens }) => tokens.length);
    const ids = sentences.map(({ tokens }) =>
      Array.from({ length: Math.max(...lengths) }, (_, t) => this.words.indexOf(tokens[t]) + 1),
    );
    return this.conv.forward(dropout(this.word.forward(ids), 0.1, { training }), lengths);
  }
}

const saved = async (options: Parameters<typeof trainTiny>[0]) => encoded((await trainTiny(options)).save());

describe.each([undefined, "pooled", "bilstm-softmax"] as const)("in the model %s", (model) => {
  const options = { encoder: Conv, model };

  test("it learns, and tags the same after loading", async () => {
    const tagger = await trainTiny({ ...options, epochs: 20, dev: CORPUS });
    expect(tagger.tagAll(CORPUS).map(bracketed)).toEqual(CORPUS.map(bracketed));
    expect(tagger.strongest(1).features.length > 0).toBe(model === "pooled");
    const loaded = Tagger.load(tagger.save(), { encoder: Conv });
    expect(loaded.tagAll(UNSEEN, { nBest: 2 })).toEqual(tagger.tagAll(UNSEEN, { nBest: 2 }));
    expect(encoded(loaded.save())).toBe(encoded(tagger.save()));
  });

  test("a resumed run gives the bytes of an unbroken one", async () => {
    const { tagger, checkpoints } = await watch({ ...options, epochs: 3, dev: UNSEEN });
    for (const resume of checkpoints) {
      expect(await saved({ ...options, epochs: 3, dev: UNSEEN, resume })).toBe(encoded(tagger.save()));
    }
    await expect(trainTiny({ model, dev: UNSEEN, resume: checkpoints[1] })).rejects.toThrow("encoder: Conv");
  });
});

test("the built-in network has no privilege: given as an own encoder, it gets the same weights", async () => {
  const weightsOf = async (encoder?: typeof Network) =>
    (await trainTiny({ model: "pooled", entitySwap: 0.3, encoder })).model.parameters().map(({ data }) => [...data]);
  expect(await weightsOf(Network)).toEqual(await weightsOf());
});

test("the seed alone decides its weights, and the default stream is left where it was", async () => {
  const first = await saved({ encoder: Conv });
  manualSeed(5);
  expect(await saved({ encoder: Conv })).toBe(first);
  const drawn = new Linear({ inFeatures: 1, outFeatures: 1 }).weight.item();
  expect(drawn).toBe(new Random(5).uniform([], 1).item());
  expect(await saved({ encoder: Conv, seed: 2 })).not.toBe(first);
});

test("tagging gives it small batches without empty sentences, and keeps the order", async () => {
  const batches: number[][] = [];
  class Watched extends Conv {
    override forward(sentences: readonly Tokens[], pass: Pass) {
      batches.push(sentences.map(({ tokens }) => tokens.length));
      return super.forward(sentences, pass);
    }
  }
  const tagger = await trainTiny({ encoder: Watched });
  const inputs = [...CORPUS, { tokens: [] }, { tokens: Array(6000).fill("Oslo") }, ...UNSEEN];
  batches.length = 0;
  const together = emissionsOf(tagger, inputs).data;
  expect(batches.flat()).not.toContain(0);
  expect(batches.filter((lengths) => lengths.length > 4 || (lengths.length > 1 && lengths.includes(6000)))).toEqual([]);
  const alone = inputs.flatMap((one) => [...emissionsOf(tagger, [one]).data]);
  expect(together).toHaveLength(alone.length);
  expect(alone.findIndex((value, i) => !(Math.abs(value - together[i]) < 1e-5))).toBe(-1);
  expect(tagger.tag("").entities).toEqual([]);
});

test("it may keep tensors that it makes outside the arena, and draw numbers that it does not register", async () => {
  class Keeping extends Conv {
    readonly offset = new Linear({ inFeatures: 1, outFeatures: 9 }).bias.detach();
    kept?: Tensor;
    override forward(sentences: readonly Tokens[], pass: Pass) {
      this.kept ??= withoutArena(() => tanh(this.offset));
      expect(this.kept.data).toEqual(tanh(this.offset).data);
      return add(super.forward(sentences, pass), this.kept);
    }
  }
  const { tagger } = await watch({ encoder: Keeping, dev: UNSEEN });
  const offsets = [tagger, Tagger.load(tagger.save(), { encoder: Keeping })].map(
    ({ model }) => (model.members[0].encoder as Keeping).offset.data,
  );
  expect(offsets[1]).toEqual(offsets[0]);
  expect(offsets[0]).not.toContain(0);
});

test("going on from its model keeps what it knew, and adds words and types", async () => {
  const from = await trainTiny({ encoder: Conv, epochs: 10 });
  const more = [sentence("[Acme]ORG hired [Ines]PER")];
  const grown = await trainTiny({ from, lr: 0, embeddingLr: 0, epochs: 1 }, more);
  const oldTags = (tagger: Tagger) => slice(emissionsOf(tagger, CORPUS), 1, 0, 9);
  expectClose(oldTags(grown), oldTags(from), 1e-6);
  expect(bracketed((await trainTiny({ from, epochs: 30 }, more)).tag(more[0]))).toBe(bracketed(more[0]));
  await expect(trainTiny({ from, encoder: Network })).rejects.toThrow("has another encoder");
});

describe("token vectors", () => {
  class OnVectors extends Module {
    readonly output: Linear;
    constructor({ tags, tokenVectorSize }: EncoderContext) {
      super();
      this.output = this.register("output", new Linear({ inFeatures: tokenVectorSize, outFeatures: tags.length }));
    }
    forward(sentences: readonly Tokens[]) {
      return this.output.forward(tensor(sentences.flatMap(({ tokenVectors = [] }) => tokenVectors)));
    }
  }
  const vectorsAt = (name: number) => [0, 1, 2].map((t) => (t === name ? [1, 0] : [0, 1]));
  const sentences = [0, 1, 2].map((t) => ({
    tokens: ["it", "it", "it"],
    spans: [{ type: "X", start: t, end: t + 1 }],
    tokenVectors: vectorsAt(t),
  }));

  test("reach the encoder in training, on the dev set and in tagging raw text", async () => {
    const trained = await trainTiny({ encoder: OnVectors, epochs: 40, dev: sentences }, sentences);
    const tagger = Tagger.load(trained.save(), { encoder: OnVectors });
    expect(tagger.evaluate(sentences).f1).toBe(100);
    const { entities } = tagger.tag({ ...tagger.tokenize("a  bb c"), tokenVectors: vectorsAt(1) });
    expect(entities).toMatchObject([{ text: "bb", start: 3, end: 5 }]);
    expect(() => tagger.tag("a b c")).toThrow("needs tokenVectors: 2 finite numbers for each of its 3 tokens");
  });

  test.each([
    [[[1, 0]]],
    [[[1], [1], [1]]],
    [
      [
        [1, 0],
        [0, 1],
        [Number.NaN, 0],
      ],
    ],
    [undefined],
  ])("%j is refused with its sentence", async (tokenVectors) => {
    const faulty = [...sentences, { ...sentences[0], tokenVectors }];
    await expect(trainTiny({ encoder: OnVectors }, faulty)).rejects.toThrow(
      "sentence 3 of the training set needs tokenVectors",
    );
    await expect(trainTiny({ encoder: OnVectors, dev: faulty }, sentences)).rejects.toThrow(
      "sentence 3 of the dev set",
    );
  });

  test("other ones do not fit a checkpoint", async () => {
    const { checkpoints } = await watch({ encoder: OnVectors }, sentences);
    const others = sentences.map((one) => ({ ...one, tokenVectors: vectorsAt(0) }));
    await expect(trainTiny({ encoder: OnVectors, resume: checkpoints[1] }, others)).rejects.toThrow(
      "another training set",
    );
  });
});

describe("misuse", () => {
  const returning = (make: (emissions: Tensor) => unknown) =>
    class Faulty extends Conv {
      override forward(sentences: readonly Tokens[], pass: Pass) {
        return make(super.forward(sentences, pass)) as Tensor;
      }
    };
  const listing = (lists: unknown) => Object.assign(class extends Conv {}, { vocabularies: () => lists });

  test.each([
    ['did you mean "encoder"?', () => ({ encodr: Conv })],
    ['did you mean "hiddenSize"?', () => ({ hidden_size: 3 })],
    ['"storeParts"', () => ({ storeParts: () => {} })],
    ["is given as bytes", () => ({ resume: "a path" })],
    ["has no network", () => ({ encoder: Conv, model: "memm" })],
    ["not an instance", () => ({ encoder: new Linear({ inFeatures: 1, outFeatures: 1 }) })],
    ["without loadVectors", () => ({ encoder: Conv, vectors: vectorsOf({ a: [1] }) })],
    ["Faulty.forward must return [batch, time, tags]", () => ({ encoder: returning((x) => slice(x, 2, 1)) })],
    ["or [tokens, tags], not [", () => ({ encoder: returning((x) => reshape(x, [-1])) })],
    ["not undefined", () => ({ encoder: returning(() => undefined) })],
    ["lists of strings", () => ({ encoder: listing({ words: [1] }) })],
    ["lists of strings", () => ({ encoder: listing(["a", "b"]) })],
    ['"features" is taken', () => ({ encoder: listing({ features: [] }) })],
  ])("is refused: %s", (message, options) => expect(trainTiny(options() as never)).rejects.toThrow(message));

  test("a model opens only with an encoder if it was trained with one", async () => {
    const [own, builtIn] = [(await trainTiny({ encoder: Conv })).save(), (await trainTiny()).save()];
    expect(() => Tagger.load(own)).toThrow("give { encoder: Conv } to Tagger.load");
    expect(() => Tagger.load(builtIn, { encoder: Conv })).toThrow("takes none");
    expect(() => Tagger.load(own, { encoder: class Other extends Conv {} })).toThrow('static name = "Conv"');
    class Minified extends Conv {
      static name = "Conv";
    }
    expect(Tagger.load(own, { encoder: Minified }).types).toEqual(["LOC", "PER"]);
  });

  test.each([
    ["no gradient reached word.weight, conv.weight", (x) => zeros(x.shape)],
    ["no softmax", (x) => softmax(x)],
    ["slice off any start marker", (x) => concat([slice(x, 1, 0, 1), x], 1)],
  ])("emissions are refused: %s", (message, change) =>
    expect(trainTiny({ encoder: returning(change) })).rejects.toThrow(message),
  );

  test("dropout in tagging is refused", async () => {
    const tagger = await trainTiny({ encoder: returning((x) => dropout(x, 0.5)) });
    expect(() => tagger.tag("Ines left")).toThrow("while it tags");
  });
});

test("withBackend around train holds for the whole run, and no longer", async () => {
  const backends = new Set<string>();
  await withBackend("plain", () => trainTiny({ onStep: () => backends.add(currentBackend()) }));
  expect([...backends, currentBackend()]).toEqual(["plain", "simd"]);
});

test("an exception while the gradients are clipped is passed on, and not called divergence", async () => {
  const hypot = vi.spyOn(Math, "hypot").mockImplementation(() => {
    throw new RangeError("out of memory");
  });
  await expect(trainTiny()).rejects.toThrow("out of memory");
  hypot.mockRestore();
});
