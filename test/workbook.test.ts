// `backtag learn`, and the workbook that it writes and checks.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { withMistake } from "../workbook/checks/mistakes.js";
import { scratch } from "./command.js";
import { SLIPS } from "./workbook-slips.js";

const { path, read, write, run, ok, json, fails } = scratch();
const FILES = readdirSync("workbook/solutions").sort();
const solution = (step: number) => readFileSync(`workbook/solutions/${FILES[step - 1]}`, "utf8");
const STEPS = await Promise.all(
  FILES.map(async (file, i) => {
    const { mistakes } = await import(`../workbook/checks/steps/${file.slice(0, -3)}.js`);
    return { file, step: i + 1, mistakes: mistakes as string[][] };
  }),
);

let folders = 0;

/** A workbook in which every step is solved, but for one that has this source. */
function solvedBut(step: number, source: string) {
  const folder = `reader-${++folders}`;
  for (const from of ["steps", "solutions"]) cpSync(`workbook/${from}`, path(folder), { recursive: true });
  write(`${folder}/${FILES[step - 1]}`, source);
  return folder;
}

function check(step: number, source: string, seed = 1) {
  const { stdout, stderr, status } = run(`learn ${solvedBut(step, source)} --step ${step} --seed ${seed} --json`);
  expect(stderr).toBe("");
  const [{ state, failure }] = JSON.parse(stdout).steps;
  expect(status).toBe(state === "passed" ? 0 : 1);
  return { state, ...failure };
}

/** The solution with one function's body replaced, and the line at which that body is. */
function rewritten(step: number, name: string, body: string) {
  const [head, before] =
    new RegExp(`(^.*?export function ${name}\\([^)]*\\) \\{\n).*?\n\\}\n`, "s").exec(solution(step)) ?? [];
  if (head === undefined) throw new Error(`step ${step} has no ${name}`);
  return { source: `${before}${body}\n}\n${solution(step).slice(head.length)}`, line: before.split("\n").length };
}

describe("writing the workbook", () => {
  test("a second run adds what is missing and changes nothing", () => {
    const { added } = json("learn new/book");
    expect(added).toEqual([...FILES, "README.md", "package.json", "train.js"]);
    for (const file of added) write(`new/book/${file}`, `{ "type": "module", "mine": "${file}" }`);
    rmSync(path("new/book/03-logsumexp.js"));
    const again = json("learn new/book");
    expect(again.added).toEqual(["03-logsumexp.js"]);
    expect(again.kept).toHaveLength(added.length - 1);
    for (const file of again.kept) expect(JSON.parse(String(read(`new/book/${file}`))).mine).toBe(file);
  });

  test.each(STEPS)("$file imports only earlier steps, and names a chapter that exists", ({ file, step }) => {
    const source = readFileSync(`workbook/steps/${file}`, "utf8");
    const imports = [...source.matchAll(/ from "(.*)";/g)].map(([, target]) => target);
    expect(FILES.slice(0, step - 1).map((earlier) => `./${earlier}`)).toEqual(expect.arrayContaining(imports));
    expect(imports.length > 0).toBe(step > 1);
    const citations = [...source.matchAll(/Guide: chapter (\d+)(.*)\((docs\/guide\/.*?)\)/g)];
    expect(citations).not.toEqual([]);
    for (const [, number, headings, chapter] of citations) {
      expect(chapter).toContain(`/${number}-`);
      const text = readFileSync(chapter, "utf8");
      for (const [, heading] of headings.matchAll(/"(.*?)"/g)) expect(text).toContain(`## ${heading}`);
    }
  });

  test("a wrong folder or step gets one message", () => {
    write("file", "");
    fails("learn file", "file: it is not a folder");
    fails("learn absent --check", "absent: there is no workbook here");
    fails(`learn ${solvedBut(1, "")} --step 12`, "there is no step 12: the last is 11");
    mkdirSync(path("project"));
    write("project/package.json", "{}");
    fails("learn project", 'needs "type": "module"');
    expect(readdirSync(path("project"))).toEqual(["package.json"]);
  });
});

