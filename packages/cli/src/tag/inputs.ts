// The kinds of input that `tag` takes, and which reader each goes to.
import { InputError, LIMITS, type Sentence } from "@backtag/corpus";
import type { Tagger } from "@backtag/toolkit";
import type { CorpusFlags } from "../flags.js";
import { bratPartnerOf, nameOf, readLines } from "../io/files.js";
import { checkColumns } from "../io/models.js";
import { note } from "../io/output.js";
import { type Item, type Items, isBlank, itemsOf } from "./items.js";
import { readRecords } from "./records.js";
import { readTexts, type TextOptions } from "./texts.js";

type InputKind = "text" | "document" | "tokens" | "conll" | "jsonl" | "corpus";
export type InputFlags = CorpusFlags & { input?: InputKind };

const CORPUS_ENDING = /\.(conll\w*|(nd)?jsonl?|[ct]sv|iob[12]?|bio(es)?|bilou|bmes|ann|pubtator|inline|ya?ml)(\.gz)?$/i;
const COLUMN_ADVICE = "give them with --input conll or jsonl, and name them with --feature-columns";

/** A file to read, and how to read it. */
export interface InputFile {
  path: string;
  kind: InputKind;
}

/** What the readers need to know about the model that will tag the items. */
type ModelNeeds = Pick<Tagger["description"], "splitting" | "columns" | "featureColumns">;

type ReadOptions = Pick<TextOptions, "tooLongAdvice" | "findNames"> & { description: ModelNeeds };

/** The kind of input that `--input` gives, or else the one that the file's ending suggests. */
function kindOf(path: string, { input }: InputFlags): InputKind {
  return input ?? (/\.(jsonl|ndjson)(\.gz)?$/i.test(path) ? "jsonl" : CORPUS_ENDING.test(path) ? "corpus" : "text");
}

/** Whether the input is bare text, and not in a layout of a corpus. */
export function isRaw(flags: InputFlags, path = ""): boolean {
  return ["text", "document", "tokens"].includes(kindOf(path, flags));
}

/** Decides how to read a listed file. Of a brat pair, only the text is read, as a document. */
export function inputFileOf(path: string, flags: InputFlags): InputFile {
  const text = !isRaw(flags, path) && path.endsWith(".ann") && bratPartnerOf(path);
  return text ? { path: text, kind: "document" } : { path, kind: kindOf(path, flags) };
}

/** Streams the items of one file, and refuses those that lack the model's extra columns. */
export async function* readItems(source: InputFile, flags: InputFlags, options: ReadOptions): Items {
  const file = nameOf(source.path);
  const checked = (item: Item): Item => {
    const { columns = [] } = item.input as Partial<Sentence>;
    if (!isBlank(item)) checkColumns(options, columns.length, COLUMN_ADVICE, file, item.line);
    return item;
  };
  let mayBeCorpus = flags.input === undefined && source.kind === "text";
  for await (const items of readByKind(source, flags, options)) {
    if (mayBeCorpus) refuseCorpus(items, file);
    mayBeCorpus &&= items.length === 0;
    yield* itemsOf(items, checked);
  }
}

async function* readByKind({ path, kind }: InputFile, flags: InputFlags, options: ReadOptions): Items {
  const { description, ...cutting } = options;
  const { splitting, featureColumns, columns: columnCount } = description;
  const { encoding } = flags;
  const file = nameOf(path);
  if (path === "-" && process.stdin.isTTY) {
    note(kind === "document" ? "Type the text. Ctrl-D ends it." : "Type a sentence on each line. Ctrl-C ends.");
  }

  if (!isRaw({ input: kind })) {
    return yield* readRecords(readLines(path, encoding), { featureColumns, ...flags, input: kind, file, columnCount });
  }
  const asText = { encoding, splitting, isDocument: kind === "document" };
  if (kind !== "tokens") return yield* readTexts(path, { ...asText, ...cutting });
  for await (const lines of readTexts(path, { ...asText, tooLongAdvice: "for one sentence; divide it" })) {
    yield* itemsOf(lines, (line) => withTokens(line, file));
  }
}

/** Refuses a file that would be read as prose by default, if its first lines look like a corpus. */
function refuseCorpus(items: Item[], file: string): void {
  const lines = items.map(({ input }) => (input as string).trim()).filter((line) => line !== "");
  const tagged = lines.filter((line) => /^\S+(?:[ \t]+\S+){0,20}?[ \t]+(?:O|[BIESLUM]-\S+)$/.test(line));
  const isColumns =
    tagged.length > Math.max(1, 0.7 * lines.length) || /^(#FORMAT=|# sent_id|-DOCSTART-)/.test(lines[0]);
  const isJson = /^(\[\s*)?\{\s*"[^"]*"\s*:/.test(lines.slice(0, 3).join(""));
  const isInline = lines.filter((line) => /\](\([\w-]+\)|\{"entity")/.test(line)).length > lines.length / 2;
  if (!isColumns && !isJson && !isInline) return;
  const kind = isColumns ? "columns of tokens and tags" : isJson ? "JSON" : "texts with inline labels";
  const cause = `it looks like ${kind}, and not like prose`;
  throw new InputError(`${cause}; add --input corpus to read it so, or --input text to tag each line`, { file });
}

/** Splits a line into tokens at spaces and tabs only, since a token may contain a no-break space. */
function withTokens({ input, line }: Item, file: string): Item {
  const text = input as string;
  const offsets: [number, number][] = [];
  for (const { 0: token, index } of text.matchAll(/[^ \t]+/g)) {
    if (offsets.push([index, index + token.length]) <= LIMITS.tokensInSentence) continue;
    throw new InputError(`this line passes the limit of ${LIMITS.tokensInSentence} tokens; divide it`, { file, line });
  }
  return { input: { text, tokens: offsets.map((range) => text.slice(...range)), offsets }, line };
}
