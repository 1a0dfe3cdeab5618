// Puts the records of `tag` together on standard output, with what goes before, between and after them.
import { escapeControls, write } from "../io/output.js";
import { Spool } from "../io/spool.js";
import { FORMATS, type Format, type Output } from "./formats.js";
import { PaddedRecords } from "./padded-records.js";
import type { Batch } from "./tasks.js";

export class Writer {
  private hasRecords = false;
  private file?: string;
  /** The entities of a long record, which are written after all of its text. */
  private waiting?: Spool;
  private padded?: PaddedRecords;

  /** `hasSameKeys` promises that all records have the same keys, so that none has to wait for the others. */
  constructor(
    private readonly format: Format,
    { hasSameKeys = false }: { hasSameKeys?: boolean } = {},
  ) {
    if (format === "doccano" && !hasSameKeys) this.padded = new PaddedRecords();
  }

  async begin(): Promise<void> {
    await write(FORMATS[this.format].opening ?? "");
  }

  async add({ items, file, showsFile }: Pick<Batch, "items" | "file" | "showsFile">, outputs: Output[]): Promise<void> {
    if (this.padded) {
      for (const [index, { now }] of outputs.entries()) this.padded.add(now, { file, line: items[index].line });
      return;
    }
    const { heading, separator = "" } = FORMATS[this.format];
    let text = showsFile && heading && file !== this.file ? heading(file) : "";
    this.file = file;
    for (const [index, { now, later }] of outputs.entries()) {
      text += (this.hasRecords ? separator : "") + now;
      this.hasRecords = true;
      if (later === undefined) continue;
      this.waiting ??= new Spool();
      // A list has no comma before its first member.
      this.waiting.add(escapeControls(this.waiting.isEmpty ? later.replace(/^,/, "") : later, this.format));
      if (!items[index].piece?.isLast) continue;
      await write(escapeControls(text, this.format));
      for await (const chunk of this.waiting.drain()) await write(chunk);
      [text, this.waiting] = ["", undefined];
    }
    await write(escapeControls(text, this.format));
  }

  /** Writes the records that were held back. No more may be added. */
  async flush(): Promise<void> {
    for await (const line of this.padded?.drain() ?? []) await write(escapeControls(line, this.format));
    this.padded = undefined;
  }

  async end(): Promise<void> {
    await this.flush();
    await write(FORMATS[this.format].closing ?? "");
  }
}