describe("progress", () => {
  test("the solutions pass, and train.js then learns", () => {
    const folder = solvedBut(1, solution(1));
    expect(json(`learn ${folder} --check --seed 2`)).toMatchObject({ ok: true, passed: 11, seed: 2 });
    write("seed.mjs", "let state = 1; Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;");
    const { stdout } = run(`--import ./seed.mjs ${folder}/train.js`, undefined, []);
    expect(Number(/within (\S+)/.exec(stdout)?.[1])).toBeLessThan(1e-7);
    expect(stdout).toContain("they met Florence today: O O PERSON O\nwe toured Sydney: O O PLACE");
  });

  test.each(STEPS)("the untouched $file does not pass, even after the solutions to the others", ({ file, step }) => {
    const source = readFileSync(`workbook/steps/${file}`, "utf8");
    const { state, line } = check(step, source);
    expect(state).toBe("unwritten");
    expect(source.split("\n")[line - 1]).toContain("not written yet");
  });

  test("a step waits for those that it builds on, and the first failure is shown in its smallest case", () => {
    ok("learn partly");
    expect(run("learn partly --check").stdout).toContain(
      "0 of 11 steps pass.\n\nNext, write the function at partly/01",
    );
    for (const step of [1, 3]) write(`partly/${FILES[step - 1]}`, solution(step));
    write("partly/02-backward.js", solution(2).replace("input.grad +=", "console.log('i is', i); input.grad ="));
    const { stdout, status } = run("learn partly --check --seed 1");
    expect(status).toBe(1);
    expect(stdout).toMatch(/^passed .*\nfailed .*\npassed .*\nwaiting .*\nunwritten /);
    expect(stdout).toContain("  a = 0\n  b = add(a, a)\nYour code printed:\n  i is 0\n  i is 1\n");
    expect(stdout).toMatch(/expected {2}\[2, 1\].*\n {2}yours {5}\[1, 1\]\nHint: A gradient is overwritten/);
  });

  test("the cases are new each time", () => {
    const folder = solvedBut(1, solution(1));
    expect(json(`learn ${folder} --step 1`).seed).not.toBe(json(`learn ${folder} --step 1`).seed);
  });
});

describe.each(STEPS)("the usual mistakes in $file", ({ step, mistakes }) => {
  test.each(mistakes)("%s", (...mistake) => {
    expect(check(step, withMistake(solution(step), mistake))).toMatchObject({ state: "failed", hints: [mistake[0]] });
  });
});

describe("slips of JavaScript", () => {
  test.each(SLIPS)("step %i: %s (%#)", (step, hint, ...edits) => {
    const { state, hints, error = "" } = check(step, withMistake(solution(step), [hint, ...edits]));
    expect(state).toBe("failed");
    expect(hints[0]).toContain(hint);
    expect(error).not.toContain("TypeError");
  });

  test.each([
    "for (const x of list) total += Math.exp(x.data);",
    "for (let i = 0; i < list.length; i++) total += Math.exp(list[i].data);",
  ])("logsumexp(a, b) is named at its call, when logsumexp loops with %s", (loop) => {
    const { source, line } = rewritten(6, "forwardStep", "return obs.map((o) => logsumexp(o, previous[0]));");
    const folder = solvedBut(6, source);
    const body = `let total = 0; ${loop} return new Value(Math.log(total), list, Array.from(list, () => 1));`;
    write(`${folder}/${FILES[2]}`, rewritten(3, "logsumexp", body).source);
    const [{ failure }] = JSON.parse(run(`learn ${folder} --step 6 --json`).stdout).steps;
    expect(failure).toMatchObject({ file: FILES[5], line, hints: [expect.stringContaining("not logsumexp(a, b)")] });
  });

  test("harmless code that looks like a slip does not hide the real mistake", () => {
    const harmless = `const before = path[t - 1]; console.log("path[-1] " + path); /* x^2 */ if (t > 0)`;
    const source = withMistake(solution(5), ["", "if (t > 0)", harmless, "start[path[0]],", ""]);
    expect(check(5, source).hints).toEqual([expect.stringContaining("start score is forgotten")]);
  });
});

describe("the two parts of step 8", () => {
  test("the gradient of log Z is checked before minus gold is written", () => {
    const { source, line } = rewritten(8, "lossGradients", 'throw new Error("not written yet");');
    expect(check(8, source)).toMatchObject({ state: "unwritten", line });
    expect(check(8, source.replace("+= cells", "= cells"))).toMatchObject({
      state: "failed",
      part: "logZGradients(crf)",
    });
  });

  test("a file from an earlier release, which exports only lossGradients, is still checked", () => {
    const source = solution(8).replace("export function logZGradients", "function logZGradients");
    expect(check(8, source)).toEqual({ state: "passed" });
    expect(check(8, source.replace("+= cells", "= cells")).hints).toEqual([expect.stringContaining("overwritten")]);
  });
});

