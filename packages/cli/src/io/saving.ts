// Writing files safely. A failure, a kill or a second run never leaves a half-written file, and never loses a file.
import fs from "node:fs";
import { uptime } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "@backtag/corpus";
import stubbornFs from "stubborn-fs";
import { nameOf } from "./files.js";
import { describeFailure } from "./output.js";

/** A lock or a temporary file is named by its output's name, then `before`, the process id and `after`. */
type Suffix = [before: string, after: string];
const TEMPORARY: Suffix = [".backtag-", ".tmp"];
const LOCK: Suffix = [".locked-by-", ""];

/** How each kind of file that backtag writes begins. */
const SIGNATURES = {
  model: /^.{8}\{"__metadata__":.*"format":"backtag-model"/s,
  checkpoint: /^.{8}\{"__metadata__":.*"format":"backtag-checkpoint"/s,
  page: /^<!doctype html>.*(<title>Backpropagation through a CRF \S+ backtag<|default-src 'none'; style-src 'unsafe-inline'">\n<title>)/s,
};

export type OutputFile = [path: string, kind: keyof typeof SIGNATURES];

/** A virus scanner or an indexer may hold a new file for a moment, so a refused rename is tried again. */
export function rename(from: string, to: string): void {
  stubbornFs.retry.renameSync({ timeout: 3000 })(from, to);
}

/**
 * Replaces the file all at once: the bytes go to a temporary beside it, and are on the disk before it is renamed.
 * `atomically` and `write-file-atomic` overlook a short write, so on a full disk they put half a file in place.
 */
export function writeAtomically(path: string, ...parts: (Uint8Array | string)[]): void {
  withTemporary(path, (target, temporary) => {
    const mode = fs.statSync(target, { throwIfNoEntry: false })?.mode;
    const file = fs.openSync(temporary, "w", mode);
    try {
      for (const part of parts) fs.writeFileSync(file, part);
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    rename(temporary, target);
  });
}

/**
 * Refuses outputs that could not be written, that are an input or each other, or that would replace anything but an
 * earlier output of the same kind. It also clears up after killed runs.
 */
export function prepareOutputs(outputs: OutputFile[], inputs: string[]): void {
  const taken = new Map(inputs.map((path) => [identityOf(path), `an input of this run (${nameOf(path)})`]));
  for (const [path, kind] of outputs) {
    if (path === "" || path === "-") throw new InputError(`an output needs the name of a file, not "${path}"`);
    withTemporary(path, (target, temporary) => {
      const existing = fs.statSync(target, { throwIfNoEntry: false });
      if (existing?.isDirectory() || /[/\\]$/.test(path)) throw new Error("it is a folder, not a file");
      if (existing && !existing.isFile()) throw new Error("it is not an ordinary file");
      const identity = identityOf(target);
      if (taken.has(identity)) throw new Error(`it is also ${taken.get(identity)}`);
      taken.set(identity, "another output of this run");
      if (existing?.size && !SIGNATURES[kind].test(readFirstBytes(target).toString("latin1"))) {
        throw new Error(`it exists, and is not a ${kind} that backtag wrote; choose another name, or remove it first`);
      }
      if (existing) fs.accessSync(target, fs.constants.W_OK);
      fs.writeFileSync(temporary, "");
      removeStale(target, TEMPORARY);
    });
  }
}

/** The first bytes of a file, padded with zeros. */
export function readFirstBytes(path: string): Buffer {
  const start = Buffer.alloc(4096);
  const file = fs.openSync(path, "r");
  fs.readSync(file, start);
  fs.closeSync(file);
  return start;
}

/**
 * Keeps other runs from this output until the process ends. A lock is judged by whether its process lives, and not by
 * its age as in `proper-lockfile`, so a busy or suspended run keeps it and a killed one can be resumed at once.
 */
export function lockOutput(path: string, doing: string = "training"): void {
  withTemporary(path, (target) => {
    const lock = target + LOCK.join(String(process.pid));
    // The lock is created before looking for others, so two runs that start together cannot both miss each other.
    fs.writeFileSync(lock, "");
    process.on("exit", () => fs.rmSync(lock, { force: true }));
    const other = removeStale(target, LOCK).find((file) => file !== lock);
    if (other) throw new Error(`another run is ${doing} it (if none is, delete ${other})`);
  });
}

/** Calls `use` with the real path and a temporary path, and then removes the temporary. Any error names `path`. */
function withTemporary(path: string, use: (target: string, temporary: string) => void): void {
  try {
    // A link stays a link, and what it points to is replaced.
    const target = fs.existsSync(path) ? fs.realpathSync(path) : join(fs.realpathSync(dirname(path)), basename(path));
    const temporary = target + TEMPORARY.join(String(process.pid));
    try {
      use(target, temporary);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  } catch (error) {
    const cause = describeFailure(Object.assign(error as Error, { path: undefined }));
    throw new InputError(`cannot be written: ${cause}`, { file: path });
  }
}

/** Returns a key that is the same for every path, link and open descriptor of one file. */
export function identityOf(name: string | number): string {
  const file = name === "-" ? 0 : name;
  if (typeof file === "string" && !fs.existsSync(file)) return resolve(file);
  const options = { bigint: true } as const;
  const { dev, ino } = typeof file === "string" ? fs.statSync(file, options) : fs.fstatSync(file, options);
  return `${dev} ${ino}`;
}

/** Whether this is the name of a lock or a temporary. */
export function isLockOrTemporary(name: string): boolean {
  const pid = /(\d+)\D*$/.exec(name)?.[1];
  return pid !== undefined && [TEMPORARY, LOCK].some((suffix) => name.endsWith(suffix.join(pid)));
}

/** Removes the files with this suffix that dead processes left beside `target`, and lists those of live ones. */
function removeStale(target: string, suffix: Suffix): string[] {
  return fs.readdirSync(dirname(target)).flatMap((name) => {
    const file = join(dirname(target), name);
    const pid = /(\d+)\D*$/.exec(name)?.[1];
    if (pid === undefined || file !== target + suffix.join(pid)) return [];
    // Since the computer last started, the id may have gone to another process.
    const age = Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age < 1000 * uptime() && isRunning(Number(pid))) return file;
    fs.rmSync(file, { force: true });
    return [];
  });
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 is not sent: it only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
