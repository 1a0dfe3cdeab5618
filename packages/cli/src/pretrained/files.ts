// The files of a checkpoint, wherever they lie, and whether each is whole.
import { openAsBlob } from "node:fs";
import { readFile } from "node:fs/promises";

export const WEIGHTS = "model.safetensors";

/** A folder, or a model on the hub. */
export interface Source {
  /** A JSON file's object or, for the weights, a `Blob`. It is undefined if there is no such file. */
  open(file: string): Promise<object | undefined>;
  has(file: string): Promise<boolean>;
}

/** Opens `path` as the checkpoint's `file`. The result is undefined if it is cut short, or is something else. */
export async function openWhole(path: string, file: string): Promise<object | undefined> {
  if (file !== WEIGHTS) return parseObject(await readFile(path));
  const weights = await openAsBlob(path);
  return weights.size === (await promisedSize(weights)) ? weights : undefined;
}

/** The size that a safetensors file has according to its header. */
async function promisedSize(weights: Blob): Promise<number | undefined> {
  if (weights.size < 8) return undefined;
  const start = 8 + Number(new DataView(await weights.slice(0, 8).arrayBuffer()).getBigUint64(0, true));
  const header = start <= weights.size && parseObject(await weights.slice(8, start).arrayBuffer());
  if (!header) return undefined;
  return start + Object.values(header).reduce((end, tensor) => Math.max(end, tensor?.data_offsets?.[1] ?? 0), 0);
}

function parseObject(bytes: Uint8Array | ArrayBuffer): object | undefined {
  try {
    const value = JSON.parse(new TextDecoder().decode(bytes));
    return value?.constructor === Object ? value : undefined;
  } catch {
    return undefined;
  }
}
