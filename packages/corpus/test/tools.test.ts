import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatCorpus, formatRecord, jsonItems, parseCorpus, readUnlabelled, type Sentence } from "../src/index.js";
import { fault } from "./fault.js";
import { read } from "./reading.js";

const lines = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const warningsOf = (file: string) => parseCorpus(file).warnings;
const text = "Anna lives in Oslo";
const tokens = text.split(" ");
const anna = { start: 0, end: 4, label: "PER" };
const oslo = { start: 14, end: 18, label: "LOC" };
const region = ({ label, ...place }: typeof anna) => ({ ...place, labels: [label] });
const task = (...values: object[]) => ({
  data: { text },
  annotations: [{ result: values.map((value) => ({ value })) }],
});
const BOTH = "[Anna]PER lives in [Oslo]LOC";

describe.each<[string, (spans: (typeof anna)[], imported: object) => object]>([
  ["doccano", (spans, old) => ({ ...old, label: spans.map(({ start, end, label }) => [start, end, label]) })],
  [
    "doccano with relations",
    (spans, old) => ({
      ...old,
      entities: spans.map(({ start, end, label }) => ({ start_offset: start, end_offset: end, label })),
      relations: [],
    }),
  ],
  ["Prodigy", (spans, old) => ({ ...old, spans, answer: "accept" })],
  ["Label Studio", (spans, data) => ({ ...task(...spans.map(region)), data })],
  [
    "Label Studio's JSON-MIN",
    (spans, old) => ({
      ...old,
      id: 1,
      annotator: 1,
      annotation_id: 7,
      lead_time: 2,
      ...(spans[0] && { names: spans.map(region) }),
    }),
  ],
])("a correction in %s", (_, exported) => {
  const entities = [{ type: "ORG", start: 0, end: 4 }];
  test.each([
    ["tag", { text, entities }],
    ["convert", { tokens, tags: ["B-ORG", "O", "O", "O"], text, entities }],
    ["another tool", { text, label: [[0, 4, "ORG"]] }],
  ])("wins over what %s wrote, even if no entity is left", (_, imported) => {
    expect(read(lines(exported([anna, oslo], imported)))).toEqual([BOTH]);
    expect(read(lines(exported([], imported)))).toEqual([text]);
  });
});

test("the key that was passed over is named, and can be chosen", () => {
  const file = lines({ text, entities: [{ type: "ORG", start: 0, end: 4 }], label: [[0, 4, "PER"]] });
  expect(warningsOf(file)).toEqual([expect.stringContaining('"label" was read, and not "entities"')]);
  expect(read(file, { tagColumn: "entities" })).toEqual(["[Anna]ORG lives in Oslo"]);
});

test("a list of classes under a tool's key is not taken for a correction", () => {
  const record = (label: string[]) => ({ text, entities: [anna, oslo], label });
  expect(read(lines(record([]), record(["news"])))).toEqual([BOTH, BOTH]);
});

test("JSON-MIN has a sentence for each task that was annotated", () => {
  const row = (id: number, annotator: number, ...spans: (typeof anna)[]) => ({
    text,
    id,
    annotator,
    annotation_id: 7 + annotator,
    label: spans.map(region),
  });
  const unseen = [
    { text: "Bob lives in Rome", id: 2, annotator: "", annotation_id: "" },
    { text: "Al too", id: 3 },
  ];
  const file = lines([row(1, 1, anna), row(1, 2, anna, oslo), ...unseen]);
  expect(read(file)).toEqual([BOTH]);
  expect(warningsOf(file)).toEqual([expect.stringContaining("skipped: 2"), expect.stringContaining("several")]);
  expect(read(lines([row(1, 1, anna), row(2, 1, anna)]))).toHaveLength(2);
  expect(read(lines([{ ...row(1, 1, anna), places: [region(oslo)] }]))).toEqual([BOTH]);
});

test("Prodigy's yes-or-no answers about one text are joined, and leave the rest unknown", () => {
  const asked = (span: object, answer: string) => ({ text, spans: [span], _view_id: "ner", answer });
  const file = lines(asked(anna, "accept"), asked({ ...oslo, label: "ORG" }, "reject"), asked(oslo, "accept"));
  expect(read(file)).toEqual([BOTH]);
  expect(parseCorpus(file).sentences[0].unknown).toEqual([1, 2]);
});

