// The layouts that `train` reads, as things to tag. Each is read by the reader that `train` uses, with or without labels.
import {
  areStrings,
  type CorpusOptions,
  detectJson,
  InputError,
  isStandoff,
  type JsonItem,
  jsonItems,
  LIMITS,
  parseCorpus,
  parseJson,
  readUnlabelled,
  streamTokens,
} from "@backtag/corpus";
import { type Item, type Items, itemsOf } from "./items.js";
import { markLongNumbers } from "./numbers.js";

type Batches = AsyncGenerator<string[]>;

/** `columnCount` is how many extra columns the model takes. */
export type RecordOptions = CorpusOptions & { input: string; columnCount: number };

export async function* readRecords(lines: Batches, options: RecordOptions): Items {
  const [head, all] = await peek(lines, 1);
  const { input, layout } = options;
  const start = head.join("\n");
  // JSON under a comment or a code fence must not pass for columns.
  const looksLikeJson = input === "corpus" && detectJson(start.replace(/^(?:(?:\/\/ |# |```).*\n){1,100}/, ""));
  const isJson = layout ? layout.startsWith("json") : input === "jsonl" || looksLikeJson;
  if (isJson) return yield* readJson(withoutComments(all), options);
  if (!isStandoff(start, options)) {
    for await (const sentences of streamTokens(withinLimit(all, options), options)) {
      yield sentences.map(({ fields, line, ...row }) => ({ input: row.text ?? row, rest: fields, line }));
    }
    return;
  }
  // Only the texts are wanted, so a fault in the old labels stops nothing.
  const corpus = parseCorpus(await joinLines(all, options), { ...options, lossy: true });
  // Only WebAnno has tokens of its own. The others' were cut to fit their labels, which must not help the model.
  const hasTokens = corpus.layout === "webanno";
  yield* itemsOf(corpus.sentences, (one) => ({ input: hasTokens ? one : (one.text ?? one), line: one.line }));
}

/** Refuses a line that is too long to be a row, before the reader spends time and memory on splitting it. */
async function* withinLimit(lines: Batches, { file }: RecordOptions): Batches {
  let count = 0;
  for await (const batch of lines) {
    const index = batch.findIndex((line) => line.length > LIMITS.charactersInText);
    yield index < 0 ? batch : batch.slice(0, index);
    if (index >= 0) {
      const cause = `this line passes the limit of ${LIMITS.charactersInText / 1e6} million characters for a row`;
      throw new InputError(`${cause}; divide it, or tag it with --input text`, { file, line: count + index + 1 });
    }
    count += batch.length;
  }
}

/** Blanks the comments and code fences that people put around JSON. No line of JSON can begin as they do. */
async function* withoutComments(lines: Batches): Batches {
  for await (const batch of lines) yield batch.map((line) => (/^(\/\/|#|```)/.test(line) ? "" : line));
}

/** Streams JSON Lines, and reads any other JSON whole. */
async function* readJson(lines: Batches, options: RecordOptions): Items {
  const { file } = options;
  const toItem = ({ value, line }: JsonItem): Item => {
    try {
      if (areStrings(value) && value.filter((token) => /\S \S/.test(token)).length > value.length / 2) {
        throw new InputError('a list of strings is the tokens of one sentence; give each text as {"text": …}');
      }
      return { ...readUnlabelled(value, options), line };
    } catch (error) {
      throw error instanceof InputError ? new InputError(error.message, { file, line }) : error;
    }
  };
  let [head, all] = await peek(lines, 1);
  // A program on a pipe may await an answer to its first line, so a second is read only if the layout is unclear.
  if (head.length > 0 && !isOneRecord(head[0])) {
    [head, all] = await peek(all, 2);
    if (head.length < 2 || (options.layout ?? detectJson(head.join("\n"))) !== "jsonl") {
      return yield* itemsOf(jsonItems(markLongNumbers(await joinLines(all, options)), file), toItem);
    }
  }
  let line = 0;
  for await (const batch of all) {
    // Trimming also takes off the byte order marks of files that were joined.
    const sources = batch.map((text) => ({ text: text.trim(), line: ++line })).filter(({ text }) => text !== "");
    yield* itemsOf(sources, ({ text, line }) => toItem({ value: parseJson(markLongNumbers(text), file, line), line }));
  }
}

/** Whether a line is a record, and not the start of one, or a whole list of them. */
function isOneRecord(line: string): boolean {
  try {
    const [{ value }] = jsonItems(line);
    return JSON.stringify(value) === JSON.stringify(JSON.parse(line));
  } catch {
    return false;
  }
}

/** Waits for at least `count` lines that are not blank. Gives those, and the stream from its start. */
async function peek(lines: Batches, count: number): Promise<[head: string[], all: Batches]> {
  const seen: string[][] = [];
  let head: string[] = [];
  while (head.length < count) {
    const next = await lines.next();
    if (next.done) break;
    seen.push(next.value);
    head = head.concat(next.value.filter((line) => /\S/.test(line)));
  }
  async function* all(): Batches {
    yield* seen.splice(0);
    yield* lines;
  }
  return [head, all()];
}

async function joinLines(lines: Batches, { file }: RecordOptions): Promise<string> {
  let text = "";
  for await (const batch of lines) {
    const more = `${batch.join("\n")}\n`;
    if (text.length + more.length > LIMITS.bytes) {
      throw new InputError(`it passes the limit of ${LIMITS.bytes / 1e6} MB`, { file });
    }
    text += more;
  }
  return text.slice(0, -1);
}
