// Which rows of a vector file are kept, whatever its format.

/** Word vectors: the row of `words[i]` is `values[i * size]` to `values[(i + 1) * size]`. */
export interface Vectors {
  words: string[];
  size: number;
  values: Float32Array;
}

/** Names are rare words, so it pays to keep vectors from far down the file. */
const DEFAULT_NUMBERS = 40_000_000;
/** Rows are gathered in blocks, since an array for each would take half as much memory again. */
const NUMBERS_IN_BLOCK = 250_000;

/** The rows of the training words, and the first so many others. Of two rows with one word, the first counts. */
export class Selection {
  /** A reader sets this before it offers a row. */
  size = 0;
  readonly wanted: ReadonlySet<string>;
  private readonly words = new Set<string>();
  private readonly blocks: Float32Array[] = [];
  private others = 0;

  constructor(
    tokens: ReadonlySet<string>,
    private readonly mostOthers?: number,
  ) {
    this.wanted = new Set([...tokens].flatMap((token) => [token, token.toLowerCase()]));
  }

  /** Whether only the training words are still taken. */
  get isFull(): boolean {
    return this.others >= (this.mostOthers ?? DEFAULT_NUMBERS / this.size);
  }

  takes(word: string): boolean {
    return (!this.isFull || this.wanted.has(word)) && !this.words.has(word);
  }

  add(word: string, vector: ArrayLike<number>): void {
    if (!this.wanted.has(word)) this.others++;
    const rowsInBlock = Math.ceil(NUMBERS_IN_BLOCK / this.size);
    const row = this.words.size % rowsInBlock;
    if (row === 0) this.blocks.push(new Float32Array(rowsInBlock * this.size));
    this.blocks[this.blocks.length - 1].set(vector, row * this.size);
    // A slice of a string keeps the whole chunk that it came from alive, and a copy does not.
    this.words.add(structuredClone(word));
  }

  toVectors(): Vectors {
    const values = new Float32Array(this.words.size * this.size);
    for (const [index, block] of this.blocks.entries()) {
      const start = index * block.length;
      values.set(block.subarray(0, values.length - start), start);
    }
    return { words: [...this.words], size: this.size, values };
  }
}
