import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { beforeAll, describe, expect, test } from "vitest";
import { COMMAND, sample, scratch, TINY } from "./command.js";

const { ok, run, start, json, fails, read, write, folder, path, list, exists } = scratch({
  train: sample(0, 100),
  other: sample(100, 200),
});
const EPOCHS = 6;
const training = (out: string, threads = 1) =>
  `train train --out ${out} ${TINY} --epochs ${EPOCHS} --patience 0 --threads ${threads}`;

/** Its last bytes tell it from any model that a run writes. */
const oldModel = () => Buffer.concat([read("unbroken"), Buffer.from("old")]);

// The process signals itself, so the moment is exact however busy the machine is.
const SIGNALLER = `
const fs = require("node:fs");
const look = (event) => {
  if (!MOMENT.test(event)) return;
  process.kill(process.pid, SIGNAL);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
};
for (const [owner, name] of [[fs, "renameSync"], [fs, "rmSync"], [process.stderr, "write"]]) {
  const original = owner[name].bind(owner);
  owner[name] = (...args) => (look(name + " " + args.join(" ")), original(...args));
}`;

/** Runs the command, and signals it just before it prints, renames or removes something that matches `moment`. */
function interrupt(args: string, signal: string, moment: RegExp) {
  write("signaller.cjs", SIGNALLER.replace("MOMENT", () => String(moment)).replace("SIGNAL", `"${signal}"`));
  return run(args, undefined, ["--require", "./signaller.cjs", COMMAND]);
}

