import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { Tagger } from "@backtag/toolkit";
import { beforeAll, expect, test } from "vitest";
import { sample, scratch, TINY } from "./command.js";

// Repeated, so that even a tiny model is sure of them.
const DRILLS = [
  'We O|saw O|Zed B-<b>"|< I-<b>"|i I-<b>"',
  "Maria B-PER|Lindgren I-PER|flew O|from O|London B-LOC|to O|Nairobi B-LOC|on O|Tuesday O|. O",
].map((drill) => `\n${drill.replaceAll(" ", "\t").replaceAll("|", "\n")}\n`);
const { ok, fails, start, read, write } = scratch({ train: sample(0, 100) + DRILLS.join("").repeat(25) });
const SENTENCE = "Maria Lindgren flew from London to Nairobi on Tuesday.";

function records(flags: string, input?: string | Uint8Array) {
  const lines = ok(`tag model ${flags}`.trim(), input).stdout.split("\n");
  expect(lines.pop()).toBe("");
  return lines.map((line) => JSON.parse(line));
}

beforeAll(() => {
  ok(`train train --dev none --out model ${TINY} --epochs 6 --dropout 0.5 --threads 1`);
});

test("new processes give what the library gives, for an unseen word too", () => {
  const tagger = Tagger.load(read("model"));
  const text = `${SENTENCE} Oslo wakes, Qwzzyx.`;
  const { entities } = tagger.tag(text);
  expect(entities.length).toBeGreaterThan(1);
  expect(records("", text)).toEqual([{ text, entities }]);
  expect(records("", text)).toEqual([{ text, entities }]);
});

test("every line has a record, from standard input, a file or gzip", () => {
  const text = `\uFEFF${SENTENCE}\r\n\n  \nno line end`;
  const tagged = records("", text);
  expect(tagged.map((record) => record.text)).toEqual([SENTENCE, "", "  ", "no line end"]);
  expect(tagged[1].entities).toEqual([]);
  write("text.gz", gzipSync(text));
  expect(records("text.gz").map((record) => record.text)).toEqual(tagged.map((record) => record.text));
  expect(records("", "")).toEqual([]);
  expect(records("", "\n")).toEqual([{ text: "", entities: [] }]);
});

test("offsets count code points, in the n best too", () => {
  const [{ text, entities, nBest }] = records("--n-best 3", `😀😀 𝒳 ${SENTENCE}`);
  expect(entities.length).toBeGreaterThan(1);
  for (const entity of [...entities, ...nBest.flatMap((reading) => reading.entities)]) {
    expect([...text].slice(entity.start, entity.end).join("")).toBe(entity.text);
  }
  expect(nBest[0].entities).toEqual(entities);
  const chances = nBest.map(({ probability }) => probability);
  expect(chances).toHaveLength(3);
  expect(chances).toEqual(chances.toSorted((a, b) => b - a));
  expect(chances[0] + chances[1] + chances[2]).toBeLessThan(1);
});

test("only CR and LF end a record, and no character is split between chunks", () => {
  const lines = ["one\u2028two\u2029three\x85four\vfive", `a${"é😀 ".repeat(12_000)}`];
  write("wide", lines.join("\n"));
  expect(records("wide").map(({ text }) => text)).toEqual(lines);
  expect(ok("tag model", lines[0]).stdout).not.toMatch(/[\u2028\u2029\x85]/);
});

test("a lone CR ends a record, and a CRLF that is split between chunks ends only one", () => {
  const texts = records("", readFileSync("test/fixtures/faults/cr-only.txt")).map(({ text }) => text);
  expect(texts).toEqual(["We met John Smith", "Mary Jones flew to London"]);
  write("split", `${" ".repeat(65_535)}\r\nb\r\r\nc\r\rd`);
  expect(records("split").map(({ text }) => text.trim())).toEqual(["", "b", "c", "", "d"]);
});

test("every token of a long sentence comes back in its own spelling, and a list past the limit is refused", () => {
  const tokens = Array.from({ length: 12_000 }, (_, i) => ["London", `Word${i}`, "ÉTÉ"][i % 3]);
  const rows = ok("tag model --format conll", tokens.join(" ")).stdout.trimEnd().split("\n");
  expect(rows.map((row) => row.split("\t")[0])).toEqual(tokens);
  fails("tag model --input tokens", "standard input:2: .*limit", `short\n${"a ".repeat(60_000)}\n`);
});

