import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";

const COMMAND = resolve("dist/backtag.js");
const DATA = process.env.BACKTAG_DATA ?? "";
const folder = mkdtempSync(join(tmpdir(), "backtag-corpus-"));
afterAll(() => rmSync(folder, { recursive: true }));

function backtag(args: string[], input?: string | Buffer) {
  return spawnSync(process.execPath, [COMMAND, ...args], { cwd: folder, input, encoding: "utf8", maxBuffer: 1e8 });
}
const json = (args: string[], input?: string | Buffer) => JSON.parse(backtag([...args, "--json"], input).stdout);

const GOLD = "Ines B-PER\nVale I-PER\nleft O\nPorto B-LOC\n";
const files = {
  gold: GOLD,
  guess: GOLD.replace("B-PER", "I-PER"),
  both: "Ines B-PER B-PER\nVale I-PER O\nleft O B-ORG\nPorto B-LOC B-LOC\n",
  short: "Ines B-PER\n",
  offsets: '{"text":"Ines Vale left Porto","entities":[[0,9,"PER"],[15,19,"LOC"]]}\n',
  bad: "Oslo B-LOC\nrain X-LOC\n",
  "gold.gz": gzipSync(GOLD),
  "cut.gz": gzipSync(GOLD).subarray(0, 30),
};
for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);

describe("score", () => {
  test("is lenient unless --strict, and names its mode", () => {
    expect(json(["score", "gold", "guess"])).toMatchObject({ f1: 100, mode: "lenient" });
    expect(json(["score", "gold", "guess", "--strict"])).toMatchObject({ precision: 100, recall: 50, mode: "strict" });
    expect(backtag(["score", "gold", "guess", "--strict"]).stdout).toContain("Scoring: strict");
  });

  test("takes the last two columns of one file, and lists the mistakes", () => {
    const scores = json(["score", "both", "--errors"]);
    expect(scores).toMatchObject({ gold: 2, predicted: 3, correct: 1, types: { LOC: { f1: 100 } } });
    expect(scores.errors).toMatchObject([
      { kind: "wrong-boundary", gold: { text: "Ines Vale" } },
      { kind: "spurious" },
    ]);
    expect(backtag(["score", "both", "--errors"]).stdout).toContain("Ines Vale [left]ORG Porto");
  });

  test("does not judge a guess that covers a token whose gold tag is unknown", () => {
    expect(json(["score", "-", "gold"], GOLD.replace("B-LOC", "?"))).toMatchObject({ predicted: 1, f1: 100 });
  });

  test("compares the same text under different tokens by its characters", () => {
    expect(json(["score", "gold", "offsets"])).toMatchObject({ gold: 2, predicted: 2, correct: 1 });
  });
});

test("inspect reads gzip and standard input", () => {
  const expected = {
    sentences: 1,
    tokens: 4,
    entities: 2,
    types: { PER: 1, LOC: 1 },
    layout: "columns",
    scheme: "bio",
  };
  expect(json(["inspect", "gold.gz"])).toMatchObject(expected);
  expect(json(["inspect", "-"], GOLD)).toMatchObject(expected);
  expect(json(["inspect", "-"], gzipSync(GOLD))).toMatchObject(expected);
});

test("inspect --dev warns of sentences that are also in train", () => {
  expect(backtag(["inspect", "gold", "--dev", "guess"]).stderr).toContain("also in train");
});

test("convert writes only the corpus to standard output", () => {
  expect(backtag(["convert", "gold", "--to", "conll", "--scheme", "bioes"]).stdout).toBe(
    "Ines\tB-PER\nVale\tE-PER\nleft\tO\nPorto\tS-LOC\n\n",
  );
});

