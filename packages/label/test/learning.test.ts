import { suggest, suggestAsync, Tagger, tagWithPins, tokenize, train } from "@backtag/toolkit";
import { expect, test, vi } from "vitest";
import { findPretrained } from "../../cli/src/pretrained/find.js";
import { CHECKPOINT } from "../../cli/test/hub.js";
import { Learner } from "../src/index.js";
import { adviceOn } from "../src/server/curve.js";
import { goldOf, start, TRIPS } from "./harness.js";

test("before there is a model, the longest names give the pre-labels", async () => {
  const names = ["York", "New York", "US"].map((text) => ({ text, type: "LOC" }));
  const server = await start([{ text: "Fly us to New York, not Yorkshire" }], { names });
  const item = await server.next();
  expect(item).toMatchObject({ source: "names", marks: [{ type: "LOC", start: 10, end: 18 }], isRandom: false });
  const { marks } = await server.call("decode", { id: item.id, pins: [{ type: null, start: 10, end: 18 }] });
  expect(marks).toEqual([]);
});

test("answers are taken while training never ends, and after it fails", async () => {
  const server = await start(TRIPS);
  let fail = (_: Error) => {};
  vi.spyOn(server.learner, "learn").mockReturnValueOnce(new Promise((_, reject) => (fail = reject)));
  const item = await server.next();
  await server.answer(item, goldOf(item.text));
  const { state } = await server.answer(await server.next(), [], "skip");
  expect(state).toMatchObject({ training: { isRunning: true }, counts: { accepted: 1, skipped: 1 } });
  fail(new Error("out of memory"));
  expect((await server.call("state")).training).toEqual({ isRunning: false, trainedOn: 0, error: "out of memory" });
  await server.label(1);
  expect((await server.call("state")).training).toEqual({ isRunning: false, trainedOn: 2 });
});

test("the F1 is that of the random records' pre-labels, and follows a changed answer and a restart", async () => {
  const server = await start(TRIPS);
  const random = (await server.label(24)).filter(({ isRandom }) => isRandom);
  expect(random.map(({ source }) => source)).toEqual(Array(5).fill("model"));
  const key = ({ type, start, end }: { type: string; start: number; end: number }) => `${type} ${start} ${end}`;
  const right = random.flatMap(({ text, marks }) => marks.filter((mark) => goldOf(text).map(key).includes(key(mark))));
  const f1 = (200 * right.length) / (10 + random.flatMap(({ marks }) => marks).length);
  const { curve } = await server.call("state");
  expect(curve).toMatchObject([{ labelled: 21, records: 5, f1 }]);
  expect(curve[0].low).toBeLessThan(f1);
  expect(curve[0].high).toBeGreaterThanOrEqual(f1);
  const again = await start(TRIPS, { out: server.out });
  expect((await again.call("state")).curve).toEqual(curve);
  await again.answer((await again.call("history", { query: random[4].text })).items[0]);
  expect((await again.call("state")).curve[0].f1).toBeLessThan(f1);
});

test("a transformer remembers its vectors from one training to the next", async () => {
  const pretrained = await findPretrained(CHECKPOINT);
  const learner = new Learner({ pretrained, epochs: 1, hiddenSize: 4 });
  const { text } = TRIPS[0];
  const [before] = pretrained.vectorsOf([tokenize(text)]);
  await learner.learn([{ text, entities: goldOf(text) }]);
  expect(pretrained.vectorsOf([tokenize(text)])[0]).toBe(before);
});

test("the final model holds nothing out, even from labels that `train` would take a dev set from", async () => {
  const examples = Array.from({ length: 900 }, (_, i) => ({
    text: `Ines has ${i}`,
    entities: [{ type: "PER", start: 0, end: 4 }],
  }));
  const file = await new Learner({ model: "feature-crf", epochs: 1 }).finish(examples);
  expect(Tagger.load(file).settings.devShare).toBe(0);
});

test("the advice is to stop only when enough records show a level curve", () => {
  const point = (labelled: number, f1: number) => ({ labelled, records: labelled / 8, f1, low: 0, high: 100 });
  expect(adviceOn([], 9).kind).toBe("early");
  expect(adviceOn([point(40, 80), point(80, 80)], 9).kind).toBe("early");
  expect(adviceOn([point(200, 70), point(400, 80)], 9).kind).toBe("rising");
  expect(adviceOn([point(200, 80), point(400, 81)], 9).kind).toBe("level");
  expect(adviceOn([], 0).kind).toBe("done");
});

test("each record comes once, the review finds a slip, and the model is trained on everything", async () => {
  const server = await start([...TRIPS.slice(0, 40), TRIPS[0]]);
  for (const name of ["suspects", "writeModel"]) expect((await server.call(name)).status).toBe(400);
  expect(new Set((await server.label(40)).map(({ text }) => text)).size).toBe(40);
  expect(await server.next()).toBeNull();
  const [item] = (await server.call("history", { query: TRIPS[0].text })).items;
  const [person, place] = goldOf(item.text);
  await server.answer(item, [person, { ...place, type: "PER" }]);
  const { suspects } = await server.call("suspects");
  expect(suspects[0]).toMatchObject({ item: { id: item.id }, proposed: [person, place] });
  expect((await server.call("writeModel")).records).toBe(40);
  const { text } = TRIPS[75];
  expect(Tagger.load(server.model.write.mock.calls[0][0]).tag(text).entities).toMatchObject(goldOf(text));
});

test("ranking with pauses lets other work in, and chooses as suggest does", async () => {
  const examples = TRIPS.slice(0, 5).map(({ text }) => ({ text, entities: goldOf(text) }));
  const tagger = await train(examples, { model: "feature-crf", epochs: 2 });
  const pool = TRIPS.map(({ text }) => text);
  let read = 0;
  function* counted() {
    while (read < pool.length) yield pool[read++];
  }
  const ranking = suggestAsync(tagger, counted(), { count: 5 });
  expect(read).toBeLessThan(pool.length);
  expect(await ranking).toEqual(suggest(tagger, pool, { count: 5 }));
});

test("pins give the likeliest of all the readings that agree with them", async () => {
  const examples = TRIPS.slice(0, 30).map(({ text }) => ({ text, entities: goldOf(text) }));
  const tagger = await train(examples, { model: "feature-crf", epochs: 2 });
  const text = "Bo Li flew Rome";
  const readings = tagger.tag(text, { nBest: 1000 }).nBest ?? [];
  const places = (entities: { type: string; text: string }[] = []) => entities.map((one) => `${one.type} ${one.text}`);
  for (const [start, end] of tagger.tokenize(text).offsets) {
    for (const type of ["PER", "LOC", null]) {
      const best = readings.find(({ entities }) =>
        type
          ? entities.some((one) => one.type === type && one.start === start && one.end === end)
          : entities.every((one) => one.end <= start || one.start >= end),
      );
      expect(places(tagWithPins(tagger, text, [{ type, start, end }]))).toEqual(places(best?.entities));
    }
  }
  expect(places(tagWithPins(tagger, text, [{ type: "NEW", start: 6, end: 8 }]))).toContain("NEW fl");
  expect(() => tagWithPins(tagger, text, [{ type: "PER", start: 3, end: 99 }])).toThrow(/pin from 3 to 99/);
});