/** Before the first checkpoint, between epochs, with a checkpoint written but not in place, on resuming, and at the end. */
const MOMENTS = [/Training /, /epoch 2\//, /^renameSync .*checkpoint$/, /Resuming/, /epoch 6\//];

beforeAll(() => {
  ok(training("unbroken"));
});

describe.each([1, 2])("with --threads %i", (threads) => {
  // Windows has no signals: there, every kill is abrupt.
  const signals = process.platform === "win32" ? (["SIGKILL"] as const) : (["SIGKILL", "SIGINT"] as const);

  test.each(signals)("after %s at several moments, --resume writes the very same model", (signal) => {
    const out = `${signal}-${threads}`;
    write(out, oldModel());
    for (const moment of MOMENTS) {
      const { status, stderr } = interrupt(`${training(out, threads)} --resume`, signal, moment);
      if (signal === "SIGKILL") expect(status, stderr).not.toBe(0);
      else expect({ status, stderr }).toEqual({ status: 130, stderr: expect.stringContaining("with --resume") });
      expect(read(out).equals(oldModel())).toBe(true);
      expect(list(out).filter((name) => name.endsWith(".tmp")).length).toBeLessThanOrEqual(1);
    }
    const result = json(`${training(out, threads)} --resume`);
    expect(result.resumedFromEpoch).toBe(EPOCHS);
    expect(result.epochs).toBe(EPOCHS);
    expect(read(out).equals(read("unbroken"))).toBe(true);
    expect(list(out)).toEqual([out]);
  });
});

test("a kill just before the model is in place, or just after, loses nothing", () => {
  write("late", oldModel());
  interrupt(training("late"), "SIGKILL", /^renameSync .*late$/);
  expect(read("late").equals(oldModel())).toBe(true);
  expect(list("late.backtag")).toHaveLength(1);
  interrupt(`${training("late")} --resume`, "SIGKILL", /^rmSync late.checkpoint /);
  expect(read("late").equals(read("unbroken"))).toBe(true);
  expect(json(`${training("late")} --resume`).resumedFromEpoch).toBe(EPOCHS);
  expect(read("late").equals(read("unbroken"))).toBe(true);
  expect(list("late")).toEqual(["late"]);
});

test("--resume on another number of threads writes the very same model", () => {
  interrupt(training("three", 3), "SIGKILL", /epoch 2\//);
  ok(`${training("three", 1)} --resume`);
  expect(read("three").equals(read("unbroken"))).toBe(true);
});

test("--resume with no checkpoint starts afresh, and says so", () => {
  const { stdout, stderr } = ok(`${training("fresh")} --resume --json`);
  expect(stderr).toContain("no fresh.checkpoint to resume from");
  expect(JSON.parse(stdout).resumedFromEpoch).toBe(0);
  expect(read("fresh").equals(read("unbroken"))).toBe(true);
});

test("a checkpoint that does not fit is named and kept, and a fresh run sets it aside", () => {
  interrupt(training("kept"), "SIGKILL", /epoch 2\//);
  const checkpoint = read("kept.checkpoint");
  fails(`${training("kept")} --resume --seed 2`, "kept.checkpoint: .*seed");
  fails("train other --out kept --resume", "kept.checkpoint: .*another training set");
  fails("tag kept.checkpoint", "kept.checkpoint: .*it is a checkpoint");
  write("cut.checkpoint", checkpoint.subarray(0, -4));
  fails(`${training("cut")} --resume`, "cut.checkpoint: .*cut short");
  fails("train absent --out kept", "absent: no such file");
  expect(read("kept.checkpoint").equals(checkpoint)).toBe(true);

  expect(ok(`${training("kept")} --epochs 1`).stderr).toMatch(/warning: .*kept.old.checkpoint/);
  write("kept.checkpoint", checkpoint);
  expect(ok(`${training("kept")} --epochs 1`).stderr).toMatch(/warning: .*kept.old-2.checkpoint/);
  for (const name of ["old", "old-2"]) expect(read(`kept.${name}.checkpoint`).equals(checkpoint)).toBe(true);
});

test.each([
  ["precious", training("precious")],
  ["mine.checkpoint", training("mine")],
  ["notes.html", `${training("noted")} --report notes.html`],
  ["index.html", "explore --out index.html"],
])("%s is not replaced if backtag did not write it", (name, args) => {
  write(name, "<!doctype html>\n<title>My notes on backtag</title>");
  fails(args, `${name}: cannot be written: it exists, and is not a \\w+ that backtag wrote`);
  expect(read(name).toString()).toBe("<!doctype html>\n<title>My notes on backtag</title>");
});

test("an empty file or an earlier output of the same kind is replaced, though each rename fails once", () => {
  write(
    "scanner.cjs",
    `const fs = require("node:fs"), { renameSync } = fs;
    let calls = 0;
    fs.renameSync = (...args) => {
      if (calls++ % 2 === 0) throw Object.assign(new Error("held"), { code: "EPERM" });
      renameSync(...args);
    };`,
  );
  write("twice", "");
  const args = `${training("twice")} --report twice.html`;
  ok(`${args} --epochs 1`);
  expect(run(args, undefined, ["--require", "./scanner.cjs", COMMAND]).status).toBe(0);
  expect(read("twice").equals(read("unbroken"))).toBe(true);
  fails(`${training("thrice")} --report twice`, "twice: .*not a page");
});

test("the temporary of a dead run is cleared away, and that of a live one is not", () => {
  const [dead, live] = [ok("--version").pid, process.pid].map((pid) => `tidy.backtag-${pid}.tmp`);
  for (const name of [dead, live]) write(name, "half a model");
  ok(`${training("tidy")} --epochs 1`);
  expect([exists(dead), exists(live)]).toEqual([false, true]);
});

test.each([
  ["exits", "process.exit(3)", "exited with code 3"],
  ["throws", 'throw new Error("out of order")', "out of order"],
])("a worker that %s ends the run with a message and a usable checkpoint", (name, fault, message) => {
  // A copy of the command, whose worker breaks down when it is first asked to help.
  cpSync("dist", path(`${name}-dist`), { recursive: true });
  write("package.json", '{ "type": "module" }');
  const script = path(`${name}-dist/command/thread.js`);
  const breakdown = `import { parentPort as faultyPort } from "node:worker_threads";
    faultyPort.on("message", () => { ${fault}; });`;
  writeFileSync(script, `${breakdown}\n${readFileSync(script, "utf8")}`);

  // Only a wide network has products that are worth dividing among threads.
  const wide = (out: string) => `${training(out, 2)} --hidden-size 128`;
  const { status, stderr } = run(wide(name), undefined, [path(`${name}-dist/backtag.js`)]);
  expect(status).toBe(1);
  expect(stderr).toMatch(new RegExp(`^error: a worker thread failed: .*${message}.*--resume`, "m"));
  expect(exists(name)).toBe(false);
  expect(ok(`${wide(name)} --resume`).stderr).not.toContain("starts afresh");
  if (!exists("unbroken-wide")) ok(wide("unbroken-wide"));
  expect(read(name).equals(read("unbroken-wide"))).toBe(true);
});

test.skipIf(process.platform === "win32")("a full disk is an error, and the old files stay whole", () => {
  interrupt(training("full"), "SIGKILL", /epoch 2\//);
  write("full", oldModel());
  const checkpoint = read("full.checkpoint");
  // A limit on a file's size cuts a write short, as a full disk does.
  const args = ["-c", 'ulimit -f 8; exec "$@"', "sh", process.execPath, COMMAND, ...training("full").split(" ")];
  const { status, stderr } = spawnSync("sh", [...args, "--resume"], { cwd: folder, encoding: "utf8" });
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining("checkpoint: cannot be written") });
  expect(read("full").equals(oldModel())).toBe(true);
  expect(read("full.checkpoint").equals(checkpoint)).toBe(true);
  expect(list("full")).toEqual(["full", "full.checkpoint"]);
});

describe("the lock on --out", () => {
  test("refuses a second run, under any name, while the first lives", async () => {
    // The first run waits for its corpus, for as long as we like.
    const first = start(training("busy").replace("train train", "train -"));
    const ended = once(first, "close");
    try {
      await expect.poll(() => list("busy.locked"), { timeout: 120_000 }).toHaveLength(1);
      fails(training("busy"), "busy: cannot be written: another run is training it");
      fails(`${training("./busy")} --resume`, `delete .*busy.locked-by-${first.pid}`);
      ok(`${training("idle")} --epochs 1`);
    } finally {
      first.stdin.end(read("train"));
    }
    expect(await ended).toEqual([0, null]);
    expect(read("busy").equals(read("unbroken"))).toBe(true);
    expect(list("busy")).toEqual(["busy"]);
  });

  test("holds however long its run has been silent, but not from before the computer started", () => {
    const lock = `held.locked-by-${process.pid}`;
    const backdate = (seconds: number) => utimesSync(path(lock), 0, Date.now() / 1000 - seconds);
    write(lock, "");
    backdate(uptime() / 2);
    fails(training("held"), "another run is training it");
    backdate(uptime() + 60);
    ok(`${training("held")} --epochs 1`);
    expect(list("held")).toEqual(["held"]);
  });
});
