// Whatever was labelled in raw text can be found in raw text, and is scored as `tag` finds it.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { assess, crossValidate, parseCorpus, type Sentence, score, suggest, Tagger, train } from "../src/index.js";
import { CORPUS, sentence, trainTiny } from "./tiny.js";

const QUICK = { model: "feature-crf", epochs: 15, dev: "none" } as const;
const read = (name: string) => parseCorpus(readFileSync(`test/fixtures/faults/${name}`)).sentences;
const inText = ({ spans, offsets = [] }: Sentence) => ({
  spans: spans.map(({ type, start, end }) => ({ type, start: offsets[start][0], end: offsets[end - 1][1] })),
});
const scoreOfTag = (tagger: Tagger, gold: Sentence[]) =>
  score(gold.map(inText), tagger.tagAll(gold.map(({ text }) => text as string)).map(inText));
const names = (tagger: Tagger, text: string) => tagger.tag(text).entities.map(({ text }) => text);

/** Reads a text written as `Take [5]DOSE[mg]UNIT now`. */
function record(marked: string) {
  const entities: { type: string; start: number; end: number }[] = [];
  let removed = 0;
  const text = marked.replace(/\[([^\]]+)\]([A-Z]{3,4})/g, (whole, name, type, at) => {
    entities.push({ type, start: at - removed, end: at - removed + name.length });
    removed += whole.length - name.length;
    return name;
  });
  return { text, entities };
}

test.each(["ordinal-dates.jsonl", "bands.jsonl", "doses.jsonl"])("a stored model finds all of %s", async (name) => {
  const gold = read(name);
  const tagger = Tagger.load((await train(gold, QUICK)).save());
  expect(scoreOfTag(tagger, gold).f1).toBe(100);
  expect(tagger.evaluate(gold).f1).toBe(100);
});

test("what is learnt about cutting holds for words that were not seen, and other sentences still end", async () => {
  const tagger = await train([...read("doses.jsonl"), ...read("ordinal-dates.jsonl")], QUICK);
  expect(tagger.tokenize("Take 75mcg now").tokens).toEqual(["Take", "75", "mcg", "now"]);
  const pool = ["Er kam am 27. Oktober nach Hause. Sie blieb noch lange dort."];
  expect(
    suggest(tagger, pool, { count: 5 })
      .map(({ text }) => text)
      .sort(),
  ).toEqual(["Er kam am 27. Oktober nach Hause.", "Sie blieb noch lange dort."]);
});

test("a suffix that the labels leave outside is cut off, and other words stay whole", async () => {
  const places = ["Helsinki", "Turku", "Oulu", "Vaasa"].map((place) => record(`Asun nyt [${place}]LOCssa kesällä`));
  const fillers = Array.from({ length: 40 }, (_, i) => record(`Tänään sataa paljon lunta numero ${i}`));
  const tagger = await train([...places, ...fillers], QUICK);
  expect(tagger.tokenize("Asun nyt Kotkassa talvella").tokens).toEqual(["Asun", "nyt", "Kotka", "ssa", "talvella"]);
});

test("an entity that holds a stop in a corpus of tokens is found in text, and so is one that --from adds", async () => {
  const from = await train([...CORPUS, ...Array(3).fill(sentence("we met [Yahoo ! Japan]ORG today"))], QUICK);
  expect(names(from, "we met Yahoo! Japan today")).toEqual(["Yahoo! Japan"]);
  const tagger = await train(read("doses.jsonl"), { from, partial: false, epochs: 15 });
  expect(names(tagger, "Take 5mg of aspirin")).toEqual(["5", "mg", "aspirin"]);
});

test("records that are single units are kept whole, one to a line", async () => {
  const reference = (i: number) =>
    `[Vale]AUTH ([${1990 + i}]DATE). [On Topic ${"ABCDEFGHIJKLM"[i]}ish]NAME. Elm Press.`;
  const tagger = await train(
    Array.from({ length: 12 }, (_, i) => record(reference(i))),
    QUICK,
  );
  const fresh = ["Berg (2011). Rivers of the North. Oak House.", "Quist (2020). Why Birds Sing. Fir Books."];
  for (const pool of [fresh, [fresh.join("\n")]]) {
    expect(
      suggest(tagger, pool, { count: 9 })
        .map(({ text }) => text)
        .sort(),
    ).toEqual(fresh);
  }
});

describe("scores are those of tag", () => {
  const spaced = read("doses.jsonl").map(({ tokens, spans }) => ({ tokens, spans }));

  test("though the labels cut tokens that the model does not", async () => {
    const [tagger, gold] = [await train(spaced, QUICK), read("doses.jsonl")];
    const expected = scoreOfTag(tagger, gold);
    expect(expected.f1).toBeLessThan(60);
    expect(tagger.evaluate(gold)).toEqual(expected);
    expect(assess(tagger, gold)).toMatchObject(expected);
    let devF1: number | null = null;
    const judged = await train(spaced, { ...QUICK, epochs: 1, dev: gold, onEpoch: (report) => ({ devF1 } = report) });
    expect(devF1).toBe(scoreOfTag(judged, gold).f1);
  });

  test("in cross-validation, where a fold's labels have no say in how it is cut", async () => {
    const glued = ["a", "b", "c"].map((end) => record(`we met [Kofi]PER${end} today`));
    const plain = ["today", "again", "there"].map((end) => record(`we met [Kofi]PER ${end}`));
    const { correct, folds } = await crossValidate([...plain, ...glued], { ...QUICK, folds: 2, curve: false });
    expect([correct, folds[1].f1]).toEqual([3, 0]);
  });

  test("and count the gold entities that overlap others", async () => {
    const tagger = await train(CORPUS, QUICK);
    const gold = [{ ...CORPUS[2], overlapping: [{ type: "PER", start: 4, end: 5 }] }];
    expect(assess(tagger, gold)).toMatchObject({ gold: 2, correct: 1, errors: [{ kind: "missed" }] });
  });
});

test("by default, a model copes with lower case", async () => {
  const { sentences } = parseCorpus(readFileSync("examples/data/english.conll"));
  const lowered = sentences
    .slice(-150)
    .map(({ tokens, spans }) => ({ tokens: tokens.map((t) => t.toLowerCase()), spans }));
  const f1With = async (lowerCase?: number) =>
    (await train(sentences.slice(0, 300), { ...QUICK, lowerCase })).evaluate(lowered).f1;
  expect(await f1With()).toBeGreaterThan((await f1With(0)) + 20);
});

describe("a corrected result of tag", async () => {
  const tagger = await train(CORPUS, QUICK);
  const typesLearnt = async (result: Sentence) => (await trainTiny({}, [result])).types;

  test.each(["entities", "spans"] as const)("is learnt from its %s", async (key) => {
    const result = tagger.tag("they flew to Lima");
    result[key][0].type = "CITY";
    expect(await typesLearnt({ ...result })).toEqual(["CITY"]);
    await expect(typesLearnt(structuredClone(result))).rejects.toThrow("`spans` and `entities` that disagree");
  });

  test("is refused if its entities do not fit", async () => {
    const entities = [{ type: "LOC", start: 2, end: 9 }];
    await expect(train([{ text: "Lima", entities }])).rejects.toThrow("sentence 0 of the training set has the entity");
  });
});
