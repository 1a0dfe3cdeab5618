// Reading labelled files, one or many, and saying how they were read.
import { type Column, type Corpus, InputError, LIMITS, parseCorpus, type Sentence } from "@backtag/corpus";
import { group, sum } from "d3-array";
import type { CorpusFlags } from "../flags.js";
import { bratPartnerOf, nameOf, readBytes } from "./files.js";
import { counted, note, warn } from "./output.js";

/** `file` is set when the corpus has several files. */
export type FileSentence = Sentence & { file?: string };

/** One file, parsed. */
export type CorpusFile = Corpus & { file: string };

export interface ReadOptions {
  /** Where a model's training file had its extra columns. They are read from a file that has them. */
  remembered?: Column[];
  /** The only file's bytes, if they have been read already. */
  bytes?: Uint8Array;
}

/** Reads files as one corpus, and reports their layouts and warnings. */
export async function readCorpus(
  paths: string[],
  flags: CorpusFlags,
  options: ReadOptions = {},
): Promise<Omit<Corpus, "layout" | "scheme" | "source"> & { sentences: FileSentence[]; files: CorpusFile[] }> {
  const files: CorpusFile[] = [];
  let tokens = 0;
  for (const path of paths) {
    const corpus = await parseFile(path, flags, options);
    files.push(corpus);
    if (corpus.sentences.length > 0)
      checkSameColumns(files.find(({ sentences }) => sentences.length > 0) ?? corpus, corpus);
    for (const sentence of corpus.sentences as FileSentence[]) {
      tokens += sentence.tokens.length;
      if (paths.length > 1) sentence.file = corpus.file;
    }
    if (tokens > LIMITS.tokensInCorpus) {
      throw new InputError(`with this file, the corpus passes the limit of ${LIMITS.tokensInCorpus} tokens`, corpus);
    }
  }
  noteLayouts(files);
  const warnings = files.flatMap((corpus) => corpus.warnings);
  for (const warning of warnings) warn(warning);
  return { sentences: files.flatMap(({ sentences }) => sentences), warnings, files };
}

/** Parses one file, or one brat pair, without printing its layout or warnings. */
export async function parseFile(path: string, flags: CorpusFlags, options: ReadOptions = {}): Promise<CorpusFile> {
  const file = nameOf(path);
  const bytes = options.bytes ?? (await readBytes(path));
  const textPath = path.endsWith(".ann") ? bratPartnerOf(path) : undefined;
  const given = { ...flags, file, ...(textPath && { text: await readBytes(textPath) }) };
  try {
    if (options.remembered) return { ...parseCorpus(bytes, { featureColumns: options.remembered, ...given }), file };
  } catch (error) {
    // The file may just lack those columns. Any other fault is met again below.
    if (!(error instanceof InputError)) throw error;
  }
  return { ...parseCorpus(bytes, given), file };
}

/** Refuses a file that has another number of extra columns than the first. */
export function checkSameColumns(first: CorpusFile, other: CorpusFile): void {
  const [wanted, found] = [first, other].map(({ sentences }) => sentences[0]?.columns?.length ?? 0);
  if (found === wanted) return;
  const cause = `it has ${counted(found, "extra input column")}, and ${first.file} has ${wanted}`;
  throw new InputError(`${cause}; every file needs the same ones (--feature-columns names them)`, other);
}

/** Says how the files were read. Those that were read alike get one line, since a folder may hold thousands. */
function noteLayouts(files: CorpusFile[]): void {
  const groups = group(files, ({ layout, source, scheme }) => `layout ${layout} (${source}); scheme ${scheme}`);
  for (const [reading, alike] of groups) {
    const others = alike.length > 1 ? ` and ${counted(alike.length - 1, "other file")}` : "";
    const count = sum(alike, ({ sentences }) => sentences.length);
    note(`${alike[0].file}${others}: ${counted(count, "sentence")}; ${reading}`);
  }
}
