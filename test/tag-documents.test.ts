import { once } from "node:events";
import { Tagger } from "@backtag/toolkit";
import { beforeAll, expect, test } from "vitest";
import { COMMAND, QUICK, sample, scratch } from "./command.js";

const PARAGRAPH = 'Maria\r\nLindgren flew 😀 to London. "It rains," she said in <Nairobi>.\r\n\r\nOslo\r\n\r\n';
const LONG = PARAGRAPH.repeat(4000);
const { ok, fails, records, read, write, run, start } = scratch({
  train: sample(0, 400),
  short: PARAGRAPH,
  long: LONG,
});

beforeAll(() => {
  ok(`train train --out model ${QUICK}`);
});

const summary = (entities) => entities.map(({ type, text }) => `${type} ${text}`);

function expectOwnOffsets({ text, entities }) {
  const characters = [...text];
  expect(entities.length).toBeGreaterThan(1);
  expect(entities.filter((one) => characters.slice(one.start, one.end).join("") !== one.text)).toEqual([]);
}

test("a document is one record with the file's own text, in which only a blank line parts names", () => {
  const [record, ...others] = records("tag model short --input document");
  expect([Object.keys(record), record.text, others]).toEqual([["text", "entities"], PARAGRAPH, []]);
  expect(summary(record.entities)).toContain("PER Maria\r\nLindgren");
  expectOwnOffsets(record);
  const [parted] = records("tag model --input document", "Maria\n\nLindgren flew to London.");
  expect(summary(parted.entities).join()).not.toContain("\n");
  expect(records("tag model --input document", "")).toEqual([{ text: "", entities: [] }]);
});

test.each([1, 3])("a long document is still one record, tagged as the whole text is, on %i threads", (threads) => {
  const [record, ...others] = records(`tag model long --input document --threads ${threads}`);
  expect([record.text === LONG, others]).toEqual([true, []]);
  expectOwnOffsets(record);
  expect(summary(record.entities)).toEqual(summary(Tagger.load(read("model")).tag(LONG).entities));
});

test("a long record may have no entities, no stops, or only white space, in any of its pieces", () => {
  const blank = "\r\n".repeat(70_000);
  const texts = [blank, ` ${blank}${PARAGRAPH}`, PARAGRAPH + blank, `a${"😀".repeat(70_000)}`, "x".repeat(140_000)];
  for (const [index, text] of texts.entries()) write(`odd/${index}`, text);
  const tagged = records("tag model odd --input document");
  expect(tagged.map(({ text }, index) => text === texts[index])).toEqual(texts.map(() => true));
  for (const record of tagged.slice(1, 3)) expectOwnOffsets(record);
  expect(ok("tag model odd --input document --format text").stdout).not.toContain("\uFFFD");
});

test("a long document in text, conll and html is what its paragraphs give", () => {
  const output = (file: string, format: string) => ok(`tag model ${file} --input document --format ${format}`).stdout;
  for (const format of ["text", "conll"]) {
    expect(output("long", format) === output("short", format).repeat(4000), format).toBe(true);
  }
  expect(output("short", "text")).toMatch(/^\[Maria\r\nLindgren PER/);
  expect(output("short", "conll").trim().split("\n\n")).toHaveLength(3);
  const [head, body, tail] = output("short", "html").split(/(?<=<p dir="auto">)|(?=<\/p>)/);
  expect(body).toContain("&lt;");
  expect(output("long", "html") === head + body.repeat(4000) + tail).toBe(true);
});

test("a long line is one record among the others", () => {
  const lines = ["Oslo", LONG.replaceAll("\r\n", " "), "", LONG.replaceAll("\r\n", "\t"), "Nairobi"];
  const tagged = records("tag model", lines.join("\r\n"));
  expect(tagged.map(({ text }, index) => text === lines[index])).toEqual(lines.map(() => true));
  for (const index of [1, 3]) expectOwnOffsets(tagged[index]);
  expect(ok("tag model --format conll", lines[1]).stdout.split("\n\n")).toHaveLength(2);
});

test("output begins before a document ends", async () => {
  const child = start("tag model --input document");
  child.stdin.write(LONG);
  expect(String((await once(child.stdout, "data"))[0])).toMatch(/^\{"text":"Maria/);
  child.stdin.end();
  expect(await once(child, "close")).toEqual([0, null]);
});

test("neither the text nor the entities of a document are held in memory", () => {
  // Its text would fill the heap that is allowed, and so would its entities.
  write("huge", `Maria Lindgren and London.${" ".repeat(120)}\n\n`.replace("and", "’").repeat(200_000));
  const args = "tag model huge --input document --threads 1";
  const { status, stdout, stderr } = run(args, undefined, ["--max-old-space-size=48", COMMAND]);
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout).entities.length).toBeGreaterThanOrEqual(200_000);
});

test("what must be held whole is refused past a limit, after the records before it", () => {
  write("wide", `Oslo\n${"word ".repeat(1_100_000)}\n`);
  fails("tag model wide --input document --format doccano", "wide: this document .*5 million.*doccano");
  for (const flags of ["--format prodigy", "--n-best 2", "--input tokens", "--input conll"]) {
    fails(`tag model wide ${flags}`, "wide:2: this line .*5 million");
  }
  write("wide", `{"text":"Oslo"}\n{"text":"${"word ".repeat(1_100_000)}"}\n`);
  fails("tag model wide --input jsonl", "wide:2: .*5 million");

  write("wide", `Oslo\nRome\n${"a ".repeat(2500)}\nBern\n${"a ".repeat(49_000)}`);
  fails("tag model wide --n-best 1000", "wide:3: .*2500 tokens.*readings");
  expect(run("tag model wide --n-best 1000").stdout.match(/^\{"text":"\w+/gm)).toEqual([
    '{"text":"Oslo',
    '{"text":"Rome',
  ]);
});
