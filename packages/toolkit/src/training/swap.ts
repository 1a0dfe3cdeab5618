// An entity is swapped for another of its type, so that the model learns names and contexts separately.
import type { Random } from "@backtag/autograd";
import type { Sentence } from "@backtag/corpus";

/** A part of a sentence, as its tokens followed by its extra columns. */
type Rows = string[][];

function rowsOf({ tokens, columns = [] }: Sentence, start: number, end?: number): Rows {
  return [tokens, ...columns].map((row) => row.slice(start, end));
}

/** Makes a function that swaps each entity of a sentence, with this chance, for an entity of `corpus`. */
export function entitySwapper(
  corpus: readonly Sentence[],
  chance: number,
): (sentence: Sentence, random: Random) => Sentence {
  const mentions = new Map<string, Rows[]>();
  // Beside a token of unknown tag, an entity's true extent is unknown too.
  const isFullyLabelled = ({ unknown = [] }: Sentence): boolean => unknown.length === 0;
  for (const sentence of chance > 0 ? corpus.filter(isFullyLabelled) : []) {
    for (const { type, start, end } of sentence.spans) {
      if (!mentions.has(type)) mentions.set(type, []);
      mentions.get(type)?.push(rowsOf(sentence, start, end));
    }
  }

  return (sentence, random) => {
    if (chance === 0 || !isFullyLabelled(sentence)) return sentence;
    const swapped = sentence.spans.map(({ type }) => {
      const others = mentions.get(type) as Rows[];
      return random.next() < chance ? others[random.int(others.length)] : null;
    });
    if (!swapped.some(Boolean)) return sentence;
    const rows = rowsOf(sentence, 0, 0);
    const append = (piece: Rows): number => {
      for (const [i, row] of piece.entries()) for (const entry of row) rows[i].push(entry);
      return rows[0].length;
    };
    let done = 0;
    const spans = sentence.spans.map(({ type, start, end }, i) => {
      const mention = swapped[i] ?? rowsOf(sentence, start, end);
      const span = { type, start: append(rowsOf(sentence, done, start)), end: append(mention) };
      done = end;
      return span;
    });
    append(rowsOf(sentence, done));
    return { tokens: rows[0], columns: rows.slice(1), spans };
  };
}
