import { Random, withBackend } from "@backtag/autograd";
import { beforeAll, describe, expect, test } from "vitest";
import { assess, compare, crossValidate, InputError, type Sentence, type Tagger } from "../src/index.js";
import { assessGuesses } from "../src/judging/assess.js";
import { compareGuesses } from "../src/judging/compare.js";
import { weighFixes } from "../src/judging/fixes.js";
import { makeFolds } from "../src/judging/folds.js";
import { countBySentence, intervalOfF1, pValueOfDifference } from "../src/judging/resampling.js";
import { rankSuspects } from "../src/judging/suspects.js";
import { CORPUS, localWorker, sentence, TINY, trainTiny, UNSEEN } from "./tiny.js";

const guessed = (text: string, confidence = 1) => sentence(text).spans.map((span) => ({ ...span, confidence }));
/** Sentences with one gold and one predicted entity, which is right where the list has 1. */
const counts = (right: number[]) => right.map((correct) => ({ correct, entities: 2 }));
const repeat = <Item>(item: Item, length: number) => Array.from({ length }, () => item);

/** The sentences as one record with its text. */
function asDocument(sentences: Sentence[]): Sentence {
  const whole: Sentence = { tokens: [], spans: [], offsets: [], text: "" };
  for (const { tokens, spans } of sentences) {
    const before = whole.tokens.length;
    whole.spans.push(...spans.map(({ type, start, end }) => ({ type, start: start + before, end: end + before })));
    for (const token of tokens) {
      const start = whole.text?.length ?? 0;
      whole.tokens.push(token);
      whole.offsets?.push([start, start + token.length]);
      whole.text += `${token} `;
    }
    whole.text += "\n\n";
  }
  return whole;
}

let tagger: Tagger;
beforeAll(async () => {
  tagger = await trainTiny({ epochs: 10 });
});

describe("resampling", () => {
  test("the interval of a share is the binomial one, and is the same each time", () => {
    const some = counts([...repeat(1, 280), ...repeat(0, 120)]);
    const margin = 196 * Math.sqrt((0.7 * 0.3) / 400);
    const [low, high] = intervalOfF1(some);
    expect(Math.abs(low - (70 - margin))).toBeLessThan(0.5);
    expect(Math.abs(high - (70 + margin))).toBeLessThan(0.5);
    expect(intervalOfF1(some)).toEqual([low, high]);
  });

  test("with one entity a sentence, the paired test is the exact sign test, whatever both get right", () => {
    const [ours, theirs] = [1, 0].map((won) => counts([...repeat(won, 8), ...repeat(1 - won, 2), ...repeat(1, 50)]));
    expect(Math.abs(pValueOfDifference(ours, theirs) - (2 * (1 + 10 + 45)) / 1024)).toBeLessThan(0.01);
    expect(pValueOfDifference(theirs, ours)).toBe(pValueOfDifference(ours, theirs));
    expect(pValueOfDifference(ours, ours)).toBe(1);
  });

  test("a document is resampled by its sentences", () => {
    const whole = asDocument(CORPUS);
    expect(countBySentence([whole], [whole])).toEqual(countBySentence(CORPUS, CORPUS));
  });
});

describe("assess", () => {
  test("counts confusions, and scores each threshold with the entities that reach it", () => {
    const gold = ["[a]PER [b]PER [c]LOC d", "[e f]LOC [g]PER h?"].map(sentence);
    const guesses = [
      [...guessed("[a]LOC [b]LOC c d", 0.5), ...guessed("a b c [d]PER", 0.2)],
      [...guessed("[e]LOC f g h", 0.6), ...guessed("e f [g]PER [h]LOC", 0.9)],
    ];
    const { confusions, thresholds } = assessGuesses(gold, guesses);
    expect(confusions).toEqual([
      { gold: "PER", predicted: "LOC", count: 2 },
      { gold: "LOC", predicted: null, count: 1 },
      { gold: null, predicted: "PER", count: 1 },
    ]);
    expect(thresholds.map(({ predicted }) => predicted)).toEqual([5, 4, 4, 4, 2, 1, 1, 1, 0, 0]);
    expect(thresholds.find(({ threshold }) => threshold === 0.9)).toMatchObject({ precision: 100, recall: 20 });
  });

  test("has the scores of evaluate, and the confidences of tag", () => {
    const gold = UNSEEN.map((one) => ({ ...one, spans: [] }));
    expect(assess(tagger, UNSEEN)).toMatchObject(tagger.evaluate(UNSEEN));
    const confidences = tagger.tagAll(gold).flatMap(({ entities }) => entities.map(({ confidence }) => confidence));
    expect(confidences.length).toBeGreaterThan(2);
    expect(assess(tagger, gold).errors.map(({ predicted }) => predicted?.confidence)).toEqual(confidences);
  });
});

