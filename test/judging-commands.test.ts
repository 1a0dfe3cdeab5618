import { once } from "node:events";
import { beforeAll, describe, expect, test } from "vitest";
import { QUICK, sample, scratch, TINY } from "./command.js";

const PEOPLE = ["Ines", "Kofi", "Ana", "Tomas"];
const PLACES = ["Lima", "Oslo", "Porto"];
/** Each takes six lines, with the blank one. */
const flight = (i: number, placeType = "LOC") =>
  `${PEOPLE[i % 4]} B-PER\nflew O\nto O\n${PLACES[i % 3]} B-${placeType}\nday${i} O\n\n`;
const flights = (from: number, to: number, wrong?: number) =>
  Array.from({ length: to - from }, (_, i) => flight(from + i, from + i === wrong ? "PER" : "LOC")).join("");

const { ok, json, fails, records, write, start } = scratch({
  "much.conll": sample(0, 200),
  "little.conll": sample(0, 12),
  "test.conll": sample(200, 300),
  "flights.conll": flights(0, 45, 31),
  "three.conll": flights(0, 3),
  "fruit.conll": "I O\nate O\nfigs B-FRUIT\n",
});

beforeAll(() => {
  for (const name of ["much", "little", "flights", "fruit"]) ok(`train ${name}.conll --out ${name}.model ${QUICK}`);
});

test("eval says how many of the records the model was trained on", () => {
  expect(ok("eval flights.model three.conll").stderr).toContain("trained on 3 of these 3 records");
  expect(ok("eval flights.model test.conll").stderr).not.toContain("trained on");
});

describe("crossval", () => {
  test("gives a score with its interval, a curve, and the wrong label with its line and fix", () => {
    const { f1, interval, folds, curve, suspects } = json(`crossval flights.conll --folds 3 ${QUICK}`);
    expect(f1).toBeCloseTo((100 * 89) / 90);
    expect([interval[0] < f1, interval[1], folds.length]).toEqual([true, 100, 3]);
    expect(curve).toMatchObject({ points: [{ sentences: 15 }, { sentences: 30 }], moreWouldHelp: false });
    const fix = { given: [{ type: "PER", text: "Oslo" }], proposed: [{ type: "LOC", start: 3, end: 4 }] };
    expect(suspects).toMatchObject([{ line: 31 * 6 + 1, text: "Oslo", ...fix }]);
  });

  test("shows a suspect in context, by file among several", () => {
    write("parts/a.conll", flights(0, 30));
    write("parts/b.conll", flights(30, 45, 31));
    const { stdout, stderr } = ok(`crossval parts --folds 3 --no-curve ${QUICK}`);
    expect(stdout).toMatch(/b.conll:7 +labelled +Tomas flew to \[Oslo\]PER day31\n +proposed .*\[Oslo\]LOC.*14 times/);
    expect(stdout).not.toMatch(/more labels/i);
    expect(stderr.match(/^fold/gm)).toHaveLength(3);
  });

  test("trains every fold with the vectors and the threads", () => {
    write("vectors.txt", [...PEOPLE, ...PLACES].map((word, i) => `${word} ${i} 1 0.5\n`).join(""));
    const flags = `--folds 2 --epochs 1 --threads 2 --suspects 0 ${TINY}`;
    const { stdout, stderr } = ok(`crossval flights.conll --vectors vectors.txt --json ${flags}`);
    expect(stderr).toContain("kept 7 vectors");
    expect(JSON.parse(stdout)).toMatchObject({ gold: 90, suspects: [] });
  });

  test("reports progress before the first model is done", async () => {
    const child = start("crossval much.conll --epochs 9999 --patience 0 --threads 1");
    let said = "";
    while (!said.includes("fold 1/5: training on")) said += (await once(child.stderr, "data"))[0];
    child.kill("SIGINT");
    expect((await once(child, "exit"))[1]).toBe("SIGINT");
  });

  test("refuses more folds than sentences, and one fold", () => {
    fails("crossval three.conll --threads 1", "5 folds need a sentence each, and there are only 3 sentences");
    fails("crossval three.conll --folds 1", "2 or more");
  });
});

