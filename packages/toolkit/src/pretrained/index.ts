// `backtag/pretrained`: reading a pretrained transformer for `train`. Importing it also lets `Tagger.load` open a model
// that holds one.
import { Tensor } from "@backtag/autograd";
import { allFinite, type Contents, checkOptions } from "@backtag/autograd/internal";
import { InputError } from "@backtag/corpus";
import { PieceTokenizer, readCheckpoint, readConfig, type TransformerConfig } from "@backtag/transformer";
import { PRETRAINED, type Pretrained, type PretrainedFinder, pretrainedSupport } from "../model/pretrained.js";
import { codeMatrix } from "./bytes.js";
import { FrozenEncoder, type PretrainedDescription } from "./frozen.js";

export type { Pretrained, PretrainedFinder } from "../model/pretrained.js";

pretrainedSupport.open = ({ metadata: { pretrained }, tensors, byteTables }) => {
  const take = <Entry>(entries: Map<string, Entry>): Map<string, Entry> =>
    new Map([...entries].filter(([name]) => name.startsWith(PRETRAINED) && entries.delete(name)));
  const stored = { metadata: { pretrained }, tensors: take(tensors), byteTables: take(byteTables) };
  // The codes are views of the file's bytes, which the caller may change, so they are copied.
  for (const table of stored.byteTables.values()) table.data = new Uint8Array(table.data);
  return new FrozenEncoder(stored);
};

/** The files of a checkpoint in Hugging Face's layout. */
export interface PretrainedFiles {
  /** What to call it in messages and in the model file. */
  name: string;
  /** config.json, tokenizer.json and tokenizer_config.json, parsed. */
  config: object;
  tokenizer: object;
  tokenizerConfig?: object;
  /** model.safetensors */
  weights: Blob;
}

/** Sets the function with which `train` turns a name into a `Pretrained`. In Node, `backtag/ner` has set one. */
export function findPretrainedWith(find: PretrainedFinder): void {
  pretrainedSupport.find = find;
}

/**
 * Refuses an unusable transformer before its weights are fetched, and gives the configuration of the layers to keep.
 */
export function checkPretrained(
  { name, config, tokenizer, tokenizerConfig }: Pick<PretrainedFiles, "name" | "config"> & Partial<PretrainedFiles>,
  layers?: number,
): TransformerConfig {
  try {
    const whole = readConfig(config);
    if (tokenizer) new PieceTokenizer(tokenizer, tokenizerConfig);
    if (layers && layers > whole.layers) throw new Error(`it has ${whole.layers} layers, so ${layers} cannot be kept`);
    // The top layers serve the task that the transformer was pretrained on, and tag worse than those below them.
    return { ...whole, layers: layers || Math.max(1, Math.floor(0.75 * whole.layers)) };
  } catch (error) {
    throw new InputError((error as Error).message, { file: name });
  }
}

/** Reads the lower `layers` of a checkpoint, by default three quarters of them, and rounds their matrices to 8 bits. */
export async function readPretrained(
  files: PretrainedFiles,
  options: { layers?: number; signal?: AbortSignal } = {},
): Promise<Pretrained> {
  const { layers, signal } = checkOptions("readPretrained", options, ["layers", "signal"]);
  const { name, tokenizer, tokenizerConfig, weights } = files;
  const config = checkPretrained({ name, config: files.config }, layers);
  const upperHalf = Array.from({ length: Math.max(1, config.layers >> 1) }, (_, i) => config.layers - i).reverse();
  const description: PretrainedDescription = { name, config, averaged: upperHalf, tokenizer, tokenizerConfig };
  const stored: Required<Contents> = {
    metadata: { pretrained: JSON.stringify(description) },
    tensors: new Map(),
    byteTables: new Map(),
  };
  try {
    for await (const [part, weight] of readCheckpoint(config, weights)) {
      signal?.throwIfAborted();
      const { codes, scales } = weight.shape.length === 2 ? codeMatrix(weight) : { codes: null, scales: weight.data };
      if (!allFinite(scales)) throw new Error(`the weight "${part}" holds numbers that are not finite`);
      stored.tensors.set(
        codes ? `${PRETRAINED}${part}.scales` : PRETRAINED + part,
        new Tensor(scales, [scales.length]),
      );
      if (codes) stored.byteTables.set(`${PRETRAINED}${part}.codes`, { shape: weight.shape, data: codes });
    }
    return new FrozenEncoder(stored);
  } catch (error) {
    signal?.throwIfAborted();
    throw new InputError((error as Error).message, { file: name });
  }
}
