import { expect, test } from "vitest";
import { parseNames } from "../src/index.js";

const read = (input: string | Uint8Array) => parseNames(input).names.map(({ text, type }) => [text, type]);
const CLEAN = [
  ["New York", "LOC"],
  ["Acme, Inc.", "ORG"],
  ["Zoë", "PER"],
  ["Oslo", "LOC"],
];
const TABS = "New York\tLOC\nAcme, Inc.\tORG\nZoë\tPER\nOslo\tLOC\n";

test.each<[string, string | Uint8Array]>([
  ["tabs", TABS],
  ["a mark, CRLF and blank rows", `\uFEFF${TABS.replaceAll("\n", "\r\n\t\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${TABS}`, "utf16le")],
  ["padding and a comment", `# towns, firms\n${TABS.replaceAll("\t", " \t\t ")}`],
  ["a header that was sorted down", TABS.replace("Zoë", "Name\tType\nZoë")],
  ["a title and a header", `Our list\nName\tType\n${TABS}`],
  ["CSV", 'New York,LOC\n"Acme, Inc.",ORG\nZoë,PER\nOslo,LOC'],
  ["semicolons", TABS.replaceAll("\t", ";")],
  ["spaces", TABS.replaceAll("\t", "  ")],
  ["types first", TABS.replace(/(.*)\t(.*)/g, "$2\t$1")],
  ["more columns", `id\tlabel\tname\n${TABS.replace(/(.*)\t(.*)/g, "7\t$2\t$1")}`],
  ["patterns", CLEAN.map(([pattern, label]) => JSON.stringify({ label, pattern })).join("\n")],
])("a list with %s", (_, input) => {
  expect(read(input)).toEqual(CLEAN);
});

test("names may lack types, and then keep their commas", () => {
  expect(read("Acme, Inc.\nNew York\n#oslo\n")).toEqual(
    ["Acme, Inc.", "New York", "#oslo"].map((text) => [text, undefined]),
  );
});

test.each([
  ["Paris, France", [["Paris, France", undefined]]],
  ["Acme, LLC\nLima, Peru\nBBC NEWS", ["Acme, LLC", "Lima, Peru", "BBC NEWS"].map((text) => [text, undefined])],
  ["BBC NEWS", [["BBC NEWS", undefined]]],
  [
    '"Paris, France",LOC\nOslo,',
    [
      ["Paris, France", "LOC"],
      ["Oslo", undefined],
    ],
  ],
  ["Oslo, LOC", [["Oslo", "LOC"]]],
  ["Oslo LOCATION", [["Oslo", "LOCATION"]]],
  ["Oslo LOC\t", [["Oslo LOC", undefined]]],
])("where names may lack types, the model's types decide how %j is read", (text, names) => {
  expect(parseNames(text, { types: ["LOC", "PER"] }).names.map(({ text, type }) => [text, type])).toEqual(names);
});

test("token patterns spell a name", () => {
  const patterns = [[{ LOWER: "new" }, { lower: "york" }], [{ ORTH: "US" }]];
  const text = patterns.map((pattern) => JSON.stringify({ label: "LOC", pattern })).join("\n");
  const { names } = parseNames(text, { file: "p" });
  expect(names).toEqual([
    { text: "new york", type: "LOC", anyCase: true, file: "p", line: 1 },
    { text: "US", type: "LOC", file: "p", line: 2 },
  ]);
});

test.each([
  ["Oslo,LOC\nAcme, Inc.,ORG\n", /^f:2: this line has 3 cells/],
  ["Oslo,LOC\n,ORG\n", /^f:2: this line has no name/],
  ["Oslo\tLOC\n\tORG\n", /^f:2: this line has no name/],
  ['{"text": "Oslo"}\n', /^f:1: a record here should be like/],
  ['{"pattern": [{"TEXT": "x", "OP": "?"}]}', /^f:1: this pattern asks more/],
  ['{"pattern": [{"LOWER": {"IN": []}}]}', /^f:1: this pattern asks more/],
  ['{"pattern": [{"LOWER": "a"}, {"ORTH": "B"}]}', /^f:1: this pattern has LOWER for only some/],
  ["Lagos\nChidi\nLondon LOC\n", /^f:3: "London LOC" may end in a type/],
])("%j is refused", (text, message) => {
  expect(() => parseNames(text, { file: "f", types: ["LOC"] })).toThrow(message);
});

test("an empty list is a warning", () => {
  expect(parseNames("\n", { file: "f" })).toEqual({ names: [], warnings: ["f: there are no names in it"] });
});

test.each([
  ["tabs", TABS],
  ["types first", TABS.replace(/(.*)\t(.*)/g, "$2\t$1")],
  ["semicolons", TABS.replaceAll("\t", ";")],
])("a title above a list with %s is skipped if it can be no name, and is refused otherwise", (_, list) => {
  const separator = list.includes(";") ? ";" : "\t";
  expect(read(`Our list\n\n${list}`)).toEqual(CLEAN);
  expect(read(`Our list${separator}\nMarch 2024${separator}\n${separator}\n${list}`)).toEqual(CLEAN);
  expect(parseNames(`Our list\n\n${list}`).warnings).toEqual([
    "lines above the names were skipped: 1, first at line 1",
  ]);
  const message = /^f:1: "Our list.*" may be a title/;
  expect(() => parseNames(`Our list\n\n${list}`, { file: "f", types: ["LOC"] })).toThrow(message);
  expect(() => parseNames(`Our list\n${list}`, { file: "f" })).toThrow(message);
  expect(() => parseNames(`Our list${separator}March 2024\n\n${list}`, { file: "f" })).toThrow(message);
});

test("a title above spaCy's patterns does not turn them into names", () => {
  const text = 'Our list\n{"label": "LOC", "pattern": "Oslo"}\n';
  expect(() => parseNames(text, { file: "f", types: ["LOC"] })).toThrow(/^f:2: this line is JSON/);
});

test.each([
  "London\nParis\tLOC",
  "London\nParis\tLOC\nRome\nOslo\tLOC",
  "London\n\nParis\nRome",
  `Name\tType\nLondon\n${TABS}`,
])("%j begins with a name", (text) => expect(parseNames(text, { types: ["LOC"] }).names[0].text).toBe("London"));
