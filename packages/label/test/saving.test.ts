import fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { goldOf, newFile, start, TRIPS } from "./harness.js";

afterEach(() => void vi.restoreAllMocks());

function full(): never {
  throw new Error("ENOSPC: no space left on device");
}

test.each([
  ["😀😀 met Zoë 👩‍👩‍👧 in Oslo", "Oslo"],
  ["𠮷田去了北京大学", "北京"],
  ["سافر أحمد إلى القاهرة", "القاهرة"],
  ["an Oslobased firm\u2028and\nmore", "Oslo"],
])("train reads the answer to %j, which keeps its other keys", async (text, name) => {
  const rest = { id: 7, meta: { a: [1] }, label: "spam", answer: "42" };
  const server = await start([{ text, rest }]);
  const marks = [{ type: "LOC", start: text.indexOf(name), end: text.indexOf(name) + name.length }];
  await server.answer(await server.next(), marks);
  expect(server.entities()).toEqual([[`LOC ${name}`]]);
  const line = JSON.parse(server.content());
  expect(line).toMatchObject(rest);
  expect([...text].slice(line.entities[0].start, line.entities[0].end).join("")).toBe(name);
  const again = await start([{ text }], { out: server.out });
  expect((await again.call("history")).items[0].marks).toEqual(marks);
});

test("a skip is remembered, is not trained on, and loses no key", async () => {
  const pool = TRIPS.slice(0, 2).map((trip) => ({ ...trip, rest: { answer: "42" } }));
  const server = await start(pool);
  await server.answer(await server.next(), [], "skip");
  await server.label(1);
  expect(server.entities()).toHaveLength(1);
  const again = await start(pool, { out: server.out });
  expect(await again.call("next")).toMatchObject({
    item: null,
    state: { counts: { accepted: 1, skipped: 1, left: 0 } },
  });
  await again.answer((await again.call("history")).items[1]);
  expect(JSON.parse(again.content().split("\n")[0])).toMatchObject({ answer: "42", entities: [] });
});

test("a last line that is cut short is set aside, and the work goes on", async () => {
  const pool = [{ text: "é" }, { text: "ü" }];
  const first = await start(pool);
  for (const _ of pool) await first.answer(await first.next());
  const whole = fs.readFileSync(first.out);
  const second = whole.indexOf("\n") + 1;
  for (const end of [second + 1, second + 9, second + 10, second + 20, whole.length - 2, whole.length - 1]) {
    const out = newFile();
    fs.writeFileSync(out, whole.subarray(0, end));
    const server = await start([...pool, { text: "z" }], { out });
    const isTorn = end < whole.length - 1;
    expect(server.disk.warn).toHaveBeenCalledTimes(Number(isTorn));
    expect(fs.existsSync(`${out}.torn`)).toBe(isTorn);
    await server.answer(await server.next());
    expect(server.entities()).toHaveLength(isTorn ? 2 : 3);
  }
});

test.each([
  "my notes",
  '{"text":"a b","label":[[0,1,"X"]]}',
  '{"text":"a\n{"text":"b","entities":[]}\n',
  '{"text":"a b","entities":[{"type":"X","start":0,"end":1,"text":"b"}]}\n',
])("the file %j is refused and left as it is", async (content) => {
  const out = newFile();
  fs.writeFileSync(out, content);
  await expect(start(TRIPS, { out })).rejects.toThrow(/labels.jsonl.*1.*not a saved answer/);
  expect(fs.readFileSync(out, "utf8")).toBe(content);
});

test.each([false, true])("a full disk saves nothing and says so (cutting back fails too: %s)", async (isStuck) => {
  const server = await start(TRIPS);
  await server.label(1);
  const [item, before] = [await server.next(), server.content()];
  vi.spyOn(fs, "writeFileSync").mockImplementationOnce((file, line) => {
    fs.writeSync(file as number, String(line).slice(0, 20));
    full();
  });
  if (isStuck) vi.spyOn(fs, "truncateSync").mockImplementationOnce(full);
  expect(await server.answer(item, goldOf(item.text))).toMatchObject({ status: 507, error: "unsaved" });
  expect(server.content() === before).toBe(!isStuck);
  expect(await server.call("next")).toMatchObject({ item, state: { counts: { accepted: 1 } } });
  expect((await server.answer(item, goldOf(item.text))).status).toBe(200);
  expect(server.entities()).toHaveLength(2);
});

