import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError, LIMITS, parseCorpus } from "../src/index.js";
import { fault } from "./fault.js";
import { read } from "./reading.js";

const lines = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const warningsOf = (file: string) => parseCorpus(file).warnings;
const label = (text: string, ...triples: [number, number, string][]) => ({ text, label: triples });

test("doccano counts UTF-16 units", () => {
  const file = lines(label("😀😀 Ines left Porto today", [5, 9, "PER"], [15, 20, "LOC"]));
  expect(read(file)).toEqual(["😀 😀 [Ines]PER left [Porto]LOC today"]);
  expect(warningsOf(file)).toEqual([]);
});

test.each([
  ["short-offsets.jsonl", ["Add [5]QTY g salt", "Add [250]QTY g flour", "Add [2]QTY eggs"]],
  ["korean-particles.jsonl", ["[서울]LOC 에 갑니다", "[부산]LOC 은 멀다", "[민수]PER 가 왔다"]],
])("the entities of %s end inside words, in doccano's layout and in spaCy's", (name, expected) => {
  expect(read(fault(name))).toEqual(expected);
  expect(read(fault(name).replaceAll('"label"', '"entities"'))).toEqual(expected);
});

test("grapheme clusters are counted when the flag says so", () => {
  const [{ tokens, spans }] = parseCorpus(fault("grapheme-thai.jsonl"), { offsets: "graphemes" }).sentences;
  expect(tokens.slice(spans[0].start, spans[0].end).join("")).toBe("กรุงเทพ");
  expect(() => read(fault("grapheme-thai.jsonl"))).toThrow('"กรุงเทพ" with --offsets graphemes');
  const long = label(`a${"👩‍🔬🇳🇴e\u0301".repeat(200)} Oslo`, [602, 606, "LOC"]);
  expect(read(lines(long), { offsets: "graphemes" })[0]).toMatch(/ \[Oslo\]LOC$/);
});

test.each(["bytes", "utf-8,utf-16", ""])("the counting %j is refused", (offsets) =>
  expect(() => read(lines(label("a")), { offsets })).toThrow("--offsets takes"),
);

test("a line end that was counted as one character is known by the entities' text", () => {
  const region = (start: number, text: string, type: string) => ({
    value: { start, end: start + text.length, text, labels: [type] },
  });
  const result = [region(10, "Ines", "PER"), region(20, "Porto", "LOC")];
  const file = lines([{ data: { text: "Hello\r\nall\r\nInes left Porto today" }, annotations: [{ result }] }]);
  const [{ spans, offsets = [] }] = parseCorpus(file).sentences;
  expect(spans.map(({ type, start }) => [type, ...offsets[start]])).toEqual([
    ["PER", 12, 16],
    ["LOC", 22, 27],
  ]);
});

const points = (text: string) => [...text].length;
const WAYS: [string, (before: string) => number, number, number][] = [
  ["code-points", points, 0, 0],
  ["utf-16", (text) => text.length, 0, 0],
  ["utf-8", (text) => new TextEncoder().encode(text).length, 0, 0],
  ["crlf-as-1", (text) => points(text.replaceAll("\r\n", "\n")), 0, 0],
  ["utf-16,crlf-as-1", (text) => text.replaceAll("\r\n", "\n").length, 0, 0],
  ["lf-as-2", (text) => points(text.replace(/\r?\n/g, "\r\n")), 0, 0],
  ["end-included", points, 0, -1],
  ["from-1", points, 1, 0],
];

