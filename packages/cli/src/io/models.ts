// Opening a model file, and checking that it is given the extra columns that it was trained with.
import { readFileSync, statSync } from "node:fs";
import { InputError } from "@backtag/corpus";
import { Tagger } from "@backtag/toolkit";
import { isSafetensors } from "@backtag/toolkit/internal";
import { nameOf, readBytes } from "./files.js";
import { counted } from "./output.js";
import { readFirstBytes } from "./saving.js";

export interface LoadedModel {
  tagger: Tagger;
  /** The file itself, for other threads to load. */
  bytes: Uint8Array;
}

export async function loadModel(path: string): Promise<LoadedModel> {
  const bytes = await readModelBytes(path);
  return { tagger: await openModel(bytes, path), bytes };
}

/** Reads a plain model file in one call, which is much quicker and needs no second copy. Pipes and gzip are streamed. */
export async function readModelBytes(path: string): Promise<Uint8Array> {
  const isPlain = path !== "-" && statSync(path).isFile() && isSafetensors(readFirstBytes(path));
  return isPlain ? readFileSync(path) : readBytes(path);
}

/** Makes a tagger from a model file's bytes. The code for transformers is loaded only if the model uses one. */
export async function openModel(bytes: Uint8Array, path: string): Promise<Tagger> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const header = file.subarray(8, isSafetensors(bytes) ? 8 + file.readUInt32LE() : 0);
  if (header.includes('"pretrained":')) await import("@backtag/toolkit/pretrained");
  return Tagger.load(bytes, { file: nameOf(path) });
}

type HasColumns = { description: { columns: number } };

/** Refuses input with another number of extra columns than the model was trained with. A model with none reads none. */
export function checkColumns(model: HasColumns, given: number, advice: string, file?: string, line?: number): void {
  const { columns } = model.description;
  if (given === columns || columns === 0) return;
  const cause = `the model was trained with ${counted(columns, "extra input column")}, and is given ${given}`;
  throw new InputError(`${cause}; ${advice}`, { file, line });
}
