// Putting sentences into batches, and moving a batch's rows between the padded layout and the end-to-end layout.
import { moveRows, type Random, reshape, type Tensor } from "@backtag/autograd";
import type { Tokens } from "@backtag/corpus";

/** A batch of long sentences is cut short at this many tokens, to bound its memory. */
export const TOKENS_IN_BATCH = 10_000;

/** One epoch's batches, in random order. Sentences of similar length go together, so the CRF meets little padding. */
export function makeBatches<Item extends Tokens>(sentences: readonly Item[], size: number, random: Random): Item[][] {
  const lengthOf = ({ tokens }: Tokens): number => tokens.length;
  const shortestFirst = random.shuffle([...sentences]).sort((a, b) => lengthOf(a) - lengthOf(b));
  return random.shuffle(groupByLength(shortestFirst, lengthOf, size, TOKENS_IN_BATCH));
}

/**
 * Cuts items, which come shortest first, into groups of at most `maxItems`. A group also ends before padding would
 * take it past `maxTokens`, so that one very long sentence does not cost as much as a whole batch of them.
 * A group that needs no padding may have `maxUnpadded` items.
 */
export function groupByLength<Item>(
  items: Item[],
  lengthOf: (item: Item) => number,
  maxItems: number,
  maxTokens: number,
  maxUnpadded: number = maxItems,
): Item[][] {
  const groups: Item[][] = [];
  for (const item of items) {
    const last = groups.at(-1);
    const limit = last && lengthOf(last[0]) === lengthOf(item) ? maxUnpadded : maxItems;
    if (last && last.length < limit && (last.length + 1) * lengthOf(item) <= maxTokens) last.push(item);
    else groups.push([item]);
  }
  return groups;
}

/** Where the tokens of sentence number `index` lie, when sentences are laid end to end. */
export interface TokenRange {
  index: number;
  start: number;
  length: number;
}

/** The ranges of sentences with these lengths. */
export function rangesOf(lengths: readonly number[]): TokenRange[] {
  let end = 0;
  return lengths.map((length, index) => {
    end += length;
    return { index, start: end - length, length };
  });
}

/** The row of each token in a range. */
export function rowsIn({ start, length }: TokenRange): number[] {
  return new Array<number>(length).fill(0).map((_, t) => start + t);
}

/** For each token, its row among sentences laid end to end, and its row in a batch that is padded to `time`. */
function paddingMoves(sentences: readonly TokenRange[], time: number): { from: Int32Array; to: Int32Array } {
  const count = sentences.reduce((total, { length }) => total + length, 0);
  const moves = { from: new Int32Array(count), to: new Int32Array(count) };
  let next = 0;
  sentences.forEach(({ start, length }, i) => {
    for (let t = 0; t < length; t++, next++) {
      moves.from[next] = start + t;
      moves.to[next] = i * time + t;
    }
  });
  return moves;
}

/** From `[tokens, tags]` to `[sentences, time, tags]`, padded with zeros. */
export function pad(tokens: Tensor, sentences: readonly TokenRange[]): Tensor {
  const time = sentences.reduce((longest, { length }) => Math.max(longest, length), 0);
  const rows = moveRows(tokens, paddingMoves(sentences, time), sentences.length * time);
  return reshape(rows, [sentences.length, time, tokens.shape[1]]);
}

/** From `[sentences, time, tags]` to `[tokens, tags]`, without the padding. */
export function unpad(padded: Tensor, lengths: readonly number[]): Tensor {
  const [batch, time, tags] = padded.shape;
  const { to } = paddingMoves(rangesOf(lengths), time);
  return moveRows(reshape(padded, [batch * time, tags]), { from: to }, to.length);
}
