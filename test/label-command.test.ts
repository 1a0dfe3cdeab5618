import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { CHECKPOINT } from "../packages/cli/test/hub.js";
import { QUICK, scratch, TINY } from "./command.js";

const TEXTS = ["Oslo is cold", "Lima is warm", "Rome is old"];
const { start, read, ok, fails, records, write, path } = scratch({
  "pool.jsonl": TEXTS.map((text, i) => `{"id":1234567890123456789${i},"text":"${text}"}\n`).join(""),
  "story.txt": "Oslo is cold. Lima is\nwarm.\n",
  "names.txt": "Oslo\tLOC\nLima\tLOC\n",
  "vectors.txt": "Oslo 1 0 1\nLima 1 0 0.9\nis 0 1 0\n",
});

async function serve(args: string) {
  const child = start(`label ${args}`);
  onTestFinished(() => void child.kill());
  const address = String((await once(child.stdout, "data"))[0]).trim();
  const call = async (name: string, request: object = {}) => {
    const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(request) };
    return (await fetch(`${address}api/${name}`, options)).json();
  };
  const accept = ({ id, revision }: { id: string; revision: number }) =>
    call("answer", { id, revision, verdict: "accept", marks: [{ type: "LOC", start: 0, end: 4 }] });
  return { child, call, accept };
}

test("after kill -9 the work goes on to a model, and a second command is refused", async () => {
  const args = "pool.jsonl --out labels.jsonl --types LOC --model feature-crf --epochs 5";
  const first = await serve(args);
  const { saved } = await first.accept((await first.call("next")).item);
  fails(`label ${args}`, /labels.jsonl.*another run is labelling into it/);
  first.child.kill("SIGKILL");
  await once(first.child, "exit");

  const { call, accept } = await serve(args);
  const { item, state } = await accept(saved);
  expect(state.counts).toEqual({ accepted: 1, skipped: 0, left: 2 });
  await accept((await accept(item)).item);
  expect(String(read("labels.jsonl")).match(/"id":1234567890123456789[012],/g)).toHaveLength(3);
  expect(await call("writeModel")).toEqual({ path: "labels.model", records: 3, command: "backtag tag labels.model" });
  expect(records("tag labels.model", "Bern is cold")[0].entities).toMatchObject([{ text: "Bern", type: "LOC" }]);
  ok(`train labels.jsonl --out again.model ${QUICK}`);
});

test("a document's sentences come with their context, and names and vectors reach the model", async () => {
  const flags = `--input document --names names.txt --vectors vectors.txt --epochs 2 ${TINY}`;
  const { call, accept } = await serve(`story.txt --out story.jsonl ${flags}`);
  const { item } = await call("next");
  expect(item).toMatchObject({ source: "names", marks: [{ type: "LOC", start: 0, end: 4 }] });
  expect(item.before + item.text + item.after).toBe(String(read("story.txt")));
  await accept(item);
  expect(JSON.parse(String(read("story.jsonl"))).origin).toEqual({ file: "story.txt", start: item.before.length });
  await vi.waitUntil(async () => !(await call("state")).training.isRunning, 60_000);
  expect((await call("state")).training).toEqual({ isRunning: false, trainedOn: 1 });
  await call("writeModel");
  expect(String(read("story.model"))).toMatch(/wordSize\\":3\b/);
  expect(String(read("story.model"))).toContain("nameList");
});

test("a transformer gives the pre-labels, and goes into the model", async () => {
  symlinkSync(CHECKPOINT, path("tiny"), "junction");
  const { call, accept } = await serve(`pool.jsonl --out tiny.jsonl --pretrained tiny --epochs 2 ${TINY}`);
  const { item } = await accept((await call("next")).item);
  await vi.waitUntil(async () => !(await call("state")).training.isRunning, 60_000);
  expect((await accept(item)).item.source).toBe("model");
  await call("writeModel");
  expect(String(read("tiny.model"))).toContain("pretrained.words.weight");
});

test("Chinese tokens are joined without spaces", async () => {
  write("chinese.conll", "北 B-LOC\n京 I-LOC\n很 O\n大 O\n");
  const { call } = await serve("chinese.conll --out chinese.jsonl");
  expect((await call("next")).item.text).toBe("北京很大");
});

test("no input is written over", () => {
  write("notes.model", "mine");
  fails("label pool.jsonl --out pool.jsonl", /also an input/);
  fails("label pool.jsonl --out notes.jsonl", /notes.model.*not a model/);
  fails("label pool.jsonl --out story.txt", /story.txt.*not a saved answer/);
});
