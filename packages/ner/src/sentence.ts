/** A labelled stretch of tokens. Positions count tokens, and `end` is exclusive. */
export interface Span {
  type: string;
  start: number;
  end: number;
}

/** Tokens with their entities: what every reader makes, and what training and scoring take. */
export interface Sentence {
  tokens: string[];
  /** In order, and never overlapping. */
  spans: Span[];
  /** Positions of the tokens whose tag is not known. They train as partial labels. */
  unknown?: number[];
  /** Extra input columns, such as part of speech, as `columns[column][token]`. */
  columns?: string[][];
  /** The original text, when the file gave one. */
  text?: string;
  /** Where each token lies in `text`, as string indices `[start, end]`. */
  offsets?: [number, number][];
  /** The line of its file on which the sentence begins, from 1. */
  line?: number;
}

/** What a tagger reads of a sentence. */
export type Tokens = Pick<Sentence, "tokens" | "columns">;
