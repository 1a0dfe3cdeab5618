// What the readers of `tag` hand to the threads that do the tagging.
import type { TagInput } from "@backtag/corpus";

/** The size of a batch. A thread's memory grows with it. */
export const BATCH_CHARACTERS = 64_000;

/** Something to tag. */
export interface Item {
  input: TagInput;
  /** The line of its file on which the item begins. */
  line?: number;
  /** The record's other keys, which are copied to the output. */
  rest?: Record<string, unknown>;
  /** Set if the item is a piece of a long text. `before` counts the code points that precede the piece. */
  piece?: { before: number; isLast: boolean };
}

/** The items that have arrived so far. A reader that fails has first yielded all that came before the fault. */
export type Items = AsyncGenerator<Item[]>;

/** The length of an item in characters. */
export function sizeOf({ input }: Item): number {
  if (typeof input === "string") return input.length;
  return ("tokens" in input ? input.tokens : input).reduce((total, token) => total + token.length + 1, 0);
}

export function isBlank({ input }: Item): boolean {
  return typeof input === "string" ? !/\S/.test(input) : sizeOf({ input }) === 0;
}

/** Makes an item of each source, and yields them in batches that are small enough to share among threads. */
export async function* itemsOf<Source>(sources: Iterable<Source>, toItem: (source: Source) => Item): Items {
  let [items, size] = [[] as Item[], 0];
  try {
    for (const source of sources) {
      const item = toItem(source);
      items.push(item);
      size += sizeOf(item);
      if (size < BATCH_CHARACTERS) continue;
      yield items;
      [items, size] = [[], 0];
    }
  } catch (error) {
    yield items;
    throw error;
  }
  yield items;
}
