import { existsSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { COMMAND, QUICK, sample, scratch } from "./command.js";

const CONTROLS = "a\x1B]0;b \x9B2J \x7F\u202E\u2067\u200F";
const { ok, run, shell, exists, write } = scratch({
  train: sample(0, 200),
  text: `${CONTROLS}\n`,
  "marked.jsonl": JSON.stringify({ tokens: CONTROLS.split(" "), tags: ["O", "B-\x9BX", "O"] }),
  terminal: "process.stdout.isTTY = true; process.stdout.hasColors = () => false;",
});
const onTerminal = (args: string) => run(args, undefined, ["--require", "./terminal", COMMAND]);

beforeAll(() => {
  ok(`train train --out model ${QUICK}`);
});

describe.skipIf(process.platform === "win32")("in a shell", () => {
  const COMMANDS = [
    "convert train --to conll",
    "tag model train --input conll",
    "tag model train --input document --format html",
    "eval model train",
    "score train train --json",
    "inspect model",
    "explain",
    "train --help",
  ];

  test.each(COMMANDS)("%s fails if its output is cut short", (args) => {
    // The file is 12 bytes short of the limit, which the shell counts in blocks of 512.
    write("out", "x".repeat(500));
    const { status, stderr } = shell(`ulimit -f 1; backtag ${args} >> out`);
    expect(stderr).toContain("error: standard output: it passes the limit on the size of a file\n");
    expect(status).toBe(1);
  });

  test.runIf(existsSync("/dev/full")).each(COMMANDS)("%s fails on a full disk", (args) => {
    const { status, stderr } = shell(`backtag ${args} > /dev/full`);
    expect(stderr).toContain("error: standard output: the disk is full\n");
    expect(status).toBe(1);
  });

  test("train writes its model and its report when nobody reads its progress", () => {
    const { stdout } = shell(`backtag train train --out unread --report unread.html ${QUICK} 2>&1 | head -n 1`);
    expect(stdout).toMatch(/^train: 200 sentences.*\n$/);
    expect(["unread", "unread.html", "unread.checkpoint"].map(exists)).toEqual([true, true, false]);
  });
});

const JSON_FORMATS = ["jsonl", "doccano", "prodigy", "label-studio"];

test.each([
  ...["text", "conll", "html", ...JSON_FORMATS].map((format) => `tag model text --input tokens --format ${format}`),
  ...["conll", ...JSON_FORMATS].map((layout) => `convert marked.jsonl --to ${layout}`),
  "inspect marked.jsonl --json",
  "eval model marked.jsonl --errors",
  "eval model marked.jsonl --errors --json",
])("%s sends no control character to a terminal", (args) => {
  const { status, stdout, stderr } = onTerminal(args);
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/\uFFFD|\\u009b/);
  expect(stdout + stderr).not.toMatch(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/u);
});

test("a pipe gets the text as it was, and so does a terminal in JSON", () => {
  expect(JSON.parse(onTerminal("tag model text --json").stdout).text).toBe(CONTROLS);
  for (const args of [
    "tag model text --format conll",
    "tag model text --format html",
    "convert marked.jsonl --to conll",
  ]) {
    expect(ok(args).stdout).toContain("\x1B");
  }
});

test("a message about a flag sends no control character", () => {
  expect(run("tag model --format \x1B[2J").stderr).toContain("'\uFFFD[2J'");
});
