import { readFileSync } from "node:fs";
import { Random } from "@backtag/autograd";
import { readSafetensors, writeSafetensors } from "@backtag/autograd/internal";
import { expect, test } from "vitest";
import { Tagger } from "../src/index.js";
import { roundRows, VECTOR_BITS, VECTORS } from "../src/model/compact.js";
import { encoded, trainTiny, UNSEEN } from "./tiny.js";

const tableOf = (tagger: Tagger) => [...(tagger.model.namedParameters().get(VECTORS)?.data ?? [])];

function someVectors(count: number, size: number) {
  const words = ["ines", "oslo", ...Array.from({ length: count - 2 }, (_, i) => `w${i}`)];
  return { words, size, values: new Random(size).uniform([count, size], 1).data as Float32Array };
}

test("rounding moves a number by at most half a step of its row, and a second rounding moves none", () => {
  const table = new Random(1).uniform([40, 7], 3);
  const exact = table.data.slice();
  roundRows(table);
  const once = table.data.slice();
  for (const [i, value] of exact.entries()) {
    const row = exact.subarray(i - (i % 7), i - (i % 7) + 7);
    expect(Math.abs(once[i] - value)).toBeLessThan((1.01 * Math.max(...row.map(Math.abs))) / (2 ** VECTOR_BITS - 2));
  }
  expect(once).not.toEqual(exact);
  roundRows(table);
  expect(table.data).toEqual(once);
});

test.each([1, 5, 8, 33])(
  "vectors of size %i come back from the file exactly as they were trained with",
  async (size) => {
    const tagger = await trainTiny({ vectors: someVectors(20, size) });
    const saved = tagger.save();
    const loaded = Tagger.load(saved);
    expect(readSafetensors(saved).tensors.has(VECTORS)).toBe(false);
    expect(tableOf(loaded)).toEqual(tableOf(tagger));
    expect(loaded.tagAll(UNSEEN)).toEqual(tagger.tagAll(UNSEEN));
    expect(encoded(loaded.save())).toBe(encoded(saved));
  },
);

test("a vector of 100 numbers takes under 90 bytes with its word, so that 400,000 fit in 36 MB", async () => {
  const sizeWith = async (count: number) => (await trainTiny({ vectors: someVectors(count, 100) })).save().length;
  expect(((await sizeWith(1010)) - (await sizeWith(10))) / 1000).toBeLessThan(90);
});

test("the exact vectors of a model in format 1 stay exact when it is saved again", () => {
  const old = Tagger.load(readFileSync(new URL("fixtures/version-1/pooled.safetensors", import.meta.url)));
  expect(tableOf(old).length).toBeGreaterThan(0);
  expect(tableOf(Tagger.load(old.save()))).toEqual(tableOf(old));
});

test("codes without their scales are refused", async () => {
  const contents = readSafetensors((await trainTiny({ vectors: someVectors(5, 4) })).save());
  contents.tensors.delete("network.vectors.scales");
  delete contents.metadata.checksum;
  expect(() => Tagger.load(writeSafetensors(contents))).toThrow("its vectors are damaged");
});
