/** A labelled stretch of tokens. Positions count tokens, and `end` is exclusive. */
export interface Span {
  type: string;
  start: number;
  end: number;
  /** Is set if it begins or ends inside a token, because it was found among other tokens. It then equals no other span. */
  cutsToken?: true;
}

/** Tokens with their entities: what every reader makes, and what training and scoring take. */
export interface Sentence {
  tokens: string[];
  /** In order, and never overlapping. */
  spans: Span[];
  /** Labelled entities that overlap one of `spans`. A tagger cannot learn them, and scoring counts them all the same. */
  overlapping?: Span[];
  /** Positions of the tokens whose tag is not known. They train as partial labels. */
  unknown?: number[];
  /** Extra input columns, such as part of speech, as `columns[column][token]`. */
  columns?: string[][];
  /** Numbers for each token that were worked out elsewhere, for an encoder of your own. */
  tokenVectors?: ArrayLike<number>[];
  /** The original text, when the file gave one. */
  text?: string;
  /** Where each token lies in `text`, as string indices `[start, end]`. */
  offsets?: [number, number][];
  /** Whether the reader cut `text` into tokens, with a cut at each entity's edge. A model then cuts the text its own way. */
  isRaw?: boolean;
  /** The line of its file on which the sentence begins, from 1. */
  line?: number;
}

/** What a tagger reads of a sentence. */
export type Tokens = Pick<Sentence, "tokens" | "columns" | "tokenVectors">;

export function inLowerCase(sentence: Sentence): Sentence {
  return { ...sentence, tokens: sentence.tokens.map((token) => token.toLowerCase()) };
}

export function countTokens(sentences: readonly Tokens[]): number {
  return sentences.reduce((total, { tokens }) => total + tokens.length, 0);
}

export function countEntities(sentences: readonly Pick<Sentence, "spans">[]): number {
  return sentences.reduce((total, { spans }) => total + spans.length, 0);
}

/** The number of entities of each type, the commonest first. */
export function countTypes(sentences: readonly Pick<Sentence, "spans">[]): Map<string, number> {
  return countEach(sentences.flatMap(({ spans }) => spans.map(({ type }) => type)));
}

/** How often each item occurs, the commonest first. The earlier wins a tie. */
export function countEach<Item>(items: Iterable<Item>): Map<Item, number> {
  const counts = new Map<Item, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

/** The same for equal spans, so that they can be looked up in a set. */
export function spanKey({ start, end, type, cutsToken }: Span): string {
  return `${cutsToken ? "within " : ""}${start} ${end} ${type}`;
}

/** The entities of a sentence with those that overlap them, by where they begin. */
export function allSpans<Some extends Span>({ spans, overlapping }: { spans: Some[]; overlapping?: Some[] }): Some[] {
  return overlapping?.length ? [...spans, ...overlapping].sort((a, b) => a.start - b.start) : spans;
}

/** The same span, this many tokens later. */
export function shifted<Some extends Omit<Span, "type">>(span: Some, by: number): Some {
  return { ...span, start: span.start + by, end: span.end + by };
}

export function areStrings(list: unknown): list is string[] {
  return Array.isArray(list) && list.every((item) => typeof item === "string");
}
