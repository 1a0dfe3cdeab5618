import { add, div, gradcheck, mean, noGrad, slice, stack, unstack } from "@backtag/autograd";
import { Transformer, tokenVectors } from "@backtag/transformer";
import { expect, test } from "vitest";
import { largestDifference, tokenizerOf, transformerOf } from "./checkpoints.js";

const [transformer, tokenizer] = [await transformerOf("bert"), tokenizerOf("bert")];
const vectorsOf = (sentences: string[][], options = {}) =>
  noGrad(() => tokenVectors(transformer, tokenizer, sentences, options));
const statesOf = (ids: number[]) => noGrad(() => transformer.forward([[tokenizer.start, ...ids, tokenizer.end]]));
const letters = (length: number) => Array.from({ length }, (_, i) => "abcdefghijklmnopqrstuvwxyz"[(i * i + i) % 23]);

test("a token's vector is the mean of its pieces, over the layers that are asked for", () => {
  const [first, second] = ["xylem", "a"].map((token) => tokenizer.piecesOf(token));
  expect(first.length).toBeGreaterThan(1);
  const states = statesOf([...first, ...second]);
  for (const [state, options] of [
    [states[3], {}],
    [div(add(states[0], states[2]), 2), { layers: [0, 2] }],
  ] as const) {
    const expected = stack([slice(state, 0, 1, -2), slice(state, 0, -2, -1)].map((rows) => mean(rows, 0)));
    expect(largestDifference(vectorsOf([["xylem", "a"]], options).data, expected.data)).toBeLessThan(1e-5);
  }
});

test("a token without pieces gets zeros and shifts nothing", () => {
  const [ada, met] = vectorsOf([["Ada", "met"]]).toArray() as number[][];
  const blank = new Array(12).fill(0);
  expect(vectorsOf([[], ["\u200b"], ["Ada", "\u200b", "met", ""]]).toArray()).toEqual([blank, ada, blank, met, blank]);
  expect([vectorsOf([]).shape, vectorsOf([[]]).shape]).toEqual([
    [0, 12],
    [0, 12],
  ]);
  expect(vectorsOf([["\u200b"]]).toArray()).toEqual([blank]);
});

test.each([
  [22, [0]],
  [23, [0, 1]],
  [44, [0, 11, 22]],
  [60, [0, 11, 22, 33, 38]],
])("each of %i pieces is read in the window that gives it most context", (length, starts) => {
  const ids = letters(length).flatMap((token) => tokenizer.piecesOf(token));
  const windows = starts.map((start) => ({ start, rows: unstack(statesOf(ids.slice(start, start + 22))[3]) }));
  const expected = ids.map((_, i) => {
    const context = ({ start }: { start: number }) => Math.min(i - start, start + 21 - i);
    const best = windows.reduce((best, other) => (context(other) > context(best) ? other : best));
    return best.rows[1 + i - best.start].toArray();
  });
  expect(vectorsOf([letters(length)]).toArray()).toEqual(expected);
});

test("a sentence's vectors do not depend on the other sentences, however many pieces they have", () => {
  const sentences = [["Ada", "met"], letters(1200), ["xylem".repeat(19), "a"], letters(5)];
  expect(vectorsOf(sentences).toArray()).toEqual(sentences.flatMap((tokens) => vectorsOf([tokens]).toArray()));
});

test("the gradient passes through the pieces and the windows", () => {
  const small = new Transformer({ ...transformer.config, width: 3, heads: 1, layers: 1, innerWidth: 2, maxPieces: 5 });
  const vectors = () => tokenVectors(small, tokenizer, [["xylem", "\u200b", "a"], ["b"]], { layers: [0, 1] });
  const parameters = small.namedParameters();
  parameters.delete("words.weight"); // its hundreds of unused rows would only take time
  expect(gradcheck(vectors, parameters).ok).toBe(true);
});

test("a misused call is refused", () => {
  for (const layers of [[], [4], [-1], 2]) expect(() => vectorsOf([["a"]], { layers })).toThrow("from 0 to 3");
  expect(() => vectorsOf([["a"]], { layer: [1] })).toThrow('Did you mean "layers"?');
  expect(() => vectorsOf(["Ada", "met"] as never)).toThrow("a list of sentences");
});
