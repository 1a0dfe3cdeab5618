import { type FormatOptions, formatCorpus, InputError, type TagScheme } from "@backtag/corpus";
import type { CorpusFlags } from "../flags.js";
import { type CorpusFile, readCorpus } from "../io/corpora.js";
import { listFiles } from "../io/folders.js";
import { escapeControls, write } from "../io/output.js";

type ConvertFlags = CorpusFlags & { to: FormatOptions["to"]; scheme: TagScheme; inputScheme?: TagScheme };

/** `backtag convert FILE... --to LAYOUT` */
export async function run(paths: string[], flags: ConvertFlags): Promise<void> {
  const options = { ...flags, scheme: flags.inputScheme, unchecked: true };
  const { sentences, files } = await readCorpus(listFiles(paths), options);
  try {
    await write(escapeControls(formatCorpus(sentences, flags), flags.to));
  } catch (error) {
    // The writer knows the line that it cannot write, but not the file.
    if (error instanceof InputError) for (const corpus of files) checkWritable(corpus, flags);
    throw error;
  }
}

function checkWritable({ file, sentences }: CorpusFile, options: FormatOptions): void {
  try {
    formatCorpus(sentences, options);
  } catch (error) {
    throw new InputError((error as Error).message, { file });
  }
}
