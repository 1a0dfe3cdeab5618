// A transformer that only encodes: from the 8-bit weights of a model file to a vector for each token.
import { clone, noGrad, type Tensor, withArena, withoutArena, withRounding } from "@backtag/autograd";
import { type Contents, reserve, sameShape } from "@backtag/autograd/internal";
import type { Tokens } from "@backtag/corpus";
import { type Block, PieceTokenizer, Transformer, type TransformerConfig, tokenVectors } from "@backtag/transformer";
import { chunksOf } from "../chunks.js";
import { checksumOf } from "../model/file.js";
import { AlwaysZero } from "../model/model.js";
import { PRETRAINED, type Pretrained } from "../model/pretrained.js";
import { type CodedMatrix, decodeRow } from "./bytes.js";

/** The JSON that a model file holds under the key "pretrained". */
export interface PretrainedDescription {
  name: string;
  /** The configuration, cut down to the layers that are kept. */
  config: TransformerConfig;
  /** The layers whose states are averaged, counted from 1. */
  averaged: number[];
  tokenizer: object;
  tokenizerConfig?: object;
}

/** Sentences are encoded about this many pieces at a time. Fewer would spend longer on packing the weights. */
const PIECES_AT_ONCE = 1200;
const WORDS = "words.weight";

class FrozenTransformer extends Transformer {
  private readonly pieceTable: { table: Tensor; coded: CodedMatrix; isDecoded: Uint8Array };

  constructor(config: TransformerConfig, stored: Required<Contents>) {
    super(config, { random: new AlwaysZero(0) });
    const weights = this.namedParameters();
    const table = weights.get(WORDS) as Tensor;
    this.pieceTable = { table, coded: codedMatrix(stored, WORDS, table), isDecoded: new Uint8Array(table.shape[0]) };
    for (const [name, weight] of weights) {
      weight.requiresGrad = false;
      if (name === WORDS) continue;
      if (weight.shape.length !== 2) weight.assign(stored.tensors.get(PRETRAINED + name) ?? refuse(name));
      else {
        const coded = codedMatrix(stored, name, weight);
        for (let row = 0; row < weight.shape[0]; row++) decodeRow(coded, row, weight.data);
      }
    }
  }

  /** The table of pieces is most of the weights. A row is decoded when it is first used, and takes no memory until then. */
  override forward(sequences: readonly (readonly number[])[]): Tensor[] {
    const { table, coded, isDecoded } = this.pieceTable;
    for (const piece of sequences.flat()) {
      if (isDecoded[piece] === 0) decodeRow(coded, piece, table.data);
      isDecoded[piece] = 1;
    }
    return super.forward(sequences);
  }

  /** Each block works in an arena of its own, so the memory needed does not grow with the depth. */
  protected override runBlock(block: Block, x: Tensor, lengths: readonly number[]): Tensor {
    return withArena(() => {
      const y = super.runBlock(block, x, lengths);
      return withoutArena(() => clone(y));
    });
  }
}

function codedMatrix({ tensors, byteTables }: Required<Contents>, name: string, { shape }: Tensor): CodedMatrix {
  const [codes, scales] = [byteTables.get(`${PRETRAINED}${name}.codes`), tensors.get(`${PRETRAINED}${name}.scales`)];
  if (!codes || !sameShape(codes.shape, shape) || scales?.size !== shape[0]) refuse(name);
  return { codes: codes.data, scales: scales.data };
}

function refuse(name: string): never {
  throw new Error(`the transformer's weight "${name}" is missing or damaged`);
}

export class FrozenEncoder implements Pretrained {
  readonly name: string;
  readonly layers: number;
  readonly size: number;
  private readonly averaged: number[];
  private readonly transformer: Transformer;
  private readonly tokenizer: PieceTokenizer;
  /** While `remember` runs, the vectors of each sentence so far. */
  private readonly known = new Map<string, Float32Array[]>();
  private activeRuns = 0;

  constructor(readonly stored: Required<Contents>) {
    const { name, config, averaged, tokenizer, tokenizerConfig }: PretrainedDescription = JSON.parse(
      stored.metadata.pretrained,
    );
    this.name = name;
    this.layers = config.layers;
    this.size = config.width;
    this.averaged = averaged;
    this.transformer = withoutArena(() => new FrozenTransformer(config, stored));
    this.tokenizer = new PieceTokenizer(tokenizer, tokenizerConfig);
  }

  /** A checksum of the rows' scales and the unrounded weights, which is enough to tell two transformers apart. */
  get fingerprint(): number {
    return Number(checksumOf({ metadata: {}, tensors: this.stored.tensors }));
  }

  async remember<Result>(run: () => Promise<Result>): Promise<Result> {
    this.activeRuns++;
    try {
      return await run();
    } finally {
      if (--this.activeRuns === 0) this.known.clear();
    }
  }

  vectorsOf(sentences: readonly Tokens[]): Float32Array[][] {
    const known = this.activeRuns > 0 ? this.known : new Map<string, Float32Array[]>();
    const keys = sentences.map(({ tokens }) => JSON.stringify(tokens));
    const missing = new Map(keys.flatMap((key, i) => (known.has(key) ? [] : [[key, sentences[i].tokens] as const])));
    const countPieces = (tokens: readonly string[]): number =>
      tokens.reduce((count, token) => count + this.tokenizer.piecesOf(token).length, 2);
    for (const chunk of chunksOf([...missing], PIECES_AT_ONCE, ([, tokens]) => countPieces(tokens))) {
      const vectors = this.encode(chunk.map(([, tokens]) => tokens));
      for (const [i, [key]] of chunk.entries()) known.set(key, vectors[i]);
    }
    return keys.map((key) => known.get(key) as Float32Array[]);
  }

  private encode(sentences: (readonly string[])[]): Float32Array[][] {
    const { transformer, tokenizer, averaged, size } = this;
    // Reserving a block's memory at once saves the kernels from growing their memory several times.
    withArena(() => reserve("float32", 16 * size * PIECES_AT_ONCE));
    const compute = (): Tensor => tokenVectors(transformer, tokenizer, sentences, { layers: averaged });
    const all = withArena(() => withRounding(() => noGrad(compute)).data.slice()) as Float32Array;
    let next = 0;
    return sentences.map((tokens) => tokens.map(() => all.subarray(size * next++, size * next)));
  }
}
