// Lists of names: as evidence in training, and as pins in tagging.
import { Linear, Module, Random, tensor, unsqueeze } from "@backtag/autograd";
import { beforeAll, describe, expect, test } from "vitest";
import { type EncoderContext, type Name, parseNames, Tagger, type Tokens, tagsToSpans } from "../src/index.js";
import { asModelInput } from "../src/internal.js";
import { withMatches } from "../src/names/column.js";
import { withNames } from "../src/names/learn.js";
import { ruleTableOf } from "../src/names/rules.js";
import { augmenter } from "../src/training/augment.js";
import { CORPUS, emissionsOf, encoded, sentence, trainTiny, UNSEEN, untrained, watch } from "./tiny.js";

const list = (text: string): Name[] => parseNames(text.replaceAll(":", "\t").replaceAll("/", "\n")).names;
const EVERY_NAME = CORPUS.flatMap(({ tokens, spans }) =>
  spans.map(({ type, start, end }) => ({ text: tokens.slice(start, end).join(" "), type })),
);

describe("the column of matches", () => {
  test.each([
    ["New York:LOC/York City Council:ORG", "New York City Council", "O B-ORG I-ORG E-ORG"],
    ["New York:LOC/New York Times:ORG", "New York Post", "B-LOC E-LOC O"],
    ["McDonald’s:ORG/U. S.:LOC", "MCDONALD 's U.S.", "B-ORG E-ORG S-LOC"],
    ["Ina:PER/北京:LOC", "In a 北 京", "O O B-LOC E-LOC"],
    ["Hope:PER/Paris:PER/Paris:LOC/rust:ORG", "hope Paris rust", "S-PER lower S-LOC|PER S-ORG"],
  ])("of %s in %s", async (names, text, column) => {
    const { description } = await untrained({ names: list(names) });
    expect(asModelInput(description, [sentence(text)])[0].columns?.[0].join(" ")).toBe(column);
  });

  test("follows the user's columns, however many are given", async () => {
    const withColumn = CORPUS.map((one) => ({ ...one, columns: [one.tokens] }));
    const { description } = await untrained({ names: list("Oslo:LOC") }, withColumn);
    const columnsOf = (columns?: string[][]) => withMatches(description, { tokens: ["Oslo"], columns }).columns;
    expect(columnsOf([["a"], ["b"]])).toEqual([["a"], ["S-LOC"]]);
    expect(columnsOf()).toEqual([[""], ["S-LOC"]]);
  });

  test("is made after swaps, and hides true and false matches alike", async () => {
    const { description } = await untrained({
      names: [...EVERY_NAME, { text: "met", type: "PER" }],
      nameCoverage: 0.3,
      entitySwap: 1,
    });
    const [vary, random] = [augmenter(CORPUS, description), new Random(1)];
    const seen = { true: [] as boolean[], false: [] as boolean[] };
    for (let round = 0; round < 200; round++) {
      for (const { tokens, spans, columns = [] } of vary(CORPUS, random)) {
        for (const { type, end } of spans)
          seen.true.push(/^[ES]/.test(columns[0][end - 1]) && columns[0][end - 1].endsWith(type));
        if (tokens.includes("met")) seen.false.push(columns[0][tokens.indexOf("met")] !== "O");
      }
    }
    for (const some of Object.values(seen)) expect(some.filter(Boolean).length / some.length).toBeCloseTo(0.3, 1);
  });

  test("reaches an encoder of one's own", async () => {
    class OfMatches extends Module {
      private readonly output: Linear;
      constructor(private readonly context: EncoderContext) {
        super();
        this.output = this.register(
          "output",
          new Linear({ inFeatures: context.tags.length, outFeatures: context.tags.length }),
        );
      }
      forward(sentences: Tokens[]) {
        const marks = sentences.flatMap(({ columns = [] }) => columns[this.context.columns - 1]);
        return this.output.forward(tensor(marks.map((mark) => this.context.tags.map((tag) => Number(tag === mark)))));
      }
    }
    const tagger = await trainTiny({ encoder: OfMatches, names: EVERY_NAME, nameCoverage: 1, epochs: 20 });
    expect(tagger.evaluate(CORPUS).f1).toBe(100);
  });
});

