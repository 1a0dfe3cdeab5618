import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { decodeLines, parseCorpus } from "../src/index.js";
import { bytes, read } from "./reading.js";

const utf16 = (text: string, low = 0) =>
  Uint8Array.from(
    { length: 2 * text.length },
    (_, index) => text.charCodeAt(index >> 1) >> (index % 2 === low ? 0 : 8),
  );

async function streamed(encoded: Uint8Array, size: number) {
  const chunks = Array.from({ length: Math.ceil(encoded.length / size) }, (_, index) =>
    encoded.slice(index * size, (index + 1) * size),
  );
  const lines = [];
  for await (const batch of decodeLines(chunks, {})) lines.push(...batch);
  return lines;
}

test("a file that is not UTF-8 is refused with its line, and --encoding reads it", () => {
  const polish = readFileSync("test/fixtures/faults/polish-1250.conll");
  expect(() => read(polish, { file: "f" })).toThrow(/^f:1: it is not UTF-8.*--encoding/);
  expect(read(polish, { encoding: "windows-1250" })).toEqual(["[Łukasz]PER wrócił do [Łodzi]LOC"]);
  expect(() => read(bytes("Zo\xEB B-PER\n"))).toThrow("--encoding");
});

test("GBK is refused unless named, and a real U+FFFD is no fault", () => {
  const gbk = bytes("\xB1\xB1 B-LOC\n\xBE\xA9 I-LOC\n");
  expect(() => read(gbk)).toThrow("--encoding");
  expect(read(gbk, { encoding: "gbk" })).toEqual(["[北 京]LOC"]);
  expect(parseCorpus(new TextEncoder().encode("\uFFFD O\n")).warnings).toEqual([]);
});

test("a stray byte in UTF-8 is refused with its line", () => {
  expect(() => read(bytes("\xE5\x8C\x97 O\n\xE4\xBA\xAC O\nZo\xEB O\n"), { file: "f" })).toThrow("f:3: ");
});

test.each(["latin1", "windows-1252"])("byte 80 is the euro sign (encoding %s)", (encoding) => {
  expect(read(bytes("\x80 O\n\x93a\x94 O\n"), { encoding })).toEqual(["€ “a”"]);
});

test.each(["utf-16le", "utf-16be"])("%s needs its byte-order mark or the flag, and the mark wins", (encoding) => {
  const encoded = (mark: string) => utf16(`${mark}北\tB-LOC\r\n😀\tO\r\n`, encoding.endsWith("le") ? 0 : 1);
  expect(read(encoded("\uFEFF"), { encoding: "gbk" })).toEqual(["[北]LOC 😀"]);
  expect(read(encoded(""), { encoding })).toEqual(["[北]LOC 😀"]);
  expect(() => read(encoded(""))).toThrow(/UTF-16 without a byte-order mark.*--encoding/);
});

test.each([
  ["PK\x03\x04abc", "save the sheet as CSV"],
  ["\x1F\x8B\x08\0", "gzip"],
  ["abc\0\0\x01def", "binary"],
])("%j is named for what it is", (content, message) => expect(() => read(bytes(content))).toThrow(message));

test("an unknown encoding is refused", () =>
  expect(() => read(bytes("a O"), { encoding: "x" })).toThrow('unknown encoding "x"'));

test("wherever chunks end, LF, CR LF and CR end a line and no character is split", async () => {
  const text = "\uFEFFa\u2028b\r\n\n😀北é\rz\nlast😀";
  for (const encoded of [new TextEncoder().encode(text), new TextEncoder().encode(text.slice(1)), utf16(text)]) {
    for (let size = 1; size <= encoded.length; size++) {
      expect(await streamed(encoded, size)).toEqual(["a\u2028b", "", "😀北é", "z", "last😀"]);
    }
  }
});

test("a long line may have its first accent at the end of a chunk", async () => {
  const line = `${"a".repeat(19_999)}é`;
  expect(await streamed(new TextEncoder().encode(line), 20_000)).toEqual([line]);
});

test.each([
  ["euc-kr", "\x8C\x63", "똠"],
  ["big5", "\x87\x40", "䏰"],
  ["gbk", "\x95\x32\x82\x36", "𠀀"],
])("%s is read as the standard says, and as browsers read it", (encoding, token, expected) =>
  expect(read(bytes(`${token} O\n`), { encoding })).toEqual([expected]),
);

test.each([
  ["before the first UTF-8", "a O\nb\xE9 O\nc O\ncaf\xC3\xA9 O\n", 2],
  ["after it", "caf\xC3\xA9 O\na O\nb\xE9 O\nc O\n", 3],
  ["after a byte-order mark", "\xEF\xBB\xBFa O\nb\x92s O\n", 2],
  ["after a real U+FFFD", "\xEF\xBF\xBD O\na O\nb\xE9 O\n", 3],
  ["at the very end", "\xC3\xA9 O\na O\n\xE5\x8C", 3],
])("a stray byte %s is refused with its line, whole or streamed", async (_, content, line) => {
  const message = new RegExp(`^line ${line}: it is not utf-8`, "i");
  expect(() => read(bytes(content))).toThrow(message);
  for (const size of [1, 5, 1000]) await expect(streamed(bytes(content), size)).rejects.toThrow(message);
});

test("lossy, which is about labels, does not let a stray byte through", () =>
  expect(() => read(bytes("Zo\xEB B-PER\n"), { lossy: true })).toThrow("--encoding"));
