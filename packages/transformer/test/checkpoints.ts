// The tiny checkpoints that checkpoints/make.py writes.
import { readFileSync } from "node:fs";
import { loadTransformer, PieceTokenizer } from "@backtag/transformer";

export const FAMILIES = ["bert", "distilbert", "roberta", "xlm-roberta"];

export const bytesOf = (family: string, name: string) =>
  new Uint8Array(readFileSync(new URL(`checkpoints/${family}/${name}`, import.meta.url)));
export const jsonOf = (family: string, name: string) => JSON.parse(new TextDecoder().decode(bytesOf(family, name)));

export const tokenizerOf = (family: string) =>
  new PieceTokenizer(jsonOf(family, "tokenizer.json"), jsonOf(family, "tokenizer_config.json"));
export const transformerOf = (family: string, options = {}) =>
  loadTransformer(jsonOf(family, "config.json"), new Blob([bytesOf(family, "model.safetensors")]), options);

export function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>) {
  return a.length === b.length ? Math.max(...Array.from(a, (value, i) => Math.abs(value - b[i]))) : Infinity;
}