test("Label Studio's regions without a label are unknown, and those of a taxonomy are read", () => {
  const bare = lines(task(region(anna), { start: 14, end: 18, labels: [] }));
  expect(read(bare)).toEqual(["[Anna]PER lives in Oslo"]);
  expect(parseCorpus(bare).sentences[0].unknown).toEqual([3]);
  const city = { start: 14, end: 18, taxonomy: [["Place", "City"]] };
  for (const record of [task(city, { taxonomy: [["News"]] }), { text, tree: [city] }]) {
    expect(read(lines(record))).toEqual(["Anna lives in [Oslo]Place/City"]);
  }
  expect(read(lines(task(city, region(anna), region(oslo))))).toEqual([BOTH]);
});

test("the newest of a task's annotations is read, in whatever order they come", () => {
  expect(read(fault("ls-corrected.min.json"))).toEqual(["[Jordan]PER scored twice ."]);
  const annotation = (created_at: string, span: typeof anna) => ({ ...task(region(span)).annotations[0], created_at });
  const annotations = [annotation("2026-02-01T10:00:00Z", anna), annotation("2026-01-01T10:00:00Z", oslo)];
  expect(read(lines({ data: { text }, annotations }))).toEqual(["[Anna]PER lives in Oslo"]);
});

test("each text of a Label Studio task has its own regions", () => {
  const [file, expected] = [fault("ls-two-fields.json"), ["[Oslo]LOC news", "Rain left [Porto]LOC"]];
  expect(read(file)).toEqual(expected);
  expect(read(file.replace(/"to_name": "/g, "$&shown_"))).toEqual(expected);
  expect(read(file, { tokenColumn: "title" })).toEqual([expected[0]]);
  const [{ data, annotations }] = JSON.parse(file);
  const [first, second] = annotations[0].result;
  expect(read(lines({ ...data, id: 1, annotation_id: 1, a: [first.value], b: [second.value] }))).toEqual(expected);
});

test("Label Studio's regions are refused if the export lacks the text that they mark", () => {
  const file = fault("ls-upload-path.json");
  for (const one of [file, file.replace("/data", "s3://bucket")]) expect(() => read(one)).toThrow("a file's address");
  expect(() => read(lines(task({ start: "/p[1]", hypertextlabels: ["PER"] })))).toThrow("only plain text is read");
});

test("predictions are not read beside what people annotated", () => {
  const waiting = { data: { text }, annotations: [], predictions: task(region(anna)).annotations };
  const file = lines([waiting, task(region(anna), region(oslo))]);
  expect(read(file)).toEqual([BOTH]);
  expect(warningsOf(file)).toEqual([expect.stringContaining("only a model's guesses were skipped: 1")]);
});

test.each<[string, unknown, string[]]>([
  [
    "a pair of offsets",
    [{ text: "花子は港町", entities: [{ name: "花子", span: [0, 2], type: "人名" }] }],
    ["[花 子]人名 は 港 町"],
  ],
  [
    "Dataturks",
    { content: "Ines left Porto", annotation: [{ label: ["City"], points: [{ start: 10, end: 14, text: "Porto" }] }] },
    ["Ines left [Porto]City"],
  ],
  [
    "Rasa",
    {
      rasa_nlu_data: {
        regex_features: [{ name: "zip", pattern: "[0-9]{5}" }],
        entity_synonyms: [{ value: "Porto", synonyms: ["Oporto"] }],
        common_examples: [
          { text: "hello", intent: "greet", entities: [] },
          { text: "fly to Oporto", intent: "go", entities: [{ start: 7, end: 13, value: "Porto", entity: "city" }] },
        ],
      },
    },
    ["hello", "fly to [Oporto]city"],
  ],
])("%s is read, on one line or indented", (_, file, sentences) => {
  for (const indent of [0, 2]) expect(read(JSON.stringify(file, null, indent))).toEqual(sentences);
});

describe("pre-labels", () => {
  const tagged = {
    text: "😀\r\nInes  Vale!",
    tokens: ["😀", "Ines", "Vale", "!"],
    offsets: [
      [0, 2],
      [4, 8],
      [10, 14],
      [14, 15],
    ] as [number, number][],
    spans: [{ type: "PER", start: 1, end: 3 }],
    entities: [{ confidence: 0.5 }],
  };

  test("for doccano count UTF-16 units", () =>
    expect(formatRecord("doccano", tagged, { id: 3 })).toEqual({ id: 3, text: tagged.text, label: [[4, 14, "PER"]] }));

  test("for Prodigy count code points, and have tokens that spell the whole text", () => {
    const spelled = [
      ["😀", 0, 1],
      ["\r\n", 1, 3],
      ["Ines", 3, 7],
      [" ", 8, 9],
      ["Vale", 9, 13],
      ["!", 13, 14],
    ];
    expect(formatRecord("prodigy", tagged, { meta: { page: 1 } })).toEqual({
      meta: { page: 1 },
      text: tagged.text,
      tokens: spelled.map(([text, start, end], id) => ({ text, start, end, id, ws: text === "Ines" })),
      spans: [{ start: 3, end: 13, token_start: 2, token_end: 4, label: "PER", score: 0.5 }],
    });
  });

  test("for Label Studio count code points, and are predictions", () => {
    const value = { start: 3, end: 13, text: "Ines  Vale", labels: ["PER"] };
    const result = [{ id: "e1", from_name: "label", to_name: "text", type: "labels", value, score: 0.5 }];
    expect(formatRecord("label-studio", tagged, { id: 3 })).toEqual({
      data: { text: tagged.text, id: 3 },
      predictions: [{ model_version: "backtag", score: 0.5, result }],
    });
  });

  test("of tokens alone get a text", () => {
    const textOf = (tokens: string[]) => JSON.parse(formatCorpus([{ tokens, spans: [] }], { to: "doccano" })).text;
    expect([textOf(tokens), textOf([..."花子は"]), textOf(["I", "a"])]).toEqual([text, "花子は", "I a"]);
  });

  test.each(["prodigy", "label-studio"] as const)("that nobody answered in %s are refused", (to) =>
    expect(() => read(formatCorpus([tagged], { to }))).toThrow(/nobody has checked.*--unchecked/),
  );

  const piece = fc.record({
    token: fc.constantFrom("Ines", "a", "b", "😀", "👩‍🔬", "𠮷", "東", "é", ",", '"'),
    gap: fc.constantFrom(" ", "  ", "\r\n", "\n", " \r\n\r\n", "\t"),
    types: fc.tuple(fc.constantFrom("", "PER", "地名"), fc.constantFrom("", "", "LOC")),
  });
  /** One text, as a model labelled it and as a person did. */
  const pair = fc.array(piece, { minLength: 1, maxLength: 8 }).map((pieces) => {
    let text = "";
    const offsets = pieces.map(({ token, gap }): [number, number] => {
      text += token + gap;
      return [text.length - gap.length - token.length, text.length - gap.length];
    });
    return [0, 1].map((side) => ({
      text,
      offsets,
      tokens: pieces.map(({ token }) => token),
      spans: pieces.flatMap(({ types }, start) => (types[side] ? { type: types[side], start, end: start + 1 } : [])),
    }));
  });
  const entitiesOf = ({ text, spans, offsets = [] }: Sentence) => [
    text,
    spans.map(({ type, start, end }) => [type, offsets[start][0], offsets[end - 1][1]]),
  ];
  type Written = { spans?: unknown; label?: unknown; predictions?: unknown };
  const CORRECT = {
    doccano: (guess: Written, { label }: Written) => ({ ...guess, label, Comments: [] }),
    prodigy: (guess: Written, { spans }: Written) => ({ ...guess, spans, answer: "accept", _view_id: "ner_manual" }),
    "label-studio": (guess: Written, { predictions }: Written) => ({ ...guess, annotations: predictions }),
  };

  test.each(["doccano", "prodigy", "label-studio"] as const)(
    "for %s are read back, or else their corrections",
    (to) => {
      const property = fc.property(fc.array(pair, { minLength: 1, maxLength: 3 }), (pairs) => {
        const [guesses, truths] = [0, 1].map((side) => pairs.map((both) => both[side]));
        expect(parseCorpus(formatCorpus(guesses, { to }), { unchecked: true }).sentences.map(entitiesOf)).toEqual(
          guesses.map(entitiesOf),
        );
        const corrected = pairs.map(([guess, truth]) => CORRECT[to](formatRecord(to, guess), formatRecord(to, truth)));
        const { sentences, warnings } = parseCorpus(lines(...corrected));
        expect(sentences.map(entitiesOf)).toEqual(truths.map(entitiesOf));
        expect(warnings.join()).not.toContain("guesses");
      });
      fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 300) });
    },
  );
});

