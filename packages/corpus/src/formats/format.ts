import { InputError, quote } from "../errors.js";
import { spansToTags, type TagScheme, touches } from "../schemes.js";
import type { Sentence, Span } from "../sentence.js";
import { toCodePoints } from "../text/offsets.js";
import { hasQuotedCells } from "./columns/rows.js";
import { asInline } from "./inline/write.js";
import { type AnnotationTool, formatRecord, withOffsets } from "./prelabels.js";

/** How to write a corpus. */
export interface FormatOptions {
  /**
   * `conll` has a token and its tag on each line, separated by a tab. `jsonl` has a sentence on each line.
   * `inline` has a text on each line, with `[text](type)` for an entity. The others are what those annotation tools import as pre-labels.
   */
  to: "conll" | "jsonl" | "inline" | AnnotationTool;
  /** The default is `"bio"`. */
  scheme?: TagScheme;
  /** The tag of a token whose tag is not known. The default is `"?"`. */
  unknownTag?: string;
  /** Leave out what the format cannot hold. The default is to refuse. */
  lossy?: boolean;
}

/** Writes sentences as text that `parseCorpus` reads back. */
export function formatCorpus(sentences: readonly Sentence[], options: FormatOptions): string {
  const { to, scheme = "bio", unknownTag = "?" } = options;
  for (const sentence of options.lossy ? [] : sentences) {
    const loss = lossIn(sentence, options);
    if (loss) throw new InputError(`${loss}, or accept the loss with --lossy`, { line: sentence.line });
  }
  if (to === "inline") return sentences.map(asInline).join("");
  if (to !== "conll" && to !== "jsonl") {
    const records = sentences.map((sentence) => JSON.stringify(formatRecord(to, sentence)));
    return to === "label-studio" ? `[\n${records.join(",\n")}\n]\n` : records.map((record) => `${record}\n`).join("");
  }
  const lines = sentences.map((sentence) => {
    const tags = spansToTags(sentence.spans, sentence.tokens.length, scheme);
    for (const position of sentence.unknown ?? []) tags[position] = unknownTag;
    return to === "conll" ? asColumns(sentence, tags) : asRecord(sentence, tags);
  });
  const text = lines.join("");
  // A token such as """" would be taken for a spreadsheet's quoting, unless the file really is quoted.
  if (to === "conll" && hasQuotedCells(text)) {
    return text.replace(/[^\t\n]+/g, (cell) => `"${cell.replaceAll('"', '""')}"`);
  }
  return text;
}

/** What writing this sentence would lose, and how to keep it. */
function lossIn({ spans, overlapping, unknown, columns }: Sentence, { to, scheme }: FormatOptions): string | undefined {
  const isFlat = to === "conll" || to === "inline";
  if (isFlat && overlapping?.length) return `${to} cannot hold entities that overlap; convert to jsonl`;
  if (to !== "conll" && to !== "jsonl") {
    if (unknown?.length) return `${to} cannot say that a tag is unknown; convert to conll or jsonl`;
    return columns?.length ? `${to} cannot hold feature columns; convert to conll or jsonl` : undefined;
  }
  const joins = scheme === "io" && spans.some((span, index) => touches(spans[index - 1], span));
  return joins ? "IO would join two neighbours of the same type; choose another --scheme" : undefined;
}

function asColumns({ tokens, columns = [], line }: Sentence, tags: string[]): string {
  const rows = tokens.map((token, position) => {
    if (token.trim() === "" && /[\t\n\r]/.test(token) && tags[position] === "O") return "";
    const cells = [token, ...columns.map((column) => column[position]), tags[position]];
    const unfit = cells.find((cell) => /[\t\n\r]/.test(cell));
    if (unfit) throw new InputError(`a column cannot hold ${quote(unfit)}; convert to jsonl`, { line });
    return `${cells.join("\t")}\n`;
  });
  return `${rows.join("")}\n`;
}

function asRecord(sentence: Sentence, tags: string[]): string {
  const { tokens, spans, overlapping = [], columns = [], offsets } = sentence;
  const record: Record<string, unknown> = { tokens, tags };
  for (const [index, column] of columns.entries()) record[`feature${index + 1}`] = column;
  if ((sentence.text !== undefined && offsets) || overlapping.length > 0) {
    const { text, entities } = withOffsets(sentence);
    const codePoint = toCodePoints(text);
    record.text = text;
    record.entities = entities.map(({ type, start, end }, index) => {
      const span: Span | undefined = overlapping[index - spans.length];
      return { type, start: codePoint(start), end: codePoint(end), overlapping: span && [span.start, span.end] };
    });
  }
  return `${JSON.stringify(record)}\n`;
}