test("tokenised input keeps its tokens", () => {
  const tokens = ["New\u00A0York's", "x,y", "#"];
  const inputs = {
    tokens: ` ${tokens.join("  ")}\n`,
    conll: `-DOCSTART- O\n\n# sent_id = 1\n${tokens.join("\tO\n")}\tO`,
    jsonl: JSON.stringify({ tokens }),
  };
  for (const [kind, input] of Object.entries(inputs)) {
    const { stdout } = ok(`tag model --input ${kind} --format conll`, input);
    expect(stdout.match(/^[^\t\n]+/gm), kind).toEqual(tokens);
  }
  expect(records("--input jsonl", JSON.stringify({ text: SENTENCE }))).toEqual(records("", SENTENCE));
  fails("tag model --input jsonl", "standard input:2: .*tokens", '{"text":"a"}\n{"tokens":1}\n');
  fails("tag model --input jsonl", "standard input:1: .*JSON", "{\n");
});

test("text stays text in HTML and on a terminal", () => {
  const page = ok("tag model --format html", "We saw Zed < i\n<script>&amp;\n").stdout;
  expect(page).toMatch(/<mark data-type="&lt;b&gt;&quot;" [^>]*>Zed &lt; i<\/mark>/);
  expect(page).toContain("&lt;script&gt;&amp;amp;");
  expect(page).not.toMatch(/<script/);
  const text = ok("tag model --format text", `${SENTENCE}\n\x1B[2J\n`).stdout;
  expect(text).toMatch(/\[London LOC [01]\.\d\d\]/);
  expect(text).not.toContain("\x1B");
});

test("each line is answered before the next is sent", async () => {
  const child = start("tag model");
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  for (const text of ["a", SENTENCE, ""]) {
    child.stdin.write(`${text}\n`);
    expect(JSON.parse((await answers.next()).value).text).toBe(text);
  }
  child.stdin.end();
  expect(await once(child, "close")).toEqual([0, null]);
});

test("threads keep the order, and answer all that was sent before the input ends", async () => {
  const lines = Array.from({ length: 6000 }, (_, i) => `${i} ${SENTENCE}`);
  const child = start("tag model --threads 3");
  child.stdin.write(`${lines.join("\n")}\n`);
  const tagged = [];
  for await (const line of createInterface(child.stdout)) if (tagged.push(JSON.parse(line)) === 6000) child.stdin.end();
  const summary = ({ text, entities }) => `${text} ${entities.map(({ type, start, end }) => [type, start, end])}`;
  expect(tagged.map(summary)).toEqual(records("--threads 1", lines.join("\n")).map(summary));
  expect(tagged.map(({ text }) => text)).toEqual(lines);
});

test("it stops reading while its output is not read, and ends quietly when that is closed", async () => {
  const child = start("tag model --threads 1");
  let stderr = "";
  child.stderr.on("data", (data) => {
    stderr += data;
  });
  child.stdin.on("error", () => {});
  const chunk = `${"word".repeat(250)}\n`.repeat(64);
  const isTaken = () => new Promise((resolve) => child.stdin.write(chunk, () => resolve(true)));
  child.stdin.write(chunk);
  await once(child.stdout, "readable");
  // A slow machine only takes fewer chunks, so this cannot fail for want of time.
  let chunks = 0;
  while (chunks < 100 && (await Promise.race([isTaken(), setTimeout(1500, false)]))) chunks++;
  expect(chunks).toBeLessThan(40);
  child.stdout.destroy();
  expect(await once(child, "close")).toEqual([0, null]);
  expect(stderr).toBe("");
});

test.each([
  ["absent", "absent: no such file"],
  ["model", "model: it is a binary file"],
  ["--format xml", "--format.*jsonl"],
  ["--n-best 0", "--n-best"],
  ["--n-best 2 --format conll", "--n-best"],
  ["--n-best 2 --format prodigy", "--n-best"],
  ["--encoding klingon", "unknown encoding"],
])("tag model %s gets one message", (args, message) => {
  fails(`tag model ${args}`, message, "some text\n");
});
