import { Random } from "@backtag/autograd";
import { BRANCHES } from "@backtag/ner";
import { describe, expect, test } from "vitest";
import { type StepReport, Tagger, train } from "../src/index.js";
import { clusterPaths } from "../src/training/clusters.js";
import { CORPUS, encoded, sentence, startOf, trainTiny, vectorsOf, watch } from "./tiny.js";

const people = (count: number) =>
  Array.from({ length: count }, (_, i) =>
    sentence(`[N${i.toString(26).replace(/\d/g, (d) => "qrstuvwxyz"[+d])}]PER left`),
  );

describe("holding out", () => {
  test.each([
    [799, 0, [expect.stringContaining("tuning is skipped")]],
    [800, 80, []],
  ])("of %i entities, %i are held out", async (count, held, warnings) => {
    const start = await startOf({ dev: undefined }, people(count));
    expect([start.train.length, start.dev.length, start.warnings]).toEqual([count - held, held, warnings]);
  });

  test("a dev set that was asked for is used however small, with a warning", async () => {
    const { dev, warnings } = await startOf({ dev: people(3) });
    expect([dev.length, warnings]).toEqual([3, [expect.stringContaining("has 3 entities")]]);
    expect((await startOf({ dev: "none" })).warnings).toEqual([]);
  });

  test("held-out sentences teach the final model, unless finalEpochs is 0", async () => {
    const options = { dev: undefined, devShare: 0.25, epochs: 4 };
    const steps: StepReport[] = [];
    const wordsOf = ({ description }: Tagger) => description.vocabularies.word.length;
    const { tagger, history } = await watch({ ...options, onStep: (step) => steps.push(step) }, people(20));
    expect(wordsOf(tagger)).toBe(21);
    expect(wordsOf(await trainTiny({ ...options, finalEpochs: 0 }, people(20)))).toBe(16);
    expect(history).toHaveLength(4);
    expect(steps.at(-1)).toMatchObject({ isFinal: true, fraction: 1, epoch: 4 });
    expect(tagger.settings).toMatchObject({ epochs: 4, devShare: 0.25 });
  });
});

describe("patterns of shapes and rare features", () => {
  const sentences = ["we flew to [Oslo]LOC", "we wrote to them"].map(sentence);

  test.each([
    [false, false, []],
    [true, false, ["pattern1=x|Xx|<edge>", "pattern4=to|Xx"]],
    [false, true, ["word=them"]],
  ])("shapePatterns %s and rareFeatures %s add %j", async (shapePatterns, rareFeatures, added) => {
    const { features } = (await trainTiny({ shapePatterns, rareFeatures, epochs: 1 }, sentences)).description
      .vocabularies;
    const telling = ["pattern1=x|Xx|<edge>", "pattern4=to|Xx", "word=them"];
    expect(telling.filter((name) => features.includes(name))).toEqual(added);
  });

  test("are the default only for a small corpus of words without vectors", async () => {
    const runs = [startOf({}, people(799)), startOf({}, people(800)), startOf({ vectors: vectorsOf({ left: [1] }) })];
    const chosen = (await Promise.all(runs)).map(({ settings }) => [
      settings.shapePatterns,
      settings.rareFeatures,
      settings.mix,
    ]);
    expect(chosen).toEqual([
      [true, true, 0.5],
      [false, false, 0.75],
      [false, false, 0.75],
    ]);
  });
});

test("a small corpus with a list of names keeps the network's larger share", async () => {
  const { settings } = await startOf({ names: [{ text: "Porto", type: "LOC" }] });
  expect(settings).toMatchObject({ shapePatterns: true, mix: 0.75 });
});

describe("clusters of vectors", () => {
  test("words of one direction have one path, and words of another begin otherwise", () => {
    const random = new Random(1);
    const directions = random.shuffle(Array.from({ length: 320 }, (_, i) => i % 4));
    const rows = directions.map((one, i) => [
      `w${i}`,
      [0, 1, 2, 3].map((at) => Number(at === one) * (1 + random.next())),
    ]);
    const paths =
      clusterPaths(vectorsOf(Object.fromEntries(rows))).match(new RegExp(`.{${BRANCHES.length}}`, "g")) ?? [];
    expect(paths).toHaveLength(320);
    expect(new Set(paths.map((path, i) => `${directions[i]} ${path}`)).size).toBe(4);
    expect(new Set(paths.map((path) => path[0])).size).toBe(4);
  });

  test("the features alone tell the type of a word that training never saw, after saving too", async () => {
    const rows = { ines: [1, 0], kofi: [1, 0], zzz: [1, 0], oslo: [0, 1], lima: [0, 1], qqq: [0, 1] };
    const sentences = ["[Ines]PER", "[Kofi]PER", "[Oslo]LOC", "[Lima]LOC"].map(sentence);
    const saved = (await trainTiny({ vectors: vectorsOf(rows), mix: 0, epochs: 10 }, sentences)).save();
    expect(
      Tagger.load(saved)
        .tagAll(["Zzz", "Qqq"])
        .map(({ spans }) => spans[0].type),
    ).toEqual(["PER", "LOC"]);
  });
});

describe("adding a type with a file that labels only it", async () => {
  const from = await trainTiny({ epochs: 25 });
  const file = [
    "Ines left [Acme]ORG",
    "Kofi met [Initech]ORG in Oslo",
    "they flew to Lima",
    "[Acme]ORG lives in Porto",
  ].map(sentence);
  const found = (tagger: Tagger) => tagger.tag("Kofi met Acme in Oslo").entities.map(({ type }) => type);

  test("keeps the old types by default, and a resumed run is the same", async () => {
    const { tagger, checkpoints } = await watch({ from, epochs: 40 }, file);
    expect(found(tagger)).toEqual(["PER", "ORG", "LOC"]);
    const resume = checkpoints[20];
    expect(encoded((await train(file, { from, partial: true, dev: "none", resume })).save())).toBe(
      encoded(tagger.save()),
    );
    await expect(train(file, { from, partial: false, dev: "none", resume })).rejects.toThrow("another training set");
  });

  test("forgets them if every O is to be taken at its word", async () => {
    expect((await startOf({ from }, file)).startingF1).toBe(0);
    expect(found(await trainTiny({ from, partial: false, epochs: 40 }, file))).toEqual(["ORG"]);
    expect(await startOf({ from })).toMatchObject({ warnings: [], startingF1: from.evaluate(CORPUS).f1 });
  });
});
