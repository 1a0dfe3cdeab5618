import { unsqueeze } from "@backtag/autograd";
import { beforeAll, expect, test } from "vitest";
import { InputError, suggest, type Tagger } from "../src/index.js";
import { Shortlist, sentencesIn } from "../src/internal.js";
import { SentenceIndex } from "../src/suggest/repeats.js";
import { entropiesInFields, predictTokens } from "../src/suggest/worth.js";
import { CORPUS, emissionsOf, sentence, trainTiny } from "./tiny.js";

let tagger: Tagger;
beforeAll(async () => {
  tagger = await trainTiny({ epochs: 20 });
});

const texts = (pool: Iterable<string>, count = 99, labelled: Parameters<Tagger["tagAll"]>[0] = []) =>
  suggest(tagger, pool, { count, labelled }).map(({ text }) => text);

/** A different word for each number, with no digit in it. */
const word = (n: number) => `Q${[...String(n)].map((digit) => "abcdefghij"[Number(digit)]).join("")}`;

test("a token's doubt is the entropy of its tag over every path, whatever it is batched with", () => {
  const tokens = ["Zoë", "left", "Quito"];
  const [{ paths }] = tagger.decoder().crf.enumerate(unsqueeze(emissionsOf(tagger, [{ tokens }]), 0));
  const [, { entropies }] = predictTokens(tagger, [CORPUS[3], { tokens }, CORPUS[8]]);
  expect(entropies).toHaveLength(3);
  for (const t of tokens.keys()) {
    const row = tagger.model.tags.map(() => 0);
    for (const { path, probability } of paths) row[path[t]] += probability;
    expect(entropies[t]).toBeCloseTo(-row.reduce((total, p) => total + (p > 0 ? p * Math.log(p) : 0), 0), 4);
  }
});

test("what the model has not seen comes before what it knows, with the entities that tag gives", () => {
  const pool = ["Tomas Berg lives in Oslo", "Zoë Quist visited Quito", "they flew to Lima"];
  const found = suggest(tagger, pool, { count: 2 });
  expect(found).toHaveLength(2);
  expect(found[0]).toMatchObject({ text: pool[1], index: 1, start: 0 });
  expect(found[0].worth).toBeGreaterThan(found[1].worth);
  for (const { text, entities } of found) expect(entities).toEqual(tagger.tag(text).entities);
});

test("single sentences come out of a paragraph, each with its place", () => {
  const pool = ["", "  😀 Ines left Porto.  Kofi lives in Lima!\n\nThey met Zoë today"];
  const found = suggest(tagger, pool, { count: 9 }).sort((a, b) => a.start - b.start);
  expect(found.map(({ text }) => text)).toEqual(["😀 Ines left Porto.", "Kofi lives in Lima!", "They met Zoë today"]);
  for (const { text, index, start, tokens, offsets } of found) {
    expect(pool[index].slice(start, start + text.length)).toBe(text);
    expect(offsets.map((range) => text.slice(...range))).toEqual(tokens);
  }
});

test("a list of tokens is one sentence, and keeps its tokens", () => {
  const tokens = ["Ines", "left", ".", "New York", "wakes"];
  expect(suggest(tagger, [tokens], { count: 5 }).map((one) => one.tokens)).toEqual([tokens]);
});

test("of sentences that differ in case, marks, numbers or one word in ten, one is suggested", () => {
  const sentence = "Zoë Quist paid 12 crowns for the ferry to Quito on Monday";
  const copies = [sentence, `“${sentence.toUpperCase()}!”`, sentence.replace("12", "3,400")];
  expect(texts([...copies, sentence.replace("ferry", "train"), "Zoë Quist never saw Quito"])).toHaveLength(2);
});

test("what is labelled is left out, however it was cut into tokens and sentences", () => {
  const labelled = [["Zoë", "did", "n't", "go"], { tokens: "Rain fell on Quito . Kofi stayed at home .".split(" ") }];
  const pool = ["Zoë didn't go.", "Kofi stayed at home.", "Kofi stayed in Lima."];
  expect(texts(pool, 9, labelled)).toEqual([pool[2]]);
  expect(texts(pool.slice(0, 2), 9, labelled)).toEqual([]);
});

