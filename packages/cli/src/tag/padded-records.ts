// doccano imports a file as a table. A missing or null cell becomes NaN, which fails the import or turns ids into floats.
import { decodeLines, InputError } from "@backtag/corpus";
import { Spool } from "../io/spool.js";
import { markLongNumbers, toJson } from "./numbers.js";

/** Every record gets every key, so the output grows with the product of their counts. */
const MOST_KEYS = 1000;

/** Buffers lines of JSON on the disk until all their keys are known, and then gives every record every key. */
export class PaddedRecords {
  private readonly keys = new Set<string>();
  private readonly spool = new Spool();

  add(json: string, place: { file: string; line?: number }): void {
    const newKeys = Object.keys(JSON.parse(json)).filter((key) => !this.keys.has(key));
    if (this.keys.size + newKeys.length > MOST_KEYS) {
      throw new InputError(
        `the records pass the limit of ${MOST_KEYS} keys for doccano; put them under one key`,
        place,
      );
    }
    for (const key of newKeys) this.keys.add(key);
    this.spool.add(json);
  }

  /** Gives the lines back, once, with an empty string for each value that is missing or null. */
  async *drain(): AsyncGenerator<string> {
    for await (const lines of decodeLines(this.spool.drain(), {})) {
      for (const line of lines) {
        const values = new Map(Object.entries(JSON.parse(markLongNumbers(line))));
        yield `${toJson(Object.fromEntries([...this.keys].map((key) => [key, values.get(key) ?? ""])))}\n`;
      }
    }
  }
}
