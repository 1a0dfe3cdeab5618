// Models and checkpoints are safetensors files whose metadata holds a description. docs/model-format.md has the layout.

import type { Module, Tensor } from "@backtag/autograd";
import { allFinite, type Contents, readSafetensors, safetensorsParts } from "@backtag/autograd/internal";
import { areStrings, DEFAULT_SPLITTING, InputError, LIMITS, type Splitting } from "@backtag/corpus";
import crc32 from "crc-32";
import { allows, mapSettings, type Settings } from "../settings.js";
import { packVectors, unpackVectors } from "./compact.js";
import { areColumns, type Description, listNames } from "./description.js";
import type { EncoderClass } from "./encoder.js";
import { takePretrained } from "./pretrained.js";

/** The version that is written. Raise it when the layout changes, and migrate in `deserialize`. */
export const FORMAT = 3;
const VERSIONS = Array.from({ length: FORMAT }, (_, i) => String(i + 1));

type FileKind = "model" | "checkpoint";

/** How to open a model. */
export interface LoadOptions {
  /** The name to use if something is wrong with it. */
  file?: string;
  /** The class that it was trained with, if that is your own. */
  encoder?: EncoderClass;
}

export interface Stored {
  description: Description;
  tensors: Map<string, Tensor>;
  /** A checkpoint's account of the run so far. */
  progress?: unknown;
}

export function contentsOf(kind: FileKind, { description, tensors, progress }: Stored): Contents {
  const { Encoder, pretrained, tokenVectorSize, ...rest } = description;
  const ofInput = (Encoder || pretrained) && { encoder: Encoder?.name, tokenVectorSize };
  const parts = Object.entries({ ...rest, ...ofInput, progress }).filter(([, part]) => part !== undefined);
  const metadata = {
    format: `backtag-${kind}`,
    version: String(FORMAT),
    // The keys are sorted, so that equal models are equal files.
    ...Object.fromEntries(parts.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, part]) => [key, JSON.stringify(part)])),
  };
  // The tensors of an own encoder may have any names.
  const own = (!Encoder && packVectors(tensors)) || { tensors };
  // A checkpoint leaves the transformer out, as it does all frozen weights.
  const more = kind === "model" ? pretrained?.stored : undefined;
  const contents = {
    metadata: { ...metadata, ...more?.metadata },
    tensors: new Map([...own.tensors, ...(more?.tensors ?? [])]),
    byteTables: new Map([...(own.byteTables ?? []), ...(more?.byteTables ?? [])]),
  };
  return { ...contents, metadata: { ...contents.metadata, checksum: checksumOf(contents) } };
}

/** What `Tagger.save` gives, as views of the weights where they lie. Writing these needs no copy of a large model. */
export function partsOfModel({ description, model }: { description: Description; model: Module }): Uint8Array[] {
  return safetensorsParts(contentsOf("model", { description, tensors: model.namedParameters() }));
}

/** The CRC-32 of the other metadata's values as UTF-8, and then of the tensors' bytes, each in the order of their names. */
export function checksumOf({ metadata: { checksum, ...metadata }, tensors, byteTables = new Map() }: Contents): string {
  const byName = <Value>(entries: [string, Value][]): Value[] =>
    entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, value]) => value);
  const parts = [
    ...byName(Object.entries(metadata)).map((value) => new TextEncoder().encode(value)),
    ...byName<{ data: ArrayBufferView }>([...tensors, ...byteTables]).map(
      ({ data }) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
    ),
  ];
  return String(parts.reduce((sum, bytes) => crc32.buf(bytes, sum), 0) >>> 0);
}

