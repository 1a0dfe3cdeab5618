// Puts the records of `tag` together on standard output, with what goes before, between and after them.
import { harmless, write } from "../io/output.js";
import { Spool } from "../io/spool.js";
import { EvenRecords } from "./even-records.js";
import { FORMATS, type Format, type Output } from "./formats.js";
import type { Batch } from "./tasks.js";

export class Writer {
  private hasRecords = false;
  private file?: string;
  /** What must wait until the whole text of a long record has been written. */
  private waiting?: Spool;
  private held?: EvenRecords;

  /** `hasSameKeys` promises that all records have the same keys, so that none has to wait for the others. */
  constructor(
    private readonly format: Format,
    { hasSameKeys = false }: { hasSameKeys?: boolean } = {},
  ) {
    if (format === "doccano" && !hasSameKeys) this.held = new EvenRecords();
  }

  async begin(): Promise<void> {
    await write(FORMATS[this.format].opening ?? "");
  }

  async add({ items, file, namesFile }: Pick<Batch, "items" | "file" | "namesFile">, outputs: Output[]): Promise<void> {
    if (this.held) {
      for (const [index, { now }] of outputs.entries()) this.held.add(now, { file, line: items[index].line });
      return;
    }
    const { heading, separator = "" } = FORMATS[this.format];
    let text = namesFile && heading && file !== this.file ? heading(file) : "";
    this.file = file;
    for (const [index, { now, later }] of outputs.entries()) {
      text += (this.hasRecords ? separator : "") + now;
      this.hasRecords = true;
      if (later === undefined) continue;
      this.waiting ??= new Spool();
      // A list has no comma before its first member.
      this.waiting.add(harmless(this.waiting.isEmpty ? later.replace(/^,/, "") : later, this.format));
      if (!items[index].piece?.isLast) continue;
      await write(harmless(text, this.format));
      for await (const chunk of this.waiting.drain()) await write(chunk);
      [text, this.waiting] = ["", undefined];
    }
    await write(harmless(text, this.format));
  }

  /** Writes the records that were held back. No more may be added. */
  async flush(): Promise<void> {
    for await (const line of this.held?.drain() ?? []) await write(harmless(line, this.format));
    this.held = undefined;
  }

  async end(): Promise<void> {
    await this.flush();
    await write(FORMATS[this.format].closing ?? "");
  }
}