describe("compare", () => {
  test("a mistake is mended or broken only where one of the two is right", () => {
    const gold = [sentence("[a]PER [b]PER [c]PER d e f")];
    const [ours, theirs] = ["[a]PER b [c]LOC d [e]LOC f", "[a]LOC [b]PER c [d]LOC [e]PER f"].map((one) => [
      guessed(one),
    ]);
    const { mended, broken, significant } = compareGuesses(gold, ours, theirs, []);
    expect(mended).toMatchObject([
      { kind: "wrong-type", gold: { start: 0 } },
      { kind: "spurious", predicted: { start: 3 } },
    ]);
    expect(broken).toMatchObject([{ kind: "missed", gold: { start: 1 } }]);
    expect(significant).toBe(false);
  });

  test("a small gain is real if it is steady, though the two intervals overlap", () => {
    const gold = Array.from({ length: 200 }, (_, i) => sentence(`[a${i}]PER`));
    const [ours, theirs] = [110, 100].map((right) => gold.map((_, i) => guessed(i < right ? "[a]PER" : "[a]LOC")));
    const { difference, interval, significant } = compareGuesses(gold, ours, theirs, []);
    expect([difference, significant, interval[0] > 0]).toEqual([5, true, true]);
    expect(assessGuesses(gold, ours).interval[0]).toBeLessThan(assessGuesses(gold, theirs).interval[1]);
  });

  test("types that only one tagger knows are left out, and taggers that share none are refused", async () => {
    const other = await trainTiny({}, [sentence("[Ines]PER joined [Acme]ORG")]);
    const { ignoredTypes, f1 } = compare(tagger, other, CORPUS);
    expect(ignoredTypes).toEqual(["LOC", "ORG"]);
    expect(f1).toBe(tagger.evaluate(CORPUS).types.PER.f1);
    const alien = await trainTiny({}, [sentence("[Acme]ORG")]);
    expect(() => compare(tagger, alien, CORPUS)).toThrow(/no type in common.*LOC, PER.*ORG/);
  });
});

describe("folds", () => {
  test("are stretches, but for copies, which join the first", () => {
    expect(makeFolds([..."abcadebf"].map(sentence), 3)).toEqual([
      [0, 1, 3, 6],
      [2, 4],
      [5, 7],
    ]);
  });

  test.each([
    ["abc", 4, "4 folds need a sentence each, and there are only 3 sentences; ask for at most 3"],
    ["abab", 3, "only 2 different sentences"],
    ["a", 2, "there is only 1 sentence; label more"],
    ["abc", 1, "a whole number from 2"],
  ])("%s cannot make %d", (letters, count, message) => {
    expect(() => makeFolds([...letters].map(sentence), count)).toThrow(message);
  });
});

describe("suspects", () => {
  test("a fix's probabilities are those of all the readings that agree with it", () => {
    const given = sentence("[Ines]LOC left Porto");
    const readings = tagger.tag(given.tokens, { nBest: 1000 }).nBest ?? [];
    const chanceOf = (type: string) =>
      readings
        .filter(({ entities }) => entities.some((entity) => entity.text === "Ines" && entity.type === type))
        .reduce((total, { probability }) => total + probability, 0);
    const fixes = weighFixes(tagger.decoder(), given);
    expect(fixes[0].proposed).toEqual([{ type: "PER", start: 0, end: 1 }]);
    expect(fixes[0].givenProbability).toBeCloseTo(chanceOf("LOC"), 4);
    expect(fixes[0].proposedProbability).toBeCloseTo(chanceOf("PER"), 4);
    expect(fixes.at(-1)).toMatchObject({ given: [], proposed: [{ type: "LOC", start: 2, end: 3 }] });
  });

  test("wrong ends are one fix, and nothing is proposed for unknown tags or an unknown type", () => {
    const fixesOf = (text: string) => weighFixes(tagger.decoder(), sentence(text));
    const ends = { start: 0, end: 2, given: [{ end: 1 }], proposed: [{ end: 2 }] };
    expect(fixesOf("[Tomas]PER Berg lives in [Oslo]LOC").at(-1)).toMatchObject(ends);
    expect(fixesOf("Ines? left [Porto]CITY")).toEqual([]);
  });

  test("a name's other mentions speak for or against a fix", () => {
    const sentences = ["[Vale]LOC a", "b [Vale]PER", "[Vale]PER c", "[Lima]LOC d", "[Lima]LOC e", "[Oslo]LOC"].map(
      sentence,
    );
    const fixes = sentences.map(({ spans: [span] }) => {
      const [given, proposed] = [[span], [{ ...span, type: span.type === "LOC" ? "PER" : "LOC" }]];
      return [{ start: span.start, end: span.end, given, proposed, givenProbability: 0.2, proposedProbability: 0.6 }];
    });
    const ranked = rankSuspects(sentences, fixes);
    expect(ranked.map(({ sentence }) => sentence)).toEqual([0, 1, 2, 5]);
    expect(ranked[0].elsewhere).toEqual({ given: 0, proposed: 2 });
  });
});

