/** A text has far fewer words than tokens, and the commonest few thousand make up nearly all of it. */
export const MOST_KEPT = 20_000;

/** Remembers what was worked out for each word. When it is full it starts again. */
export class Memo<Value> {
  private readonly known = new Map<string, Value>();

  get(word: string, workOut: (word: string) => Value): Value {
    let value = this.known.get(word);
    if (value === undefined) {
      if (this.known.size === MOST_KEPT) this.known.clear();
      // A long slice of a string keeps the whole text that it came from alive, and a copy does not.
      const copy = word.length > 12 ? structuredClone(word) : word;
      value = workOut(copy);
      this.known.set(copy, value);
    }
    return value;
  }
}
