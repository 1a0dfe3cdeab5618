// `suggest` holds thousands of candidates, whose records' other keys may be large. Large values are kept on the disk.
import { Spool } from "../io/spool.js";

/** A value whose JSON is shorter than this stays in memory. */
const CHARACTERS_IN_MEMORY = 2000;

export class LargeValueStore {
  private spool?: Spool;
  private readonly stored = new WeakMap<object, () => unknown>();

  /** Gives back a small JSON object as it is. A large one is stored once, and the result is a function that reads it. */
  put<Value extends object>(value: Value): Value | (() => Value) {
    if (!this.stored.has(value)) {
      const json = JSON.stringify(value);
      if (json.length < CHARACTERS_IN_MEMORY) return value;
      this.spool ??= new Spool();
      const read = this.spool.add(json);
      this.stored.set(value, () => JSON.parse(read()));
    }
    return this.stored.get(value) as () => Value;
  }
}
