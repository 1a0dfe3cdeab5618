// A long text is tagged in pieces, and forced and forbidden names must not depend on where it is cut.
import { placeToCut } from "@backtag/corpus";
import { expect, test } from "vitest";
import { namesInExcerpt } from "../src/names/pins.js";
import { makeRuleTable } from "../src/names/rules.js";
import { trainTiny } from "./tiny.js";

const tagger = await trainTiny({ model: "feature-crf" });
const { description } = tagger;
const LONG = `Stop! ${"Look and listen. ".repeat(8)}Go`;

function cutOf(text: string, force: { text: string; type: string }[], forbid: { text: string }[] = []) {
  const table = makeRuleTable(description, force, forbid);
  return placeToCut(text, description.splitting, (excerpt) => namesInExcerpt(description, table, excerpt));
}

test.each([
  ["a forced name with a stop", "at Yahoo! Japan now. We met ", [{ text: "Yahoo! Japan", type: "ORG" }], []],
  ["a forbidden name with a stop", "in Oslo. Porto is far. We met ", [], [{ text: "Oslo. Porto" }]],
  ["a name of many sentences", `${LONG} now. We saw `, [{ text: LONG, type: "SONG" }], []],
])("two pieces are tagged as the whole is, with %s", (_, part, force, forbid) => {
  const text = part.repeat(Math.ceil(1500 / part.length));
  const found = (piece: string, before = 0) =>
    tagger.tag(piece, { force, forbid }).entities.map(({ type, start, end }) => [type, before + start, before + end]);
  const cuts = new Set(Array.from({ length: 40 }, (_, i) => cutOf(text.slice(0, 1200 + 5 * i), force, forbid)));
  for (const cut of cuts) {
    expect(text.slice(cut)).toMatch(/^We /);
    expect([...found(text.slice(0, cut)), ...found(text.slice(cut), cut)]).toEqual(found(text));
  }
});

test("a text without stops is cut between names, and not at all where they overlap without end", () => {
  const force = [{ text: "blue blue moon", type: "SONG" }];
  const text = "blue blue moon ".repeat(1500);
  for (const less of [0, 5, 10])
    expect(text.slice(cutOf(text.slice(0, text.length - less), force))).toMatch(/^blue blue/);
  expect(cutOf("la ".repeat(8000), [{ text: "la la", type: "SONG" }])).toBe(0);
});
