import { expect, test } from "vitest";
import { type CorpusOptions, streamTokens } from "../src/index.js";
import { streamed } from "./reading.js";

test.each<[string, string, string[], (CorpusOptions & { columnCount?: number })?]>([
  ["a token a line", "Ines\nleft\n\n1,000\n,\n#fest\n#\n", ["Ines left", "1,000 , #fest #"]],
  ["tokens that hold commas", "1,000\nor\n2,000\n\na,b\n", ["1,000 or 2,000", "a,b"]],
  ["tokens that are names of columns", "the\nword\ntag\nsentence\n", ["the word tag sentence"]],
  ["tokens that look like tags", "I PRP\n\nO UH\nE-mail NN\n", ["I", "O E-mail"]],
  ["a number alone", "1990 CD\n\nrain NN\n", ["1990", "rain"]],
  ["hashtags first", "#a\n#b\n\nc\n", ["#a #b", "c"]],
  ["comments and markers", "-DOCSTART-\n\n# sent_id = 1\nInes\n\n# text = a b\nb\n", ["Ines", "b"]],
  ["# as a token", "# SYM\n9 CD\n\n# id = 2\n# SYM\n", ["# 9", "#"]],
  ["tags on some rows", "Ines B-PER\nleft\n\nPorto\n", ["Ines left", "Porto"]],
  ["a token that names a column", "the\tDT\ntext\tNN\nword\tNN\n", ["the text word"]],
  ["tags where the extra column was", "We\tO\nOslo\tB-LOC\n", ["We Oslo"], { columnCount: 1, featureColumns: [2] }],
  ["spaces in place of a tab", "a b\tN\nc\tN\n\nd N\n", ["a b c", "d"]],
  ["numbered tokens", "1\tInes\n2\tleft\n\n1\tRain\n", ["Ines left", "Rain"]],
  ["sentence ids", 'Sentence #,Word\n1,Ines\n1,","\n2,Rain\n', ["Ines ,", "Rain"]],
  ["a note of two lines", 'word,pos,note\na,N,\n\nb,N,"see\nthis"\nc,N,\n', ["a", "b c"]],
  ["a sentence a line", "Ines|N left|V\na|b|N\n", ["Ines left", "a|b"]],
  ["CoNLL-U", "1\tTengo\ttener\tVERB\t_\t_\t0\troot\t_\tGloss=I-have\n\n", ["Tengo"]],
  ["extra columns after the token", "a N x O\nb V y O\n", ["a b N V"], { columnCount: 1 }],
  ["numbered extra columns", "a N x\nb V y\n", ["a b x y"], { columnCount: 1, featureColumns: [3] }],
  ["an extra column before the token", "N a\nV b\n", ["a b N V"], { columnCount: 1, featureColumns: [1] }],
  ["extra columns that look like tags", "a B-NP\nb O\n", ["a b B-NP O"], { columnCount: 1, featureColumns: [2] }],
  ["named extra columns", "w k g\na N x\n", ["a x"], { columnCount: 1, featureColumns: ["g"] }],
  ["extra columns that have moved", "a N\nb V\n", ["a b N V"], { columnCount: 1, featureColumns: [-2] }],
  ["no extra columns", "a\nb\n", ["a b"], { columnCount: 1, featureColumns: [2] }],
  ["nothing", "\n# id = 1\n", []],
])("a file to be tagged may have %s, however its lines arrive", async (_, text, expected, options) => {
  for (const size of [1, 2, 1000]) {
    expect((await streamed(text, options, size)).map((cells) => cells.join(" "))).toEqual(expected);
  }
});

test("a sentence is given before the next line is asked for, and before a later fault", async () => {
  const events: unknown[] = [];
  async function* typed() {
    for (const lines of [["Ines"], [""], ["Rain", "", ...new Array(50_001).fill("a")]]) {
      events.push("asked");
      yield lines;
    }
  }
  const reading = async () => {
    for await (const batch of streamTokens(typed(), { columnCount: 0, file: "f" })) events.push(...batch);
  };
  await expect(reading()).rejects.toThrow("f:5: this sentence passes the limit");
  expect(events).toEqual(["asked", "asked", { tokens: ["Ines"], line: 1 }, "asked", { tokens: ["Rain"], line: 3 }]);
});

async function rowsOf(text: string, options: CorpusOptions = {}) {
  async function* lines() {
    for (const line of text.split("\n")) yield [line];
  }
  const rows = [];
  for await (const batch of streamTokens(lines(), { columnCount: 0, ...options })) rows.push(...batch);
  return rows.map((row) => [row.text, row.fields]);
}

test.each<[string, CorpusOptions?]>([
  ['id,text\n1,"I left, at last"\n2,#rain'],
  ['Reviews;\n"id";"Text"\n1;I left, at last\n;\n2;#rain'],
  ['```csv\nid,text\n1,"I left, at last"\n2,#rain\n```'],
  ["content\tid\nI left, at last\t1\n#rain\t2"],
  ['id,review\n1,"I left, at last"\n2,#rain', { tokenColumn: "review" }],
])("the table %j gives each row's text", async (text, options) => {
  expect(await rowsOf(text, options)).toEqual([
    ["I left, at last", { id: "1" }],
    ["#rain", { id: "2" }],
  ]);
});

test("a text may have several lines, or be the only column", async () => {
  expect(await rowsOf('text\n"We left.\n\nIt rained."\nWe came back')).toEqual([
    ["We left.\n\nIt rained.", {}],
    ["We came back", {}],
  ]);
});

test.each([
  ["id,text\n1,I left, at last\n2,It rained", "line 2: expected 2 columns and found 3"],
  ["1\tWe left\n2\tIt rained", "--token-column"],
  ["We flew to London.\nOslo wakes up now.", "--input text"],
  ["in\nto\nNew York", "line 3: expected 1 columns and found 2"],
])("%j is refused, where words would be lost", (text, message) => expect(rowsOf(text)).rejects.toThrow(message));