/** Reads and checks a file, and hands it to `use`. Whatever is wrong in either step becomes one message. */
export function deserialize<Result>(
  kind: FileKind,
  bytes: Uint8Array,
  { file, encoder }: LoadOptions,
  use: (stored: Stored) => Result,
): Result {
  if (!ArrayBuffer.isView(bytes)) throw new InputError(`a ${kind} is given as bytes, such as readFileSync(path)`);
  try {
    const contents = readSafetensors(bytes);
    const { metadata, tensors } = contents;
    if (metadata.format !== `backtag-${kind}`) {
      const isOurs = /^backtag-(model|checkpoint)$/.exec(metadata.format);
      throw new Error(isOurs ? `it is a ${isOurs[1]}` : "it is a safetensors file from another program");
    }
    if (!VERSIONS.includes(metadata.version)) {
      throw new Error(
        `it has format version ${metadata.version}, and this backtag reads up to ${FORMAT}; upgrade backtag`,
      );
    }
    for (const [name, { data }] of tensors) {
      if (!allFinite(data)) throw new Error(`the tensor "${name}" holds numbers that are not finite`);
    }
    const part = <Part>(key: string, isValid: (part: Part) => boolean): Part => {
      try {
        const value = JSON.parse(metadata[key]);
        if (isValid(value)) return value;
      } catch {
        // Broken JSON gets the same message as a wrong value.
      }
      throw new Error(`its "${key}" entry is damaged`);
    };
    const progress = kind === "checkpoint" ? part("progress", Boolean) : undefined;
    const description = readDescription(part, metadata, { file, encoder });
    if ("featureColumns" in metadata) {
      description.featureColumns = part("featureColumns", (given) => areColumns(given, description.columns));
    }
    if ("learnt" in metadata) description.learnt = part("learnt", (given: number[]) => given.every(Number.isInteger));
    if ("checksum" in metadata && metadata.checksum !== checksumOf(contents)) {
      throw new Error("it is damaged, since its contents do not match its checksum; restore it from a copy");
    }
    if ("pretrained" in metadata) description.pretrained = takePretrained(contents, file);
    if (contents.byteTables.size > 0) unpackVectors(contents, description.vectorSize);
    return use({ description, tensors, progress });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`this is not a usable backtag ${kind}: ${(error as Error).message}`, { file });
  }
}

type ReadPart = <Part>(key: string, isValid: (part: Part) => boolean) => Part;

function readDescription(
  part: ReadPart,
  metadata: Contents["metadata"],
  { file, encoder: Encoder }: LoadOptions,
): Description {
  const hasOwn = "encoder" in metadata;
  const name = hasOwn && part<string>("encoder", (given) => typeof given === "string");
  if (hasOwn && !Encoder) {
    const remedy = `give { encoder: ${name} } to Tagger.load, or with resume to train`;
    throw new InputError(`it was trained with an encoder of one's own, so only a program can open it: ${remedy}`, {
      file,
    });
  }
  if (!hasOwn && Encoder) throw new Error("it was trained without an encoder of your own, so it takes none");
  if (Encoder && Encoder.name !== name) {
    const remedy = `if the class was only renamed, as by a minifier, give it the line: static name = "${name}";`;
    throw new InputError(`it was trained with the encoder ${name}, and is given ${Encoder.name}; ${remedy}`, { file });
  }
  const isCount = (count: number): boolean => Number.isInteger(count) && count >= 0 && count < 100_000;
  const settings = readSettings(part<Record<string, unknown>>("settings", Boolean));
  const types = part<string[]>("types", (given) => areStrings(given) && given.length <= LIMITS.types);
  const splitting = part("splitting", isSplitting);
  const [columns, vectorSize] = [part("columns", isCount), part("vectorSize", isCount)];
  const tokenVectorSize = hasOwn || "tokenVectorSize" in metadata ? part("tokenVectorSize", isCount) : 0;
  const withoutLists = { settings, types, splitting, columns, vectorSize, tokenVectorSize, vocabularies: {}, Encoder };
  const needed = hasOwn ? [] : listNames(withoutLists);
  const vocabularies = part<Description["vocabularies"]>("vocabularies", (given) =>
    [...needed, ...Object.keys(given)].every((list) => areStrings(given[list])),
  );
  return { ...withoutLists, vocabularies };
}

/** A stored setting that is no longer in the table is ignored, so removing a setting leaves old files readable. */
function readSettings(stored: Record<string, unknown>): Settings {
  return mapSettings((setting, name) => {
    const value = stored[name] === undefined ? setting.inOldFiles : stored[name];
    if (!allows(setting, value)) throw new Error('its "settings" entry is damaged');
    return value;
  });
}

function isSplitting(given: Splitting): boolean {
  const { allStops, ...required } = DEFAULT_SPLITTING;
  const { whole, cuts = [], bridges = [], unitTokens = 0, wordWeights = {} } = given;
  return (
    Object.entries(required).every(([key, value]) => typeof Reflect.get(given, key) === typeof value) &&
    [whole, cuts, bridges].every(areStrings) &&
    [unitTokens, ...Object.values(wordWeights)].every(Number.isInteger)
  );
}
