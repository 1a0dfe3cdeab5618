import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  DEFAULT_SPLITTING,
  learnSplitting,
  placeToCut,
  plainToken,
  sentenceStarts,
  sentencesOf,
} from "../src/index.js";
import { tokenize } from "../src/text/tokenize.js";

const FROM_FEW = learnSplitting([{ tokens: "Ines left the well-known town . She did n't pay .".split(" ") }]);

function sentencesIn(text: string, splitting = FROM_FEW) {
  const { tokens, offsets } = tokenize(text, splitting);
  const starts = sentenceStarts({ text, tokens, offsets }, DEFAULT_SPLITTING);
  return starts.map((start, i) => tokens.slice(start, starts[i + 1]).join(" "));
}

describe("ends of sentences", () => {
  test.each([
    ["Ines left. Omar stayed! Why? 3 more came.", ["Ines left .", "Omar stayed !", "Why ?", "3 more came ."]],
    ["Ines left\nPorto.\r\nOmar\r\nstayed", ["Ines left Porto .", "Omar stayed"]],
    ["Peter Brown\n\nLondon\r\n \t\r\nparis\r\rRome", ["Peter Brown", "London", "paris", "Rome"]],
    [
      "“Go.” She went. (It rained.) “Why?” he asked.",
      ["“ Go . ”", "She went .", "( It rained . )", "“ Why ? ” he asked ."],
    ],
    ["It was... odd. See example.Com now", ["It was . . . odd .", "See example . Com now"]],
    ["He left the U.S. The rest stayed in the U.S. Army.", ["He left the U.S.", "The rest stayed in the U.S. Army ."]],
    ["It ended World War I. He had plan B.", ["It ended World War I .", "He had plan B ."]],
    ["他走了。“为什么？”她问！！好", ["他 走 了 。", "“ 为 什 么 ？ ”", "她 问 ！ ！", "好"]],
    ["", [""]],
  ])("%j", (text, expected) => expect(sentencesIn(text)).toEqual(expected));

  test("a text without any is given one every 10,000 tokens", () => {
    expect(sentencesIn("a ".repeat(25_000)).map((one) => one.split(" ").length)).toEqual([10_000, 10_000, 5000]);
  });

  test("a labelled record is cut likewise, but never inside an entity", () => {
    const text = "Ines works at Yahoo! Japan. Omar left.\n\nRain";
    const { tokens, offsets } = tokenize(text);
    const spans = [
      { type: "ORG", start: 3, end: 6 },
      { type: "PER", start: 7, end: 8 },
    ];
    const parts = sentencesOf(
      { text, tokens, offsets, spans, unknown: [10], columns: [tokens], line: 4 },
      DEFAULT_SPLITTING,
    );
    expect(parts).toMatchObject([
      { tokens: "Ines works at Yahoo ! Japan .".split(" "), spans: [spans[0]], unknown: [], line: 4 },
      { columns: [["Omar", "left", "."]], spans: [{ type: "PER", start: 0, end: 1 }] },
      { tokens: ["Rain"], spans: [], unknown: [0] },
    ]);
    expect(sentencesOf({ tokens, spans }, DEFAULT_SPLITTING)).toHaveLength(1);
  });

  test("a text that is cut where it may be has the sentences of the whole", () => {
    const word = fc.constantFrom(
      "Ines",
      "left",
      "The",
      "U.S.",
      "J.",
      "end.",
      "“Go!”",
      "\n",
      "\n\n",
      "😀",
      "走。",
      "x".repeat(90),
    );
    const property = fc.property(fc.array(word, { minLength: 20, maxLength: 80 }), fc.nat(), (words, where) => {
      const text = words.join(" ");
      const cut = placeToCut(text.slice(0, where % text.length), FROM_FEW);
      fc.pre(cut > 0);
      expect([...sentencesIn(text.slice(0, cut)), ...sentencesIn(text.slice(cut))]).toEqual(sentencesIn(text));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test.each(["a ", "😀", "a-"])("a long text of %j alone can still be cut, between two characters", (piece) => {
    const text = `b${piece.repeat(30_000)}`;
    const cut = placeToCut(text, FROM_FEW);
    expect(cut).toBeGreaterThan(30_000);
    expect(text.slice(cut)).not.toMatch(/^[\uDC00-\uDFFF]/);
  });
});

test.each([
  "St. Louis",
  "J. K. Rowling",
  "É. Zola",
  "J.R.R. Tolkien",
  "the U.S.",
  "Acme Corp.",
  "Mrs. Elm , Ph.D. , e.g. at 5 p.m. in No. 10",
  "Elm v. Oak Ltd. and Prof. Ash Jr.",
])("%j keeps its stops, however little the corpus showed", (text) => {
  for (const splitting of [FROM_FEW, DEFAULT_SPLITTING]) expect(sentencesIn(text, splitting)).toEqual([text]);
});

describe("typography", () => {
  test.each([
    ["He met Smith’s wife, O’Dea, who can’t.", "He met Smith's wife, O'Dea, who can't."],
    ["“Oslo” ‘Porto’ «Lima» „Rome“", '"Oslo" \'Porto\' "Lima" "Rome"'],
    ["well‑known 1990–95 a — b −3", "well-known 1990-95 a - b -3"],
    ["Ｌｏｎｄｏｎ，　Ｕ．Ｓ． ３．５", "London, U.S. 3.5"],
    ["Zoe\u0308 E\u0301. ﬁne", "Zoë É. fine"],
    ["\u200ELondon\u200E's Lon\u00ADdon\u200D \uFEFFin\u00A0\u2066Oslo\u2069.", "London's London in Oslo."],
  ])("%j is seen as %j", (typeset, plain) => {
    const seen = (text: string) => tokenize(text, FROM_FEW).tokens.map(plainToken);
    expect(seen(typeset)).toEqual(tokenize(plain, FROM_FEW).tokens);
  });

  test("invisible marks at a word's edge stay outside it", () => {
    expect(tokenize("\u200ELondon\u200E 😀\u200F Os\u00ADlo\u200D").offsets).toEqual([
      [1, 7],
      [9, 11],
      [13, 18],
    ]);
  });

  test("a long dash parts words that a hyphen joins, and a wide comma parts numbers", () => {
    expect(sentencesIn("Oslo—Porto Oslo–Porto 2010，2011")).toEqual(["Oslo — Porto Oslo–Porto 2010 ， 2011"]);
  });

  test("a stored splitting that parts words at curly apostrophes still does", () => {
    const stored = { ...DEFAULT_SPLITTING, wordJoiners: "'", clitics: false };
    expect([sentencesIn("l’eau", stored), sentencesIn("l'eau", stored)]).toEqual([["l ’ eau"], ["l'eau"]]);
  });
});

test("the stops of every script end a sentence, but not for a model that was stored without them", () => {
  const startsOf = (text: string, splitting = DEFAULT_SPLITTING) =>
    sentenceStarts({ text, ...tokenize(text) }, splitting);
  const armenian = readFileSync("test/fixtures/faults/armenian.txt", "utf8");
  for (const text of [armenian, "ሰላም ነው። እሱ መጣ።", "ის მოვიდა. ის წავიდა."]) expect(startsOf(text)).toEqual([0, 3]);
  expect(startsOf(armenian, { ...DEFAULT_SPLITTING, allStops: undefined })).toEqual([0]);
});
