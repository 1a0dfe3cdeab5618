import { parseCorpus, score } from "@backtag/corpus";
import { expect, test } from "vitest";
import { align } from "../packages/cli/src/score/align.js";
import { scratch } from "./command.js";

const { fails, json, write } = scratch();
const sentences = (...texts: string[]) =>
  texts.map((text, index) => ({ tokens: text.split(" "), spans: [], line: index + 1 }));

test.each([
  [["Ines left Porto today"], ["Rain fell on Oslo"], "guess:1: most tokens differ"],
  [["Ines left", "Oslo wakes"], ["Rain fell", "Oslo sleeps"], "guess: 3 of its 4 tokens differ"],
  [["We saw Oslo", "We saw Rome"], ["We saw Rome", "We saw Oslo"], "guess:1: this is the gold sentence at line 2"],
])("%j is not scored against %j", (gold, predicted, message) => {
  expect(() => align(sentences(...gold), sentences(...predicted), "guess")).toThrow(message);
});

test("tokens in another letter case are the same tokens", () => {
  const [gold, predicted] = ["INES LEFT PORTO TODAY", "ines left porto today"].map((text) => [
    { ...sentences(text)[0], spans: [{ type: "LOC", start: 2, end: 3 }] },
  ]);
  align(gold, predicted, "guess");
  expect(score(gold, predicted).f1).toBe(100);
});

test("entities of a raw text are compared by their characters, however either side is cut", () => {
  const text = "Take 5mg\u200B of velkamol\u00A0XR, twice.";
  const read = (...entities: [number, number, string][]) => parseCorpus(JSON.stringify({ text, entities })).sentences;
  const gold = read([5, 6, "DOSE"], [6, 8, "UNIT"], [13, 24, "DRUG"]);
  const predicted = read([5, 8, "DOSE"], [13, 24, "DRUG"]);
  align(gold, predicted, "guess");
  expect(score(gold, predicted)).toMatchObject({ gold: 3, predicted: 2, correct: 1 });
});

test("overlapping entities move with their tokens, and a token may hold a space", () => {
  const span = (start: number, end: number) => ({ type: "LOC", start, end });
  const gold = [{ tokens: ["New\u00A0York", "City"], spans: [span(0, 2)], overlapping: [span(0, 1)], unknown: [1] }];
  align(gold, sentences("New York City"), "guess");
  expect(gold[0]).toMatchObject({ spans: [span(0, 3)], overlapping: [span(0, 2)], unknown: [2] });
});

test("overlapping entities count on both sides, and pre-labels can be the predictions", () => {
  const text = "Elm Bank opened";
  const bank = { start: 0, end: 8, label: "ORG" };
  const elm = { start: 0, end: 3, label: "LOC" };
  write("nested", JSON.stringify({ text, entities: [bank, elm] }));
  const result = [{ type: "labels", value: { start: 0, end: 8, labels: ["ORG"] } }];
  write("tasks", JSON.stringify([{ data: { text }, predictions: [{ result }] }]));
  expect(json("score nested tasks")).toMatchObject({ gold: 2, predicted: 1, correct: 1 });
  expect(json("score nested nested")).toMatchObject({ gold: 2, predicted: 2, correct: 2 });
});

test("predictions without any entity score 0, and types that differ only in case are refused", () => {
  write("gold", "Ines B-PER\nleft O\n");
  write("none", '{"text":"Ines left","entities":[]}\n');
  write("lower", "Ines B-per\nleft O\n");
  expect(json("score gold none")).toMatchObject({ gold: 1, predicted: 0, f1: 0 });
  fails("score gold lower", "lower: its type per is PER");
});
