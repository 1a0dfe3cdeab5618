// Ranges of a record's text, for both the page and the server.

/** String indices into a record's text. The end is exclusive. */
export interface TextRange {
  start: number;
  end: number;
}

export function overlap(a: TextRange, b: TextRange): boolean {
  return a.start < b.end && b.start < a.end;
}

export const byStart = (a: TextRange, b: TextRange): number => a.start - b.start;