test.each(WAYS)(
  "a file that counts %s is read by that flag or by its entities' text, or else refused",
  (offsets, count, from, to) => {
    const filler = fc.array(fc.constantFrom("😀", "déjà", "went", "\r\n", "\n", "to", "東"), { maxLength: 6 });
    const record = fc.tuple(filler, fc.constantFrom("Ines", "Porto", "Zoë Vale", "Åsa"), filler);
    const property = fc.property(fc.array(record, { minLength: 12 }), fc.boolean(), (records, isQuoted) => {
      const file = records.map(([left, name, right]) => {
        const before = `${left.join(" ")} `;
        const span = { start: count(before) + from, end: count(before + name) + to, label: "X" };
        return { text: `${before}${name} ${right.join(" ")}`, spans: [isQuoted ? { ...span, text: name } : span] };
      });
      const found = (options = {}) =>
        parseCorpus(lines(...file), options).sentences.map(({ tokens, spans }) =>
          spans.map(({ start, end }) => tokens.slice(start, end).join(" ")),
        );
      const names = records.map(([, name]) => [name]);
      expect(found({ offsets })).toEqual(names);
      try {
        expect(found()).toEqual(names);
      } catch (error) {
        if (isQuoted || !(error instanceof InputError && error.message.includes("--offsets"))) throw error;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  },
);

test("edges of words are a reason to ask, and only an offset that cannot be is a reason to count another way", () => {
  const doubtful = label("😀😀 a b c", [5, 6, "X"]);
  expect(read(lines(doubtful))).toEqual(["😀 😀 [a]X b c"]);
  expect(() => read(lines(label("😀 Oslo is", [2, 6, "X"])))).toThrow(
    'line 1: an entity is " Osl" with --offsets utf-16, and "Oslo" with --offsets code-points',
  );
  expect(read(lines(doubtful, label("😀😀 Oslo", [3, 7, "X"])))).toEqual(["😀 😀 a [b]X c", "😀 😀 [Oslo]X"]);
});

test("slips in a script without spaces do not shift the whole file", () => {
  const good = Array(20).fill(label("花子は港町へ行った", [0, 2, "人名"]));
  const slip = label("IBMへ行った", [0, 2, "法人"]);
  expect(read(lines(...good, slip, slip))[0]).toMatch(/^\[花 子\]人名/);
});

test("an entity's own text places it in a file that counts in two ways", () => {
  const span = (start: number) => ({
    text: "😀 Oslo is",
    spans: [{ start, end: start + 4, label: "X", text: "Oslo" }],
  });
  expect(read(lines(span(2), span(2), span(3)))).toEqual(Array(3).fill("😀 [Oslo]X is"));
});

test("an entity whose text is elsewhere is refused", () => {
  const file = lines({ text: "Yesterday Ines left", spans: [{ start: 2, end: 6, label: "PER", text: "Ines" }] });
  expect(() => read(file)).toThrow('line 1: the entity from 2 to 6 does not cover "Ines"');
});

test("an entity outside its text is refused, and with lossy its tokens are not taught as outside", () => {
  const good = label("Ines left Porto", [0, 4, "PER"]);
  for (const bad of [label("Omar", [-1, 3, "X"]), label("Omar", [3, 1, "X"]), label("Omar", [0, 5, "X"])]) {
    expect(() => read(lines(good, bad))).toThrow(/line 2: the entity .* does not fit its text of 4 characters/);
    const { sentences, warnings } = parseCorpus(lines(good, bad), { lossy: true });
    expect(sentences).toMatchObject([{ spans: [{ type: "PER" }] }, { spans: [], unknown: [0] }]);
    expect(warnings).toEqual([expect.stringMatching(/do not fit are dropped.*: 1, first at line 2/)]);
  }
});

test("so is one outside its tokens", () => {
  const record = (end: number) => ({ tokens: ["Al", "left"], ner: [[0, end, "PER"]] });
  const file = lines(record(1), record(2), record(7));
  expect(() => read(file)).toThrow("line 3: the entity from 0 to 7 does not fit its 2 tokens");
  expect(parseCorpus(file, { lossy: true }).sentences[2]).toMatchObject({ spans: [], unknown: [0, 1] });
});

test("a record may be a document of more tokens than a sentence may have, but not of any length", () => {
  const [{ tokens, spans }] = parseCorpus(lines(label("Al left. ".repeat(20_000), [9, 11, "PER"]))).sentences;
  expect([tokens.length, spans]).toEqual([60_000, [{ type: "PER", start: 3, end: 4 }]]);
  const file = lines(label("a"), label("a".repeat(LIMITS.charactersInText + 1)));
  expect(() => parseCorpus(file)).toThrow("line 2: this text passes the limit of 5 million characters");
});
