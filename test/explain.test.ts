import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { tensor } from "@backtag/autograd";
import { parseCorpus, spansToTags, train } from "@backtag/toolkit";
import { afterAll, describe, expect, test } from "vitest";
import workedExample from "../examples/data/three-words.json" with { type: "json" };
import { expectClose, legalPaths, logZOf, range, table, total } from "../packages/crf/test/helpers.js";

const folder = mkdtempSync(join(tmpdir(), "backtag-explain-"));
afterAll(() => rmSync(folder, { recursive: true }));

function explain(args: string[], input?: string) {
  const options = { cwd: folder, input, encoding: "utf8", maxBuffer: 1e8 } as const;
  return spawnSync(process.execPath, [resolve("dist/backtag.js"), "explain", ...args], options);
}

function explainScores(scores: object | string, ...flags: string[]) {
  writeFileSync(join(folder, "s.json"), typeof scores === "string" ? scores : JSON.stringify(scores));
  return explain(["--scores", "s.json", ...flags]);
}

const small = {
  tags: ["O", "B", "I"],
  emissions: table(2, 3, (t, tag) => t * tag),
  transitions: table(3, 3, () => 0),
  gold: ["B", "I"],
};

describe("the worked example", () => {
  test("shows each stage's numbers, in order", () => {
    const { stdout, stderr, status } = explain([]);
    expect([status, stderr]).toEqual([0, ""]);
    const stages = [
      "sentence Ada Lovelace joined gold Person Person Other",
      "Person Person Other 5.000000 0.281451 gold",
      'previous One number for each tag.* At "Ada" .* obs The emissions of the next word.* scores A table',
      'From "Ada" \\(previous\\) to "Lovelace"',
      "previous 1.500000 0.000000 obs 0.000000 2.000000 scores from Other 2.000000 2.500000",
      "new previous 2.693147 2.974077",
      "new previous 6.129782 4.219200",
      "6.267798 - 5 = 1.267798",
      "previous \\+ end 6.129782 4.219200 gradient at previous 0.871084 0.128916",
      "share from Person 0.855.* sent back to Other 0.125.* sent back to Person 0.745",
      "gradient at previous 0.153625 0.846375",
      "gradient at previous 0.603646 0.396354",
      "joined 0.871084 0.128916",
      "joined \\(gold Other\\) -0.128916 0.128916",
      "Person -> Other 0.822297 1.000000 -0.177703",
      "Other Person Other score 5.5",
    ];
    expect(stdout.replace(/\s+/g, " ")).toMatch(new RegExp(stages.join(".*")));
  });

  test("is what --scores makes of examples/data/three-words.json", () => {
    const { stdout, stderr } = explain(["--scores", resolve("examples/data/three-words.json")]);
    expect([stdout, stderr]).toEqual([explain([]).stdout, ""]);
  });

  test("--json has exactly the promised keys", () => {
    const result = JSON.parse(explain(["--json"]).stdout);
    expect(Object.keys(result).join(" ")).toBe(
      "logZ goldScore loss goldProbability forward marginals best backward gradients",
    );
    expectClose(result.forward, [workedExample.emissions[0], [2.693147, 2.974077], [6.129782, 4.2192]]);
    expectClose(result.goldProbability, 0.281451);
    expect(result.best).toEqual({ path: ["Other", "Person", "Other"], score: 5.5 });
  });

  test.each([
    ["dot", /^digraph \{/],
    ["mermaid", /^flowchart LR/],
  ])("--graph %s draws the primitives, with values and gradients", (format, opening) => {
    const { stdout } = explain(["--graph", format]);
    expect(stdout).toMatch(opening);
    expect(stdout.match(/previous = logsumexp/g)?.length).toBe(2);
    expect(stdout).toMatch(/value \[\[2.69315, 2.97408\]\].{1,5}grad \[\[0.153625, 0.846375\]\]/);
  });
});

describe("--scores", () => {
  const oracles = JSON.parse(readFileSync("packages/crf/test/oracles/crf.json", "utf8"));

  test.each(["one token", "five words, five tags", "BIO rules, large scores"])("agrees with PyTorch: %s", (name) => {
    const oracle = oracles.find((each: { name: string }) => each.name === name);
    const { emissions, transitions, start, end } = oracle;
    const tags = range(start.length).map((tag) => `t${tag}`);
    const named = (path: number[]) => path.map((tag) => tags[tag]);
    const result = JSON.parse(
      explainScores({ tags, emissions, transitions, start, end, gold: named(oracle.gold) }, "--json").stdout,
    );
    for (const key of ["logZ", "goldScore", "loss", "marginals"]) expectClose(result[key], oracle[key]);
    for (const key of Object.keys(oracle.gradients)) expectClose(result.gradients[key], oracle.gradients[key]);
    expectClose(result.backward, oracle.marginals);
    expect(result.best.path).toEqual(named(oracle.best[0].path));
  });

  test("a scheme turns its rules on, and minus infinity is spelled out", () => {
    const result = JSON.parse(explainScores({ ...small, scheme: "bio" }, "--json").stdout);
    const never = -Infinity;
    const ruled = {
      transitions: [
        [0, 0, never],
        [0, 0, 0],
        [0, 0, 0],
      ],
      start: [0, 0, never],
      end: [0, 0, 0],
    };
    expectClose(result.logZ, logZOf(legalPaths(ruled, small.emissions)));
    expect(result.forward[0]).toEqual([0, 0, "-Infinity"]);
  });

  test("reads the sample file, from standard input too, as Windows saves it", () => {
    const { stdout } = explain(["--scores", resolve("examples/data/scores.json")]);
    expect(stdout).toContain("5^5 = 3,125 paths");
    const saved = `\uFEFF${readFileSync("examples/data/scores.json", "utf8").replaceAll("\n", "\r\n")}`;
    expect(explain(["--scores", "-"], saved).stdout).toBe(stdout);
  });

  test("a long sentence with many tags is cut to fit, but not in JSON", () => {
    const tags = range(20).map((tag) => `t${tag}`);
    const emissions = table(500, 20, (t, tag) => Math.sin(t * t + tag));
    const long = { tags, emissions, transitions: table(20, 20, () => 0), gold: emissions.map(() => "t3") };
    const { stdout } = explainScores(long);
    expect(stdout.split("\n").length).toBeLessThan(450);
    expect(Math.max(...stdout.split("\n").map((line) => line.length))).toBeLessThan(160);
    expect(stdout.match(/new previous {2}/g)?.length).toBe(4);
    expect(stdout.match(/^Back from/gm)?.length).toBe(4);
    expect(stdout).not.toMatch(/NaN|undefined/);
    expect(JSON.parse(explainScores(long, "--json").stdout).marginals.length).toBe(500);
  });

  test("an empty sentence has loss 0", () => {
    const empty = { ...small, emissions: [], gold: [] };
    expect(JSON.parse(explainScores(empty, "--json").stdout)).toMatchObject({
      loss: 0,
      forward: [],
      best: { path: [] },
    });
    expect(explainScores(empty).stdout).toContain("The sentence is empty");
  });

  test("keeps control characters off the terminal", () => {
    const { stdout } = explainScores({ ...small, words: ["\u001b[2J", "b"] });
    expect(stdout).toContain("[2J");
    expect(stdout).not.toContain("\u001b");
  });

  test.each<[string, object | string]>([
    ['s.json: a scores file has no option "starts". Did you mean "start"?', { ...small, starts: [1, 2, 3] }],
    ["s.json:2: invalid JSON", '{\n"tags" []}'],
    ['s.json:3: write minus infinity in quotes, as "-Infinity"', '{\n\n"end": [0, -Infinity]}'],
    ["s.json: a scores file is one JSON object", "[]"],
    ['s.json: "gold" is missing', { ...small, gold: undefined }],
    ["tags[0] must be a string, not 0", { ...small, tags: [0, 1, 2] }],
    ["no name twice", { ...small, tags: ["O", "B", "B"] }],
    [
      "emissions[1] needs 3 entries, one for each tag, but has 2",
      {
        ...small,
        emissions: [
          [0, 0, 0],
          [0, 0],
        ],
      },
    ],
    ["transitions needs 3 entries, one for each tag, but has 5", { ...small, transitions: table(5, 5, () => 0) }],
    ['start[1] must be a number or "-Infinity", not null', { ...small, start: [0, null, 0] }],
    ["end[0] must be within", { ...small, end: [1e308, 0, 0] }],
    ["words needs 2 entries, one for each row of emissions, but has 1", { ...small, words: ["a"] }],
    ['gold[1] must be one of the tags, such as "O", not "X"', { ...small, gold: ["O", "X"] }],
    ['scheme must be "bio" or "bioes", not "io"', { ...small, scheme: "io" }],
    ["s.json: the gold path is illegal: at token 1, I may not follow O", { ...small, scheme: "bio", gold: ["O", "I"] }],
  ])("refuses a bad file: %s", (message, scores) => {
    const { status, stdout, stderr } = explainScores(scores, "--json");
    expect([status, stdout, stderr.trimEnd().split("\n").length]).toEqual([1, "", 1]);
    expect(stderr).toContain(message);
  });
});

describe("a model and a sentence", () => {
  const sentences = parseCorpus(readFileSync("examples/data/english.conll")).sentences.slice(0, 60);
  const text = "Ines Duarte left Florence on Monday.";

  test.each(["feature-crf", "memm", "pooled", "bilstm-softmax"] as const)(
    "%s is explained as it tags",
    async (model) => {
      const tagger = await train(sentences, { model, epochs: 2, hiddenSize: 8, wordSize: 8 });
      writeFileSync(join(folder, "model"), tagger.save());
      const { tokens, paths, end } = JSON.parse(explain(["model", text, "--json"]).stdout);
      const tagged = tagger.tag(text, { nBest: 5 });
      const field = (name: string) => tokens.map((token: Record<string, never>) => token[name]);
      expect(field("token")).toEqual(tagged.tokens);
      expect(field("tag")).toEqual(spansToTags(tagged.spans, tagged.tokens.length, "bioes"));
      expectClose(
        paths.map(({ probability }: never) => probability),
        tagged.nBest?.map(({ probability }) => probability),
        1e-5,
      );
      for (const { tag, marginal, runnerUp } of tokens) {
        expect(runnerUp.tag).not.toBe(tag);
        expect(marginal).toBeGreaterThanOrEqual(paths[0].probability - 1e-6);
        expect(marginal + runnerUp.marginal).toBeLessThanOrEqual(1 + 1e-6);
      }
      if (model !== "memm") {
        // A MEMM's path score also takes off each step's normaliser.
        const decoder = tagger.decoder();
        const [best] = decoder.crf.decode(tensor([decoder.emissions([tagged]).toArray()]));
        expectClose(total([...field("emission"), ...field("transition"), end]), best.score, 1e-4);
      }

      const { stdout } = explain(["model", text]);
      expect(stdout).toMatch(new RegExp(`Florence +${tokens[3].tag} +${tokens[3].emission.toFixed(3)}`));
      expect(stdout.includes("The features that counted most")).toBe(model !== "bilstm-softmax");
      if (model !== "feature-crf") return;
      const [{ tag, runnerUp, features }] = tokens;
      const row = tagger.model.description.vocabularies.features.indexOf(features[0].feature);
      const weights = tagger.model.namedParameters().get("features.weight")?.toArray<number[][]>()[row] ?? [];
      const weightOf = (name: string) => weights[tagger.model.tags.indexOf(name)];
      expectClose(features[0].margin, weightOf(tag) - weightOf(runnerUp.tag));
      expect(explain(["model", " "]).stderr).toContain("the sentence is empty");
    },
  );

  test.each([
    [["absent", "a"], "absent: no such file"],
    [[resolve("examples/data/scores.json"), "a"], "scores.json: "],
    [["s.json"], "give a model and a sentence in quotes, or a scores file as --scores s.json"],
    [["model", "a", "--graph", "dot"], "do not go with a model"],
    [["--graph", "dot", "--json"], "cannot be used with"],
  ])("refuses %j", (args, message) => {
    const { status, stderr } = explain(args);
    expect(status).toBe(1);
    expect(stderr).toContain(message);
  });
});
