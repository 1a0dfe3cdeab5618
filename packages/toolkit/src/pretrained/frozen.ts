// A transformer that only encodes: from the 8-bit weights of a model file to a vector for each token.
import { noGrad, type Tensor, withArena, withoutArena, withRounding, zeros } from "@backtag/autograd";
import { type Contents, reserve, sameShape } from "@backtag/autograd/internal";
import { InputError, type Tokens } from "@backtag/corpus";
import { type Block, PieceTokenizer, Transformer, type TransformerConfig, tokenVectors } from "@backtag/transformer";
import { chunksOf } from "../chunks.js";
import { checksumOf } from "../model/file.js";
import { AlwaysZero } from "../model/model.js";
import { PRETRAINED, type Pretrained } from "../model/pretrained.js";
import { type CodedMatrix, decodeRows } from "./bytes.js";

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
/** Tokens with no space before them, and with none after them. Stored models were trained with these two patterns. */
const CLOSING = /^([.,;:!?)\]}%]+|'(s|m|d|re|ve|ll)|n't)$/i;
const OPENING = /^[([{$]$/;

class FrozenTransformer extends Transformer {
  /** The table of pieces is most of the weights, so it stays in 8 bits, and the base class gets a table of one row. */
  private readonly pieceTable: CodedMatrix;

  constructor(config: TransformerConfig, stored: Required<Contents>) {
    super({ ...config, vocabularySize: 1 }, { random: new AlwaysZero(0) });
    this.pieceTable = codedMatrix(stored, WORDS, [config.vocabularySize, config.width]);
    for (const [name, weight] of this.namedParameters()) {
      weight.requiresGrad = false;
      if (name === WORDS) continue;
      if (weight.shape.length === 2) {
        const coded = codedMatrix(stored, name, weight.shape);
        decodeRows(coded, coded.scales.keys(), weight.data);
      } else weight.assign(stored.tensors.get(PRETRAINED + name) ?? refuse(name));
    }
  }

  protected override embedPieces(ids: readonly number[]): Tensor {
    const unknown = ids.find((id) => id >= this.pieceTable.scales.length);
    if (unknown !== undefined)
      throw new InputError(`the tokenizer gives piece ${unknown}, which the transformer lacks`);
    const embedded = zeros([ids.length, this.config.width]);
    decodeRows(this.pieceTable, ids, embedded.data);
    return embedded;
  }

  /** Each block works in an arena of its own. Only its output is kept, in the caller's arena. */
  protected override runBlock(block: Block, x: Tensor, lengths: readonly number[]): Tensor {
    const output = zeros(x.shape);
    withArena(() => output.data.set(super.runBlock(block, x, lengths).data));
    return output;
  }
}

function codedMatrix({ tensors, byteTables }: Required<Contents>, name: string, shape: readonly number[]): CodedMatrix {
  const [codes, scales] = [byteTables.get(`${PRETRAINED}${name}.codes`), tensors.get(`${PRETRAINED}${name}.scales`)];
  if (!codes || !sameShape(codes.shape, shape) || scales?.size !== shape[0]) refuse(name);
  return { codes: codes.data, scales: scales.data };
}

function refuse(name: string): never {
  throw new Error(`the transformer's weight "${name}" is missing or damaged`);
}

/** The transformer was pretrained on running text, so it tags better if punctuation stands as it does there. */
function isAfterSpace(tokens: readonly string[], t: number): boolean {
  return t === 0 || !(CLOSING.test(tokens[t]) || OPENING.test(tokens[t - 1]));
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
    withArena(() => reserve("float32", 32 * size * PIECES_AT_ONCE));
    const compute = (): Tensor => tokenVectors(transformer, tokenizer, sentences, { layers: averaged, isAfterSpace });
    const all = withArena(() => withRounding(() => noGrad(compute)).data.slice()) as Float32Array;
    let next = 0;
    return sentences.map((tokens) => tokens.map(() => all.subarray(size * next++, size * next)));
  }
}
