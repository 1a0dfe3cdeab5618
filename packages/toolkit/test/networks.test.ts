// Several networks in one model, and weight decay.
import { add, mul } from "@backtag/autograd";
import { scoreSentences } from "@backtag/ner";
import { expect, test } from "vitest";
import { expectClose } from "../../autograd/test/helpers.js";
import { Tagger } from "../src/index.js";
import { CORPUS, emissionsOf, encoded, sentence, trainTiny, UNSEEN, watch } from "./tiny.js";

test.each([
  ["bilstm-crf", [1 / 3, 1 / 3, 1 / 3]],
  ["pooled", [0.2, 0.2, 0.2, 0.4]],
] as const)("three networks of a %s model differ, and share the networks' weight equally", async (model, weights) => {
  const tagger = await trainTiny({ model, networks: 3, mix: 0.6 });
  const { scores } = scoreSentences(tagger.model, UNSEEN, 4);
  expect(new Set(scores.map(({ data }) => data.join())).size).toBe(weights.length);
  const mixed = weights.map((weight, i) => mul(scores[i], weight)).reduce((a, b) => add(a, b));
  expectClose(Tagger.load(tagger.save()).decoder().emissions(UNSEEN), mixed.toArray(), 1e-5);
});

test("a run with two networks resumes to the same model, and can go on to a new type", async () => {
  const options = { networks: 2, epochs: 3, weightDecay: 0.3 };
  const { tagger, checkpoints } = await watch(options);
  const resumed = await trainTiny({ ...options, resume: checkpoints[1] });
  expect(encoded(resumed.save())).toBe(encoded(tagger.save()));
  const extended = await trainTiny({ ...options, from: tagger }, [...CORPUS, sentence("[Acme]ORG left")]);
  expect(extended.types).toContain("ORG");
  expect(emissionsOf(extended, UNSEEN).size).toBeGreaterThan(emissionsOf(tagger, UNSEEN).size);
});

test.each(["adam", "sgd"] as const)(
  "with %s, weight decay shrinks the LSTM and not the embeddings",
  async (optimizer) => {
    const weightsWith = async (weightDecay: number) => {
      const oneStep = { epochs: 1, batchSize: 100, averaging: 0 };
      return (await trainTiny({ ...oneStep, optimizer, weightDecay })).model.namedParameters();
    };
    const [plain, decayed] = [await weightsWith(0), await weightsWith(5)];
    const norm = (weights: typeof plain, name: string) => Math.hypot(...(weights.get(name)?.data ?? []));
    const [lstm, words] = ["network.lstm.weight_hh_l0", "network.word.weight"];
    expect(norm(decayed, lstm)).toBeLessThan(0.9 * norm(plain, lstm));
    expect(norm(decayed, words)).toBe(norm(plain, words));
  },
);