test("scraps and junk come after prose, and mere marks never", () => {
  const junk = ["Quito", "Zq 12 | 7 | 9 | Xv | 3 | Wk", "http://a.example/Zq id=Xv", `${"Zq".repeat(30)} Xv Wk`];
  const found = texts([...junk, "* * *", "they flew to Lima"]);
  expect(found[0]).toBe("they flew to Lima");
  expect(found.slice(1).sort()).toEqual(junk.sort());
});

test("marks and figures are worth labelling if the model's entities hold them", async () => {
  const codes = ["[12 / 7 - 9]CODE", "[3 / 41 - 5]CODE", "[8 / 2 - 66]CODE"].map(sentence);
  const ofCodes = await trainTiny({ epochs: 20 }, [...CORPUS, ...codes]);
  const [best] = suggest(ofCodes, ["they flew to Lima", "5 / 19 : 4 / 1"], { count: 1 });
  expect(best.index).toBe(1);
});

test("in a record of fields, a long field has one doubt, and marks and figures have their own", () => {
  const words = ["on", "long", "dark", "nights", "", "0"];
  const predictions = { entropies: [1, 1, 1, 1, 2, 3], inEntity: [], spans: [{ type: "title", start: 0, end: 4 }] };
  expect([...entropiesInFields(words, predictions).values()]).toEqual([0.25, 0.25, 0.25, 0.25, 2, 3]);
});

test("a pool without any prose is still ranked", () => {
  expect(texts(["Oslo wakes", "Zoë Quist"], 1)).toEqual(["Zoë Quist"]);
});

test("no sentence of a labelled text is suggested, however short", () => {
  const text = "Book a table in Ohio. Thanks.";
  for (const labelled of [text, tagger.tokenize(text), tagger.tokenize(text).tokens]) {
    expect(texts([text], 9, [labelled])).toEqual([]);
  }
});

test("a near-duplicate is found among thousands of sentences with the same opening", () => {
  const seen = new SentenceIndex();
  const words = (n: number) => `please book a table for ${word(n)} at ${word(n + 1)} near ${word(n + 2)}`.split(" ");
  for (let n = 0; n < 3000; n++) seen.add(words(n));
  expect([seen.has([...words(5), "today"]), seen.has(words(4000))]).toEqual([true, false]);
});

test("a sentence is worth less once its words have been chosen in another", () => {
  const pool = ["Zoë Quist visited Quito", "Quito visited Quist Zoë"];
  const alone = pool.map((text) => suggest(tagger, [text], { count: 1 })[0].worth);
  const [first, second] = suggest(tagger, pool, { count: 2 });
  expect(first.worth).toBeCloseTo(Math.max(...alone), 4);
  expect(second.worth).toBeCloseTo(Math.min(...alone) / 2, 4);
});

test("thousands of copies do not crowd out a sentence that is worth less", () => {
  const pool = ["they flew to Lima", ...new Array(5000).fill("Zoë Quist visited Quito")];
  expect(texts(pool, 2)).toEqual([pool[1], pool[0]]);
});

test("a long pool is not held, and its best sentence is found even if it comes last", () => {
  const shortlist = new Shortlist<number>(tagger, 1, []);
  const best = "Zoë Quist visited Quito";
  const pool = [...Array.from({ length: 9000 }, (_, n) => `${word(n)} ${word(n)}`), best];
  shortlist.add(pool.flatMap((text, n) => sentencesIn(tagger, text).map(({ sentence }) => ({ sentence, source: n }))));
  expect(Reflect.get(shortlist, "candidates").length).toBeLessThan(pool.length / 2);
  expect(shortlist.choose().map(({ source }) => source)).toEqual([9000]);
});

test("an empty pool, a bare string and a bad count are refused", () => {
  for (const pool of [[], ["", " \n", "..."]]) expect(() => texts(pool)).toThrow(/the pool has no sentences/);
  expect(() => texts("Ines left Porto")).toThrow(/write \[text\]/);
  for (const count of [0, 1.5, Number.NaN]) expect(() => texts(["rain"], count)).toThrow(/count must be a whole/);
  expect(() => Reflect.apply(suggest, null, [tagger, ["rain"]])).toThrow(InputError);
});
