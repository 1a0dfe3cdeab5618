// Files that were saved earlier must go on opening, and mean the same. make-fixtures.ts wrote them.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { type Reading, Tagger, train } from "../src/index.js";
import "../src/pretrained/index.js";
import { ALL_KINDS } from "./tiny.js";

const FIXTURES = new URL("fixtures/", import.meta.url);
const versions = readdirSync(FIXTURES).filter((name) => name.startsWith("version-"));
const read = (version: string, name: string) => readFileSync(new URL(`${version}/${name}`, FIXTURES));
const expectedOf = (version: string) => JSON.parse(read(version, "expected.json").toString());

function expectReadings(tagger: Tagger, texts: string[], expected: Reading[][]) {
  const roughly = ({ entities, probability }: Reading) => ({
    entities: entities.map((entity) => ({ ...entity, confidence: expect.closeTo(entity.confidence, 4) })),
    probability: expect.closeTo(probability, 4),
  });
  const readings = tagger.tagAll(texts, { nBest: 2 }).map(({ nBest }) => nBest);
  expect(readings).toEqual(expected.map((ofText) => ofText.map(roughly)));
}

test("every kind has a stored model", () => {
  const stored = versions.flatMap((version) => Object.keys(expectedOf(version).models));
  expect(new Set(stored)).toEqual(new Set([...ALL_KINDS, "pretrained"]));
});

describe.each(versions)("%s", (version) => {
  const { texts, models, checkpoint } = expectedOf(version);

  test.each(Object.keys(models))("the stored %s model gives its stored tags and scores", (kind) => {
    const tagger = Tagger.load(read(version, `${kind}.safetensors`));
    expect(tagger.description.pretrained ? "pretrained" : tagger.settings.model).toBe(kind);
    expectReadings(tagger, texts, models[kind]);
  });

  test("the stored checkpoint holds its best model, and can be trained on", async () => {
    const options = { dev: checkpoint.dev, resume: read(version, "checkpoint.safetensors") };
    expectReadings(await train(checkpoint.train, options), texts, checkpoint.readings);
    const epochs: number[] = [];
    await train(checkpoint.train, {
      ...options,
      epochs: checkpoint.epochs + 1,
      onEpoch: ({ epoch }) => epochs.push(epoch),
    });
    expect(epochs).toEqual([checkpoint.epochs + 1]);
  });
});
