// The transformer package's tiny random checkpoints, as a tagger takes them.
import { readFileSync } from "node:fs";
import { type PretrainedFiles, readPretrained } from "../src/pretrained/index.js";

export function filesOf(family: string): PretrainedFiles {
  const read = (file: string) => readFileSync(`packages/transformer/test/checkpoints/${family}/${file}`);
  const [config, tokenizer, tokenizerConfig] = ["config", "tokenizer", "tokenizer_config"].map((name) =>
    JSON.parse(String(read(`${name}.json`))),
  );
  return { name: family, config, tokenizer, tokenizerConfig, weights: new Blob([read("model.safetensors")]) };
}

export const tinyTransformer = (family: string, layers?: number) => readPretrained(filesOf(family), { layers });