describe("crossValidate", () => {
  const random = new Random(1);
  const pick = (words: string) => random.shuffle(words.split(" "))[0];
  const corpus = Array.from({ length: 45 }, (_, i) =>
    sentence(`[${pick("Ines Kofi Ana Tomas")}]PER flew to [${pick("Lima Oslo Porto")}]LOC on day ${i}`),
  );
  corpus[31].spans[1].type = "PER";
  const options = { ...TINY, model: "feature-crf", epochs: 6, folds: 3 } as const;
  const planted = { given: [{ type: "PER" }], proposed: [{ type: "LOC" }] };

  test("judges each sentence by a model that saw no copy of it, and puts the wrong label first", async () => {
    const taught: (readonly Sentence[])[] = [];
    const sentences = [...corpus, { ...corpus[0] }];
    const result = await crossValidate(sentences, { ...options, onStart: ({ train }) => taught.push(train) });
    expect(taught.map(({ length }) => length)).toEqual([30, 15, 31, 16, 31, 16]);
    expect(taught[0].map(({ tokens }) => tokens)).toEqual(corpus.slice(15).map(({ tokens }) => tokens));
    expect(result).toMatchObject({ gold: 92, correct: 91, curve: { moreWouldHelp: false }, warnings: [] });
    expect(result.curve?.points.map(({ sentences }) => sentences)).toEqual([16, 31]);
    expect(result.suspects).toMatchObject([{ sentence: 31, start: 3, end: 4, ...planted }]);
  });

  test("cuts a document into sentences, and points into the document", async () => {
    const { suspects, curve } = await crossValidate([asDocument(corpus)], { ...options, curve: false });
    const start = 31 * 7 + 3;
    expect(suspects).toMatchObject([{ sentence: 0, start, given: [{ start }], proposed: [{ start, type: "LOC" }] }]);
    expect(curve).toBeNull();
  });

  test("warns of a type in one fold, and refuses what it cannot judge", async () => {
    const quick = { ...options, epochs: 1 };
    const { warnings, curve } = await crossValidate([...CORPUS, sentence("[Acme]ORG")], quick);
    expect(curve?.moreWouldHelp).toBeNull();
    expect(warnings).toEqual([expect.stringMatching(/only one fold.*ORG \(1\)/)]);
    await expect(crossValidate(["[a]PER", "b", "c"].map(sentence), quick)).rejects.toThrow("lie in one fold");
    await expect(crossValidate(["a", "b", "c"].map(sentence), quick)).rejects.toThrow("no entities");
  });

  test("gives no score once it is stopped", async () => {
    const stopper = new AbortController();
    const stopped = { ...options, signal: stopper.signal, onEpoch: () => stopper.abort(new Error("enough")) };
    await expect(crossValidate(corpus, stopped)).rejects.toThrow("enough");
  });

  test("shares its models among workers, with the result of one thread", async () => {
    const pooled = { ...options, model: "pooled", epochs: 2, from: await trainTiny() } as const;
    let trainedHere = 0;
    const shared = await crossValidate(corpus, { ...pooled, workers: [localWorker()], onStart: () => trainedHere++ });
    expect(shared).toEqual(await crossValidate(corpus, pooled));
    expect(trainedHere).toBeGreaterThan(0);
    expect(trainedHere).toBeLessThan(6);
  });

  test("tells a worker the backend, and passes on its bad input as an InputError", async () => {
    const worker = localWorker();
    const backends: string[] = [];
    const request = (job) => {
      if (job) backends.push(job.backend);
      return worker.request(job && { ...job, options: { ...job.options, lr: -1 } });
    };
    const run = withBackend("typescript", () => crossValidate(corpus, { ...options, workers: [{ request }] }));
    await expect(run).rejects.toThrow(InputError);
    await expect(run).rejects.toThrow("lr must be a number from 0");
    expect(backends).toEqual(["typescript"]);
  });

  test("stops without waiting for a worker, and when a worker fails", async () => {
    const stopper = new AbortController();
    const silent = { request: () => new Promise(() => {}) };
    const onFold = ({ fold }: { fold: number }) => fold === 3 && setTimeout(() => stopper.abort(new Error("enough")));
    const stopped = crossValidate(corpus, { ...options, signal: stopper.signal, workers: [silent], onFold });
    await expect(stopped).rejects.toThrow("enough");
    const broken = { request: () => Promise.reject(new Error("no memory")) };
    const endless = { ...options, epochs: 1e6, patience: 0, workers: [broken] };
    await expect(crossValidate(corpus, endless)).rejects.toThrow("no memory");
  });
});
