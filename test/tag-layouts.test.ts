import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { beforeAll, describe, expect, test } from "vitest";
import { QUICK, sample, scratch } from "./command.js";

const { ok, fails, records, json, write, run, start } = scratch({ train: sample(0, 400) });
const fault = (name: string) => readFileSync(`test/fixtures/faults/${name}`, "utf8");
const TEXT = "We flew to London";
const WORDS = TEXT.split(" ");
const lines = (...values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const region = { start: 0, end: 2, text: "We", labels: ["OLD"] };
const task = { id: 7, data: { text: TEXT }, annotations: [{ result: [{ type: "labels", value: region }] }] };
const starts = [0, 3, 8, 11];
const tokenObjects = WORDS.map((text, id) => ({ text, id, start: starts[id], end: starts[id] + text.length }));

beforeAll(() => {
  ok(`train train --out model ${QUICK}`);
});

test.each([
  ["CoNLL-U", "conll", WORDS.map((word, i) => `${i + 1}\t${word}\t_\tX\t_\t_\t0\troot\t_\tGloss=I-OLD\n`).join("")],
  ["CSV", "conll", `Sentence #,Word,Tag\r\n${WORDS.map((word) => `1,${word},B-OLD\r\n`).join("")}`],
  ["bare words", "conll", WORDS.join("\n")],
  [
    "WebAnno",
    "conll",
    `#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Entity|value\n\n\n#Text=${TEXT}\n` +
      tokenObjects.map(({ id, start, end, text }) => `1-${id + 1}\t${start}-${end}\t${text}\tOLD\n`).join(""),
  ],
  ["PubTator", "corpus", `1|t|${TEXT}\n1\t11\t14\tLon\tOLD\tD1\n`],
  ["PubTator without labels", "corpus", "1|t|We flew\n1|a|to London\n"],
  ["Prodigy", "jsonl", lines({ text: TEXT, tokens: tokenObjects, spans: [{ start: 0, end: 2, label: "OLD" }] })],
  ["Label Studio", "jsonl", JSON.stringify([task], null, 2)],
  ["Label Studio on one line", "jsonl", JSON.stringify([task])],
  ["Rasa", "jsonl", lines({ rasa_nlu_data: { common_examples: [{ text: TEXT, entities: [] }] } })],
  ["JSON Lines in a code fence", "jsonl", `\`\`\`jsonl\n${lines({ text: TEXT })}\`\`\`\n`],
  ["a list of tokens", "jsonl", lines(WORDS)],
])("%s is tagged as its text is, and its old labels are gone", (_, kind, content) => {
  const [{ entities }] = records("tag model", TEXT);
  expect(entities).toMatchObject([{ text: "London" }]);
  for (const input of new Set([kind, "corpus"])) {
    const tagged = records(`tag model --input ${input}`, content);
    expect(tagged).toMatchObject([{ text: TEXT, entities }]);
    expect(JSON.stringify(tagged)).not.toContain("OLD");
  }
});

test("a brat pair is tagged as a document, by either name", () => {
  write("x.txt", `Oslo\r\n\r\n${TEXT}`);
  write("x.ann", "T1\tOLD 0 2\tOs\n");
  const expected = records("tag model x.txt --input document");
  for (const name of ["x.txt", "x.ann"]) expect(records(`tag model ${name} --input corpus`)).toEqual(expected);
});

test("the flags of train say where the text is", () => {
  const rows = WORDS.map((word) => `NN\t${word}\n`).join("");
  expect(records("tag model --token-column 2", rows)).toMatchObject([{ text: TEXT }]);
  const record = { text: "a title", abstract: TEXT };
  expect(records("tag model --token-column abstract", lines(record))).toMatchObject([{ text: TEXT }]);
  write("words.csv", `Word,Tag\n${WORDS.join(",O\n")},O\n`);
  expect(records("tag model words.csv --layout csv")).toMatchObject([{ text: TEXT }]);
});

test("without --input, a file is read as its ending says, and a corpus is never tagged as prose", () => {
  const columns = `${WORDS.join("\tO\n")}\tO\n`;
  write("kinds/a.CONLL", columns);
  write("kinds/b.jsonl", lines({ text: TEXT }));
  write("kinds/c.csv", `Word,Tag\n${WORDS.join(",O\n")},O\n`);
  write("kinds/d.txt", TEXT);
  expect(records("tag model kinds").map(({ text }) => text)).toEqual([TEXT, TEXT, TEXT, TEXT]);
  expect(records("tag model kinds/a.CONLL --input text")).toHaveLength(4);
  fails("tag model", "standard input: .*columns.*--input corpus", columns);
  fails("tag model", "standard input: .*JSON.*--input corpus", JSON.stringify([task], null, 2));
});

test("a table of texts gives a record for each row, with its other cells", () => {
  write("pool.csv", fault("pool.csv"));
  for (const flags of ["", " --input corpus"]) {
    expect(records(`tag model pool.csv${flags}`)).toMatchObject([
      { id: "1", text: "Book a pub in Ohio" },
      { id: "2", text: "I want sushi near Reno" },
    ]);
  }
  write("prose.csv", `${TEXT}.\nOslo wakes up now.\n`);
  fails("tag model prose.csv", "prose.csv.*--input text");
});

test("a record without the model's extra columns is refused at its line", () => {
  write("pos", "We\tPRP\tO\nOslo\tNNP\tB-LOC\n");
  ok(`train pos --feature-columns 2 --out pos.model ${QUICK}`);
  const message = "the model was trained with 1 extra input column, and is given 0";
  const input = lines({ tokens: ["Oslo"], feature1: ["NNP"] }, { tokens: ["Oslo"] });
  fails("tag pos.model --input jsonl", `standard input:2: ${message}`, input);
  fails("tag pos.model --input conll", message, "We\tO\nOslo\tB-LOC\n");
  for (const args of ["tag pos.model", "suggest pos.model", "explain pos.model Oslo", "eval pos.model train"]) {
    fails(args, message, TEXT);
  }
});

test("doccano gets no record for a blank line, and the same keys in every record", () => {
  const { stdout } = ok("tag model --input jsonl --format doccano", fault("blank-line.jsonl"));
  expect(stdout.match(/^.{0,25}/gm)).toEqual(['{"id":1234567890123456789', '{"id":1234567890123456790', ""]);
  expect(records("tag model --format doccano", `${TEXT}\n \n\n${TEXT}\n`)).toHaveLength(2);
  const uneven = fault("uneven-keys.jsonl") + lines({ id: null, text: "Nobody came at all." });
  for (const command of ["tag", "suggest"]) {
    const written = records(`${command} model --input jsonl --format doccano`, uneven);
    expect(written.map(({ id, source }) => `${id} ${source}`).sort()).toEqual([" ", "1 mail", "2 "]);
  }
  const failed = run("tag model --input jsonl --format doccano", `${lines({ text: TEXT })}{`);
  expect([failed.status, JSON.parse(failed.stdout).text]).toEqual([1, TEXT]);
});

test("a record with text and tokens gets offsets into that text", () => {
  const text = "😀  We flew to\tLondon!";
  const [record] = records("tag model --input jsonl", lines({ text, tokens: ["😀", ...WORDS, "!"] }));
  expect(record.text).toBe(text);
  expect(record.entities).toContainEqual(expect.objectContaining({ start: 14, end: 20, text: "London" }));
});

test("a record keeps its other keys in every JSON format, long numbers too", () => {
  const kept =
    '"id":1234567890123456789,"meta":{"ids":[-98765432109876543210,0.12345678901234567890,1e400],"note":": 1234567890123456789"}';
  const record = `{${kept},"text":"${TEXT}","label":[[0,2,"OLD"]],"nBest":[{"entities":[{"type":"OLD"}]}]}`;
  for (const format of ["jsonl", "doccano", "prodigy", "label-studio"]) {
    for (const input of [record, `[\n${record}]`]) {
      const { stdout } = ok(`tag model --input jsonl --format ${format}`, input);
      expect(stdout).toContain(kept);
      expect(stdout).not.toContain("OLD");
    }
  }
});

test("each record on a pipe is answered before the next is sent", async () => {
  const child = start("tag model --input jsonl");
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  for (const id of [1, 2]) {
    child.stdin.write(lines({ id, content: TEXT }));
    expect(JSON.parse((await answers.next()).value)).toMatchObject({ id, text: TEXT });
  }
  child.stdin.end();
  expect(await once(child, "close")).toEqual([0, null]);
});

test("a record with nothing to tag is named by its line, after the records before it", () => {
  const list = `[\n{"text":"Oslo"},\n{"id":2}\n]`;
  fails("tag model --input jsonl", "standard input:1: .*tokens of one sentence", lines([TEXT, "It rained."]));
  fails("tag model --input jsonl", "standard input:3: .*text", list);
  fails("tag model --input corpus", "standard input:4: .*text", `// exported\n${list}`);
  expect(JSON.parse(run("tag model --input jsonl", list).stdout).text).toBe("Oslo");
});

describe.each([
  ["doccano", (record) => ({ ...record, label: [[3, 5, "FIXED"]] })],
  ["prodigy", (record) => ({ ...record, answer: "accept", spans: [{ start: 2, end: 4, label: "FIXED" }] })],
  [
    "label-studio",
    (record) => ({
      ...record,
      annotations: [{ result: [{ type: "labels", value: { start: 2, end: 4, text: "We", labels: ["FIXED"] } }] }],
    }),
  ],
])("%s", (tool, correct) => {
  const document = `😀 ${TEXT}.\r\nMaria Lindgren stayed in Oslo.\r\n`;
  const entitiesIn = (corpus: string) =>
    records("convert - --to jsonl", corpus).flatMap(({ text, entities }) =>
      entities.map(({ type, start, end }) => `${type} ${[...text].slice(start, end).join("")}`),
    );

  test("pre-labels are read back as they were tagged, and corrections are what is trained on", () => {
    const [{ entities }] = records("tag model --input document", document);
    const { stdout } = ok(`tag model --input document --format ${tool}`, document);
    expect(entities.length).toBeGreaterThan(1);
    expect(entitiesIn(stdout)).toEqual(entities.map(({ type, text }) => `${type} ${text}`));

    const value = JSON.parse(stdout);
    const exported = lines(Array.isArray(value) ? value.map(correct) : correct(value));
    expect(entitiesIn(exported)).toEqual(["FIXED We"]);
    write(`${tool}/export.json`, exported);
    ok(`train ${tool} --out ${tool}.model ${QUICK}`);
    expect(json(`inspect ${tool}.model`).types).toEqual(["FIXED"]);
  });

  test("convert writes a corpus that is read back with the same entities", () => {
    write("converted", ok(`convert train --to ${tool}`).stdout);
    expect(json("inspect converted --unchecked").types).toEqual(json("inspect train").types);
  });
});

test("Label Studio's list is valid with any number of tasks", () => {
  for (const count of [0, 1, 20_000]) {
    const { stdout } = ok("tag model --format label-studio --threads 2", `${TEXT}\n`.repeat(count));
    expect(JSON.parse(stdout)).toHaveLength(count);
  }
});