describe("eval", () => {
  test("a threshold's row counts what tag keeps at that threshold, and errors have confidences", () => {
    const { thresholds, errors, interval, f1, confusions } = json("eval little.model test.conll --errors");
    const row = thresholds.findLast(({ predicted }: { predicted: number }) => predicted > 0);
    expect(row.predicted).toBeLessThan(thresholds[0].predicted);
    const tag = `tag little.model test.conll --input conll --min-confidence ${row.threshold}`;
    expect(records(tag).flatMap(({ entities }) => entities)).toHaveLength(row.predicted);
    write("kept.conll", ok(`${tag} --format conll`).stdout);
    expect(json("score test.conll kept.conll").f1).toBe(row.f1);

    expect([interval[0] < f1, f1 < interval[1]]).toEqual([true, true]);
    expect(confusions[0].count).toBeGreaterThan(1);
    const { confidence } = errors.find(({ kind }: { kind: string }) => kind === "wrong-type").predicted;
    expect(ok("eval little.model test.conll --errors").stdout).toContain(`(${confidence.toFixed(2)})`);
  });

  test("--against names the better model either way round, and what is mended one way is broken the other", () => {
    const [forth, back] = ["much.model test.conll --against little", "little.model test.conll --against much"];
    const { against, f1 } = json(`eval ${forth}.model`);
    expect(against).toMatchObject({ f1, otherF1: json("eval little.model test.conll").f1, significant: true });
    expect(against.mended.length).toBeGreaterThan(against.broken.length);
    expect(against.mended[0].line).toBeGreaterThan(0);
    expect(json(`eval ${back}.model`).against.broken).toEqual(against.mended);
    for (const pair of [forth, back]) expect(ok(`eval ${pair}.model`).stdout).toContain("much.model is better");
    expect(ok("eval much.model test.conll --against much.model").stdout).toMatch(
      /mends 0 .*\n.*p = 1.000.*\n.*could be/,
    );
  });

  test("--against leaves out types that one model lacks, and refuses models that share none", () => {
    expect(ok("eval much.model test.conll --against flights.model").stderr).toContain(
      "left out of the comparison: ORG",
    );
    fails("eval much.model test.conll --against fruit.model", /no type in common.*LOC, ORG, PER.*FRUIT/);
  });

  test("--against gives each model its own extra columns", () => {
    const rows = Array.from({ length: 40 }, (_, i) => (i % 2 ? `w${i} a name B-X\n\n` : `w${i} a other O\n\n`));
    write("columns.conll", rows.join("").replace(/w\d+/g, "w"));
    for (const column of [2, 3])
      ok(`train columns.conll --out ${column}.model --token-column 1 --feature-columns ${column} ${QUICK}`);
    const { against } = json("eval 2.model columns.conll --against 3.model --token-column 1");
    expect([against.f1 < 70, against.otherF1]).toEqual([true, 100]);
  });
});

test.each(["80", "-0.1", "high"])("tag refuses a --min-confidence of %s", (value) => {
  fails(`tag much.model --min-confidence ${value}`, "a number from 0 to 1", "");
});

describe("inspect", () => {
  test("lists contradictions before duplicates, with their lines", () => {
    write("copies.conll", flight(0) + flight(0) + flight(1) + flight(2) + flight(1, "PER"));
    expect(json("inspect copies.conll")).toMatchObject({
      contradictions: 1,
      duplicates: [
        { text: "Kofi flew to Oslo day1", contradictory: true, copies: [{ line: 13 }, { line: 25 }] },
        { contradictory: false, copies: [{ line: 1 }, { line: 7 }] },
      ],
    });
    const { stdout, stderr } = ok("inspect copies.conll");
    expect(stdout).toMatch(/contradiction:\n.*13: .*Oslo\]LOC.*\n.*25: .*Oslo\]PER.*\nduplicate:\n +line 1, line 7: /);
    expect(stderr).toContain("labelled differently: 1");
  });

  test("compares the sentences of documents", () => {
    const documents = [
      { text: "It rained. Ana left.", label: [[11, 14, "PER"]] },
      { text: "Ana left. Kofi came.", label: [[10, 14, "PER"]] },
    ];
    write("documents.jsonl", documents.map((one) => JSON.stringify(one)).join("\n"));
    expect(json("inspect documents.jsonl").duplicates).toMatchObject([{ text: "Ana left .", contradictory: true }]);
  });
});
