/** A text has far fewer words than tokens, and the commonest few thousand words make up nearly all of it. */
const MAX_WORDS = 20_000;

/** Remembers what was computed for each word. When it is full, it forgets everything. */
export class Memo<Value> {
  private readonly known = new Map<string, Value>();

  get(word: string, compute: (word: string) => Value): Value {
    let value = this.known.get(word);
    if (value === undefined) {
      if (this.known.size === MAX_WORDS) this.known.clear();
      // A long slice of a string keeps the whole text that it came from alive, and a copy does not.
      const copy = word.length > 12 ? structuredClone(word) : word;
      value = compute(copy);
      this.known.set(copy, value);
    }
    return value;
  }
}
