// Writes a sentence as each annotation tool imports pre-labels, in the tool's own way of counting.
import { InputError, quote } from "../errors.js";
import type { Sentence } from "../sentence.js";
import { sentenceOf } from "../text/input.js";
import { inText } from "../text/labelled.js";
import { type Range, toCodePoints } from "../text/offsets.js";
import { DEFAULT_SPLITTING } from "../text/tokenize.js";
import { type Fields, without } from "./json/fields.js";

/** The annotation tools for which pre-labels can be written. */
export type AnnotationTool = "doccano" | "prodigy" | "label-studio";

/** A sentence, and if a model tagged it, its confidence in each span. */
type Labelled = Sentence & { entities?: readonly { confidence: number }[] };

/** Positions are string indices. */
interface Placed {
  text: string;
  offsets: Range[];
  entities: { type: string; start: number; end: number; score?: number }[];
}

const WRITERS: Record<AnnotationTool, (placed: Placed, rest: Fields) => object> = {
  // Its page slices JavaScript strings, so it counts UTF-16 units.
  doccano: ({ text, entities }, rest) => ({
    ...rest,
    text,
    label: entities.map(({ start, end, type }) => [start, end, type]),
  }),
  prodigy: forProdigy,
  "label-studio": forLabelStudio,
};

/** One record for a tool to import. `rest` has other keys to keep, such as an id. Tokens without a text are joined. */
export function formatRecord(tool: AnnotationTool, sentence: Labelled, rest: Fields = {}): object {
  if (!Object.hasOwn(WRITERS, tool)) {
    throw new InputError(
      `cannot write ${quote(String(tool))}; choose conll, jsonl, inline, ${Object.keys(WRITERS).join(", ")}`,
    );
  }
  const placed = withOffsets(sentence);
  return WRITERS[tool](placed, without(rest, ["text"]));
}

/** The sentence's text, with its entities and then those that overlap them. */
export function withOffsets(sentence: Labelled): Placed {
  const { text, offsets } =
    sentence.text !== undefined && sentence.offsets ? (sentence as Required<Sentence>) : joined(sentence);
  const entities = [...sentence.spans, ...(sentence.overlapping ?? [])].map((span, index) => ({
    ...inText(span, offsets),
    score: sentence.entities?.[index]?.confidence,
  }));
  return { text, offsets, entities };
}

/** Spaces go between tokens, unless these are the characters of a script that has none. */
function joined(sentence: Sentence): Pick<Placed, "text" | "offsets"> {
  const { tokens } = sentence;
  const isUnspaced =
    tokens.every((token) => [...token].length === 1) && /[\u0E00-\u0E7F\u3040-\u9FFF]/.test(tokens.join(""));
  return sentenceOf(sentence, { ...DEFAULT_SPLITTING, unit: isUnspaced ? "characters" : "words" });
}

/** Prodigy counts code points. It shows the tokens and not the text, so what lies between them must be in them too. */
function forProdigy({ text, offsets, entities }: Placed, rest: Fields): object {
  const count = toCodePoints(text);
  const tokens: { text: string; start: number; end: number; id: number; ws: boolean }[] = [];
  const [beginning, ending] = [new Map<number, number>(), new Map<number, number>()];
  let done = 0;
  const add = (start: number, end: number, next: number): void => {
    const [id, ws] = [tokens.length, end < next && text[end] === " "];
    tokens.push({ text: text.slice(start, end), start: count(start), end: count(end), id, ws });
    beginning.set(start, id);
    ending.set(end, id);
    done = end + Number(ws);
  };
  for (const [index, [start, end]] of offsets.entries()) {
    if (done < start) add(done, start, start);
    add(start, end, offsets[index + 1]?.[0] ?? text.length);
  }
  if (done < text.length) add(done, text.length, text.length);
  const spans = entities.map(({ type, start, end, score }) => ({
    start: count(start),
    end: count(end),
    token_start: beginning.get(start),
    token_end: ending.get(end),
    label: type,
    ...(score !== undefined && { score }),
  }));
  return { ...rest, text, tokens, spans };
}

/** Label Studio counts code points, and CRLF as two. The names are those of its template for named entities. */
function forLabelStudio({ text, entities }: Placed, rest: Fields): object {
  const count = toCodePoints(text);
  const result = entities.map(({ type, start, end, score }, index) => ({
    id: `e${index + 1}`,
    from_name: "label",
    to_name: "text",
    type: "labels",
    value: { start: count(start), end: count(end), text: text.slice(start, end), labels: [type] },
    ...(score !== undefined && { score }),
  }));
  // Tasks can be sorted by this score, so that the most doubtful are corrected first.
  const scores = entities.flatMap(({ score }) => score ?? []);
  const least = scores.length > 0 && { score: scores.reduce((a, b) => Math.min(a, b)) };
  return { data: { text, ...rest }, predictions: [{ model_version: "backtag", ...least, result }] };
}
