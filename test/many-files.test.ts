import { symlinkSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { QUICK, sample, scratch } from "./command.js";

const withColumn = (corpus: string) => corpus.replaceAll("\t", "\tx\t");
const { ok, fails, records, json, read, write, shell, path } = scratch({
  all: sample(0, 90),
  "batches/1.conll": sample(0, 30),
  "batches/2/a.conll": sample(30, 60),
  "batches/3.conll": sample(60, 90),
  "batches/.DS_Store": "\0\0",
  "batches/Thumbs.db": "\0\0",
  "texts/b.txt": "We flew to London.\nRain.\n",
  "texts/a.txt": "Oslo wakes.",
  "texts/.hidden": "Rome",
  "one/only.txt": "Oslo",
  "empty/.keep": "",
  "brat/x.txt": "Ines left Porto\n",
  "brat/x.ann": "T1\tPER 0 4\tInes\nT2\tLOC 10 15\tPorto\n",
  "brat/y.txt": "It rained.\n",
  "brat/y.ann": "",
  "brat/z.txt": "Nobody has opened this.\n",
  "brat/annotation.conf": "[entities]\nPER\n",
  "faulty/a": sample(0, 5),
  "faulty/b": "Oslo B-LOC\nrain X-LOC\n",
});
const isUnix = process.platform !== "win32";
const slashed = (name: string) => name.replaceAll("\\", "/");

beforeAll(() => {
  ok(`train all --out model ${QUICK}`);
});

describe("tag", () => {
  const sources = (args: string) => records(`tag model ${args}`).map(({ file }) => file && slashed(file));

  test("reads a folder by name and files as they are given, and says where each record came from", () => {
    expect(sources("texts")).toEqual(["texts/a.txt", "texts/b.txt", "texts/b.txt"]);
    expect(sources("texts/b.txt texts/a.txt --input document")).toEqual(["texts/b.txt", "texts/a.txt"]);
    expect(sources("one")).toEqual(["one/only.txt"]);
    expect(sources("texts/a.txt")).toEqual([undefined]);
    expect(sources("brat --input document")).toEqual(["brat/x.txt", "brat/y.txt", "brat/z.txt"]);
  });

  test("names each file once in the formats that have no keys, and the columns can be read back", () => {
    const output = (format: string) => ok(`tag model texts --format ${format}`).stdout;
    expect(output("text").match(/^==> texts.[ab]\.txt <==$/gm)).toHaveLength(2);
    expect(output("html").match(/<h2>texts.[ab]\.txt<\/h2>/g)).toHaveLength(2);
    expect(output("conll").match(/^# file = /gm)).toHaveLength(2);
    write("tagged", output("conll"));
    expect(json("inspect tagged")).toMatchObject({ sentences: 3, tokens: 10 });
    expect(JSON.parse(output("label-studio")).map(({ data }) => data.file.at(-5))).toEqual(["a", "b", "b"]);
  });

  test.runIf(isUnix)("never reads its own output", () => {
    write("own/a", "Oslo\n");
    expect(shell("backtag tag model own > own/z 2> own/log").status).toBe(0);
    expect(read("own/z").toString().match(/.+/g)).toHaveLength(1);
    const { status, stderr } = shell("backtag tag model own/a >> own/a");
    expect([status, stderr]).toEqual([1, "error: own/a: it is also this run's output\n"]);
  });
});

describe("a corpus in several files", () => {
  test("trains, scores and converts as the joined file does", () => {
    if (isUnix) symlinkSync(path("batches"), path("batches/2/up"));
    for (const files of ["batches", "batches/1.conll batches/2/a.conll batches/3.conll batches/3.conll"]) {
      const { stderr } = ok(`train ${files} --out parts ${QUICK}`);
      expect(stderr).toMatch(/1\.conll and 2 other files: 90 sentences/);
      expect(read("parts").equals(read("model"))).toBe(true);
    }
    expect(json("eval model batches").gold).toBe(json("eval model all").gold);
    expect(json("inspect batches")).toEqual(json("inspect all"));
    expect(ok("convert batches --to conll").stdout).toBe(ok("convert all --to conll").stdout);
  });

  test("may mix layouts, and --dev files are left out of the training folder", () => {
    write("mixed/a.conll", sample(0, 20));
    write("mixed/b.jsonl", ok("convert batches/3.conll --to jsonl").stdout);
    write("mixed/dev/c.conll", sample(100, 110));
    write("d.conll", sample(110, 115));
    expect(json("inspect mixed --dev mixed/dev")).toMatchObject({ sentences: 50, layout: "tsv, jsonl" });
    const { stderr } = ok("train mixed --dev mixed/dev --dev d.conll --out m --model feature-crf --epochs 1");
    expect(stderr).toMatch(/on 50 sentences.*\n.* 15 dev sentences/);
  });

  test("finds brat's pairs by either name, or in a folder", () => {
    for (const names of ["brat/x.ann", "brat/x.txt", "brat/x.ann brat/x.txt"]) {
      expect(json(`inspect ${names}`)).toMatchObject({ layout: "brat", tokens: 3, types: { PER: 1, LOC: 1 } });
    }
    const { stdout, stderr } = ok("inspect brat --json");
    expect(JSON.parse(stdout)).toMatchObject({ sentences: 2, entities: 2 });
    expect(stderr).toContain("z.txt was skipped");
    write("lone.ann", read("brat/x.ann"));
    fails("inspect lone.ann", "lone.ann: .*\\.txt");
  });

  test("leaves out a folder's backups, descriptions and empty files, and says so", () => {
    const others = { "a.conll~": sample(30, 60), "a.conll.bak": sample(30, 60), README: "My corpus.\n", blank: "\n" };
    for (const [name, content] of Object.entries({ "a.conll": sample(0, 30), ...others }))
      write(`kept/${name}`, content);
    const { stdout, stderr } = ok("inspect kept --json");
    expect(JSON.parse(stdout).sentences).toBe(30);
    for (const name of Object.keys(others)) expect(stderr).toContain(`${name} was skipped`);
  });

  test("has each message name its own file", () => {
    fails("train faulty --out m", "faulty.b:2: ");
    fails("tag model texts absent", "absent: no such file");
    fails("train empty --out m", "empty: there is no file");
    write("tabbed", '{"tokens":["a\\tb"],"tags":["B-X"]}\n');
    fails("convert all tabbed --to conll", "tabbed: line 1: ");
    write("missed", "the\tB-ODD\n");
    expect(json("eval model missed brat --errors").errors[0]).toMatchObject({ file: "missed", line: 1 });
    expect(ok("eval model missed brat --errors").stdout).toContain("missed:1  gold");
  });

  test("is refused if its files have different numbers of extra columns", () => {
    write("wide", withColumn(sample(0, 30)));
    ok(`train wide --feature-columns 2 --out wide.model ${QUICK}`);
    const message = "all: it has 0 extra input columns, and wide has 1";
    fails("eval wide.model wide all", message);
    fails("train wide --dev all --from wide.model --out m", message);
    fails("train wide all --feature-columns 2 --out m", "^error: all");
    fails("tag wide.model wide all --input conll --feature-columns 2", "all:1: .*1 extra input column");
  });

  test("keeps outputs in its folder apart from its inputs", () => {
    write("work/a.conll", sample(0, 30));
    write("work/m.locked-by-99999999", "");
    const training = `train work --out work/m --report work/report.html ${QUICK}`;
    for (const _ of ["first", "again"]) expect(ok(training).stderr).toMatch(/a\.conll: 30 sentences/);
    expect(json("inspect work").sentences).toBe(30);
    fails("train work --out work/a.conll", "a.conll: cannot be written: it is also an input");
    fails("train work --out m --report work/a.conll", "it is also an input");
    fails("train brat --out brat/x.txt", "it is also an input");
    expect(read("work/a.conll").toString()).toBe(sample(0, 30));
  });
});