test.skipIf(process.platform === "win32")("a closed pipe ends the command quietly", () => {
  writeFileSync(join(folder, "long"), `${GOLD}\n`.repeat(20_000));
  const script = '"$0" "$1" convert long --to conll | head -n 1';
  const { stdout, stderr } = spawnSync("sh", ["-c", script, process.execPath, COMMAND], {
    cwd: folder,
    encoding: "utf8",
  });
  expect(stdout).toBe("Ines\tB-PER\n");
  expect(stderr).not.toMatch(/error/i);
});

test.each([
  ["inspect bad", 'bad:2: cannot read the tag "X-LOC"'],
  ["inspect nowhere", "nowhere: no such file"],
  ["score . gold", ".: it is a folder"],
  ["inspect cut.gz", "cut.gz: its gzip data is damaged"],
  ["inspect gold --tag-column 0", "Columns count from 1"],
  ["inspect gold --layout xml", "Allowed choices"],
  ["score gold", "gold:1: expected three columns"],
  ["score gold short", "short:1: this sentence has 1 tokens"],
  ["convert gold", "--to"],
])("%s fails with one message", (args, message) => {
  const { status, stdout, stderr } = backtag(args.split(" "));
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr.split("\n").filter((line) => line.startsWith("error: "))).toEqual([expect.stringContaining(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

describe.skipIf(DATA === "")("public corpora (skipped unless BACKTAG_DATA names their folder)", () => {
  test.each([
    ["uh_ritual", "41.86", "41.86"],
    ["spinningbytes.txt", "40.78", "41.31"],
    ["mic-cis.txt", "37.06", "37.30"],
    ["drexel_cci", "26.30", "26.30"],
  ])("the WNUT-17 entry %s scores %s, and %s when strict", (name, lenient, strict) => {
    const args = [
      "score",
      join(DATA, "wnut17/emerging.test.annotated"),
      join(DATA, "wnut17/submissions", name),
      "--json",
    ];
    const { stdout, stderr } = backtag(args);
    expect([JSON.parse(stdout).f1.toFixed(2), json([...args, "--strict"]).f1.toFixed(2)]).toEqual([lenient, strict]);
    expect(stderr.includes("tokens differ")).toBe(name === "mic-cis.txt");
  });

  test.each([
    ["wnut17/wnut17train.conll", { sentences: 3394, tokens: 62730, entities: 1975, scheme: "bio" }],
    ["wnut17/emerging.dev.conll", { sentences: 1009, tokens: 15733, entities: 836 }],
    ["wnut17/emerging.test.annotated", { sentences: 1287, tokens: 23394, entities: 1079 }],
    ["wikigold/wikigold.conll.txt", { sentences: 1696, scheme: "io" }],
    ["uner-zh/zh_gsdsimp-ud-train.iob2", { sentences: 3997, entities: 6118 }],
    ["uner-zh/zh_gsdsimp-ud-dev.iob2", { sentences: 500, entities: 753 }],
    ["uner-zh/zh_gsdsimp-ud-test.iob2", { sentences: 500, entities: 763 }],
    ["weibo/train.conll", { sentences: 1350 }],
    ["weibo/dev.conll", { sentences: 270 }],
    ["weibo/test.conll", { sentences: 270 }],
    ["layouts/doccano.jsonl", { sentences: 454, entities: 444 }],
    ["layouts/prodigy.jsonl", { sentences: 150, entities: 71 }],
    ["layouts/token-arrays.jsonl", { sentences: 300, types: { ENTITY: 104 } }],
    ["layouts/norne.conllu", { sentences: 200, entities: 232, layout: "conllu" }],
  ])("%s has its published counts, before and after convert", (name, expected) => {
    const content = readFileSync(join(DATA, name));
    const { sentences, tokens, types, ...rest } = json(["inspect", "-"], content);
    expect({ sentences, tokens, types, ...rest }).toMatchObject(expected);
    const converted = backtag(["convert", "-", "--to", "conll"], content).stdout;
    expect(json(["inspect", "-"], converted)).toMatchObject({ sentences, tokens, types });
  });
});
