import { linkSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { SETTINGS } from "@backtag/toolkit/settings";
import { beforeAll, describe, expect, test } from "vitest";
import { sample, scratch, TINY } from "./command.js";

const HOSTILE = "<img/src=x>";
const withColumn = (corpus: string) =>
  corpus.replace(/\t(.).*/g, (tag, prefix) => `\t${prefix === "O" ? "word" : "name"}${tag}`);
const { ok, json, fails, read, write, path, list, exists } = scratch({
  train: sample(0, 120),
  dev: sample(120, 160),
  "new-type": `${sample(160, 180)}\nEaster\tB-${HOSTILE}\ncame\tO\n`,
  columns: withColumn(sample(0, 60)),
  "unseen-columns": withColumn(sample(200, 260)),
  bad: "Oslo B-LOC\nrain\n",
  plain: "it O\nrains O\n",
  "vectors.gz": gzipSync("zebra 1 2\nyak 3 4\nxerus 5 6\nthe 7 8\n"),
  "bad-vectors": "the 1 2\nof 3\n",
});
const QUICK = `${TINY} --epochs 1 --threads 1`;

let result: Record<string, number> & { history: { devF1: number }[] };
beforeAll(() => {
  result = json(`train train --dev dev --out model ${TINY} --epochs 4 --threads 1`);
});

describe("train", () => {
  test("keeps the best epoch, whose score eval confirms, and leaves only the model", () => {
    expect(result).toMatchObject({ epochs: 4, resumedFromEpoch: 0 });
    const scores = result.history.map(({ devF1 }) => devF1);
    expect(result.devF1).toBe(Math.max(...scores));
    expect(result.devF1).toBeGreaterThan(10);
    expect(result.bestEpoch).toBe(scores.indexOf(result.devF1) + 1);
    expect(result.seconds).toBeGreaterThan(0);
    expect(result.tokensPerSecond).toBeGreaterThan(0);
    expect(json("eval model dev").f1).toBe(result.devF1);
    expect(list("model")).toEqual(["model"]);
  });

  test("with too few entities to judge by, it trains on all, reports no F1 and says that tuning is skipped", () => {
    const { stdout, stderr } = ok(`train train --out small ${QUICK} --json`);
    expect(stderr).toMatch(/on 120 sentences.*tuning is skipped/s);
    expect(JSON.parse(stdout).devF1).toBeNull();
  });

  test("holds sentences out unless --dev none, and prints plain lines when not on a terminal", () => {
    const { stderr } = ok(`train train --out held ${QUICK} --dev-share 0.2`);
    expect(stderr).toMatch(/24 held-out sentences.*largely luck.*learns from the held-out sentences too/s);
    expect(stderr).toMatch(/^epoch 1\/1 +loss +[\d.]+ +F1 +[\d.]+ +[\d.]+k? tok\/s/m);
    expect(stderr).not.toContain("\r");
    const all = ok(`train train --dev none --out all ${QUICK} --json`);
    expect(all.stderr).toContain("on 120 sentences");
    expect(JSON.parse(all.stdout)).toMatchObject({ devF1: null, bestEpoch: 1 });
  });

  test("has a flag for every setting, and stores what it is given", () => {
    const help = ok("train --help").stdout;
    for (const name of Object.keys(SETTINGS))
      expect(help).toContain(`--${name.replace(/[A-Z]/g, "-$&").toLowerCase()} `);
    ok(`train dev --out set ${QUICK} --model lample --seed 7 --lr 1e-2 --train-with-rules --no-case-hint`);
    const given = { model: "lample", seed: 7, lr: 0.01, trainWithRules: true, caseHint: false, hiddenSize: 8 };
    // The batch size was not given, so it is this kind's own.
    expect(json("inspect set")).toMatchObject({ ...given, batchSize: 32 });
  });

  test("reports the coverage of vectors, and keeps the training words and the commonest others", () => {
    const { stderr } = ok(`train dev --out with-vectors ${QUICK} --vectors vectors.gz --max-vectors 2`);
    expect(stderr).toMatch(/kept 3 vectors of size 2, which cover 2 of \d+ training words/);
    expect(json("inspect with-vectors").sizes).toMatchObject({ vectorSize: 2, vocabularies: { vectors: 3 } });
  });

  test("--vectors finds an installed package, or says how to install it", () => {
    const args = `train dev --out with-package ${QUICK} --model pooled --epochs 1 --vectors wink-embeddings-tiny`;
    fails(args, "run: npm install wink-embeddings-tiny");
    const vectors = { the: [1, 2, 2.2, 0], yak: [3, 4, 5, 1] };
    const contents = { precision: 8, size: 2, dimensions: 2, words: Object.keys(vectors), vectors };
    write("node_modules/wink-embeddings-tiny/package.json", '{ "main": "./all.json" }');
    write("node_modules/wink-embeddings-tiny/all.json", JSON.stringify(contents));
    expect(ok(args).stderr).toMatch(/wink-embeddings-tiny: kept 2 vectors of size 2.*the model is [\d.]+ MB/s);
    expect(json(args).bytes).toBe(read("with-package").length);
  });

  test("--from adds types, and --report shows them as text", () => {
    ok("train new-type --dev dev --from model --out grown --epochs 2 --threads 1 --report report.html");
    expect(json("inspect grown")).toMatchObject({ types: ["LOC", "ORG", "PER", HOSTILE], hiddenSize: 8 });
    const page = read("report.html").toString();
    expect(page.match(/<polyline points="\S+ \S+"/g)).toHaveLength(2);
    expect(page).toContain("<th>S-&lt;img/src=x&gt;</th>");
    expect(page).not.toMatch(/<img|<script|http:|https:|NaN|Infinity/);
  });

  test("--from shows the starting score, and keeps the old types unless --no-partial is given", () => {
    write("only-people", sample(0, 60).replace(/[BI]-(LOC|ORG)/g, "O"));
    const args = "train only-people --dev dev --from model --out more --epochs 1 --threads 1";
    const recallAfter = (flags: string) => {
      expect(ok(`${args.replace("--dev dev", "--dev none")} --epochs 12${flags}`).stderr).toMatch(
        /model starts at F1 [\d.]+/,
      );
      return json("eval more dev").types.LOC.recall;
    };
    expect(recallAfter("")).toBeGreaterThan(recallAfter(" --no-partial") + 30);
    expect(json(args).startingF1).toBe(json("eval model dev").f1);
    fails("train dev --out more --partial", "needs a model to go on from");
  });

  test("warns of a dev type that train lacks, and of dev sentences that are in train", () => {
    expect(ok(`train dev --dev new-type --out warned ${QUICK}`).stderr).toContain("missing from train");
    expect(ok(`train dev --dev dev --out warned ${QUICK}`).stderr).toContain("also in train");
  });

  test("extra columns are used and remembered, and eval refuses a file without them", () => {
    ok("train columns --feature-columns 2 --dev none --out pos --model feature-crf --epochs 8 --threads 1");
    const full = ok("eval pos columns --json");
    write("bare", sample(200, 260));
    fails("eval pos bare", "1 extra input column, and is given 0.*--feature-columns");
    expect(full.stderr).not.toContain("extra input columns");
    ok("train columns --dev none --out no-pos --model feature-crf --epochs 8 --threads 1");
    // On its training sentences the model needs no column, so the gain shows only on others.
    expect(json("eval pos unseen-columns").f1).toBeGreaterThan(json("eval no-pos bare").f1);

    const tagged = ok("tag pos columns --input conll --format conll");
    expect(tagged.stderr).toBe("");
    write("guess", tagged.stdout);
    expect(json("score columns guess").f1).toBe(JSON.parse(full.stdout).f1);
    const records = ok("convert columns --feature-columns 2 --to jsonl").stdout;
    expect(ok("tag pos --input jsonl --format conll", records).stdout).toBe(tagged.stdout);
    fails("train train --from pos --out x", "pos: .*--feature-columns");
    ok("train columns --from pos --out more --epochs 1 --threads 1");
    expect(ok("eval more columns").stderr).not.toContain("extra input columns");
  });

  test("eval and tag find the model's extra columns by number, by header and by key", () => {
    const wide = read("columns")
      .toString()
      .replace(/\t(word|name)/g, "\t_$&");
    const records = ok("convert columns --feature-columns 2 --to jsonl").stdout.replaceAll("feature1", "pos");
    const results = [
      [wide, "3", "conll"],
      [`token\tlemma\tpos\ttag\n${wide}`, "pos", "conll"],
      [records, "pos", "jsonl"],
    ].map(([corpus, column, input]) => {
      write("wide", corpus);
      ok(`train wide --feature-columns ${column} --out wide.model --model feature-crf --epochs 2 --threads 1`);
      const { stdout, stderr } = ok(`tag wide.model wide --input ${input} --format conll`);
      expect(stderr).toBe("");
      write("guess", stdout);
      expect(json("eval wide.model wide").f1).toBe(json("score columns guess").f1);
      return stdout;
    });
    expect(new Set(results).size).toBe(1);
    expect(results[0]).toMatch(/\tname\tB-/);
  });

  test.each([
    ["train --epochs 0", "--epochs.*whole number"],
    ["train --lr fast", "--lr.*a number"],
    ["train --dropout 1", "--dropout.*from 0 to"],
    ["train --model bert", "--model.*lample"],
    ["train --threads 0", "--threads"],
    ["train --epoch 3", "unknown option"],
    ["absent", "absent: no such file"],
    ["bad", "bad:2: "],
    ["train --dev bad", "bad:2: "],
    ["plain", "no entities"],
    ["train --vectors bad-vectors", "bad-vectors:2: "],
    ["train --from dev", "dev: this is not a usable backtag model"],
    ["train --from model --hidden-size 9", "hiddenSize 8"],
  ])("train %s gets one message, and the old model stays", (args, message) => {
    write("old", read("model"));
    fails(`train ${args} --out old`, message);
    expect(read("old").equals(read("model"))).toBe(true);
    expect(list("old")).toEqual(["old"]);
  });

  describe("outputs", () => {
    // Windows lets only administrators make symbolic links.
    const link = process.platform === "win32" ? linkSync : symlinkSync;
    beforeAll(() => {
      mkdirSync(path("folder"));
      link(path("train"), path("soft"));
      linkSync(path("dev"), path("hard"));
      write("y.checkpoint", sample(0, 20));
    });

    test.each([
      ["--out folder", "folder: cannot be written: it is a folder"],
      ["--out new/", "new/: cannot be written"],
      ["--out absent/x", "absent/x: cannot be written: no such"],
      ["--out train/x", "train/x: cannot be written"],
      ["--out ./train", "also an input"],
      ["--out soft", "soft: .*also an input"],
      ["--dev dev --out hard", "hard: .*also an input"],
      ["--vectors vectors.gz --out vectors.gz", "also an input"],
      ["--from model --out model", "also an input"],
      ["--dev y.checkpoint --out y", "y.checkpoint: .*also an input"],
      ["--out x --report folder", "folder: cannot be written"],
      ["--out x --report soft", "also an input"],
      ["--out x --report ./x", "another output"],
    ])("%s is refused before training", (flags, message) => {
      expect(fails(`train train ${flags}`, message)).not.toContain("epoch");
      expect(read("train").toString()).toBe(sample(0, 120));
      expect(list("x")).toEqual([]);
    });

    test.skipIf(process.platform === "win32")("a link to the model stays a link", () => {
      write("target", read("model"));
      symlinkSync("target", path("latest"));
      ok(`train dev --out latest ${QUICK}`);
      expect(lstatSync(path("latest")).isSymbolicLink()).toBe(true);
      expect(json("inspect target").epochs).toBe(1);
      expect(exists("latest.checkpoint")).toBe(false);
    });
  });
});

describe("eval", () => {
  test("warns of types that the model lacks, and counts them as missed", () => {
    const { stdout, stderr } = ok("eval model new-type --errors --json");
    expect(stderr).toContain(`types that the model lacks count as missed: ${HOSTILE} (1)`);
    const { types, errors, tokensPerSecond } = JSON.parse(stdout);
    expect(types[HOSTILE]).toMatchObject({ gold: 1, predicted: 0, f1: 0 });
    expect(errors.at(-1).gold).toMatchObject({ type: HOSTILE, text: "Easter" });
    expect(tokensPerSecond).toBeGreaterThan(0);
  });

  test("--strict leaves out a gold entity that opens with I-", () => {
    write("loose", "Ines I-PER\nleft O\nPorto B-LOC\n");
    expect(json("eval model loose --scheme bio")).toMatchObject({ gold: 2, mode: "lenient" });
    expect(json("eval model loose --scheme bio --strict")).toMatchObject({ gold: 1, mode: "strict" });
  });

  test("threads share a big corpus, and give the same scores", () => {
    write("big", `${sample(0, 650)}\n`.repeat(10));
    const [one, three] = [1, 3].map((threads) => json(`eval model big --threads ${threads}`));
    expect(one.correct).toBeGreaterThan(1000);
    expect({ ...three, tokensPerSecond: 0 }).toEqual({ ...one, tokensPerSecond: 0 });
  });
});

describe("model files", () => {
  test("inspect gives the settings, the sizes and the strongest weights", () => {
    ok("train train --out features --model feature-crf --epochs 3 --threads 1");
    const { model, sizes, strongest } = json("inspect features");
    expect(model).toBe("feature-crf");
    expect(sizes.bytes).toBe(read("features").length);
    const text = ok("inspect features").stdout;
    expect(text).toContain(strongest.features[0].feature);
    expect(text).toContain(`${strongest.transitions[0].from} → ${strongest.transitions[0].to}`);
  });

  test("a damaged or wrong model gets one message that names it", () => {
    const model = read("model");
    const newer = Buffer.from(model.toString("latin1").replace(/"version":"\d"/, '"version":"9"'), "latin1");
    const cases = [
      [model.subarray(0, -4), "cut short"],
      [newer, "version 9"],
      ["", "empty"],
      ["some text, and no model\n", "not in the safetensors format"],
    ] as const;
    for (const [bytes, fault] of cases) {
      write("broken", bytes);
      fails("tag broken", `broken: .*${fault}`, "Oslo\n");
      fails("eval broken dev", `broken: .*${fault}`);
      if (typeof bytes !== "string") fails("inspect broken", `broken: .*${fault}`);
    }
    fails("tag absent", "absent: no such file");
    fails("tag .", "it is a folder");
  });
});
