// The ways of counting offsets, and the check that a file's entities fit the way that it is read in.
import { InputError, quote } from "../errors.js";
import type { Span } from "../sentence.js";
import type { Range } from "../text/offsets.js";

/** An entity with its offsets as the file counts them. An empty type marks a region whose type is not known. */
export interface Mark extends Span {
  /** The text that the file says the offsets cover. */
  quoted?: string;
  /** The name that Label Studio gives its text or its set of labels. */
  group?: string;
  /** Set if it has a line of its own. */
  line?: number;
}

export interface MarkedText {
  text: string;
  marks: Mark[];
}

/** The words of `--offsets`: a unit, and perhaps a word for line ends and a word for the entity's end. */
export type Counting = readonly string[];

const UNITS = ["code-points", "utf-16", "utf-8", "graphemes", "tokens"];
const LINE_ENDS = ["crlf-as-1", "lf-as-2"];
const ENDS = ["end-included", "from-1"];
export const CODE_POINTS: Counting = ["code-points"];
export const UTF_16: Counting = ["utf-16"];

export function parseCounting(offsets: string): Counting {
  const words = String(offsets).toLowerCase().split(/ *, */);
  const kinds = [UNITS, LINE_ENDS, ENDS];
  if (kinds.filter((kind) => words.some((word) => kind.includes(word))).length === words.length) return words;
  const choices = kinds.map((kind) => kind.join(" or ")).join("; ");
  throw new InputError(`--offsets takes at most one word of each kind (${choices}), not ${quote(String(offsets))}`);
}

/** The string indices of each mark. A mark has none if it leaves the text, cuts a character or misquotes it. */
export function place({ text, marks }: MarkedText, counting: Counting): (Range | undefined)[] {
  const indices = marks.length > 0 ? stringIndices(text, counting) : [];
  const plain = (part: string): string => part.replace(/(?:\\[nr]|\s)+/g, " ").trim(); // Label Studio writes \n.
  return marks.map(({ start, end, quoted }) => {
    const from = indices[start - Number(counting.includes("from-1"))];
    const to = indices[end + Number(counting.includes("end-included"))];
    const fits = from >= 0 && to >= from && (quoted === undefined || plain(text.slice(from, to)) === plain(quoted));
    return fits ? [from, to] : undefined;
  });
}

/** The string index at each offset, or -1 inside a character. */
function stringIndices(text: string, counting: Counting): number[] {
  const lineEnd = LINE_ENDS.findIndex((word) => counting.includes(word)) + 1;
  const [inBytes, inUnits] = [counting.includes("utf-8"), counting.includes("utf-16")];
  const indices = [0];
  let index = 0;
  for (const character of counting.includes("graphemes") ? graphemes(text) : text) {
    index += character.length;
    let width = inUnits ? character.length : 1;
    if (inBytes && character > "\x7F") width = character < "\u0800" ? 2 : 2 + character.length;
    if (lineEnd && character === "\r" && text[index] === "\n") continue;
    if (lineEnd && character.endsWith("\n")) width = lineEnd;
    for (; width > 1; width--) indices.push(-1);
    indices.push(index);
  }
  return indices;
}

let segmenter: Intl.Segmenter | undefined;

/** Goes through the text in pieces, since each step of `Intl.Segmenter` takes time in proportion to its whole input. */
function* graphemes(text: string): Generator<string> {
  segmenter ??= new Intl.Segmenter();
  for (let start = 0; start < text.length; ) {
    const clusters = Array.from(segmenter.segment(text.slice(start, start + 256)), ({ segment }) => segment);
    // The piece's end may cut a character, which then looks like two.
    const whole = start + 256 < text.length && clusters.length > 2 ? clusters.slice(0, -2) : clusters;
    yield* whole;
    start += whole.join("").length;
  }
}

/** The plainest first. */
function allWays(): Counting[] {
  const withAny = (ways: Counting[], words: string[]): Counting[] =>
    ways.concat(words.flatMap((word) => ways.map((way) => [...way, word])));
  return [...withAny(withAny([CODE_POINTS, UTF_16, ["utf-8"]], LINE_ENDS), ENDS), ["graphemes"]];
}

/** The usual way if every mark fits it. Failing that, another way, if all that fit give the same entities. */
export function onlyFit(texts: readonly MarkedText[], usual: Counting): Counting | undefined {
  const fits = (way: Counting): boolean => texts.every((one) => !place(one, way).includes(undefined));
  if (fits(usual)) return usual;
  // Some rare way or other fits any slip, so only the entities' own text is evidence for one.
  const isQuoted = texts.every(({ marks }) => marks.every(({ quoted }) => quoted !== undefined));
  const ways = (isQuoted ? allWays() : [CODE_POINTS, UTF_16]).filter(fits);
  const results = ways.map((way) => texts.map((one) => place(one, way).map((range) => trimmed(range, one.text))));
  const isSound = isQuoted || ways.every((way) => texts.every((one) => !doubts(one, place(one, way)).includes(true)));
  return isSound && new Set(results.map(String)).size === 1 ? ways[0] : undefined;
}

/** The range without the white space at its edges. */
export function trimmed([start, end]: Range = [0, 0], text: string): Range {
  const marked = text.slice(start, end);
  return [end - marked.trimStart().length, start + marked.trimEnd().length];
}

/** Two characters that belong together. In Korean and in scripts without spaces, an entity may end at any letter. */
const JOINED = /^(?:.\p{M}|(?:(?![\u0E00-\u109F\u1780-\u17FF\u3005-\uFAFF])[\p{L}\p{N}\p{M}]){2})$/u;

/** For each mark, whether it does not fit, or has no quoted text and an edge inside a word or white space. */
function doubts(one: MarkedText, ranges: (Range | undefined)[]): boolean[] {
  return ranges.map((range, index) => {
    if (range === undefined || one.marks[index].quoted !== undefined) return range === undefined;
    const cutsWord = range.some((edge) => JOINED.test(one.text.slice(Math.max(edge - 1, 0), edge + 1)));
    return cutsWord || /^\s|\s$|^$/.test(one.text.slice(...range));
  });
}

/**
 * Another way of counting that puts many more entities on the edges of words. That proves nothing, since entities may
 * end inside words, so it is a reason to ask and never to move them. A known tool never counts bytes or includes an end.
 */
export function rivalOf(texts: readonly MarkedText[], usual: Counting, isToolKnown: boolean): Counting | undefined {
  const doubtful = texts.filter((one) => doubts(one, place(one, usual)).includes(true));
  const isBetter = (rival: Counting, among: readonly MarkedText[]): boolean => {
    let [moved, mended, spoiled] = [0, 0, 0];
    for (const one of among) {
      const [here, there] = [usual, rival].map((way) => place(one, way));
      const [before, after] = [doubts(one, here), doubts(one, there)];
      for (const index of here.keys()) {
        moved += Number(String(here[index]) !== String(there[index]));
        mended += Number(before[index] && !after[index]);
        spoiled += Number(after[index] && !before[index]);
      }
    }
    return mended > 2 * spoiled && mended >= moved / 4;
  };
  const hasLines = doubtful.some(({ text }) => text.includes("\n"));
  const ruledOut = [...(isToolKnown ? ["utf-8", ...ENDS] : []), ...(hasLines ? [] : LINE_ENDS)];
  const isPossible = (way: Counting): boolean => !way.some((word) => ruledOut.includes(word));
  return allWays().find((rival) => isPossible(rival) && isBetter(rival, doubtful) && isBetter(rival, texts));
}
