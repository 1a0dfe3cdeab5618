// Checks one step in a process of its own, so that nothing in the reader's code can hang or end the command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import { PACKAGE } from "./steps.js";

/** How long one case may take. The solutions need a small part of a second for the largest. */
const SECONDS = 5;

/** Why a step has not passed. Numbers are given as the text that is shown. */
export interface Failure {
  file: string;
  line?: number;
  /** The call that was checked, and its arguments, one in each string. */
  part?: string;
  input?: string[];
  /** Which part of the answer is wrong. */
  label?: string;
  expected?: string;
  given?: string;
  error?: string;
  /** What the reader's code logged on this case. */
  printed?: string[];
  hints?: string[];
}

export interface Outcome {
  state: "passed" | "failed" | "unwritten" | "waiting";
  failure?: Failure;
}

/** A line from workbook/checks/run.js. */
type Verdict = Omit<Failure, "file"> & { isPassed?: true; isUnwritten?: true; isRunning?: true; stack?: string };

export async function checkStep(folder: string, file: string, seed: number): Promise<Outcome> {
  if (!existsSync(join(folder, file))) {
    return { state: "failed", failure: { file, error: "The file is missing. Without --check, a blank one is added." } };
  }
  const url = pathToFileURL(join(realpathSync(folder), "/")).href;
  const { isPassed, isUnwritten, isRunning, stack = "", ...failure } = await runChecks(url, file, seed);
  if (isPassed) return { state: "passed" };
  const error = failure.error?.replaceAll(url, "");
  return { state: isUnwritten ? "unwritten" : "failed", failure: { ...placeIn(stack, url, file), ...failure, error } };
}

async function runChecks(url: string, file: string, seed: number): Promise<Verdict> {
  // With --trace-sigint, an interrupted process says which line it was at.
  const flags = ["--trace-sigint", "--max-old-space-size=512", "--stack-trace-limit=30"];
  const script = join(PACKAGE, "workbook", "checks", "run.js");
  const child = spawn(process.execPath, [...flags, script, url, file, String(seed)], {
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  let last = '{ "isRunning": true }';
  let stderr = "";
  const timer = setTimeout(() => {
    child.kill("SIGINT");
    setTimeout(() => child.kill("SIGKILL"), 1000).unref();
  }, SECONDS * 1000);
  createInterface(child.stdio[3] as Readable).on("line", (line) => {
    last = line;
    timer.refresh();
  });
  child.stderr?.setEncoding("utf8").on("data", (text) => {
    stderr = (stderr + text).slice(-20_000);
  });
  await once(child, "close").finally(() => clearTimeout(timer));

  const verdict: Verdict = JSON.parse(last);
  if (!verdict.isRunning) return verdict;
  return { ...verdict, stack: stderr, error: causeOfDeath(stderr, child.killed) };
}

function causeOfDeath(stderr: string, wasStopped: boolean): string {
  if (wasStopped) return `It was stopped after ${SECONDS} seconds. Is there an endless loop?`;
  if (/out of memory|invalid (array |table )?(size|length)/i.test(stderr)) {
    return "It ran out of memory. Is there an endless loop?";
  }
  const error = /^\w*Error\b.*/m.exec(stderr)?.[0] ?? "The program ended before the check did.";
  return error.replace(/^TypeError/, "Code outside your functions failed as the file was loaded");
}

/** The innermost line of the step's own file in a stack trace, since earlier steps have passed; or else of any. */
function placeIn(stack: string, url: string, file: string): { file: string; line?: number } {
  const places = stack.split(url).slice(1);
  const place = places.find((rest) => rest.startsWith(`${file}:`)) ?? places[0];
  const found = /^([^\s:]+):(\d+)/.exec(place ?? "");
  return found ? { file: decodeURIComponent(found[1]), line: Number(found[2]) } : { file };
}