describe("code that is written another way", () => {
  const sumOfPath = (terms: string) => `let s = add(${terms}); for (let t = 0; t < path.length; t++) {
    s = add(crf.emissions[t][path[t]], s); if (t) s = add(s, crf.transitions[path[t - 1]][path[t]]); } return s;`;

  test.each([
    [1, "sub", "return add(a, mul(new Value(-1), b));"],
    [
      2,
      "topologicalOrder",
      `const all = new Set([output]); for (const n of all) for (const i of n.inputs) all.add(i);
       const done = new Set(); while (done.size < all.size) for (const n of all) if (n.inputs.every((i) => done.has(i))) done.add(n);
       return [...done];`,
    ],
    [
      4,
      "numericGradient",
      `const at = () => f(numbers.map((x) => new Value(x))).data;
       return numbers.map((x, i) => { numbers[i] = x + 1e-4; const up = at(); numbers[i] = x - 1e-4; const down = at(); numbers[i] = x; return (up - down) / 2e-4; });`,
    ],
    [5, "pathScore", sumOfPath("crf.end[path.at(-1)], crf.start[path[0]]")],
    [
      6,
      "forwardStep",
      "return obs.map((o, j) => add(o, logsumexp(previous.map((p, i) => add(transitions[i][j], p)))));",
    ],
  ])("passes in step %i, for %s", (step, name, body) => {
    expect(check(step, rewritten(step, name, body).source)).toEqual({ state: "passed" });
  });

  test("passes when it breaks ties the other way", () => {
    expect(check(9, solution(9).replace("indexOf", "lastIndexOf"))).toEqual({ state: "passed" });
  });

  test.each([
    [5, "pathScore", sumOfPath("crf.start[path[0]]"), ["end score"]],
    [5, "pathScore", sumOfPath("new crf.end[0].constructor(0)"), ["start score", "end score"]],
    [
      6,
      "forwardStep",
      "return obs.map((_, i) => logsumexp(obs.map((o, j) => add(previous[i], o, transitions[i][j]))));",
      ["Rows are merged"],
    ],
    [
      3,
      "logsumexp",
      "const z = list.reduce((s, x) => s + Math.exp(x.data), 0); return new Value(Math.log(z), list, list.map((x) => Math.exp(x.data) / z));",
      ["overflows"],
    ],
    [
      9,
      "viterbi",
      `const path = []; crf.emissions.forEach((obs, t) => path.push(argmax(obs.map((o, j) =>
         o + (t ? crf.transitions[path[t - 1]][j] : crf.start[j]) + (t === crf.emissions.length - 1 ? crf.end[j] : 0))))); return path;`,
      ["greedy"],
    ],
    [1, "mul", "return new Value(6, [a, b], [3, 2]);", ["the same whatever the input", "slope"]],
    [6, "logZ", "return new crf.end[0].constructor(6.267798);", ["the same whatever the input", "start"]],
    [8, "backwardStep", "return [[0.126, 0.028], [0.745, 0.101]];", ["the same whatever the input", "softmax"]],
    [9, "viterbi", "return [0, 1, 0];", ["one tag for each word"]],
    [7, "loss", "return logZ(crf).data - pathScore(crf, gold).data;", ["A Value is needed"]],
    [8, "scoreTable", "return [[previous[0] + obs[1]]];", ["reads index 1 of a list of length 1"]],
  ])("has its mistake named in step %i, for %s (%#)", (step, name, body, hints) => {
    const result = check(step, rewritten(step, name, body).source);
    expect(result).toMatchObject({ state: "failed", hints: hints.map((hint) => expect.stringContaining(hint)) });
  });
});

describe("broken code gets its file and line", () => {
  test.each([
    ["a syntax error", "return (;", "SyntaxError"],
    ["an exception", "return missing;", "Nothing here is named missing"],
    ["endless recursion", "return pathScore(crf, path);", "Maximum call stack"],
    ["a Value used as a number", "return crf.start[0] + crf.end[0];", "A Value is used as a plain number"],
    ["a number used as a Value", "return add(0, crf.end[0]);", "A plain number is used where a Value is needed"],
    ["an index of -1", "return crf.end[path[-1]];", "list.at(-1)"],
    ["a list used as a Value", "return add(crf.start, crf.end);", "A list is used where one Value is needed"],
    ["NaN", "return new crf.end[0].constructor(0 / 0);", "first becomes NaN"],
    ["a change to its input", "crf.emissions.shift();", "unchanged"],
  ])("%s", (_, body, message) => {
    const { source, line } = rewritten(5, "pathScore", body);
    const result = check(5, source);
    expect(result).toMatchObject({ state: "failed", file: "05-path-score.js", line });
    expect([result.error, ...(result.hints ?? [])].join("\n")).toContain(message);
  });

  test.each([
    ["an endless loop", rewritten(5, "pathScore", "for (;;);").source, "endless loop"],
    ["an endless loop outside any function", "for (;;);", "endless loop"],
    ["a loop that fills the memory", "const all = []; for (;;) all.push(Array(1e6).fill(0.5));", "endless loop"],
    ["an exit", "process.exit(0);", "ended before the check did"],
    ["a missing export", "", "does not export pathScore"],
    ["an exception outside any function", "undefined.data;", "as the file was loaded"],
  ])("or its file alone, for %s", (_, source, message) => {
    const error = expect.stringContaining(message);
    expect(check(5, source)).toMatchObject({ state: "failed", file: "05-path-score.js", error });
  });
});