describe("training with names", () => {
  // Nothing but the list tells these people from these places.
  const random = new Random(1);
  const names = Array.from({ length: 120 }, (_, i) => ({
    text: `X${Array.from({ length: 5 }, () => "abcdefghij"[random.int(10)]).join("")}`,
    type: i % 2 ? "PER" : "LOC",
  }));
  const sentences = names.map(({ text, type }) => sentence(`we saw [${text}]${type} today`));

  test.each(["feature-crf", "bilstm-crf"] as const)(
    "a %s finds listed names that it never saw, after saving too",
    async (model) => {
      const trained = await trainTiny({ model, names, epochs: 6 }, sentences.slice(0, 80));
      const tagger = Tagger.load(trained.save());
      expect(tagger.evaluate(sentences.slice(80)).f1).toBeGreaterThan(90);
      expect(tagger.tag("we saw Xaa today").columns).toBeUndefined();
    },
  );

  test("a resumed run is the unbroken one, and needs the same list", async () => {
    const options = { names: EVERY_NAME };
    const { tagger, checkpoints } = await watch(options);
    expect(encoded((await trainTiny({ ...options, resume: checkpoints[1] })).save())).toBe(encoded(tagger.save()));
    for (const names of [undefined, list("Oslo:LOC")]) {
      await expect(trainTiny({ names, resume: checkpoints[1] })).rejects.toThrow("another list of names");
    }
  });

  test("a model without names takes some and starts as it was; one with names keeps them", async () => {
    const from = await trainTiny();
    const grown = await untrained({ from, names: list("Oslo:LOC") });
    const before = emissionsOf(from, UNSEEN).data;
    for (const [i, score] of emissionsOf(grown, UNSEEN).data.entries()) expect(score).toBeCloseTo(before[i], 4);
    const both = await trainTiny({ from: await trainTiny({ from: grown }), names: list("Kofi:PER") });
    expect(both.description.vocabularies.nameList).toEqual(["kofi\t+PER", "oslo\t+LOC"]);
  });

  test("strange types and a list that teaches nothing are reported", async () => {
    let warnings: string[] = [];
    await untrained({ names: list("Ada:PERSON/Rome:loc/Aspirin:DRUG"), onStart: (start) => ({ warnings } = start) });
    expect(warnings).toEqual([
      expect.stringContaining("PERSON (did you mean PER?), loc (did you mean LOC?), DRUG."),
      expect.stringContaining("no entity of the training set is in the list"),
    ]);
    await expect(untrained({ names: list("Oslo:LOC/Ada") })).rejects.toThrow('line 2: "Ada" needs a type');
    const { description } = await untrained();
    expect(() => withNames(description, ["Oslo"] as never)).toThrow("names are like");
  });
});

