import { randomInt } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@backtag/corpus/errors";
import { counted, print, printJson } from "../io/output.js";
import { checkStep, type Failure, type Outcome } from "../learn/check.js";
import { BLANKS, listSteps, PACKAGE, type Step } from "../learn/steps.js";

interface Flags {
  check?: boolean;
  step?: number;
  seed?: number;
  json?: boolean;
}

type Result = Step & Outcome;

const GUIDE = `The guide:  ${join(PACKAGE, "docs", "guide")}`;

/** `backtag learn DIR [--check] [--step N]` */
export async function run(folder: string, flags: Flags): Promise<void> {
  if (existsSync(folder) && !statSync(folder).isDirectory())
    throw new InputError("it is not a folder", { file: folder });
  return flags.check ? check(folder, flags) : write(folder, flags);
}

function write(folder: string, { json }: Flags): void {
  requireModules(folder);
  mkdirSync(folder, { recursive: true });
  const files = readdirSync(BLANKS).sort();
  const kept = files.filter((file) => lstatSync(join(folder, file), { throwIfNoEntry: false }));
  const added = files.filter((file) => !kept.includes(file));
  // Not a copy, which would keep the mode of a read-only installation.
  for (const file of added) writeFileSync(join(folder, file), readFileSync(join(BLANKS, file)), { flag: "wx" });
  if (json) printJson({ folder, added, kept });
  else {
    const left = kept.length > 0 ? `, and left ${counted(kept.length, "file")} unchanged` : "";
    print(`Added ${counted(added.length, "file")} to ${folder}${left}. Begin with ${join(folder, files[0])}.`);
    print(`To see how far you have come, run this command again with --check.\n${GUIDE}`);
  }
}

/** A package.json that is there already is not ours to change, but Node must read the steps as modules. */
function requireModules(folder: string): void {
  const file = join(folder, "package.json");
  if (existsSync(file) && !/"type"\s*:\s*"module"/.test(readFileSync(file, "utf8"))) {
    throw new InputError('the workbook needs "type": "module" here. Add that, or choose a new folder', { file });
  }
}

async function check(folder: string, { step: only, seed = randomInt(1e9), json }: Flags): Promise<void> {
  const all = listSteps();
  if (only !== undefined && only > all.length)
    throw new InputError(`there is no step ${only}: the last is ${all.length}`);
  if (!all.some(({ file }) => existsSync(join(folder, file)))) {
    throw new InputError("there is no workbook here. Run the command without --check to write one", { file: folder });
  }
  requireModules(folder);

  const results: Result[] = [];
  for (const step of only === undefined ? all : [all[only - 1]]) {
    const mustWait = results.some((earlier) => step.needs.includes(earlier.step) && earlier.state !== "passed");
    results.push({ ...step, ...(mustWait ? { state: "waiting" } : await checkStep(folder, step.file, seed)) });
  }
  const passed = results.filter(({ state }) => state === "passed").length;
  const next = results.find(({ failure }) => failure);
  if (next) process.exitCode = 1;
  if (json) return printJson({ ok: !next, passed, seed, steps: results });

  for (const { state, file, title } of results) print(`${state.padEnd(11)}${file.padEnd(22)}${title}`);
  if (only === undefined) print(`\n${passed} of ${all.length} steps pass.`);
  if (!next?.failure) {
    if (only === undefined) print(`Now watch your tagger learn: node ${join(folder, "train.js")}`);
    return;
  }
  print(`\n${describe(folder, next.failure, next.state === "unwritten")}\n`);
  if (only !== undefined && next.needs.length > 0) {
    print(`This run did not check the steps that it builds on: ${next.needs.join(", ")}.`);
  }
  print(`${GUIDE}\nA solution: ${join(PACKAGE, "workbook", "solutions", next.file)}`);
  if (next.state === "failed") print(`The same cases again: --seed ${seed}`);
}

function describe(folder: string, failure: Failure, isUnwritten: boolean): string {
  const { file, line, part, input = [], label, expected, given, error, printed = [], hints = [] } = failure;
  const place = `${join(folder, file)}${line === undefined ? "" : `:${line}`}`;
  if (isUnwritten) return `Next, write the function at ${place}.`;
  const section = (heading: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : [heading, ...lines.map((text) => `  ${text}`)];
  return [
    `Not yet. ${place}${part === undefined ? "" : `: ${part}`}`,
    ...section("The smallest case that fails:", input),
    ...section("Your code printed:", printed),
    ...section(`What differs: ${label}`, label === undefined ? [] : [`expected  ${expected}`, `yours     ${given}`]),
    ...(error === undefined ? [] : [error]),
    ...hints.map((hint) => `Hint: ${hint}`),
  ].join("\n");
}
