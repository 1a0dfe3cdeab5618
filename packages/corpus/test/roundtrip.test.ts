import fc from "fast-check";
import { expect, test } from "vitest";
import { type FormatOptions, formatCorpus, parseCorpus, type Sentence, type Span } from "../src/index.js";
import { fault } from "./fault.js";

const AWKWARD = [
  '"',
  '""',
  '","',
  '""""',
  "#",
  "#a",
  "# a",
  "O",
  "B",
  "I-X",
  "?",
  ",",
  ";",
  "|",
  "[",
  "{",
  "[]",
  "1",
  "2",
  "New York",
  "\u00A0",
  "word",
  "tag",
  "sep=",
  "en:a",
  "__proto__",
  "😀",
  "=",
];
const token = fc.oneof(
  fc.constantFrom(...AWKWARD),
  fc.string({ unit: "grapheme", minLength: 1, maxLength: 4 }).filter((text) => text.trim() === text),
);
const type = fc.constantFrom("PER", "creative-work", "PER.NAM", "Job title", "B", "O", "地名", "NP", "1");
/** A stretch of tokens that is one entity, or outside any, or of unknown tags. */
const stretch = fc.record({
  tokens: fc.array(token, { minLength: 1, maxLength: 3 }),
  type: fc.oneof(type, fc.constantFrom(null, undefined)),
});
const sentence = fc.array(stretch, { minLength: 1, maxLength: 4 }).map((stretches) => {
  const [tokens, spans, unknown]: [string[], Span[], number[]] = [[], [], []];
  for (const { tokens: more, type } of stretches) {
    if (type) spans.push({ type, start: tokens.length, end: tokens.length + more.length });
    if (type === null) unknown.push(...more.map((_, index) => tokens.length + index));
    tokens.push(...more);
  }
  return { tokens, spans, unknown };
});
const essence = ({ tokens, spans, unknown = [] }: Sentence) => ({ tokens, spans, unknown });

test.each(["conll", "jsonl"] as const)("any corpus survives being written as %s, in every scheme but IO", (to) => {
  const scheme = fc.constantFrom("iob1", "bio", "bioes", "bilou", "bmes");
  const property = fc.property(fc.array(sentence, { minLength: 1, maxLength: 4 }), scheme, (sentences, scheme) => {
    expect(parseCorpus(formatCorpus(sentences, { to, scheme })).sentences.map(essence)).toEqual(sentences);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 1000) });
});

test("JSON Lines keeps the text, with offsets in code points", () => {
  const written = formatCorpus(parseCorpus('{"text":"😀  Oslo!","entities":[[3,7,"LOC"]]}').sentences, { to: "jsonl" });
  expect(JSON.parse(written)).toMatchObject({ text: "😀  Oslo!", entities: [{ type: "LOC", start: 3, end: 7 }] });
  expect(formatCorpus(parseCorpus(written).sentences, { to: "jsonl" })).toBe(written);
});

test("a token that columns cannot hold is refused", () => {
  expect(() => formatCorpus([{ tokens: ["a\tb"], spans: [] }], { to: "conll" })).toThrow("convert to jsonl");
});

const nested = parseCorpus('{"text":"Port Elmwood won","label":[[0,12,"ORG"],[5,8,"LOC"],[0,12,"TEAM"],[0,12,"ORG"]]}');

test.each(["jsonl", "doccano", "prodigy", "label-studio"] as const)("entities that overlap survive %s", (to) => {
  const [{ tokens, spans, overlapping }] = parseCorpus(formatCorpus(nested.sentences, { to }), {
    unchecked: true,
  }).sentences;
  expect({ tokens, spans, overlapping }).toEqual({
    tokens: ["Port", "Elm", "wood", "won"],
    spans: [{ type: "ORG", start: 0, end: 3 }],
    overlapping: [
      { type: "TEAM", start: 0, end: 3 },
      { type: "LOC", start: 1, end: 2 },
    ],
  });
});

test.each<[Sentence[], FormatOptions, string]>([
  [nested.sentences, { to: "conll" }, "line 1: conll cannot hold entities that overlap"],
  [parseCorpus(fault("unknown-to-doccano.conll")).sentences, { to: "doccano" }, "cannot say that a tag is unknown"],
  [parseCorpus(fault("unknown-to-doccano.conll")).sentences, { to: "prodigy" }, "cannot say that a tag is unknown"],
  [[{ tokens: ["a"], spans: [], columns: [["N"]] }], { to: "label-studio" }, "cannot hold feature columns"],
  [parseCorpus("Al B-PER\nBo B-PER\n").sentences, { to: "jsonl", scheme: "io" }, "IO would join"],
])("a loss is refused unless it is accepted (%#)", (sentences, options, message) => {
  expect(() => formatCorpus(sentences, options)).toThrow(message);
  expect(formatCorpus(sentences, { ...options, lossy: true })).toContain(sentences[0].tokens[0]);
});
