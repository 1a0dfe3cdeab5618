import { Random, tensor } from "@backtag/autograd";
import { readSafetensors, writeSafetensors } from "@backtag/autograd/internal";
import { describe, expect, test, vi } from "vitest";
import { InputError, Tagger, train } from "../src/index.js";
import { SETTINGS } from "../src/settings.js";
import { CORPUS, UNSEEN, vectorsOf, watch, withMetadata } from "./tiny.js";

const vectors = vectorsOf({ ines: [1, 0], quito: [0, 1] });
const options = { model: "pooled", dev: UNSEEN, dropout: 0.5, trainWithRules: true, vectors } as const;
const { tagger, checkpoints } = await watch({ ...options, epochs: 3 });
const good = tagger.save();
const firstNumber = 8 + new DataView(good.buffer).getUint32(0, true);

test("a fresh copy of the library gives the same tags and scores, and forbidden moves stay forbidden", async () => {
  const texts = ["Oslo wakes", "Xanthippe"];
  const expected = tagger.tagAll(texts, { nBest: 100 });
  // Two types give a lone token three legal readings, of the nine tags.
  expect(expected[1].nBest).toHaveLength(3);
  for (let copy = 0; copy < 2; copy++) {
    vi.resetModules();
    const fresh = await import("../src/tagger.js");
    expect(fresh.Tagger).not.toBe(Tagger);
    expect(fresh.Tagger.load(good).tagAll(texts, { nBest: 100 })).toEqual(expected);
  }
});

test.each([
  ["cut short", good.subarray(0, -4)],
  ["it is empty", new Uint8Array()],
  ["not in the safetensors format", new TextEncoder().encode("Ines B-PER\nleft O\n")],
  ["format version 99", withMetadata(good, { version: "99" })],
  ["it is a checkpoint", checkpoints[1]],
  ["from another program", writeSafetensors({ metadata: {}, tensors: new Map([["w", tensor([1])]]) })],
  ["stray bytes", Uint8Array.from([...good, 0])],
  ["not finite", good.slice().fill(255, firstNumber, firstNumber + 4)],
  ["has shape", withMetadata(good, { types: '["PER"]' })],
])("a bad model file gets one message with its name and its fault: %s", (fault, bytes) => {
  const load = () => Tagger.load(bytes, { file: "my.model" });
  expect(load).toThrow(InputError);
  expect(load).toThrow(new RegExp(`^my\\.model: .*${fault}.*$`));
});

test.each([
  ["types", (text: string) => text.replace("PER", "PET")],
  ["progress", (text: string) => text.replace(/"bestEpoch":\d/g, '"bestEpoch":7')],
  ["progress", (text: string) => text.replace('"history":[', '"history":[null,')],
])("a checkpoint whose %s cannot be right is refused", async (entry, change) => {
  const resume = withMetadata(checkpoints[2], { [entry]: change(readSafetensors(checkpoints[2]).metadata[entry]) });
  await expect(train(CORPUS, { dev: UNSEEN, vectors, resume })).rejects.toThrow(`its "${entry}" entry is damaged`);
});

test.each([
  ["model", good, (bytes: Uint8Array) => Tagger.load(bytes)],
  ["checkpoint", checkpoints[2], (resume: Uint8Array) => train(CORPUS, { dev: UNSEEN, vectors, resume })],
])("a %s with a flipped bit or a block of zeros is refused", async (_, sound, open) => {
  const random = new Random(1);
  const start = 8 + new DataView(sound.buffer).getUint32(0, true);
  const word = Buffer.from(sound).indexOf("porto");
  for (const at of [
    word,
    sound.length - 1,
    ...Array.from({ length: 40 }, () => start + random.int(sound.length - start)),
  ]) {
    const damaged = sound.slice();
    damaged[at] ^= 1 << (at === word ? 0 : random.int(8));
    await expect(async () => open(damaged)).rejects.toThrow(/damaged|not finite/);
  }
  await expect(async () => open(sound.slice().fill(0, start + 64, start + 128))).rejects.toThrow("checksum");
});

test("a setting that a file lacks takes its old value if it was added later, and is damage if not", () => {
  const without = (name: string) =>
    withMetadata(good, { settings: JSON.stringify({ ...tagger.settings, [name]: undefined }) });
  expect(() => Tagger.load(without("dropout"))).toThrow('its "settings" entry is damaged');
  SETTINGS.dropout.inOldFiles = 0.125;
  try {
    expect(Tagger.load(without("dropout")).settings).toEqual({ ...tagger.settings, dropout: 0.125 });
    expect(Tagger.load(good).settings.dropout).toBe(0.5);
  } finally {
    delete SETTINGS.dropout.inOldFiles;
  }
});

