import { describe, expect, test } from "vitest";
import { tagsToSpans } from "../../toolkit/src/corpus.js";
import { detectScheme, spansToTags, type TagScheme } from "../src/schemes.js";

const spans = [
  { type: "A", start: 0, end: 3 },
  { type: "A", start: 3, end: 4 },
  { type: "B", start: 4, end: 6 },
];
const spelled: [TagScheme, string][] = [
  ["iob1", "I-A I-A I-A B-A I-B I-B O"],
  ["bio", "B-A I-A I-A B-A B-B I-B O"],
  ["bioes", "B-A I-A E-A S-A B-B E-B O"],
  ["bilou", "B-A I-A L-A U-A B-B L-B O"],
  ["bmes", "B-A M-A E-A S-A B-B E-B O"],
  ["ioe1", "I-A I-A E-A I-A I-B I-B O"],
  ["ioe2", "I-A I-A E-A E-A I-B E-B O"],
];

describe.each(spelled)("%s", (scheme, text) => {
  const tags = text.split(" ");
  test("keeps neighbours of one type apart, in both directions", () => {
    expect(spansToTags(spans, 7, scheme)).toEqual(tags);
    expect(tagsToSpans(tags)).toEqual(spans);
    expect(tagsToSpans(tags, { strict: scheme })).toEqual(spans);
  });
  test("is detected", () => expect(detectScheme([tags])).toBe(scheme));
});

test("IO joins neighbours of one type", () => {
  const tags = spansToTags(spans, 7, "io");
  expect(detectScheme([tags])).toBe("io");
  expect(tagsToSpans(tags)).toEqual([{ type: "A", start: 0, end: 4 }, spans[2]]);
});

test.each([
  ["O I-A I-A", "bio", "1-3", ""],
  ["B-A I-B", "bio", "0-1 1-2", "0-1"],
  ["B-A I-A O", "bioes", "0-2", ""],
  ["B-A E-A E-A", "bioes", "0-2 2-3", "0-2"],
  ["S-A I-A E-A", "bioes", "0-1 1-3", "0-1"],
  ["B-A S-A", "bioes", "0-1 1-2", "1-2"],
] as const)("ill-formed %s (%s) is repaired when lenient and dropped when strict", (text, scheme, lenient, strict) => {
  const ranges = (options = {}) =>
    tagsToSpans(text.split(" "), options)
      .map(({ start, end }) => `${start}-${end}`)
      .join(" ");
  expect([ranges(), ranges({ strict: scheme })]).toEqual([lenient, strict]);
});

test.each([true, false, "BIO"])("strict: %j is refused, with the schemes that it may be", (strict) => {
  expect(() => tagsToSpans(["O"], { strict })).toThrow("strict must be one of io, iob1, bio,");
});
