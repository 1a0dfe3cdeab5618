// Names the reader's mistake. A usual mistake is an edit of the solution: [hint, right text, wrong text, …].
// Code that gives the same answers as the edited solution has made that mistake, however it is written.
import { readFileSync } from "node:fs";

export const SOLUTIONS = new URL("../solutions/", import.meta.url);

/** The source with the mistake made in it, or undefined if another edit has taken its place. */
export function withMistake(source, [, ...edits]) {
  for (let i = 0; i < edits.length; i += 2) {
    if (!source?.includes(edits[i])) return undefined;
    source = source.replace(edits[i], edits[i + 1]);
  }
  return source;
}

/** The hints of the one mistake, or else the two, whose code `behavesAlike`. */
export async function recognise(file, mistakes, behavesAlike) {
  const solution = readFileSync(new URL(file, SOLUTIONS), "utf8").replaceAll('from "./', `from "${SOLUTIONS}`);
  const values = await import(new URL("01-values.js", SOLUTIONS));
  const pairs = mistakes.flatMap((first, i) => mistakes.slice(i + 1).map((second) => [first, second]));
  for (const made of [...mistakes.map((mistake) => [mistake]), ...pairs]) {
    const source = made.reduce(withMistake, solution);
    if (source === undefined) continue;
    const variant = await import(`data:text/javascript,${encodeURIComponent(source)}`);
    if (behavesAlike({ ...values, ...variant })) return made.map(([hint]) => hint);
  }
  return [];
}

// Hints that several steps use.
export const TRANSPOSED = "The table is transposed. It is transitions[from][to]: the earlier tag chooses the row.";
export const NO_START = "The start score is forgotten. It counts once, for the first word's tag.";
export const NO_END = "The end score is forgotten. It counts once, for the last word's tag.";
export const ROWS = "Rows are merged instead of columns. The ways into a tag are its column: scores[…][to].";
export const CUT =
  "The sum is done in plain numbers, so its Value has no inputs and no gradient gets back. Use your ops on the Values.";