test("a stored setting that has since been removed is ignored", () => {
  const settings = JSON.stringify({ ...tagger.settings, removedSince: 3 });
  expect(Tagger.load(withMetadata(good, { settings })).settings).toEqual(tagger.settings);
});

test("a model loads from an odd place in a larger buffer, keeps no hold on it, and outlives memory growth", () => {
  const larger = new Uint8Array(good.length + 9);
  larger.set(good, 1);
  const loaded = Tagger.load(Buffer.from(larger.buffer, 1, good.length));
  larger.fill(0);
  const expected = tagger.tagAll(UNSEEN);
  expect(loaded.tagAll(UNSEEN)).toEqual(expected);
  loaded.tag(Array(2000).fill("rain")); // far more than the kernels' memory has held so far
  expect(loaded.tagAll(UNSEEN)).toEqual(expected);
  expect(Tagger.load(good.slice().buffer).tagAll(UNSEEN)).toEqual(expected);
});

describe("damage gives an InputError or a model that works", () => {
  const RUNS = Number(process.env.RUNS ?? 300);
  const VALUES = [null, true, -1, 0, 1, 2, 0.5, 40, 1e99, "", "O", "lample", "__proto__", [], [null], ["a", "a"], {}];

  /** Replaces, drops or repeats one part of a JSON value. Strings that hold JSON are entered too. */
  function mutate(value: unknown, random: Random): unknown {
    const isJson = typeof value === "string" && /^[[{\d]/.test(value) && parses(value);
    if (isJson) return JSON.stringify(mutate(JSON.parse(value), random));
    if (typeof value !== "object" || value === null || random.int(8) === 0) return VALUES[random.int(VALUES.length)];
    const entries = Object.entries(value);
    if (entries.length === 0) return [0];
    const at = random.int(entries.length);
    const action = random.int(10);
    if (action === 0) entries.splice(at, 1);
    else if (action === 1) entries.push(entries[at]);
    else entries[at] = [entries[at][0], mutate(entries[at][1], random)];
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }

  function parses(text: string) {
    try {
      return JSON.parse(text) !== undefined;
    } catch {
      return false;
    }
  }

  function damage(bytes: Uint8Array, random: Random) {
    const start = 8 + Buffer.from(bytes).readUInt32LE(0);
    const way = random.int(10);
    if (way === 0) return bytes.subarray(0, random.int(bytes.length));
    if (way < 4) {
      const copy = bytes.slice();
      for (let n = random.int(4); n >= 0; n--) copy[random.int(way === 1 ? start : bytes.length)] = random.int(256);
      return copy;
    }
    const header = JSON.parse(Buffer.from(bytes.subarray(8, start)).toString());
    const changed =
      way === 4 ? mutate(header, random) : { ...header, __metadata__: mutate(header.__metadata__, random) };
    const json = Buffer.from(JSON.stringify(changed));
    const size = Buffer.alloc(8);
    size.writeUInt32LE(json.length);
    return Buffer.concat([size, json, bytes.subarray(start)]);
  }

  async function fuzz(original: Uint8Array, open: (bytes: Uint8Array) => Tagger | Promise<Tagger>) {
    const faults: string[] = [];
    let working = 0;
    for (let seed = 0; seed < RUNS; seed++) {
      let opened: Tagger | undefined;
      try {
        opened = await open(damage(original, new Random(seed)));
        const { entities, nBest = [] } = opened.tag("Ines met Zoë in New York.", { nBest: 2 });
        const chances = [...entities.map(({ confidence }) => confidence), nBest[0].probability];
        expect(chances.filter((chance) => !(chance >= 0 && chance < 1.001))).toEqual([]);
        working++;
      } catch (error) {
        if (opened || !(error instanceof InputError)) faults.push(`seed ${seed}: ${error}`);
      }
    }
    expect(faults).toEqual([]);
    // Damage that is always caught at the door would test little.
    expect(working).toBeGreaterThan(RUNS / 20);
    expect(working).toBeLessThan(RUNS / 2);
  }

  test("in a model", () => fuzz(good, (bytes) => Tagger.load(bytes)));

  test("in a checkpoint", () =>
    fuzz(checkpoints[2], (resume) => train(CORPUS, { dev: UNSEEN, vectors, epochs: 3, patience: 5, resume })));
});
