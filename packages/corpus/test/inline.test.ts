import fc from "fast-check";
import { expect, test } from "vitest";
import { type CorpusOptions, formatCorpus, inText, parseCorpus, parseNames, type Sentence } from "../src/index.js";

const marked = ({ text = "", spans, overlapping = [], offsets = [] }: Sentence) => [
  text,
  ...[...spans, ...overlapping]
    .map((span) => inText(span, offsets))
    .map(({ type, start, end }) => `${type}=${text.slice(start, end)}@${start}`),
];
const read = (text: string, options?: CorpusOptions) => parseCorpus(text, options).sentences.map(marked);

test("a space before a label's parentheses is refused", () => {
  const file = "To [Oslo](city) or [Rome] (city), see [1] (2020)\n";
  expect(() => read(file)).toThrow('line 1: "] (city)" may end a label');
  expect(read(file.replace("] (c", "](c"))).toEqual([
    ["To Oslo or Rome, see [1] (2020)", "city=Oslo@3", "city=Rome@11"],
  ]);
});

test("any text and type survive a round trip through a file's bytes", () => {
  const bits = [
    ...'[](){}\\"#`/:-é北😀\n\r\t \u00A0\u2028\u202E\uFEFF\0\x1A',
    "\uD800",
    "\\n",
    "\\u0041",
    "](",
    "nlu:",
    "# ",
  ];
  const noise = fc.string({ unit: fc.constantFrom(...bits), maxLength: 5 });
  const type = fc.oneof(
    fc.constantFrom("LOC", "party_size", "PER.NAM", "a.b", "tel", "地名"),
    noise.map((one) => `t${one}`),
  );
  const parts = fc.array(fc.tuple(noise, fc.constantFrom("a", '"a"', "[a]", "a\\", "a\nb"), type), {
    minLength: 1,
    maxLength: 3,
  });
  const record = fc.tuple(parts, noise).map(([entities, last]): Sentence => {
    let text = "";
    const offsets = entities.map(([before, name]): [number, number] => {
      text += before + name;
      return [text.length - name.length, text.length];
    });
    const spans = entities.map(([, , type], i) => ({ type, start: i, end: i + 1 }));
    return { text: text + last, tokens: entities.map(([, name]) => name), offsets, spans };
  });
  fc.assert(
    fc.property(fc.array(record, { minLength: 1, maxLength: 3 }), (records) => {
      const written = formatCorpus(records, { to: "inline" });
      expect(written.split("\n")).toHaveLength(records.length + 1);
      expect(parseCorpus(new TextEncoder().encode(written)).sentences.map(marked)).toEqual(records.map(marked));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  "[LA](city)",
  "[LA](city:Los Angeles)",
  '[LA]{"entity": "city", "role": "to", "value": "a } b"}',
  '[LA][{"entity": "city"}]',
])("%s is a label in both layouts", (label) => {
  const expected = [["to LA [sic]", "city=LA@3"], ["no"]];
  expect(read(`to ${label} [sic]\r\n\r\nno\r\n`)).toEqual(expected);
  expect(read(`nlu:\n- intent: go\n  examples: |\n    - to ${label} [sic]\n    - no\n`)).toEqual(expected);
});

test.each(["https://a.org/b", "page.html", "#top", "../up", "mailto:a@b.org", 'x "Title"', "a/b"])(
  "a link to %s is no label",
  (target) => {
    const text = `In [Ohio](state)\nSee [this](${target}).`;
    expect(() => read(text, { file: "a.txt" })).toThrow(/^a.txt:2: .* looks like a Markdown link/);
    expect(read(text, { lossy: true })[1]).toEqual([`See [this](${target}).`]);
  },
);

test.each([
  ["[a](b)\n[pub](type in", /line 2: a label .* not closed/],
  ["[New [York](city)](state)", /line 1: a label .* around other brackets/],
  ['[a](b) [c]{"role": "to"}', /should be JSON such as/],
  ["## intent:go\n- to [LA](city)", /old Markdown/],
  ["nlu:\n- intent: a\n  examples: |\n    - b\n    c\n", /line 5: the example "c" should begin/],
  ["nlu:\n- intent: a\n  examples:\n    - [LA](city) now\n", /line 4: this is not valid YAML/],
  ["nlu:\n- intent: a\n  examples: >\n    - b\n    - c\n", /line 3: an intent needs/],
])("%j is refused", (text, message) => expect(() => read(text)).toThrow(message));

test("a Markdown file is read only on request, and tables and JSON may hold links", () => {
  expect(() => read("See [it](LICENSE)", { file: "a.md" })).toThrow("--layout inline");
  expect(parseCorpus("See O\n[it](here) O\nOslo B-LOC\n").layout).toBe("columns");
  expect(parseCorpus('{"text": "[it](here)", "label": [[1, 3, "X"]]}').layout).toBe("jsonl");
});

test("Rasa's examples may have metadata, and its other items are skipped with a warning", () => {
  const { sentences, warnings } = parseCorpus(`version: "3.1"
nlu:
- intent: open
  examples:
  - text: |
      open [C:\\new](path)
    metadata:
      sentiment: neutral
- lookup: path
  examples: |
    - home
`);
  expect(sentences.map(marked)).toEqual([["open C:\\new", "path=C:\\new@5"]]);
  expect(warnings).toEqual([expect.stringMatching(/lookup tables were skipped: 1, first at line 9/)]);
});

test("what inline cannot hold is refused", () => {
  const { sentences } = parseCorpus('[LA][{"entity": "a"}, {"entity": "b"}]', { layout: "inline" });
  expect(() => formatCorpus(sentences, { to: "inline" })).toThrow("overlap");
  expect(formatCorpus(sentences, { to: "inline", lossy: true })).toBe("[LA](a)\n");
});

test("a list's patterns may hold its separator, and a bad one is named with its line", () => {
  const { names } = parseNames("Oslo,LOC\n/a{1,2}\\@b/i,X\n/r/pics,ORG\n");
  expect(names.map(({ pattern, type }) => [pattern?.test("A@B"), type])).toEqual([
    [true, "X"],
    [undefined, "LOC"],
    [undefined, "ORG"],
  ]);
  expect(() => parseNames("Oslo\tLOC\n/(a/\tX", { file: "a.tsv" })).toThrow(/^a.tsv:2: .*Unterminated group/);
  expect(parseNames("\\d{5}\tZIP").warnings[0]).toContain("between slashes");
});
