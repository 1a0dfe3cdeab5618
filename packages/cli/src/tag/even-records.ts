// doccano imports a file as a table. A missing or null cell becomes NaN, which fails the import or turns ids into floats.
import { decodeLines, InputError } from "@backtag/corpus";
import { Spool } from "../io/spool.js";
import { markLongNumbers, toJson } from "./numbers.js";

/** Every record gets every key, so the output grows with the product of their counts. */
const MOST_KEYS = 1000;

/** Lines of JSON that wait on the disk until all their keys are known. */
export class EvenRecords {
  private readonly keys = new Set<string>();
  private readonly spool = new Spool();

  add(json: string, place: { file: string; line?: number }): void {
    const fresh = Object.keys(JSON.parse(json)).filter((key) => !this.keys.has(key));
    if (this.keys.size + fresh.length > MOST_KEYS) {
      throw new InputError(
        `the records pass the limit of ${MOST_KEYS} keys for doccano; put them under one key`,
        place,
      );
    }
    for (const key of fresh) this.keys.add(key);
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
