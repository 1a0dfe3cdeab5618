// What a tagger takes and refuses, and what it tells of its weights.
import { beforeAll, expect, test } from "vitest";
import { suggest, type Tagger } from "../src/index.js";
import { CORPUS, trainTiny, untrained } from "./tiny.js";

let tagger: Tagger;
beforeAll(async () => {
  tagger = await trainTiny({ epochs: 8 });
});

test("several texts are not taken for tokens, and a token may still hold a space", () => {
  expect(() => tagger.tag(["One text.", "Another text."])).toThrow(/"One text\." looks like a text; use tagAll/);
  expect(() => tagger.tag(["我在北京。", "他在上海。"])).toThrow("tagAll");
  expect(tagger.tag({ tokens: ["in", "New York"] }).tokens).toEqual(["in", "New York"]);
  expect(tagger.tag(["10\u00A0000", " ", "。"]).tokens).toHaveLength(3);
});

test.each(["a string", { tokens: ["a"] }, new Set(["a"]), undefined])("tagAll refuses %o", (inputs) => {
  expect(() => tagger.tagAll(inputs as never)).toThrow("tagAll takes an array of inputs; use tag(text)");
});

test("no reading has an entity that begins or ends with a blank token", () => {
  expect(tagger.tag([""], { nBest: 9 }).nBest).toEqual([{ entities: [], probability: expect.closeTo(1, 5) }]);
  const { nBest = [] } = tagger.tag(["", "New", " ", "York", ""], { nBest: 99 });
  expect(new Set(nBest.flatMap(({ entities }) => entities.map(({ text }) => text)))).toEqual(
    new Set(["New", "York", "New   York"]),
  );
});

test("a sentence that lacks the model's columns is refused", async () => {
  const other = await untrained(
    {},
    CORPUS.map((one) => ({ ...one, columns: [one.tokens] })),
  );
  for (const input of ["Oslo", ["Oslo"], { tokens: ["Oslo", "wakes"], columns: [["Oslo"]] }]) {
    expect(() => other.tag(input)).toThrow("trained with 1 and is given 0");
    expect(() => suggest(other, [input], { count: 1 })).toThrow("trained with 1 and is given 0");
  }
  expect(other.tag({ tokens: ["Oslo"], columns: [["Oslo"]] }).tokens).toEqual(["Oslo"]);
});

test("each tag has its own strongest features, although tags share weights", async () => {
  const { features } = (await trainTiny({ epochs: 8, tagSharing: 1 })).strongest(5);
  expect(features.length).toBeGreaterThan(20);
  expect(new Set(features.map(({ feature }) => feature)).size).toBe(features.length);
});
