import { describe, expect, test } from "vitest";
import { type CorpusOptions, formatCorpus, parseCorpus } from "../src/index.js";
import { fault } from "./fault.js";
import { read } from "./reading.js";

const text = "Ines Vale left";
const tokens = text.split(" ");
const tags = ["B-PER", "I-PER", "O"];
const span = { start: 0, end: 9, label: "PER" };
const placed = [
  { start: 0, end: 4 },
  { start: 5, end: 9 },
  { start: 10, end: 14 },
];
const result = [
  { type: "labels", value: { start: 0, end: 9, text: "Ines Vale", labels: ["PER"] } },
  { type: "relation" },
];
const lines = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

describe.each<[string, unknown, CorpusOptions?]>([
  ["tokens and tags", { tokens, tags }],
  ["Hugging Face", { id: "0", tokens, pos_tags: [7, 7, 9], ner_tags: [1, 2, 0] }, { labels: ["O", "B-PER", "I-PER"] }],
  ["WikiANN", { tokens, ner_tags: tags, langs: ["en", "en", "en"], spans: ["PER: Ines Vale"] }],
  ["keys of the user's choice", { w: tokens, t: tags, u: ["O", "O", "O"] }, { tokenColumn: "w", tagColumn: "t" }],
  ["strings of tokens and tags", { sentence: text, labels: tags.join(" ") }],
  ["pairs", tokens.map((token, index) => [token, tags[index]])],
  ["two lists", [tokens, tags]],
  ["doccano", { id: 1, text, label: [[0, 9, "PER"]], Comments: [] }],
  ["doccano with data", { data: text, label: [[0, 9, "PER"]] }],
  [
    "doccano with relations",
    { text, entities: [{ id: 1, label: "PER", start_offset: 0, end_offset: 9 }], relations: [] },
  ],
  [
    "old doccano",
    { text, annotations: [{ label: 1, start_offset: 0, end_offset: 9, user: 1 }] },
    { labels: ["", "PER"] },
  ],
  ["Prodigy", { text, tokens: placed, spans: [span, { ...span, label: "ORG", answer: "reject" }], answer: "accept" }],
  ["spaCy's pairs", [text, { entities: [[0, 9, "PER"]] }]],
  ["spaCy's Doc", { text, ents: [span], spans: { sc: [] }, tokens: placed.map((token) => ({ ...token, tag: "NNP" })) }],
  [
    "spaCy's paragraphs",
    {
      paragraphs: [
        {
          sentences: [
            { tokens: tokens.map((orth, index) => ({ orth, tag: "N", ner: ["B-PER", "L-PER", "O"][index] })) },
          ],
        },
      ],
    },
  ],
  [
    "Label Studio",
    { id: 1, data: { story: text }, annotations: [{ result: [], was_cancelled: true }, { result }], predictions: [] },
  ],
  [
    "Label Studio's JSON-MIN",
    { story: text, id: 1, names: [result[0].value], created_at: "2024-05-01T10:00:00.000000Z" },
  ],
  ["CLUENER", { text, label: { PER: { "Ines Vale": [[0, 8]] } } }],
  ["the output of tag", { text, entities: [{ type: "PER", start: 0, end: 9, text: "Ines Vale", confidence: 1 }] }],
])("%s", (_, record, options) => {
  const pretty = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
  const one = "[Ines Vale]PER left";
  test("as lines", () => expect(read(lines(record, record), options)).toEqual([one, one]));
  test("as a list", () => expect(read(lines([record, record]), options)).toEqual([one, one]));
  test("as an indented list", () => expect(read(pretty([record, record]), options)).toEqual([one, one]));
  test("in a wrapper", () => expect(read(lines({ classes: ["PER"], annotations: [record] }), options)).toEqual([one]));
  if (Array.isArray(record)) return;
  test("alone", () => expect(read(lines(record), options)).toEqual([one]));
  test("as indented objects", () => expect(read(pretty(record) + pretty(record), options)).toEqual([one, one]));
});

test("a Markdown fence and comments at the top are passed over, and lines keep their numbers", () => {
  const { sentences } = parseCorpus(`\`\`\`json\n// from May\n${lines({ tokens, tags })}\`\`\`\n`);
  expect(sentences).toMatchObject([{ tokens, line: 3 }]);
});

