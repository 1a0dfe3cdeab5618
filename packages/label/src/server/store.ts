// The answers and their file. Memory changes only after the disk has, so nothing unsaved is ever shown as saved.
import fs from "node:fs";
import { dirname } from "node:path";
import { InputError } from "@backtag/toolkit";
import { RefusalError } from "./checks.js";
import { type Answer, fromFields, LINE_START, toFields } from "./lines.js";
import { idOf } from "./pool.js";

/** The functions that the command provides to the store. */
export interface Disk {
  /** Replaces a file all at once, or throws and leaves it as it was. */
  replace(path: string, content: string): void;
  /** JSON that keeps every digit of a long number. */
  parse(line: string): unknown;
  stringify(value: object): string;
  warn(message: string): void;
}

export class Store {
  /** In the file's order. A line that is not changed is written back as it was. */
  private saved = new Map<string, { answer: Answer; line: string }>();
  /** The file's inode, size and time after the last write. A change shows that another program wrote to it. */
  private stamp: string;
  /** Whether the file may end in anything but a whole line, so that nothing can be appended. */
  private endsMidLine = false;
  private lastRevision = 1;

  constructor(
    readonly path: string,
    private readonly disk: Disk,
  ) {
    if (fs.statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
      throw new InputError("it is not an ordinary file; give --out the name of a file", { file: path });
    }
    fs.closeSync(fs.openSync(path, "a"));
    syncFolderOf(path);
    this.stamp = stampOf(path);
    const bytes = fs.readFileSync(path);
    const decoder = new TextDecoder("utf-8", { fatal: true });
    for (let start = 0, number = 1; start < bytes.length; number++) {
      const end = bytes.indexOf("\n", start) + 1 || bytes.length;
      const part = bytes.subarray(start, end);
      this.endsMidLine = bytes[end - 1] !== "\n".charCodeAt(0);
      try {
        this.load(decoder.decode(part).trim());
      } catch (error) {
        if (error instanceof RefusalError || !this.endsMidLine || !isTorn(part)) {
          const cause = error instanceof RefusalError ? error.message : "It is not JSON in UTF-8.";
          const advice = "Mend the line, or choose another --out";
          throw new InputError(`this is not a saved answer. ${cause} ${advice}`, { file: path, line: number });
        }
        fs.appendFileSync(`${path}.torn`, Buffer.concat([part, Buffer.from("\n")]));
        disk.warn(`${path}: line ${number} was cut short while it was being saved, and is moved to ${path}.torn`);
        this.change(new Map());
      }
      start = end;
    }
  }

  private load(line: string): void {
    if (!line) return;
    const answer = fromFields(this.disk.parse(line));
    let id = idOf(answer.text);
    if (this.saved.has(id)) id += `-${this.saved.size}`;
    this.saved.set(id, { answer: { ...answer, id }, line });
    this.lastRevision = Math.max(this.lastRevision, answer.revision);
  }

  get(id: string): Answer | undefined {
    return this.saved.get(id)?.answer;
  }

  /** All the answers, in the order in which they were first given. */
  all(): Answer[] {
    return Array.from(this.saved.values(), ({ answer }) => answer);
  }

  accepted(): Answer[] {
    return this.all().filter(({ verdict }) => verdict === "accept");
  }

  newRevision(): number {
    this.lastRevision = Math.max(this.lastRevision + 1, Date.now());
    return this.lastRevision;
  }

  put(answer: Answer): void {
    if (this.saved.has(answer.id) || this.endsMidLine) {
      this.change(new Map([[answer.id, answer]]));
      return;
    }
    const line = this.disk.stringify(toFields(answer));
    this.write(() => {
      const file = fs.openSync(this.path, "a");
      const { size } = fs.fstatSync(file);
      try {
        fs.writeFileSync(file, `${line}\n`);
        fs.fsyncSync(file);
      } catch (error) {
        // A full disk takes part of a line. If that cannot be cut off, the next answer replaces the whole file.
        this.endsMidLine = true;
        fs.truncateSync(this.path, size);
        this.endsMidLine = false;
        throw error;
      } finally {
        fs.closeSync(file);
      }
    });
    this.saved.set(answer.id, { answer, line });
  }

  /** Replaces these answers all at once, and removes those that are `undefined`. */
  change(answers: Map<string, Answer | undefined>): void {
    const next = new Map(this.saved);
    for (const [id, answer] of answers) {
      if (answer) next.set(id, { answer, line: this.disk.stringify(toFields(answer)) });
      else next.delete(id);
    }
    this.write(() => {
      this.disk.replace(this.path, Array.from(next.values(), ({ line }) => `${line}\n`).join(""));
      syncFolderOf(this.path);
    });
    this.saved = next;
    this.endsMidLine = false;
  }

  private write(action: () => void): void {
    if (stampOf(this.path) !== this.stamp) {
      const advice = "Stop backtag label and start it again, so that it reads the file afresh.";
      throw new RefusalError(
        "unsaved",
        `Nothing was saved, because another program has changed ${this.path}. ${advice}`,
      );
    }
    try {
      refuseIfUnsaved(action);
    } finally {
      this.stamp = stampOf(this.path);
    }
  }
}

/** Runs a write, and turns its failure into an `unsaved` refusal. */
export function refuseIfUnsaved(action: () => void): void {
  try {
    action();
  } catch (error) {
    const advice = "Make room on the disk or mend the cause, and try again.";
    throw new RefusalError("unsaved", `Nothing was saved (${(error as Error).message}). ${advice}`);
  }
}

/** Whether these bytes begin as the server's lines do. After a power cut, a file may also end in zeros. */
function isTorn(bytes: Buffer): boolean {
  const start = bytes.toString("latin1", 0, LINE_START.length).split("\0")[0];
  return LINE_START.startsWith(start);
}

function stampOf(path: string): string {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

/** A file's new name is safe from a power cut only once its folder is on the disk. Windows has no such call. */
function syncFolderOf(path: string): void {
  if (process.platform === "win32") return;
  const folder = fs.openSync(dirname(fs.realpathSync(path)), "r");
  try {
    fs.fsyncSync(folder);
  } finally {
    fs.closeSync(folder);
  }
}
