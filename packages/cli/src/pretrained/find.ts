// From the name of a folder, or of a model on the hub, to a pretrained encoder.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@backtag/corpus";
import { checkPretrained, type Pretrained, type PretrainedFiles, readPretrained } from "@backtag/toolkit/pretrained";
import { openWhole, type Source, WEIGHTS } from "./files.js";
import { HUB_NAME, HubModel, type HubOptions } from "./hub.js";

export type FindOptions = HubOptions & { layers?: number };

export async function findPretrained(name: string, options: FindOptions = {}): Promise<Pretrained> {
  return readPretrained(await findFiles(name, options), { layers: options.layers, signal: options.signal });
}

/** A folder of this name comes before a model on the hub. The small files are checked before the weights are fetched. */
export async function findFiles(name: string, options: FindOptions = {}): Promise<PretrainedFiles> {
  const { layers } = options;
  const source = sourceOf(name, options);
  const refuse = (cause: string): never => {
    throw new InputError(cause, { file: name });
  };
  const config = (await source.open("config.json")) ?? refuse(whyNoConfig(source));
  checkPretrained({ name, config }, layers);
  const tokenizer = (await source.open("tokenizer.json")) ?? refuse(await whyIncomplete(source, name));
  const hasTokenizerConfig = await source.has("tokenizer_config.json");
  const tokenizerConfig = hasTokenizerConfig ? await source.open("tokenizer_config.json") : undefined;
  checkPretrained({ name, config, tokenizer, tokenizerConfig }, layers);
  const weights = ((await source.open(WEIGHTS)) ?? refuse(await whyIncomplete(source, name))) as Blob;
  return { name, config, tokenizer, tokenizerConfig, weights };
}

function sourceOf(name: string, options: HubOptions): Source {
  if (existsSync(name)) {
    if (statSync(name).isDirectory()) return folderSource(name);
    throw new InputError(`it is a file; give the folder that has config.json and ${WEIGHTS}`, { file: name });
  }
  if (HUB_NAME.test(name)) return new HubModel(name, options);
  const example = "such as distilbert/distilroberta-base";
  throw new InputError(`there is no folder "${name}", and that is not a name on the hub, ${example}`);
}

function folderSource(folder: string): Source {
  const has = async (file: string): Promise<boolean> => existsSync(join(folder, file));
  const open = async (file: string): Promise<object | undefined> => {
    if (!(await has(file))) return undefined;
    const path = join(folder, file);
    const contents = await openWhole(path, file);
    if (contents) return contents;
    throw new InputError("it is cut short, damaged, or only a pointer of Git LFS; fetch it again", { file: path });
  };
  return { has, open };
}

function whyNoConfig(source: Source): string {
  if (!(source instanceof HubModel)) return `the folder has no config.json; give the one that has it and ${WEIGHTS}`;
  const cause = `there is no such folder, and ${source.endpoint} has no such model`;
  return `${cause}; check the spelling, or set HF_TOKEN if the model is private`;
}

/** Says why the weights cannot be used or, if they can, that the tokenizer is missing. One remedy serves for all. */
async function whyIncomplete(source: Source, name: string): Promise<string> {
  const save = (kind: string, more = ""): string =>
    `${kind}.from_pretrained(${JSON.stringify(name)}).save_pretrained("FOLDER"${more})`;
  const calls = `${save("AutoModel", ', max_shard_size="9GB"')} and ${save("AutoTokenizer")}`;
  const remedy = `choose another model, or write a folder with Transformers in Python: ${calls}`;
  if (await source.has(WEIGHTS)) return `it has no tokenizer.json; ${remedy}`;
  if (await source.has(`${WEIGHTS}.index.json`)) return `its weights are in shards, not in one ${WEIGHTS}; ${remedy}`;
  if (await source.has("pytorch_model.bin")) {
    return `it has no ${WEIGHTS}, only pickled weights (pytorch_model.bin), which backtag does not read; ${remedy}`;
  }
  return `it has no ${WEIGHTS}; ${remedy}`;
}
