// What a tagger needs of a pretrained transformer. The transformer's own code is in pretrained/, which nothing here
// imports, so that a page which tags without one need not download it.
import type { Contents } from "@backtag/autograd/internal";
import { InputError, type Tokens } from "@backtag/corpus";

/** The lower layers of a pretrained transformer, frozen. `readPretrained` makes one. */
export interface Pretrained {
  /** The name or folder that it came from. */
  readonly name: string;
  /** How many of its layers are kept. */
  readonly layers: number;
  /** The size of a token's vector. */
  readonly size: number;
  /** A vector for each token of each sentence. */
  vectorsOf(sentences: readonly Tokens[]): Float32Array[][];
  /** Runs a function during which each distinct sentence is encoded only once. */
  remember<Result>(run: () => Promise<Result>): Promise<Result>;
  /** @internal A checksum of its weights. */
  readonly fingerprint: number;
  /** @internal Its part of a model file. */
  readonly stored: Required<Contents>;
}

/** Turns a name or a folder into a `Pretrained`. */
export type PretrainedFinder = (
  name: string,
  options: { layers?: number; signal?: AbortSignal },
) => Promise<Pretrained>;

/** Importing `backtag/pretrained` sets `open`. In Node, importing `backtag/ner` sets both. */
export const pretrainedSupport: { open?(file: Required<Contents>): Pretrained; find?: PretrainedFinder } = {};

/** The prefix of the transformer's tensors in a model file. */
export const PRETRAINED = "pretrained.";

/** Takes the transformer's part out of a model file's contents, and opens it. */
export function takePretrained(contents: Required<Contents>, file?: string): Pretrained {
  if (pretrainedSupport.open) return pretrainedSupport.open(contents);
  throw new InputError('it holds a transformer; to open it here, first import "backtag/pretrained"', { file });
}

/** The sentences with the transformer's vectors as their `tokenVectors`, if there is a transformer. */
export function withTokenVectors<Some extends Tokens>(sentences: readonly Some[], pretrained?: Pretrained): Some[] {
  return (
    pretrained?.vectorsOf(sentences).map((tokenVectors, i) => ({ ...sentences[i], tokenVectors })) ?? [...sentences]
  );
}
