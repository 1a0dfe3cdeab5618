import fc from "fast-check";
import { expect, test } from "vitest";
import { toCodePoints, toStringIndices } from "../src/text/offsets.js";
import { learnSplitting } from "../src/text/splitting.js";
import { tokenize } from "../src/text/tokenize.js";

const learn = (corpus: string) => JSON.parse(JSON.stringify(learnSplitting([{ tokens: corpus.split(" ") }])));
const split = (text: string, corpus: string) => tokenize(text, learn(corpus)).tokens.join(" ");
const TREEBANK = "Mr. Elm 's well-known dog did n't see Mr. Oak pay 3.50 , in the U.S. or U.S. end .";
const TWEETS = "@elm don't miss #fest :) :) http://a.example/b it's on";
const SHREDDED = "@ elm don ' t miss # fest well - known 3 . 5 http : / / a . example";
const CHARACTERS = "我 在 北 京 用 i O S";
const WORDS = "我 住在 北京 北京大学 的 学生";

test.each([
  [
    TREEBANK,
    "Mr. O'Dea's far-off cat can't (U.S.) pay 1,200.5.",
    "Mr. O'Dea 's far-off cat ca n't ( U.S. ) pay 1,200.5 .",
  ],
  [TREEBANK, "Zoë’s café, she said.", "Zoë ’s café , she said ."],
  [TWEETS, "@oak_1 isn't at #x:) see https://b.example/c?d=1.", "@oak_1 isn't at #x :) see https://b.example/c?d=1 ."],
  [SHREDDED, "@oak isn't far-off 2.5 http://b", "@ oak isn ' t far - off 2 . 5 http : / / b"],
  [CHARACTERS, "上海 App2。", "上 海 A p p 2 。"],
  [WORDS, "北京大学的学生住在上海App里", "北京大学 的 学生 住在 上海 App 里"],
  [WORDS, "住在彧昶的学生", "住在 彧 昶 的 学生"],
])("after %j, splits %j likewise", (corpus, text, expected) => expect(split(text, corpus)).toBe(expected));

test.each([TREEBANK, CHARACTERS])("no emoji is cut (after %j)", (corpus) => {
  const emoji = ["👩🏽‍🚀", "🇳🇴", "🇵🇹", "❤️", "1️⃣", "👨‍👩‍👧", "#️⃣"];
  expect(tokenize(emoji.join(""), learn(corpus)).tokens).toEqual(emoji);
});

test("all but white space comes back, in order, at its offsets", () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary", maxLength: 3 }),
    fc.constantFrom(" ", "n't", "'s", "-", "www.", "@", "北京", "a", "1", "\n"),
  );
  const splittings = [TREEBANK, TWEETS, SHREDDED, CHARACTERS, WORDS].map(learn);
  const property = fc.property(fc.array(piece), fc.constantFrom(...splittings), (pieces, splitting) => {
    const text = pieces.join("");
    const { tokens, offsets } = tokenize(text, splitting);
    expect(offsets.map(([start, end]) => text.slice(start, end))).toEqual(tokens);
    expect(tokens).not.toContain("");
    expect(tokens.join("")).toBe(text.replace(/[\s\u200B]/g, ""));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a word of a million letters does not exhaust the stack", () => {
  expect(tokenize("é".repeat(1e6)).tokens.join("")).toHaveLength(1e6);
});

test("string indices and code points convert both ways", () => {
  expect([0, 1, 3, 4].map(toCodePoints("a😀b"))).toEqual([0, 1, 2, 3]);
  expect([0, 1, 2, 3, 4, -1].map(toStringIndices("a😀b"))).toEqual([0, 1, 3, 4, undefined, undefined]);
});
