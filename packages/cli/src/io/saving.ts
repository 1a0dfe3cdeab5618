// Writing files so that no failure, and no kill at any moment, leaves half of one.
import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "@backtag/ner";
import { nameOf } from "./files.js";
import { describeFailure } from "./output.js";

/** Replaces the file all at once: the bytes go to a temporary beside it, and are on the disk before it is renamed. */
export function writeAtomically(path: string, contents: Uint8Array | string): void {
  throughTemporary(path, (temporary, target) => {
    const mode = fs.statSync(target, { throwIfNoEntry: false })?.mode;
    const descriptor = fs.openSync(temporary, "w", mode);
    try {
      fs.writeFileSync(descriptor, contents);
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    fs.renameSync(temporary, target);
  });
}

/** Refuses outputs that could not be written, or that are an input or each other, and clears up after killed runs. */
export function prepareOutputs(outputs: string[], inputs: string[]): void {
  const taken = new Map(inputs.map((path) => [identityOf(path), `an input of this run (${nameOf(path)})`]));
  for (const path of outputs) {
    if (path === "" || path === "-") throw new InputError(`an output needs the name of a file, not "${path}"`);
    throughTemporary(path, (temporary, target) => {
      const existing = fs.statSync(target, { throwIfNoEntry: false });
      if (existing?.isDirectory() || /[/\\]$/.test(path)) throw new Error("it is a folder, not a file");
      if (existing && !existing.isFile()) throw new Error("it is not an ordinary file");
      const identity = identityOf(target);
      if (taken.has(identity)) throw new Error(`it is also ${taken.get(identity)}`);
      taken.set(identity, "another output of this run");
      if (existing) fs.accessSync(target, fs.constants.W_OK);
      fs.writeFileSync(temporary, "");
      removeStaleTemporaries(target);
    });
  }
}

/** Runs `use`, leaves no temporary behind, and blames any failure on `path`. */
function throughTemporary(path: string, use: (temporary: string, target: string) => void): void {
  try {
    // A link stays a link, and what it points to is replaced.
    const target = fs.existsSync(path) ? fs.realpathSync(path) : join(fs.realpathSync(dirname(path)), basename(path));
    const temporary = `${target}.backtag-${process.pid}.tmp`;
    try {
      use(temporary, target);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  } catch (error) {
    const cause = describeFailure(Object.assign(error as Error, { path: undefined }));
    throw new InputError(`cannot be written: ${cause}`, { file: path });
  }
}

/** The same for every name of a file, symbolic and hard links included. */
function identityOf(path: string): string {
  if (path !== "-" && !fs.existsSync(path)) return resolve(path);
  const { dev, ino } = path === "-" ? fs.fstatSync(0, { bigint: true }) : fs.statSync(path, { bigint: true });
  return `${dev} ${ino}`;
}

function removeStaleTemporaries(target: string): void {
  for (const name of fs.readdirSync(dirname(target))) {
    const [, stem, pid] = /^(.*)\.backtag-(\d+)\.tmp$/.exec(name) ?? [];
    if (stem === basename(target) && !isRunning(Number(pid))) fs.rmSync(join(dirname(target), name), { force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 is not sent: it only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
