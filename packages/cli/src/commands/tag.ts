import { once } from "node:events";
import { InputError, type Sentence } from "@backtag/ner";
import { defaultThreads } from "../flags.js";
import { nameOf } from "../io/files.js";
import { checkColumns, loadModel } from "../io/models.js";
import { note, warn } from "../io/output.js";
import { type Format, HTML_HEAD } from "../tag/formats.js";
import { type InputFlags, readItems } from "../tag/inputs.js";
import { Crew } from "../tag/jobs.js";

type TagFlags = InputFlags & { format?: Exclude<Format, "color">; json?: boolean; nBest?: number; threads?: number };

/** Less input than this is tagged before a worker would be up to speed. */
const CHARACTERS_BEFORE_WORKERS = 200_000;

/** `backtag tag MODEL [FILE]` */
export async function run(modelPath: string, path: string, flags: TagFlags): Promise<void> {
  const format = formatOf(flags);
  if (format === "conll" && flags.nBest) throw new InputError("--n-best needs another --format than conll");
  const model = await loadModel(modelPath);
  if (flags.input === "text" && /\.(conll|jsonl)$/.test(path)) {
    warn(`${path} is read as plain text; --input ${path.slice(-5)} reads its tokens`);
  }
  if (path === "-" && process.stdin.isTTY) note("Type a sentence on each line. Ctrl-C ends.");

  const { columns, featureColumns } = model.tagger.model.description;
  const crew = new Crew(model);
  const writes: Promise<void>[] = format === "html" ? [write(HTML_HEAD)] : [];
  let isFirst = true;
  try {
    for await (const { items, characters } of readItems(path, { featureColumns, ...flags }, columns)) {
      if (items.length === 0) continue;
      if (isFirst) {
        const given = (items[0].input as Partial<Sentence>).columns?.length ?? 0;
        checkColumns(
          model.tagger,
          given,
          "give them with --input conll or jsonl, and name them with --feature-columns",
        );
        isFirst = false;
      }
      const threads = characters < CHARACTERS_BEFORE_WORKERS ? 1 : (flags.threads ?? defaultThreads());
      const output = crew.run({ kind: "tag", items, file: nameOf(path), format, nBest: flags.nBest }, threads);
      writes.push(writeAfter(writes.at(-1), output));
      // Reading waits for writing, so memory is bounded however slow the reader of our output is.
      if (writes.length >= 2 * threads) await writes.shift();
    }
  } finally {
    await writes.at(-1);
  }
}

/** Writes a batch as soon as it and all before it are ready, without waiting for more input. Failures keep order too. */
async function writeAfter(previous: Promise<void> | undefined, output: Promise<string>): Promise<void> {
  await Promise.allSettled([previous, output]);
  await previous;
  await write(await output);
}

function formatOf({ format, json }: TagFlags): Format {
  const { isTTY } = process.stdout;
  const chosen = format ?? (isTTY && !json ? "text" : "jsonl");
  return chosen === "text" && isTTY && process.stdout.hasColors() ? "color" : chosen;
}

async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}