test("an answer that cannot be flushed is not saved", async () => {
  const server = await start(TRIPS);
  vi.spyOn(fs, "fsyncSync").mockImplementationOnce(full);
  expect((await server.answer(await server.next())).status).toBe(507);
  expect(server.content()).toBe("");
});

test("a change, an undo and a renaming that the disk refuses change nothing", async () => {
  const server = await start(TRIPS);
  await server.label(2);
  const [content, history, state] = [server.content(), await server.call("history"), await server.call("state")];
  const replace = server.disk.replace.getMockImplementation();
  server.disk.replace.mockImplementation((path, text) => (path === server.out ? full() : replace?.(path, text)));
  expect((await server.answer(history.items[0])).status).toBe(507);
  expect((await server.call("undo")).status).toBe(507);
  expect((await server.call("renameType", { from: "PER", to: "WHO" })).status).toBe(507);
  expect([server.content(), await server.call("history"), await server.call("state")]).toEqual([
    content,
    history,
    state,
  ]);
});

test("of two tabs, only the first answer counts, and neither undoes the other's", async () => {
  const server = await start(TRIPS);
  const item = await server.next();
  const { saved } = await server.answer(item, goldOf(item.text));
  expect(await server.answer(item)).toMatchObject({ status: 409, error: "conflict" });
  expect((await server.answer(saved, goldOf(item.text).slice(1))).status).toBe(200);
  expect((await server.answer(saved)).status).toBe(409);
  await server.label(1);
  expect((await server.call("undo", { id: item.id })).status).toBe(409);
  expect(server.entities().map(({ length }) => length)).toEqual([1, 2]);
});

test("what another program wrote to the file is never overwritten", async () => {
  const server = await start(TRIPS);
  await server.label(1);
  fs.appendFileSync(server.out, '{"text":"mine","entities":[]}\n');
  const content = server.content();
  expect((await server.call("undo")).message).toMatch(/another program has changed/);
  expect((await server.answer(await server.next())).status).toBe(507);
  expect(server.content()).toBe(content);
});

test("undo takes back a change, and then the answer", async () => {
  const server = await start(TRIPS);
  const [item] = await server.label(1);
  await server.answer((await server.call("history")).items[0]);
  expect((await server.call("undo")).item).toMatchObject({ verdict: "accept", marks: goldOf(item.text) });
  await server.call("undo");
  expect(server.content()).toBe("");
  expect(await server.next()).toMatchObject({ id: item.id, revision: 0, marks: goldOf(item.text) });
  expect((await server.call("undo")).status).toBe(400);
});

test("types keep their order and their new names after a restart", async () => {
  const server = await start(TRIPS);
  await server.call("addType", { name: "DAY" });
  await server.label(2);
  for (const to of ["loc", "", "O", "B-PER", "a\nb"]) {
    expect((await server.call("renameType", { from: "PER", to })).status).toBe(400);
  }
  await server.call("renameType", { from: "PER", to: "WHO" });
  // This answer still has the former name, as another tab's would.
  await server.label(1);
  expect(server.content()).not.toContain("PER");
  const again = await start(TRIPS, { out: server.out });
  expect((await again.call("state")).types).toEqual([
    { name: "DAY", count: 0 },
    { name: "WHO", count: 3 },
    { name: "LOC", count: 3 },
  ]);
  expect(await again.call("history", { query: "who", limit: 2 })).toMatchObject({ total: 3, items: { length: 2 } });
  expect((await again.call("history", { query: "nowhere" })).total).toBe(0);
});