describe("forcing and forbidding", () => {
  let tagger: Tagger;
  beforeAll(async () => {
    tagger = await trainTiny({ epochs: 8 });
  });
  const found = (text: string, force = "", forbid = "") =>
    tagger.tag(text, { force: list(force), forbid: list(forbid) }).entities.map(({ text, type }) => `${text}:${type}`);

  test("confidences and readings are those of the paths that obey, by enumeration", () => {
    const tokens = ["rain", "fell", "Oslo", "Ines", "Zoë"];
    const options = { force: list("rain fell:PER"), forbid: list("Oslo:LOC"), nBest: 5 };
    const decoder = tagger.decoder();
    const [{ paths }] = decoder.crf.enumerate(unsqueeze(decoder.emissions([{ tokens }]), 0));
    const left = paths
      .map(({ path, probability }) => ({ tags: path.map((tag) => decoder.crf.tags[tag]), probability }))
      .filter(({ tags }) => tags[0] === "B-PER" && tags[1] === "E-PER" && !tags[2].endsWith("LOC"))
      .sort((a, b) => b.probability - a.probability);
    const mass = (some: typeof left) => some.reduce((sum, { probability }) => sum + probability, 0);
    // Sentences are decoded shortest first, and each must keep its own pins.
    const [{ nBest = [] }] = tagger.tagAll([tokens, ["Oslo"], []], options);
    expect(nBest).toHaveLength(5);
    nBest.forEach(({ entities, probability }, rank) => {
      expect(probability).toBeCloseTo(left[rank].probability / mass(left), 5);
      tagsToSpans(left[rank].tags).forEach((span, i) => {
        const having = left.filter(({ tags }) =>
          tagsToSpans(tags).some((other) => JSON.stringify(other) === JSON.stringify(span)),
        );
        expect(entities[i].text).toBe(tokens.slice(span.start, span.end).join(" "));
        expect(entities[i].confidence).toBeCloseTo(mass(having) / mass(left), 5);
      });
    });
  });

  test("case counts, the longer name wins, and a name without a type is no entity", () => {
    expect(found("Ines left Porto")).toEqual(["Ines:PER", "Porto:LOC"]);
    expect(found("Ines left Porto", "", "Porto/ines")).toEqual(["Ines:PER"]);
    expect(found("Ines left Porto", "left Porto:PER", "Porto")).toEqual(["Ines:PER", "left Porto:PER"]);
    expect(found("Ines left Porto", "Ines:LOC", "Ines left")).toEqual(["Porto:LOC"]);
    expect(tagger.tag("Ines left", { forbid: [{ text: "INES", anyCase: true }] }).entities).toEqual([]);
  });

  test("a name may hold the end of a sentence, but not of a paragraph", () => {
    expect(found("It fell. They met Yahoo! Japan. It fell.", "Yahoo! Japan:LOC")).toContain("Yahoo! Japan:LOC");
    expect(found("they met Ines\n\nKofi left", "Ines Kofi:LOC").join()).not.toContain("\n");
  });

  test("pins stay with their sentences over many chunks", () => {
    const texts = Array.from({ length: 3000 }, (_, i) => (i % 7 ? "they met Ines today" : "nobody left in the rain"));
    const tagged = tagger.tagAll(texts, { force: list("rain:PER") });
    expect(tagged.map(({ entities }) => entities.at(-1)?.text)).toEqual(texts.map((_, i) => (i % 7 ? "Ines" : "rain")));
  });

  test.each([
    ["We met Oda Ng. We sailed to Krk.", "Oda Ng:PER/Krk:LOC", ["Oda Ng", "Krk"]],
    ["They left Acme Inc. last year", "Acme Inc:LOC", ["Acme Inc"]],
    ["They left Acme Inc. last year", "Acme Inc.:LOC", ["Acme Inc."]],
    ["We saw #Krk and @Krk", "Krk:LOC", ["Krk", "Krk"]],
    ["Krka, O'Krk, Krk_2, Krk2 and http://a.example/Krk", "Krk:LOC", []],
    ["the U.S.A. paid 3.14 and 1 2", "U.S:LOC/3:LOC/12:LOC", []],
    ["In a day, Don't", "Ina:PER/Do:PER", []],
    ["ع لي", "علي:PER", []],
  ])("in %s, forcing %s finds whole words however the tokens were cut", (text, force, expected) => {
    const { entities, tokens, offsets } = tagger.tag(text, { force: list(force) });
    // Only a forced entity is certain.
    expect(entities.filter(({ confidence }) => confidence > 0.99999).map(({ text }) => text)).toEqual(expected);
    expect(offsets.map((range) => text.slice(...range))).toEqual(tokens);
    if (expected.length === 0) expect(tokens).toEqual(tagger.tokenize(text).tokens);
  });

  test("a name is cut out of a compound, a possessive and a Chinese word, but not out of a given token", async () => {
    const tokens = ["Krk-based", "Krk's", "北京大学"];
    const other = await untrained({}, [...CORPUS, { tokens, spans: [] }, { tokens, spans: [] }]);
    const force = list("Krk:LOC/北京:LOC");
    expect(other.tokenize(tokens.join(" ")).tokens).toEqual(tokens);
    const { entities } = other.tag(tokens.join(" "), { force });
    expect(entities.filter(({ confidence }) => confidence > 0.99999).map(({ text }) => text)).toEqual([
      "Krk",
      "Krk",
      "北京",
    ]);
    expect(other.tag(tokens, { force }).tokens).toEqual(tokens);
  });

  test.each([
    ["weißbach", "WEISSBACH"],
    ["istanbul", "İSTANBUL"],
    ["οδοσ", "Οδος"],
  ])("in any case, %s matches %s", (text, written) => {
    const { entities } = tagger.tag(written, { force: [{ text, type: "PER", anyCase: true }] });
    expect(entities).toMatchObject([{ text: written, type: "PER", confidence: expect.closeTo(1, 5) }]);
  });

  test("bans add up, and yield only to a forced name that they contradict", () => {
    expect(found("they flew to New York")).toEqual(["New York:LOC"]);
    expect(found("they flew to New York", "", "New/York/New York:PER")).toEqual([]);
    expect(found("they flew to New York", "", "to New:LOC/New York:PER/York:LOC")).toEqual([]);
    expect(found("they flew to New York", "flew:LOC", "they flew to:PER")).toContain("flew:LOC");
  });

  test("a list is indexed again only when it has been edited", () => {
    const force: Name[] = [{ text: "rain", type: "PER" }];
    const first = () => tagger.tag("rain fell", { force }).entities.map(({ text, type }) => `${text}:${type}`);
    expect(first()).toEqual(["rain:PER"]);
    expect(ruleTableOf(tagger.description, force, [])).toBe(ruleTableOf(tagger.description, force, []));
    force[0].type = "LOC";
    expect(first()).toEqual(["rain:LOC"]);
    force[0] = { text: "RAIN FELL", type: "LOC" };
    expect(first()).not.toContain("rain fell:LOC");
    force[0].anyCase = true;
    expect(first()).toEqual(["rain fell:LOC"]);
  });

  test("each of thousands of names is found, and no other", () => {
    const force = Array.from({ length: 5000 }, (_, i) => ({ text: `x${2 * i}`, type: "LOC" }));
    const tagged = tagger.tagAll(
      Array.from({ length: 1000 }, (_, i) => `x${7 * i}`),
      { force: [...force, ...force] },
    );
    expect(tagged.map(({ entities }) => entities[0]?.confidence > 0.99999)).toEqual(tagged.map((_, i) => i % 2 === 0));
  });

  test.each([
    ["Oslo:loc", "", 'line 1: "Oslo" has the type loc, and the types are spelled LOC, PER'],
    ["", "Oslo:CITY", 'line 1: "Oslo" has the type CITY, and the types are spelled LOC, PER'],
    ["Oslo", "", '"Oslo" needs a type'],
    ["Oslo:LOC/Oslo:PER", "", 'line 2: "Oslo" is forced as LOC, and as PER too'],
    ["Oslo:LOC", "Oslo", '"Oslo" is forced as LOC, and forbidden too'],
  ])("force %s and forbid %s are refused", (force, forbid, message) => {
    expect(() => found("rain", force, forbid)).toThrow(message);
  });
});
