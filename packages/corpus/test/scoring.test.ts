import { expect, test } from "vitest";
import { tagsToSpans } from "../../toolkit/src/corpus.js";
import { findMistakes, score } from "../src/index.js";

const of = (tags: string, options = {}) => [{ spans: tagsToSpans(tags.split(" "), options) }];

test("an entity that opens with I- counts when lenient and not when strict", () => {
  const gold = of("B-PER I-PER O B-LOC");
  expect(score(gold, of("I-PER I-PER O B-LOC")).f1).toBe(100);
  const strict = score(gold, of("I-PER I-PER O B-LOC", { strict: "bio" }));
  expect(strict).toMatchObject({ precision: 100, recall: 50, f1: expect.closeTo(66.6667, 3) });
});

test("a zero count neither hides a type nor gives NaN", () => {
  const scores = score(of("B-PER O"), of("B-PER B-ORG"));
  expect(scores.types.ORG).toEqual({ precision: 0, recall: 0, f1: 0, gold: 0, predicted: 1, correct: 0 });
  expect([scores.f1, scores.macro.f1]).toEqual([expect.closeTo(66.6667, 3), 50]);
  expect(score(of("B-PER O"), of("O O"))).toMatchObject({ precision: 0, recall: 0, f1: 0 });
  expect(score([], [])).toMatchObject({ f1: 0, macro: { f1: 0 } });
});

test("any string works as a type", () => {
  const tags = "B-__proto__ B-constructor B-7";
  const { types } = JSON.parse(JSON.stringify(score(of(tags), of(tags))));
  expect(Object.keys(types).sort()).toEqual(["7", "__proto__", "constructor"]);
  expect(Object.values(types)).toMatchObject([{ correct: 1 }, { correct: 1 }, { correct: 1 }]);
});

test("lists of different lengths are refused", () => {
  expect(() => score(of("O"), [])).toThrow("1 gold sentences and 0 predicted");
});

test("each wrong entity is in one mistake, of the right kind", () => {
  const gold = of("B-A O O B-A B-A I-A I-A B-B");
  const predicted = of("O B-A O B-B B-A O B-A B-B");
  expect(
    findMistakes(gold, predicted).map(({ kind, gold, predicted }) => [kind, gold?.start, predicted?.start]),
  ).toEqual([
    ["missed", 0, undefined],
    ["spurious", undefined, 1],
    ["wrong-type", 3, 3],
    ["wrong-boundary", 4, 4],
    ["spurious", undefined, 6],
  ]);
});