test("records may keep their entities under different keys", () => {
  const joined = lines({ text, label: [[0, 4, "X"]] }, { text, entities: [span] });
  expect(read(joined)).toEqual(["[Ines]X Vale left", "[Ines Vale]PER left"]);
});

test.each<[object, string, string]>([
  [{ tokens, guess: ["O", "O", "O"], gold: tags }, "guess", "gold"],
  [{ tokens, tags: ["O", "O", "O"], labels: tags }, "tags", "labels"],
  [{ tokens, tags_guess: ["B-X", "O", "O"], tags_gold: tags }, "tags_guess", "tags_gold"],
  [{ text, entities: [[0, 4, "X"]], spans: [span] }, "entities", "spans"],
  [{ text, label: [[0, 4, "X"]], spans: [span] }, "label", "spans"],
])("two keys with different labels need a flag: %j", (record, first, tagColumn) => {
  expect(() => read(lines(record))).toThrow(`line 1: "${first}" and "${tagColumn}" hold different`);
  expect(read(lines(record), { tagColumn })).toEqual(["[Ines Vale]PER left"]);
});

test.each([
  { tokens, gold: tags, copy: tags },
  { tokens, chunks: ["B-NP", "I-NP", "B-VP"], gold: tags },
  { tokens, guess: ["O", "O", "O"], ner_tags: tags },
])("one reading fits %j", (record) => expect(read(lines(record))).toEqual(["[Ines Vale]PER left"]));

test("of layers without types, the first is read", () => {
  const file = lines({ tokens, tags_skill: ["B", "I", "O"], tags_knowledge: ["O", "O", "B"] });
  expect(read(file)).toEqual(["[Ines Vale]ENTITY left"]);
});

test("an empty entity may show that ends are included", () => {
  const long = { text: "花子は港町", entities: [[0, 1, "X"]] };
  const file = lines(...Array(9).fill(long), { text: "林は港町", entities: [[0, 0, "X"]] });
  expect(() => read(file)).toThrow(/line 10: .* is empty.*--offsets/);
  expect(read(file, { offsets: "end-included" })[9]).toBe("[林]X は 港 町");
});

test("a column file may begin with a bracket", () => {
  expect(read('[\tO\n"\tO\n')).toEqual(['[ "']);
  expect(read("[[ O\na O\n")).toEqual(["[[ a"]);
  expect(read("{} B-X\na O\n")).toEqual(["[{}]X a"]);
});

test("rejected and unannotated records are skipped with a count, and those without entities are kept", () => {
  const corpus = parseCorpus(
    lines(
      { text: "rain" },
      { text, spans: [span], answer: "reject" },
      { text, answer: "ignore" },
      { text, spans: [span] },
    ),
  );
  expect(corpus.sentences.map(({ spans }) => spans.length)).toEqual([0, 1]);
  expect(corpus.warnings).toEqual([expect.stringContaining("skipped: 2, first at line 2")]);
  expect(corpus.skipped).toEqual([text, text]);
  const cancelled = { data: { story: text }, annotations: [{ was_cancelled: true }] };
  const onlySkipped = lines([cancelled, { data: { story: "Not yet seen" }, annotations: [] }]);
  expect(parseCorpus(onlySkipped, { allowEmpty: true })).toMatchObject({ sentences: [], skipped: [text] });
  expect(() => read(onlySkipped)).toThrow("no sentences");
  expect(
    read(
      lines([
        { data: { text }, annotations: [] },
        { data: { text: "rain" }, annotations: [{ result: [] }] },
      ]),
    ),
  ).toEqual(["rain"]);
});

test("null and -100 are unknown tags, and other lists can be inputs", () => {
  const record = { tokens, pos: ["N", "N", "V"], tags: [null, -100, "O"] };
  expect(parseCorpus(lines(record), { featureColumns: ["pos"] }).sentences[0]).toMatchObject({
    unknown: [0, 1],
    columns: [record.pos],
  });
});

