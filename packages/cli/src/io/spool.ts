import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Buffers text in a temporary file, so that memory does not limit its size. */
export class Spool {
  private size = 0;
  private readonly path = join(tmpdir(), `backtag-${randomUUID()}`);
  private readonly file = fs.openSync(this.path, "wx+", 0o600);

  constructor() {
    // The file stays usable while it is open, and the system frees it however the process ends.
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

  /** Streams all the text and closes the file, so it can be called only once. */
  drain(): AsyncIterable<Uint8Array> {
    return fs.createReadStream("", { fd: this.file, start: 0 });
  }
}
