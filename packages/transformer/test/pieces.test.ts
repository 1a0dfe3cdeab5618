import { PieceTokenizer } from "@backtag/transformer";
import { describe, expect, test } from "vitest";
import { FAMILIES, jsonOf, tokenizerOf } from "./checkpoints.js";

describe.each(FAMILIES)("%s", (family) => {
  const tokenizer = tokenizerOf(family);

  test("has the pieces and the markers that Transformers gives", () => {
    const { pieces, sentences, sequences } = jsonOf(family, "expected.json");
    expect(pieces.map(([token]: [string]) => [token, tokenizer.piecesOf(token)])).toEqual(pieces);
    const read = (tokens: string[]) => tokens.flatMap((token) => tokenizer.piecesOf(token));
    expect(sentences.map((tokens: string[]) => [tokenizer.start, ...read(tokens), tokenizer.end])).toEqual(sequences);
  });

  test("has other pieces for a token without a space before it only if the pieces hold spaces", () => {
    const [spaced, attached] = [true, false].map((afterSpace) => tokenizer.piecesOf("Ada", afterSpace).join());
    expect(spaced !== attached).toBe(family === "roberta");
  });

  test("reads a marker in the text as text", () => {
    const special: { id: number; content: string }[] = jsonOf(family, "tokenizer.json").added_tokens;
    expect(special.length).toBe(5);
    for (const token of special.flatMap(({ content }) => [content, `a${content}b`])) {
      const pieces = tokenizer.piecesOf(token);
      expect(pieces.length, token).toBeGreaterThan(2);
      expect(special.filter(({ id }) => pieces.includes(id))).toEqual([]);
    }
  });

  test("reads only the beginning of a token of a million letters", () => {
    expect(tokenizer.piecesOf("ab".repeat(500_000))).toEqual(tokenizer.piecesOf("ab".repeat(500)));
  });
});

test("tokenizer_config.json decides on lower case, and the given files are left as they were", () => {
  const file = jsonOf("bert", "tokenizer.json");
  const [cased, uncased] = [new PieceTokenizer(file), new PieceTokenizer(file, { do_lower_case: true })];
  expect(cased.piecesOf("Ada")).not.toEqual(cased.piecesOf("ada"));
  expect(uncased.piecesOf("Ada")).toEqual(cased.piecesOf("ada"));
  expect(file).toEqual(jsonOf("bert", "tokenizer.json"));
});

test("a word that was added to the vocabulary is one piece", () => {
  const file = jsonOf("bert", "tokenizer.json");
  file.added_tokens.push({ id: 300, content: "backtag", special: false, normalized: true });
  expect(new PieceTokenizer(file).piecesOf("backtag")).toEqual([300]);
});

test("a file that is no encoder's tokenizer is refused", () => {
  expect(() => new PieceTokenizer(jsonOf("bert", "config.json"))).toThrow("tokenizer.json must hold");
  const unknownStep = { ...jsonOf("bert", "tokenizer.json"), pre_tokenizer: { type: "Syllables" } };
  expect(() => new PieceTokenizer(unknownStep)).toThrow(/^tokenizer.json cannot be used: .*Syllables/);
  expect(() => new PieceTokenizer({ ...jsonOf("bert", "tokenizer.json"), post_processor: null })).toThrow("one marker");
});