test("offsets count code points, unless the entity's text shows otherwise", () => {
  const [sentence] = parseCorpus(lines({ text: "😀😀 Oslo", label: [[3, 7, "LOC"]] })).sentences;
  expect(sentence).toMatchObject({
    tokens: ["😀", "😀", "Oslo"],
    offsets: [
      [0, 2],
      [2, 4],
      [5, 9],
    ],
    spans: [{ start: 2, end: 3 }],
  });
  const quoted = { text: "😀 Oslo is", spans: [{ start: 3, end: 7, label: "LOC", text: "Oslo" }] };
  expect(read(lines(quoted))).toEqual(["😀 [Oslo]LOC is"]);
});

test("an entity's keys can be named", () => {
  expect(() => read(fault("tag-name.json"))).toThrow("--entity-keys");
  expect(read(fault("tag-name.json"), { entityKeys: { type: "tag_name" } })).toEqual([
    "Take [velkamol]Medicine for gout",
  ]);
  const record = { text, marks: [{ from: 0, to: 8, kind: "PER", is: "Ines Vale" }] };
  const entityKeys = { start: "from", end: "to", type: "kind", text: "is" };
  expect(read(lines(record), { tagColumn: "marks", entityKeys })).toEqual(["[Ines Vale]PER left"]);
});

test("entities under the key tokens are not taken for all the tokens", () => {
  const expected = ["We want [Rust]SKILL and [Go]SKILL from a [baker]JOB"];
  expect(read(fault("ubiai.json"))).toEqual(expected);
  const other = fault("ubiai.json").replaceAll("entityLabel", "label");
  expect(() => read(other)).toThrow("--tag-column tokens");
  expect(read(other, { tagColumn: "tokens" })).toEqual(expected);
});

test("tokens of white space are left out of spaCy's sentences, and out of columns", () => {
  expect(read(fault("spacy-spaces.json"))).toEqual(["😀 [Ines]PER left [New York]LOC .", "[Bo]PER stayed in Oslo ."]);
  expect(formatCorpus([{ tokens: ["\n", "Bo"], spans: [] }], { to: "conll" })).toBe("Bo\tO\n\n");
});

test("a span that cuts a token splits it, and of overlapping spans the longer is kept", () => {
  expect(read(lines({ text: "Port Elm won", label: [[0, 3, "X"]] }))).toEqual(["[Por]X t Elm won"]);
  const overlapping = lines(
    { text: "a", label: [] },
    {
      text: "Port Elm won",
      label: [
        [5, 8, "LOC"],
        [0, 8, "ORG"],
      ],
    },
  );
  expect(read(overlapping)[1]).toBe("[Port Elm]ORG won");
  expect(parseCorpus(overlapping).warnings).toEqual([expect.stringMatching(/overlap.*: 1, first at line 2/)]);
  expect(read(lines({ text: "Port \u200B Elm", label: [[5, 6, "X"]] }))).toEqual(["Port Elm"]);
  expect(read(lines({ text: "Port Elm won", label: [[4, 9, "X"]] }))).toEqual(["Port [Elm]X won"]);
});

test("only a line feed ends a record", () => {
  expect(read(lines({ text: "a\u2028b\u0085 Oslo", label: [[5, 9, "LOC"]] }, { text: "c", label: [] }))).toHaveLength(
    2,
  );
});

test.each([
  [`${lines({ tokens, tags })}\n{"tokens": ["a"`, "f:3: invalid JSON"],
  [`{"tokens": oops}\n${lines({ tokens, tags })}`, "f:1: invalid JSON"],
  ['[\n{"text": "a"},\n{"text" "b"}\n]', "f:3: invalid JSON"],
  ['[\n{"text": "a"},\n{"text": oops}\n]', "f:3: invalid JSON"],
  ['[\n{"text": "a"},\n]', "f:3: invalid JSON"],
  [lines({ tokens, tags }, { tokens, tags: ["O"] }), 'f:2: there are 3 tokens, but "tags" has 1'],
  [lines({ tokens, tags }, { tokens }), 'f:2: "tags" is missing'],
  [
    `[\n${lines({ text: '"],', label: [] })},\n${lines({ text, label: [[0, 99, "X"]] })}]`,
    "f:4: the entity from 0 to 99 does not fit",
  ],
  [lines({ text, label: [[0, "x", "X"]] }), "f:1: expected an entity's start, end and type"],
  [lines({ ask: "Who left the town", reply: text, spans: [span] }), 'fit each of "ask", "reply"'],
  [lines({ text, label: ["positive"] }), 'the keys are "text", "label"'],
  [lines({ tokens, ner_tags: [1, 2, 0] }), "--labels"],
  ["[]", "f: there are no sentences"],
])("%j is refused with its place and cause", (input, message) => {
  expect(() => parseCorpus(input, { file: "f" })).toThrow(message);
});