describe("what to tag in a record", () => {
  const offsets = [
    [0, 4],
    [5, 10],
    [11, 13],
    [14, 18],
  ];
  const tags = ["B-PER", "O", "O", "B-LOC"];
  const objects = offsets.map(([start, end], id) => ({ text: tokens[id], start, end, id }));
  const listed = { tokens, columns: [] };

  test.each<[string, unknown, unknown, object]>([
    ["a text", { id: 1, text, meta: { a: 1 }, label: "news" }, text, { id: 1, meta: { a: 1 }, label: "news" }],
    ["a text beside other data", { text, data: { a: 1 }, answer: "yes" }, text, { data: { a: 1 }, answer: "yes" }],
    ["a list", tokens, listed, {}],
    ["tokens with tags", { id: "0", tokens, ner_tags: [1, 0, 0, 2], spans: ["PER: Anna"] }, listed, { id: "0" }],
    ["tokens and their text", { text, tokens }, { ...listed, text, offsets }, {}],
    ["pairs", tokens.map((token, index) => [token, tags[index]]), listed, {}],
    ["strings of tokens and tags", { sentence: text, labels: tags.join(" ") }, { ...listed, text, offsets }, {}],
    ["doccano", { id: 1, data: text, label: [[0, 4, "PER"]] }, text, { id: 1 }],
    [
      "Prodigy",
      { text, tokens: objects, spans: [anna], answer: "reject", _task_hash: 1 },
      { ...listed, text, offsets },
      {},
    ],
    ["spaCy's pairs", [text, { entities: [[0, 4, "PER"]] }], text, {}],
    [
      "spaCy's paragraphs",
      { id: 2, paragraphs: [{ sentences: tokens.map((orth) => ({ tokens: [{ orth }] })) }] },
      listed,
      { id: 2 },
    ],
    ["Label Studio", { ...task(region(anna)), id: 1, data: { story: text, page: 2 } }, text, { id: 1, page: 2 }],
    ["JSON-MIN", { id: "a", story: "東京", annotator: "", annotation_id: "" }, "東京", { id: "a" }],
    ["Dataturks", { content: text, annotation: null }, text, {}],
  ])("%s", (_, record, input, rest) => expect(readUnlabelled(record)).toEqual({ input, rest }));

  test("extra columns have their own names, or those that convert gives", () => {
    const columns = [["N", "V", "P", "N"], tokens];
    const record = { tokens, pos: columns[0], feature2: tokens };
    expect(readUnlabelled(record, { featureColumns: ["pos", 3], columnCount: 2 }).input).toEqual({ tokens, columns });
    expect(() => readUnlabelled({ tokens, feature1: ["N"] }, { columnCount: 1 })).toThrow("feature1 needs");
  });

  test.each([[{ title: "Who left" }], [{ text: 3 }], [null], [7]])("%j is refused", (record) =>
    expect(() => readUnlabelled(record)).toThrow("expected"),
  );

  test("the records of a whole file come with their lines", () =>
    expect([...jsonItems('{"rows": [\r\n{"text": "a"},\r\n\r\n{"text": "b"}]}')]).toEqual([
      { value: { text: "a" }, line: 2 },
      { value: { text: "b" }, line: 4 },
    ]));
});
