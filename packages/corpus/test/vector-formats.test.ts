import { Zip, ZipPassThrough, zipSync } from "fflate";
import { expect, test } from "vitest";
import { InputError, readVectors, type VectorOptions } from "../src/index.js";

// As float32, 40 holds the byte of a space, and 8.625 that of a line feed.
const ROWS: [string, number[]][] = [
  ["the", [1, -2, 0.5]],
  ['"', [40, 8.625, 0]],
  ["zoë", [0.25, 3, 2.5]],
  ["],", [7, 8, 9]],
];
const text = Buffer.from(ROWS.map(([word, vector]) => `${word} ${vector.join(" ")}\n`).join(""));
const binary = (after: string) =>
  Buffer.concat([
    Buffer.from("4 3\n"),
    ...ROWS.flatMap(([word, vector]) => [
      Buffer.from(`${word} `),
      Buffer.from(Float32Array.from(vector).buffer),
      Buffer.from(after),
    ]),
  ]);
const wink = Buffer.from(
  JSON.stringify({
    ...{ precision: 8, l2NormIndex: 3, wordIndex: 4, size: 4, dimensions: 3, words: ROWS.map(([word]) => word) },
    vectors: Object.fromEntries(ROWS.map(([word, vector], i) => [word, [...vector, Math.hypot(...vector), i]])),
    unkVector: [0, 0, 0, 0, -1],
  }),
);
const FILES: Record<string, Uint8Array> = {
  "word2vec's binary": binary("\n"),
  "word2vec's binary without line feeds": binary(""),
  "winkNLP's JSON": wink,
  "a zip of text, with a README": zipSync({ README: Buffer.from("about"), "a/v.txt": text, "__MACOSX/._v.txt": text }),
  "a zip of binary, not compressed": zipSync({ "model.bin": binary("\n") }, { level: 0 }),
};

async function rows(file: Uint8Array, options: Partial<VectorOptions> = {}, step = file.length) {
  const chunks = Array.from({ length: Math.ceil(file.length / step) }, (_, i) => file.slice(i * step, (i + 1) * step));
  const { words, size, values } = await readVectors(chunks, { words: new Set(), file: "f", ...options });
  return words.map((word, i) => [word, [...values.subarray(i * size, (i + 1) * size)]]);
}

test.each(Object.entries(FILES))("%s gives the rows of the text, and keeps the same ones", async (_, file) => {
  expect(await rows(file)).toEqual(ROWS);
  expect(await rows(file, {}, 1)).toEqual(ROWS);
  expect(await rows(file, { words: new Set(["Zoë"]), maxVectors: 1 })).toEqual([ROWS[0], ROWS[2]]);
});

test("rows far into a file are read whatever the size of its chunks", async () => {
  const many = Array.from({ length: 2000 }, (_, i): [string, number[]] => [`wörd${i}`, [i, 0.5]]);
  const vectors = Object.fromEntries(many.map(([word, vector], i) => [word, [...vector, 1, i]]));
  const asWink = Buffer.from(
    JSON.stringify({ precision: 8, size: 2000, dimensions: 2, words: Object.keys(vectors), vectors }),
  );
  const parts = many.flatMap(([word, vector]) => [
    Buffer.from(`${word} `),
    Buffer.from(Float32Array.from(vector).buffer),
  ]);
  const asBinary = Buffer.concat([Buffer.from("2000 2\n"), ...parts]);
  for (const file of [asWink, asBinary, zipSync({ v: asBinary })]) {
    for (const step of [7, 1000]) expect(await rows(file, {}, step)).toEqual(many);
  }
});

test.each([
  ["binary", binary("\n").subarray(0, -6), /^f: .*cut short, at vector 4 of the 4/],
  ["binary, with more", Buffer.concat([binary("\n"), text]), /^f: .*more than the 4 vectors/],
  ["JSON", wink.subarray(0, -50), /^f: .*cut short, at vector 4 of 4/],
  ["zip", zipSync({ v: text }).subarray(0, 50), /^f: this zip is cut short/],
  ["zip, empty", zipSync({}), /^f: it holds no file of vectors/],
  ["zip, of bad text", zipSync({ v: Buffer.from("a 1 2\nb 1\n") }), /^f\/v:2: expected a word and 2 numbers/],
])("a damaged file (%s) is refused", (_, file, message) => expect(rows(file)).rejects.toThrow(message));

test("of several files in a zip, one must be chosen", async () => {
  const zip = zipSync({ "g/50d.txt": Buffer.from("a 1\n"), "g/100d.txt": text });
  await expect(rows(zip)).rejects.toThrow(/several files.*50d.txt.*100d.txt/);
  expect(await rows(zip, { entry: "100d.txt" })).toEqual(ROWS);
  await expect(rows(zip, { entry: "300d.txt" })).rejects.toThrow(/no file called .*300d.*only .*50d/);
  await expect(rows(text, { entry: "100d.txt" })).rejects.toThrow("not a zip");
});

test.each([0, 6] as const)("a flipped bit in a zip never changes a vector (level %i)", async (level) => {
  const zip = zipSync({ v: text }, { level });
  let refusals = 0;
  for (let at = 4; at < zip.length; at++) {
    const outcome = await rows(zip.with(at, zip[at] ^ (1 << (at % 8)))).catch((error) => error);
    if (outcome instanceof InputError) refusals++;
    else expect(outcome).toEqual(ROWS);
  }
  expect(refusals).toBeGreaterThan(text.length / 2);
});

test("a streamed zip may hold the signatures of a zip among its bytes, and may be a Blob", async () => {
  const parts: Uint8Array[] = [];
  const [zip, file] = [new Zip((_, part) => parts.push(part)), new ZipPassThrough("v.txt")];
  zip.add(file);
  file.push(Buffer.from("a 1\nPK\x07\x08 2\nPK\x03\x04 3\n"), true);
  zip.end();
  for (const source of [parts, new Blob(parts)]) expect([...(await readVectors(source)).values]).toEqual([1, 2, 3]);
});

test("readVectors needs no options, and says what it takes in place of a path", async () => {
  expect((await readVectors([text])).words).toEqual(ROWS.map(([word]) => word));
  await expect(readVectors("glove.txt" as never)).rejects.toThrow("createReadStream(path)");
});