test("brackets that are never closed are refused, however deep", () =>
  expect(() => parseCorpus("[".repeat(100_000))).toThrow("line 1: invalid JSON"));

describe("entities whose positions count tokens", () => {
  const PERSON = "[Ines Vale]PER left";
  const byToken = (start: number, end: number) => ({ token_start: start, token_end: end, label: "PER" });
  const from = (start: number, end: number) => ({ start, end, type: "PER" });

  test.each<[string, object]>([
    ["start and end, with no text", { tokens, spans: [from(0, 2)] }],
    ["triples", { tokens, ner: [[0, 2, "PER"]] }],
    ["beside an id and a title", { id: "a1", title: "Who left the town today", tokens, entities: [from(0, 2)] }],
    ["tokens that are objects", { id: "doc-1", tokens: tokens.map((text) => ({ text })), spans: [from(0, 2)] }],
    ["beside a text that they do not fit", { text, tokens, spans: [from(0, 2)] }],
  ])("%s need a flag if the end may be included", (_, record) => {
    expect(() => read(lines(record))).toThrow("give --offsets tokens,end-included");
    expect(read(lines(record), { offsets: "tokens" })).toEqual([PERSON]);
    expect(read(lines(record), { offsets: "tokens,end-included" })).toEqual(["[Ines Vale left]PER"]);
  });

  test.each<[string, object]>([
    ["with their own text", { tokens, spans: [{ ...from(0, 1), text: "Ines Vale" }] }],
    ["Prodigy's, whose end is the last token", { tokens, spans: [byToken(0, 1)] }],
    ["Prodigy's, with a text", { text, tokens: tokens.map((text) => ({ text })), spans: [byToken(0, 1)] }],
    ["Prodigy's, with offsets but no text", { tokens, spans: [{ ...span, ...byToken(0, 1) }] }],
  ])("%s", (_, record) => {
    expect(read(lines(record))).toEqual([PERSON]);
  });

  test("one entity can settle what the end means in the whole file", () => {
    const files = [
      lines({ tokens, spans: [from(0, 1)] }, { tokens: ["Al"], spans: [from(0, 0)] }),
      lines({ tokens, spans: [byToken(0, 2)] }, { tokens: ["Al"], spans: [byToken(0, 1)] }),
    ];
    for (const file of files) {
      expect(read(file)).toEqual([PERSON, "[Al]PER"]);
      expect(parseCorpus(file).warnings).toEqual([]);
    }
  });

  test("offsets that fit both the tokens and the text need a flag", () => {
    const record = { text: "Al is at home", tokens: ["Al", "is", "at", "home"], spans: [from(0, 2)] };
    const { text: utterance, ...rest } = record;
    for (const one of [record, { utterance, ...rest }]) {
      expect(() => read(lines(one))).toThrow("--offsets tokens or --offsets code-points");
      expect(read(lines(one), { offsets: "code-points" })).toEqual(["[Al]PER is at home"]);
    }
    expect(read(lines({ ...record, spans: [from(0, 2), from(9, 13)] }))).toEqual(["[Al]PER is at [home]PER"]);
  });

  test.each<[object, RegExp]>([
    [{ title: "Who left the town today", tokens, spans: [span] }, /line 1: .*0 to 9 does not fit its 3 tokens/],
    [{ tokens, spans: [from(0, 0), from(1, 3)] }, /does not settle whether an entity's end/],
    [{ text, tokens, spans: [from(0, 2), from(2, 3), from(3, 4)] }, /3 to 4 does not fit its 3 tokens/],
    [{ text, spans: [byToken(0, 1)] }, /expected an entity's start/],
    [{ tokens: ["", "Al"], spans: [from(1, 2)] }, /a token is empty/],
  ])("what cannot be placed is refused: %j", (record, message) => expect(() => read(lines(record))).toThrow(message));
});
