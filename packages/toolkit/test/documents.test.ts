// Text of several sentences, and typography, through the tagger and the trainer.
import { readSafetensors } from "@backtag/autograd/internal";
import { beforeAll, expect, test } from "vitest";
import { parseCorpus, type Sentence, Tagger } from "../src/index.js";
import { CORPUS, emissionsOf, encoded, idleWorker, sentence, trainTiny, watch, withMetadata } from "./tiny.js";

const STOPPED = CORPUS.map((one) => ({ ...one, tokens: [...one.tokens, "."] }));
let tagger: Tagger;
beforeAll(async () => {
  tagger = await trainTiny({ epochs: 15 }, [
    ...STOPPED,
    ...["[Ines]PER 's dog left .", "[Zoë]PER wakes ."].map(sentence),
  ]);
});
const found = (text: string) =>
  tagger.tag(text).entities.map(({ text, type, confidence }) => [text, type, confidence.toFixed(4)]);

test("a text's entities are those of its sentences, at their places in the text", () => {
  const sentences = ["Ines left Porto.", "Tomas Berg lives in\nOslo.", "Kofi met Ines."];
  const text = sentences.join(" ");
  expect(found(text)).toEqual(sentences.flatMap(found));
  const { entities, spans, tokens } = tagger.tag(text);
  expect(entities.map(({ start, end }) => text.slice(start, end))).toEqual([
    "Ines",
    "Porto",
    "Tomas Berg",
    "Oslo",
    "Kofi",
    "Ines",
  ]);
  expect(spans.map(({ start, end }) => tokens.slice(start, end).join(" "))).toEqual(entities.map(({ text }) => text));
  expect(tagger.evaluate([tagger.tag(text)])).toMatchObject({ gold: 6, f1: 100 });
});

test("no entity crosses a blank line, but a list of tokens is one sentence", () => {
  expect(found("Tomas Berg")).toHaveLength(1);
  expect(found("Tomas\n\nBerg\n\nOslo")).toEqual(["Tomas", "Berg", "Oslo"].flatMap(found));
  expect(tagger.tag(tagger.tokenize("Tomas\n\nBerg")).spans).toEqual(tagger.tag("Tomas Berg").spans);
});

test("the readings of a text are the likeliest ways to combine those of its sentences", () => {
  const sentences = ["Ines left.", "Rain fell in Quito.", "Zed wakes."];
  const [a, b, c] = sentences.map((text) => tagger.tag(text, { nBest: 12 }).nBest ?? []);
  const all = a.flatMap((x) => b.flatMap((y) => c.map((z) => [x, y, z])));
  const expected = all
    .map(
      (parts) =>
        [
          parts.reduce((p, { probability }) => p * probability, 1),
          parts.flatMap(({ entities }) => entities.map(({ text }) => text)),
        ] as const,
    )
    .sort((x, y) => y[0] - x[0]);
  const { nBest = [] } = tagger.tag(sentences.join(" "), { nBest: 12 });
  expect(nBest.map(({ probability, entities }) => [probability, entities.map(({ text }) => text)])).toEqual(
    expected.slice(0, 12).map(([probability, texts]) => [expect.closeTo(probability, 6), texts]),
  );
});

test("too many readings, and too long a string, are refused", () => {
  expect(() => tagger.tag("a ".repeat(49_000), { nBest: 1000 })).toThrow("at most 40 readings");
  expect(() => tagger.tag("a".repeat(5_000_001))).toThrow("5 million characters");
});

test("typography changes no entity or confidence, and the text stays the user's own", () => {
  const plain = found("Ines's dog met Zoë in Oslo.");
  const typeset = found("Ines’s dog met Zoe\u0308 in \u200EＯｓｌｏ\u200E.");
  expect(typeset.map(([text]) => text)).toEqual(["Ines", "Zoe\u0308", "Ｏｓｌｏ"]);
  expect(typeset.map(([, ...rest]) => rest)).toEqual(plain.map(([, ...rest]) => rest));
});

test("a corpus gives the same model however it is typeset", async () => {
  const withQuotes = (text: string) => trainTiny({}, [...CORPUS, sentence(text)]);
  const [plain, typeset] = [await withQuotes(`" [Ines]PER 's - "`), await withQuotes("“ [Ｉnes]PER ’s — ”")];
  expect(encoded(typeset.save())).toBe(encoded(plain.save()));
});

test.each(["pooled", "feature-crf"] as const)(
  "a stored %s model goes on seeing the words that it learned as they were typeset",
  async (model) => {
    const trained = await trainTiny({ model }, [...CORPUS, ...Array(3).fill(sentence("[Ines]PER § left"))]);
    const { metadata } = readSafetensors(trained.save());
    const vocabularies = metadata.vocabularies.replaceAll("§", "，");
    const stored = Tagger.load(withMetadata(trained.save(), { vocabularies }));
    expect(emissionsOf(stored, [{ tokens: ["Ines", "，"] }]).data).toEqual(
      emissionsOf(trained, [{ tokens: ["Ines", "§"] }]).data,
    );
  },
);

test("a record that holds a document is trained on a sentence at a time, unless an older checkpoint says otherwise", async () => {
  const record = {
    text: "Ines left Porto. Kofi joined Yahoo! Japan. Rain fell.",
    label: [
      [0, 4, "PER"],
      [29, 41, "ORG"],
    ],
  };
  const { sentences } = parseCorpus(JSON.stringify(record));
  const seenBy = async (resume?: Uint8Array) => {
    let seen: readonly Sentence[] = [];
    await trainTiny({ resume, onStart: ({ train }) => (seen = train) }, sentences);
    return seen.map(({ tokens, spans }) => [tokens.length, spans.length]);
  };
  expect(await seenBy()).toEqual([
    [4, 1],
    [6, 1],
    [3, 0],
  ]);

  const { checkpoints } = await watch({}, [{ tokens: sentences[0].tokens, spans: sentences[0].spans }]);
  const { metadata } = readSafetensors(checkpoints[1]);
  const progress = JSON.stringify({ ...JSON.parse(metadata.progress), format: undefined });
  expect(await seenBy(withMetadata(checkpoints[1], { progress }))).toEqual([[13, 2]]);
});

test("a signal that is aborted already rejects", () =>
  expect(trainTiny({ signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" }));

test.each([[2], [[2]], [Promise.resolve([])]])(
  "workers given as %o are refused with the way to start them",
  (workers) => expect(trainTiny({ workers })).rejects.toThrow("startWorkers(count)"),
);

test("a worker is refused to a second run while the first lasts, and serves it afterwards", async () => {
  const workers = [idleWorker()];
  const first = trainTiny({ workers });
  await expect(trainTiny({ workers })).rejects.toThrow("one run at a time");
  const bytes = encoded((await first).save());
  expect(encoded((await trainTiny({ workers })).save())).toBe(bytes);
  await expect(trainTiny({ workers: [workers[0], workers[0]] })).rejects.toThrow("one run at a time");
});
