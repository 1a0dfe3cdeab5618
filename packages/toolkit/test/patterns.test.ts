// Forced names that are regular expressions or have types of their own, in tagging and in scoring.
import { expect, test } from "vitest";
import { assess, parseCorpus, score, type TagInput, type TagOptions } from "../src/index.js";
import { trainTiny, untrained } from "./tiny.js";

const tagger = await trainTiny({ model: "feature-crf" });
const force = [
  { pattern: /[\w.]{1,64}@\w+(\.\w+)+/, type: "EMAIL" },
  { pattern: /\d{5}/, type: "ZIP" },
  { pattern: /x*/, type: "X" },
  { text: "blue moon", type: "SONG" },
];
const found = (input: TagInput, options: TagOptions = { force }) =>
  tagger
    .tag(input, options)
    .entities.filter(({ type }) => !tagger.types.includes(type))
    .map(({ type, text, confidence }) => `${type} ${text} ${confidence}`);

test.each([
  ["Hi. Write to (a.b@c.org), or play blue moon.", ["EMAIL a.b@c.org 1", "SONG blue moon 1"]],
  ["mailto:a@c.org?cc=12345@c.org", ["EMAIL a@c.org 1", "EMAIL 12345@c.org 1"]],
  ["123456 A12345 54321-0 在11111区", ["ZIP 54321 1", "ZIP 11111 1"]],
  [["12345", "54321-0"], ["ZIP 12345 1"]],
  [" ", []],
])("in %j", (input, expected) => expect(found(input)).toEqual(expected));

test("a ban wins against a pattern", () => {
  const forbid = [{ text: "11111", type: "ZIP" }, { pattern: /0+/ }];
  expect(found("00000 11111 22222", { force, forbid })).toEqual(["ZIP 22222 1"]);
});

test("a pattern may have a type of the model, and may be replaced between calls", () => {
  const rules = [{ pattern: /ROUTE \d+/, type: "LOC", anyCase: true }];
  const texts = () => tagger.tag("route 66 or way 7", { force: rules }).entities.map(({ text }) => text);
  expect(texts()).toContain("route 66");
  rules[0].pattern = /way \d/;
  expect(texts()).toContain("way 7");
});

test("every reading has the added entity, and their probabilities add up to 1", () => {
  const { nBest = [] } = tagger.tag("Oslo 12345 met", { force, nBest: 100 });
  expect(nBest.every(({ entities }) => entities.filter(({ text }) => /\d/.test(text)).length === 1)).toBe(true);
  expect(nBest.reduce((sum, { probability }) => sum + probability, 0)).toBeCloseTo(1, 4);
});

test("a model cannot keep a pattern", async () => {
  await expect(untrained({ names: [{ text: "/a/", pattern: /a/, type: "LOC" }] })).rejects.toThrow("cannot keep");
});

test("assess scores what tag gives, and counts the records that are entirely right", () => {
  const { sentences } = parseCorpus("[12345](ZIP)\n[a@b.org](EMAIL) [54321](ZIP)\n[12345](ZIP) [11111](PIN)\n[x](X)");
  const result = assess(tagger, sentences, { force, minConfidence: 1 });
  expect(result.exactMatch).toEqual({ records: 4, correct: 3, share: 75 });
  const tagged = sentences.map(({ text = "" }) => tagger.tag(text, { force }));
  expect(result).toMatchObject(score(sentences, tagged));
});
