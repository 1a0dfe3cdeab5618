import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Text that waits on the disk, so that any amount of it can. */
export class Spool {
  private size = 0;
  private readonly path = join(tmpdir(), `backtag-${randomUUID()}`);
  private readonly file = fs.openSync(this.path, "wx+", 0o600);

  constructor() {
    // An open file needs no name, and without one it goes with the process, however that ends.
    fs.rmSync(this.path);
  }

  get isEmpty(): boolean {
    return this.size === 0;
  }

  /** Appends a text, and returns a function that reads that text back. */
  add(text: string): () => string {
    const [start, length] = [this.size, Buffer.byteLength(text)];
    try {
      fs.writeFileSync(this.file, text);
    } catch (error) {
      throw Object.assign(error as Error, { path: this.path });
    }
    this.size += length;
    return () => {
      const bytes = Buffer.alloc(length);
      fs.readSync(this.file, bytes, 0, length, start);
      return bytes.toString();
    };
  }

  /** Gives it all back, once. */
  drain(): AsyncIterable<Uint8Array> {
    return fs.createReadStream("", { fd: this.file, start: 0 });
  }
}
