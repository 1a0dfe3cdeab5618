import { withThreads } from "@backtag/autograd";
import { InputError, type TagInput } from "@backtag/corpus";
import type { Tagger } from "@backtag/toolkit";
import { type Found, Shortlist } from "@backtag/toolkit/internal";
import { parseFile } from "../io/corpora.js";
import { nameOf } from "../io/files.js";
import { listFiles } from "../io/folders.js";
import { loadModel } from "../io/models.js";
import { counted, note, warn } from "../io/output.js";
import { LargeValueStore } from "../suggest/large-values.js";
import { readPool, type Source } from "../suggest/pool.js";
import { FORMATS, type Format, formatOf } from "../tag/formats.js";
import { type InputFlags, isRaw } from "../tag/inputs.js";
import { Writer } from "../tag/writer.js";
import { startKernelWorkers } from "../threads/pool.js";
import { DEFAULT_THREADS } from "../threads/start.js";

type SuggestFlags = InputFlags & {
  count: number;
  labelled?: string[];
  format?: Format;
  threads?: number;
  json?: boolean;
};

const MILLISECONDS_BETWEEN_NOTES = 3000;

/** `backtag suggest MODEL [POOL...]` */
export async function run(modelPath: string, given: string[], flags: SuggestFlags): Promise<void> {
  const { count } = flags;
  const names = given.length > 0 ? given : ["-"];
  const pool = names.length > 3 ? `${names.length} files` : names.map(nameOf).join(", ");
  const labelled = listFiles(flags.labelled ?? [], { except: [modelPath] });
  const paths = listFiles(names, { isRaw: isRaw(flags), except: [modelPath, ...labelled] });
  note(`Choosing ${counted(count, "sentence")} from ${pool}`);
  let lastNoteAt = performance.now();
  const { tagger } = await loadModel(modelPath);
  const workers = startKernelWorkers(tagger, flags.threads ?? DEFAULT_THREADS);

  const largeValues = new LargeValueStore();
  const keep = ({ origin, rest }: Source): Source => ({
    origin,
    rest: typeof rest === "object" ? largeValues.put(rest) : rest,
  });
  const shortlist = new Shortlist<Source>(tagger, count, await readLabelled(labelled), keep);
  for (const path of paths) {
    for await (const sentences of readPool(path, flags, tagger)) {
      withThreads(workers, () => shortlist.add(sentences));
      if (performance.now() - lastNoteAt < MILLISECONDS_BETWEEN_NOTES) continue;
      note(`${counted(shortlist.sentences, "sentence")} read, now in ${nameOf(path)}`);
      lastNoteAt = performance.now();
    }
  }
  if (shortlist.sentences === 0) throw new InputError("the pool has no sentences to choose from", { file: pool });
  const chosen = shortlist.choose();
  if (chosen.length === 0) throw new InputError("every sentence of the pool is labelled already", { file: pool });

  await withThreads(workers, () => writeChosen(tagger, chosen, flags));
  const tokens = chosen.reduce((total, { sentence }) => total + sentence.tokens.length, 0);
  note(`Chose ${chosen.length} of ${counted(shortlist.sentences, "sentence")}, with ${counted(tokens, "token")}.`);
  if (chosen.length < count) warn(`the pool has no more sentences that are new, so there are fewer than ${count}`);
}

/**
 * Reads the sentences that a person has labelled or skipped. The flags describe the pool, which seldom has the same
 * layout, so the layout of these files is always detected.
 */
async function readLabelled(paths: string[]): Promise<TagInput[]> {
  const inputs: TagInput[][] = [];
  for (const path of paths) {
    // Only the texts are needed, so it does not matter whether anybody has checked the labels.
    const { sentences, skipped = [] } = await parseFile(path, { allowEmpty: true, unchecked: true }).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${error.message} (--labelled takes corpora that need no flags, as convert writes them)`);
    });
    inputs.push(sentences, skipped);
  }
  return inputs.flat();
}

async function writeChosen(tagger: Tagger, chosen: Found<Source>[], flags: SuggestFlags): Promise<void> {
  const format = formatOf(flags);
  const writer = new Writer(format);
  await writer.begin();
  for (const [i, tagged] of tagger.tagAll(chosen.map(({ sentence }) => sentence)).entries()) {
    const { origin, rest } = chosen[i].source;
    const keys = { origin, ...(typeof rest === "function" ? rest() : rest) };
    const output = FORMATS[format].record(tagged, { before: 0, isLast: true, rest: keys });
    // A format that has no keys shows the file and line as a heading.
    const file = origin.line === undefined ? origin.file : `${origin.file}:${origin.line}`;
    await writer.add({ items: [{ input: tagged }], file, showsFile: true }, [output]);
  }
  await writer.end();
}
