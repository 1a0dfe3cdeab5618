// Opening a model file, and checking that it is given the extra columns that it was trained with.
import { readFileSync, statSync } from "node:fs";
import { InputError } from "@backtag/corpus";
import { Tagger } from "@backtag/toolkit";
import { nameOf, readBytes } from "./files.js";
import { counted } from "./output.js";

export interface LoadedModel {
  tagger: Tagger;
  /** The file itself, for other threads to load. */
  bytes: Uint8Array;
}

export async function loadModel(path: string): Promise<LoadedModel> {
  // One read is much quicker than a stream, which is left for pipes and gzip.
  const isPlain = path !== "-" && !path.endsWith(".gz") && statSync(path).isFile();
  const bytes = isPlain ? readFileSync(path) : await readBytes(path);
  return { tagger: Tagger.load(bytes, { file: nameOf(path) }), bytes };
}

/** Refuses input with another number of extra columns than the model was trained with. A model with none reads none. */
export function checkColumns(tagger: Tagger, given: number, advice: string, file?: string, line?: number): void {
  const { columns } = tagger.description;
  if (given === columns || columns === 0) return;
  const cause = `the model was trained with ${counted(columns, "extra input column")}, and is given ${given}`;
  throw new InputError(`${cause}; ${advice}`, { file, line });
}
