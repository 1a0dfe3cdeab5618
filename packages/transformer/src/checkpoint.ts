// Reads the weights of a Hugging Face checkpoint into a Transformer.
import { Random, type Shape, Tensor, type TensorOptions, zeros } from "@backtag/autograd";
import { checkOptions, inDtype, openSafetensors, sameShape, showShape } from "@backtag/autograd/internal";
import { checkConfig, readConfig, type TransformerConfig } from "./config.js";
import { Transformer } from "./model.js";

type Size = "width" | "innerWidth" | "vocabularySize" | "positions" | "segments";

/** Each layer: our name, its weight's shape, its name in BERT and RoBERTa, and in DistilBERT. `#` is a block's number. */
const NAMES: [ours: string, shape: Size[], bert: string, distilbert?: string][] = [
  ["words", ["vocabularySize", "width"], "embeddings.word_embeddings"],
  ["positions", ["positions", "width"], "embeddings.position_embeddings"],
  ["segments", ["segments", "width"], "embeddings.token_type_embeddings"],
  ["norm", ["width"], "embeddings.LayerNorm"],
  ["blocks.#.attention.query", ["width", "width"], "layer.#.attention.self.query", "layer.#.attention.q_lin"],
  ["blocks.#.attention.key", ["width", "width"], "layer.#.attention.self.key", "layer.#.attention.k_lin"],
  ["blocks.#.attention.value", ["width", "width"], "layer.#.attention.self.value", "layer.#.attention.v_lin"],
  ["blocks.#.attention.output", ["width", "width"], "layer.#.attention.output.dense", "layer.#.attention.out_lin"],
  ["blocks.#.attentionNorm", ["width"], "layer.#.attention.output.LayerNorm", "layer.#.sa_layer_norm"],
  ["blocks.#.expand", ["innerWidth", "width"], "layer.#.intermediate.dense", "layer.#.ffn.lin1"],
  ["blocks.#.contract", ["width", "innerWidth"], "layer.#.output.dense", "layer.#.ffn.lin2"],
  ["blocks.#.outputNorm", ["width"], "layer.#.output.LayerNorm", "layer.#.output_layer_norm"],
];

/** Each parameter of a `Transformer` with this config, and what a checkpoint calls it. */
function* parametersOf(config: TransformerConfig): Generator<{ ours: string; theirs: string; shape: Shape }> {
  const isDistilled = config.family === "distilbert";
  for (const [ours, sizes, bert, distilbert = bert] of NAMES) {
    const shape = sizes.map((size) => config[size]);
    if (shape[0] === 0) continue;
    const isInBlock = ours.includes("#");
    const theirs = isInBlock ? (isDistilled ? `transformer.${distilbert}` : `encoder.${bert}`) : bert;
    const parts = bert.endsWith("_embeddings") ? { weight: shape } : { weight: shape, bias: [shape[0]] };
    for (let block = 0; block < (isInBlock ? config.layers : 1); block++) {
      for (const [part, shape] of Object.entries(parts)) {
        const named = (layer: string): string => `${layer.replace("#", String(block))}.${part}`;
        yield { ours: named(ours), theirs: named(theirs), shape };
      }
    }
  }
}

/** A model with a head keeps its encoder under a prefix, and older files call a layer norm's weights gamma and beta. */
function usualName(name: string): string {
  return name
    .replace(/^(bert|distilbert|roberta)\./, "")
    .replace(/\.gamma$/, ".weight")
    .replace(/\.beta$/, ".bias");
}

/**
 * Yields the float32 weights of a `Transformer` with this config, under its names. They are read one at a time from a
 * safetensors file, whose other tensors are ignored. If any is missing or has the wrong shape, none is yielded.
 */
export async function* readCheckpoint(
  config: TransformerConfig,
  file: Blob,
): AsyncGenerator<[name: string, weight: Tensor]> {
  checkConfig(config);
  if (!(file instanceof Blob)) throw new Error("a checkpoint must be a Blob, as from fs.openAsBlob or response.blob()");
  const entries = await openSafetensors(file).catch((error: Error) => {
    throw new Error(`the checkpoint cannot be read: ${error.message}`, { cause: error });
  });
  const stored = new Map(entries.map((entry) => [usualName(entry.name), entry]));
  const needed = Array.from(parametersOf(config), ({ ours, theirs, shape }) => {
    const entry = stored.get(theirs);
    if (!entry) throw new Error(`the checkpoint lacks the tensor "${theirs}", which its config calls for`);
    if (!sameShape(entry.shape, shape)) {
      const shapes = `${showShape(entry.shape)}, but its config calls for ${showShape(shape)}`;
      throw new Error(`the checkpoint's tensor "${entry.name}" has shape ${shapes}`);
    }
    const { read } = entry;
    if (!read) throw new Error(`the checkpoint's tensor "${entry.name}" is of type ${entry.dtype}, not floating-point`);
    return { ours, shape, read };
  });
  for (const { ours, shape, read } of needed) yield [ours, new Tensor(inDtype(await read(), "float32"), shape)];
}

/** Starts every weight at 0, since drawing millions of numbers only to overwrite them would take seconds. */
class Blank extends Random {
  override uniform(shape: Shape, _bound?: number, options?: TensorOptions): Tensor {
    return zeros(shape, options);
  }
}

/** What to load of a checkpoint. */
export interface LoadOptions {
  /** How many blocks, counted from the lowest. Default: all. */
  layers?: number;
}

/** Makes a `Transformer` from a checkpoint's parsed config.json and its model.safetensors. */
export async function loadTransformer(
  configJson: unknown,
  file: Blob,
  options: LoadOptions = {},
): Promise<Transformer> {
  const whole = readConfig(configJson);
  const { layers = whole.layers } = checkOptions("loadTransformer", options, ["layers"]);
  if (layers > whole.layers) throw new Error(`loadTransformer: the model has ${whole.layers} layers, not ${layers}`);
  const transformer = new Transformer({ ...whole, layers }, { random: new Blank(0) });
  const parameters = transformer.namedParameters();
  for await (const [name, weight] of readCheckpoint(transformer.config, file)) parameters.get(name)?.assign(weight);
  return transformer;
}
