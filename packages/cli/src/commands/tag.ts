import v8 from "node:v8";
import { InputError } from "@backtag/corpus";
import { namesInExcerpt } from "@backtag/toolkit/internal";
import { pMapIterable } from "p-map";
import { nameOf } from "../io/files.js";
import { isFolder, listFiles } from "../io/folders.js";
import { loadModel } from "../io/models.js";
import { type RuleFlags, readPins, ruleFiles } from "../io/names.js";
import { FORMATS, type Format, formatOf } from "../tag/formats.js";
import { type InputFlags, inputFileOf, isRaw, readItems } from "../tag/inputs.js";
import { type Item, isBlank, sizeOf } from "../tag/items.js";
import type { Batch, Outcome } from "../tag/tasks.js";
import type { TextOptions } from "../tag/texts.js";
import { Writer } from "../tag/writer.js";
import { TaggerPool } from "../threads/pool.js";
import { DEFAULT_THREADS } from "../threads/start.js";

type TagFlags = InputFlags & RuleFlags & { format?: Format; json?: boolean; nBest?: number; threads?: number };

/** Less input than this is tagged before a worker would be up to speed. */
const CHARACTERS_BEFORE_WORKERS = 200_000;

/** `backtag tag MODEL [FILE...]` */
export async function run(modelPath: string, given: string[], flags: TagFlags): Promise<void> {
  const { nBest, threads = DEFAULT_THREADS } = flags;
  const format = formatOf(flags);
  const { needsWholeRecord } = FORMATS[format];
  if (nBest && (format === "conll" || needsWholeRecord))
    throw new InputError(`--n-best needs another --format than ${format}`);
  // By default V8 lets garbage grow to three times the live heap. Streaming makes mostly garbage, so collect sooner.
  if (!process.versions.bun) v8.setFlagsFromString("--heap-growing-percent=100");
  const model = await loadModel(modelPath);
  const [pins] = await readPins([model.tagger], flags);
  const except = [modelPath, ...ruleFiles(flags)];
  const paths = listFiles(given.length > 0 ? given : ["-"], { isRaw: isRaw(flags), except });
  // A folder's records name their file even if it holds only one.
  const showsFile = given.length > 1 || given.some(isFolder);
  const options = { showsFile, format, nBest, minConfidence: flags.minConfidence };
  const { description } = model.tagger;
  const { ruleTable } = pins;
  const findNames: TextOptions["findNames"] =
    ruleTable && ((excerpt) => namesInExcerpt(description, ruleTable, excerpt));
  let tooLongAdvice: string | undefined;
  if (nBest) tooLongAdvice = "with --n-best; divide it";
  else if (needsWholeRecord) tooLongAdvice = `for --format ${format}; divide it, or write jsonl`;
  // A regular expression may look any distance ahead or behind, so no place is safe to cut.
  else if (ruleTable?.patterns.length) tooLongAdvice = "with a regular expression in --force or --forbid; divide it";

  // An annotation tool has no use for a task that is only a blank line.
  const isWanted = (item: Item): boolean => !needsWholeRecord || item.rest !== undefined || !isBlank(item);

  // A transformer needs seconds for a full batch. Its batches start small and double, so the first results come soon.
  let mostItems = description.pretrained ? 1 : Infinity;

  async function* batches(): AsyncGenerator<Batch> {
    for (const path of paths) {
      const source = inputFileOf(path, flags);
      for await (const read of readItems(source, flags, { description, tooLongAdvice, findNames })) {
        for (const waiting = read.filter(isWanted); waiting.length > 0; mostItems *= 2) {
          const items = waiting.splice(0, mostItems);
          yield { ...options, items, file: nameOf(source.path), isDocument: source.kind === "document" };
        }
      }
    }
  }

  const pool = new TaggerPool(model, threads, pins);
  let characters = 0;
  const tag = async (batch: Batch): Promise<[Batch, Outcome]> => {
    for (const item of batch.items) characters += sizeOf(item);
    // Each thread has its own heap and model. To keep memory low, a long text uses one thread unless --threads is given.
    const savesMemory = flags.threads === undefined && batch.items.some(({ piece }) => piece);
    return [batch, await pool.next(savesMemory || characters < CHARACTERS_BEFORE_WORKERS ? 1 : threads).tag(batch)];
  };

  const writer = new Writer(format, { hasSameKeys: paths.every((path) => isRaw(flags, path)) });
  await writer.begin();
  try {
    // Outputs and failures keep their order. Reading waits for writing, so memory is bounded however slow our reader is.
    for await (const [batch, outcome] of pMapIterable(batches(), tag, { concurrency: 2 * threads })) {
      await writer.add(batch, outcome.outputs);
      if (outcome.refusal) throw new InputError(outcome.refusal);
    }
  } finally {
    await writer.flush();
  }
  await writer.end();
}
