// The tagger's rounded products against exact ones.
import { mul, withArena, withBackend } from "@backtag/autograd";
import { expect, test } from "vitest";
import { expectClose } from "../../autograd/test/helpers.js";
import { Tagger } from "../src/index.js";
import { CORPUS, emissionsOf, trainTiny, UNSEEN } from "./tiny.js";

/** Wide enough that its products are rounded. */
const WIDE = { wordSize: 24, hiddenSize: 24, lr: 0.01 };

test("rounded products give the plain scores, and a sentence alone gets the very same", async () => {
  const tagger = await trainTiny({ ...WIDE, epochs: 5 });
  const sentences = [...CORPUS, ...UNSEEN];
  const plain = withBackend("plain", () => emissionsOf(tagger, sentences));
  expectClose(emissionsOf(tagger, sentences), plain, 1e-3);
  const fresh = Tagger.load(tagger.save());
  expect(sentences.map((one) => fresh.tag(one))).toEqual(tagger.tagAll(sentences));
});

test("a tagger that is first used inside an arena still works after it", async () => {
  const tagger = await trainTiny();
  expect(withArena(() => tagger.tagAll(UNSEEN))).toEqual(tagger.tagAll(UNSEEN));
});

test("a tagger follows a change to any weight", async () => {
  const tagger = await trainTiny({ ...WIDE, model: "lample", epochs: 1 });
  for (const weight of tagger.model.members[0].encoder.parameters()) {
    const before = emissionsOf(tagger, CORPUS).data;
    weight.assign(mul(weight.detach(), 2));
    const after = emissionsOf(tagger, CORPUS).data;
    expect(after).toEqual(emissionsOf(Tagger.load(tagger.save()), CORPUS).data);
    expect(after).not.toEqual(before);
  }
});

test("a tagger that is kept while its model trains follows its weights", async () => {
  let early: Tagger | undefined;
  const pairs: unknown[][] = [];
  const onEpoch = (_: unknown, now: Tagger) => {
    early ??= now;
    pairs.push([early.tagAll(CORPUS), Tagger.load(now.save()).tagAll(CORPUS)]);
  };
  await trainTiny({ ...WIDE, epochs: 3, onEpoch });
  for (const [kept, loaded] of pairs) expect(kept).toEqual(loaded);
  expect(pairs[2][0]).not.toEqual(pairs[0][0]);
});

test("an epoch with rounded products ends near one with exact products", async () => {
  const run = () => trainTiny({ ...WIDE, epochs: 1, optimizer: "sgd", batchSize: 12 });
  const [rounded, exact] = [await run(), await withBackend("typescript", run)].map(({ model }) => model.parameters());
  for (const [i, weight] of rounded.entries()) expectClose(weight, exact[i], 1e-4);
});
