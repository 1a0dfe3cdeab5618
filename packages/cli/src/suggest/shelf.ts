// Thousands of sentences wait to be chosen, and their records' other keys may be large, so those wait on the disk.
import { randomUUID } from "node:crypto";
import { openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A value whose JSON is shorter than this stays in memory. */
const CHARACTERS_IN_MEMORY = 2000;

export class Shelf {
  private readonly path = join(tmpdir(), `backtag-${randomUUID()}`);
  private file?: number;
  private size = 0;
  private readonly stored = new WeakMap<object, () => unknown>();

  /** Gives back a small JSON object as it is. A large one is stored once, and the result is a function that reads it. */
  put<Value extends object>(value: Value): Value | (() => Value) {
    if (!this.stored.has(value)) {
      const json = JSON.stringify(value);
      if (json.length < CHARACTERS_IN_MEMORY) return value;
      this.stored.set(value, this.write(json));
    }
    return this.stored.get(value) as () => Value;
  }

  private write(json: string): () => unknown {
    if (this.file === undefined) {
      this.file = openSync(this.path, "wx+", 0o600);
      // An open file needs no name, and without one it goes with the process, however that ends.
      rmSync(this.path);
    }
    const [file, start, length] = [this.file, this.size, Buffer.byteLength(json)];
    try {
      writeFileSync(file, json);
    } catch (error) {
      throw Object.assign(error as Error, { path: this.path });
    }
    this.size += length;
    return () => {
      const bytes = Buffer.alloc(length);
      readSync(file, bytes, 0, length, start);
      return JSON.parse(bytes.toString());
    };
  }
}
