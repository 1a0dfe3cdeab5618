import { type Tensor, zeros } from "@backtag/autograd";
import { readSafetensors, writeSafetensors } from "@backtag/autograd/internal";
import { readCheckpoint, readConfig, Transformer } from "@backtag/transformer";
import { expect, test } from "vitest";
import { bytesOf, jsonOf } from "./checkpoints.js";

const json = jsonOf("roberta", "config.json");
const config = readConfig(json);
const bytes = bytesOf("roberta", "model.safetensors");

test.each([
  [{ model_type: "gpt2" }, 'the model_type "gpt2"; the supported architectures are bert, distilbert, roberta, xlm'],
  [{ model_type: undefined }, "has no model_type"],
  [{ hidden_act: "relu" }, 'hidden_act is "relu" in config.json, which is not supported'],
  [{ position_embedding_type: "relative_key" }, 'position_embedding_type is "relative_key"'],
  [{ is_decoder: true }, "is_decoder is true"],
  [{ quantization_config: { bits: 4 } }, "use a model without it"],
  [{ hidden_size: "12" }, 'must give hidden_size as a whole number, not "12"'],
  [{ num_attention_heads: 5 }, "width of 12 cannot be divided among 5 heads"],
  [{ num_hidden_layers: 1e9 }, "layers must be a whole number from 0 to 100"],
  [{ hidden_size: 9000, vocab_size: 1e6 }, "a billion weights"],
  [{ max_position_embeddings: 2 }, "positions must be"],
  [{ layer_norm_eps: "small" }, "layer_norm_eps"],
])("a config with %j is refused", (change, message) => {
  expect(() => readConfig({ ...json, ...change })).toThrow(message);
});

test("a config is plain JSON, and is checked again when it is used", () => {
  expect(JSON.parse(JSON.stringify(config))).toEqual(config);
  expect(config).toMatchObject({ family: "roberta", width: 12, layers: 3, firstPosition: 2, maxPieces: 24 });
  expect(readConfig({ ...json, max_position_embeddings: 8194 }).maxPieces).toBe(512);
  expect(() => readConfig(null)).toThrow("must hold an object");
  expect(() => new Transformer(json)).toThrow("must come from readConfig");
  expect(() => new Transformer({ ...config, maxPieces: 25 })).toThrow("maxPieces must be a whole number from 3 to 24");
});

function changed(change: (tensors: Map<string, Tensor>) => unknown) {
  const contents = readSafetensors(bytes);
  change(contents.tensors);
  return writeSafetensors(contents);
}

const LAST = "roberta.encoder.layer.2.output.LayerNorm.bias";
const replaced = (from: string, to: string) =>
  Buffer.from(Buffer.from(bytes).toString("latin1").replaceAll(from, to), "latin1");

test.each([
  ['lacks the tensor "encoder.layer.2.output.LayerNorm.bias"', changed((tensors) => tensors.delete(LAST))],
  [`"${LAST}" has shape [13], but its config calls for [12]`, changed((tensors) => tensors.set(LAST, zeros([13])))],
  ["is of type I32, not floating-point", replaced('"F32"', '"I32"')],
  ["is damaged", replaced('"F32"', '"F16"')],
  ["it is cut short, within", bytes.subarray(0, -1)],
  ["it is cut short, within its header", bytes.subarray(0, 100)],
  ["it is not in the safetensors format", new TextEncoder().encode("version https://git-lfs.github.com/spec/v1")],
  ["it is empty", new Uint8Array()],
])("a checkpoint is refused before its first weight: %s", async (message, file) => {
  await expect(readCheckpoint(config, new Blob([file])).next()).rejects.toThrow(message);
});

test("only the header and the weights that are needed are read", async () => {
  let read = 0;
  class Counted extends Blob {
    override slice(start: number, end: number) {
      read += end - start;
      return super.slice(start, end);
    }
  }
  let needed = 0;
  const file = new Counted([bytes]);
  for await (const [, weight] of readCheckpoint({ ...config, layers: 1 }, file)) needed += weight.data.byteLength;
  expect(read - needed).toBe(9 + new DataView(bytes.buffer).getUint32(0, true));
});
