import { readFileSync } from "node:fs";
import { parseCorpus, suggest, Tagger } from "@backtag/toolkit";
import { beforeAll, expect, test } from "vitest";
import { QUICK, sample, scratch } from "./command.js";

const textsIn = (corpus: string | Uint8Array) => parseCorpus(corpus).sentences.map(({ tokens }) => tokens.join(" "));
const LINES = textsIn(sample(60, 200));
const { ok, fails, records, read, write } = scratch({ train: sample(0, 60), pool: LINES.join("\n") });

beforeAll(() => {
  ok(`train train --out model ${QUICK}`);
});

test("it writes the library's choice, best first, with tag's entities and each sentence's place", () => {
  const found = records("suggest model pool --count 12");
  const expected = suggest(Tagger.load(read("model")), LINES, { count: 12 });
  expect(found).toHaveLength(12);
  expect(found.map(({ text, origin }) => [text, origin])).toEqual(
    expected.map(({ text, index, start }) => [text, { file: "pool", line: index + 1, start }]),
  );
  const tagged = records("tag model", found.map(({ text }) => text).join("\n"));
  expect(found.map(({ entities }) => entities)).toEqual(tagged.map(({ entities }) => entities));
});

test("one round's columns can be trained on, and are left out of the next round", () => {
  const { stdout, stderr } = ok("suggest model pool --count 5 --format conll");
  expect(stderr).toMatch(/^Choosing 5 sentences from pool\n(.*\n)*Chose 5 of \d+ sentences, with \d+ tokens\.\n$/);
  expect(stdout).toMatch(/^# file = pool:\d+\n/);
  write("round", stdout);
  const first = textsIn(stdout);
  expect(first).toHaveLength(5);
  const next = textsIn(ok("suggest model pool --count 5 --format conll --labelled train round").stdout);
  expect([next.length, next.filter((text) => first.includes(text))]).toEqual([5, []]);
  fails("suggest model round --input conll --labelled round", "round: every sentence of the pool is labelled already");
});

test("a sentence deep in a long document, in a folder, has its own line and offset in code points", () => {
  const before = "It rained 😀 all\r\nday long.\r\n\r\n".repeat(3000);
  write("heap/a.txt", `${before}So it goes. Zoë Quist visited\r\nQuito.`);
  write("heap/b.txt", "Nobody saw Kofi there.");
  write("heap/done.conll", "Nobody O\nsaw O\nKofi B-PER\nthere O\n");
  const found = records("suggest model heap --input document --labelled heap/done.conll");
  expect(Object.fromEntries(found.map(({ text, origin }) => [text, origin]))).toEqual({
    "It rained 😀 all\r\nday long.": { file: "heap/a.txt", line: 1, start: 0 },
    "So it goes.": { file: "heap/a.txt", line: 9001, start: [...before].length },
    "Zoë Quist visited\r\nQuito.": { file: "heap/a.txt", line: 9001, start: [...before].length + 12 },
  });
});

test("each sentence of a record keeps its other keys, for an annotation tool too", () => {
  const pool = '\n{"id":12345678901234567890,"meta":{"by":"me"},"text":"Zoë visited Quito. Kofi stayed home."}\n';
  const { stdout, stderr } = ok("suggest model --input jsonl", pool);
  expect(stdout.match(/"line":2,"start":(0|19)\},"id":12345678901234567890,"meta":\{"by":"me"\}/g)).toHaveLength(2);
  expect(stderr).toContain("fewer than 50");
  const tasks = JSON.parse(ok("suggest model --input jsonl --format label-studio", pool).stdout);
  expect(tasks.map(({ data }) => data.meta.by)).toEqual(["me", "me"]);
});

test("what a person skipped is not offered again", () => {
  for (const name of ["ignored-pool.txt", "ignored.jsonl"]) write(name, readFileSync(`test/fixtures/faults/${name}`));
  write("only.jsonl", `${String(read("ignored.jsonl")).split("\n")[0]}\n`);
  for (const labelled of ["ignored.jsonl", "only.jsonl"]) {
    const found = records(`suggest model ignored-pool.txt --labelled ${labelled}`);
    expect(found.map(({ text }) => text)).toEqual(["It rained all day long."]);
  }
});

test("large keys come back from the disk with their own sentences", () => {
  const pool = LINES.slice(0, 5).map((text, i) => ({ text, page: `é${i}`.repeat(500 * i) }));
  const found = records("suggest model --input jsonl", pool.map((record) => JSON.stringify(record)).join("\n"));
  expect(new Set(found.map(({ page }) => page)).size).toBe(5);
  for (const { page, origin } of found) expect(page).toBe(pool[origin.line - 1].page);
});

test("an empty pool, a bad count, a bad record and raw text as --labelled each get one message", () => {
  write("blank", "\n \n...\n");
  fails("suggest model blank", "blank: the pool has no sentences to choose from");
  fails("suggest model --input jsonl", "standard input: the pool has no sentences", "");
  fails("suggest model pool --count 0", "Expected a whole number");
  fails("suggest model --input jsonl", "standard input:2: ", '{"text":"Fine."}\n{"id":2}\n');
  fails("suggest model pool --labelled pool", "--labelled takes corpora");
});
