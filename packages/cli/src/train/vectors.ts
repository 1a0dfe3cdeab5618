// Reading --vectors: a file, or an npm package of them.
import { existsSync, openAsBlob, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { countCovered, InputError, readVectors, type Sentence, type Vectors } from "@backtag/corpus";
import { nameOf, readChunks } from "../io/files.js";
import { note, warn } from "../io/output.js";

export type VectorFlags = { vectors?: string; vectorsEntry?: string; maxVectors?: number };

/** The packages whose main file is winkNLP's JSON. It is only ever read, and never run. */
const PACKAGE = /^wink-embeddings-[\w-]+$/;

/** The file of vectors. A package is looked for in the user's project, and then beside backtag. */
export function findVectors({ vectors, vectorsEntry }: VectorFlags): string | undefined {
  if (vectors === undefined && vectorsEntry !== undefined) throw new InputError("--vectors-entry needs --vectors");
  if (vectors === undefined || !PACKAGE.test(vectors) || existsSync(vectors)) return vectors;
  try {
    const paths = [process.cwd(), dirname(fileURLToPath(import.meta.url))];
    return createRequire(import.meta.url).resolve(vectors, { paths });
  } catch {
    throw new InputError(`the package ${vectors} is not installed here; run: npm install ${vectors}`);
  }
}

export async function loadVectors(sentences: Sentence[], flags: VectorFlags): Promise<Vectors | undefined> {
  const path = findVectors(flags);
  if (path === undefined) return undefined;
  const file = nameOf(flags.vectors as string);
  const words = new Set(sentences.flatMap(({ tokens }) => tokens));
  note(`Reading the vectors of ${file}.`);
  const options = { words, maxVectors: flags.maxVectors, entry: flags.vectorsEntry, file };
  // A zip is read from its end. Given as a stream, all of it would be held in memory.
  const isZipFile = /\.zip$/i.test(path) && statSync(path).isFile();
  const vectors = await readVectors(isZipFile ? await openAsBlob(path) : readChunks(path), options);
  const covered = countCovered(vectors, words);
  const coverage = `${covered} of ${words.size} training words (${((100 * covered) / words.size).toFixed(1)}%)`;
  note(`${file}: kept ${vectors.words.length} vectors of size ${vectors.size}, which cover ${coverage}`);
  if (covered < words.size / 10) warn("few training words have a vector; are these vectors for the same language?");
  return vectors;
}
