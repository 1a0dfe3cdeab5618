// A transformer encoder, as in BERT. A batch is never padded: its sequences lie end to end, with a row for each piece.
import {
  add,
  concat,
  Embedding,
  gelu,
  LayerNorm,
  type LayerOptions,
  Linear,
  Module,
  matmul,
  mul,
  permute,
  reshape,
  softmax,
  split,
  type Tensor,
} from "@backtag/autograd";
import { checkOptions } from "@backtag/autograd/internal";
import { checkConfig, type TransformerConfig } from "./config.js";

/** Self-attention: each piece asks a question of all the pieces in its sequence, and takes a mix of their answers. */
export class Attention extends Module {
  private readonly heads: number;
  private readonly query: Linear;
  private readonly key: Linear;
  private readonly value: Linear;
  private readonly output: Linear;

  constructor({ width, heads }: Pick<TransformerConfig, "width" | "heads">, options?: LayerOptions) {
    super();
    if (width % heads !== 0) throw new Error(`Attention: a width of ${width} cannot be divided among ${heads} heads`);
    const square = { inFeatures: width, outFeatures: width, ...options };
    this.heads = heads;
    this.query = this.register("query", new Linear(square));
    this.key = this.register("key", new Linear(square));
    this.value = this.register("value", new Linear(square));
    this.output = this.register("output", new Linear(square));
  }

  /** `[pieces, width]` → the same shape. `lengths` says how many rows each sequence has; by default there is one. */
  forward(x: Tensor, lengths: readonly number[] = [x.shape[0]]): Tensor {
    const [queries, keys, values] = [this.query, this.key, this.value].map((layer) => split(layer.forward(x), lengths));
    const mixed = lengths.map((_, i) => this.attend(queries[i], keys[i], values[i]));
    return this.output.forward(mixed.length > 0 ? concat(mixed) : x);
  }

  /** softmax(q · kᵀ / √size) · v, for each head of one sequence. All three and the result are `[length, width]`. */
  private attend(query: Tensor, key: Tensor, value: Tensor): Tensor {
    const [length, width] = query.shape;
    const size = width / this.heads;
    const byHead = (x: Tensor): Tensor => reshape(x, [length, this.heads, size]);
    const q = permute(byHead(query), [1, 0, 2]); // [heads, length, size]
    const k = permute(byHead(key), [1, 2, 0]); // [heads, size, length]
    const v = permute(byHead(value), [1, 0, 2]); // [heads, length, size]
    const weights = softmax(mul(matmul(q, k), 1 / Math.sqrt(size))); // [heads, length, length]
    return reshape(permute(matmul(weights, v), [1, 0, 2]), [length, width]); // the heads side by side again
  }
}

/** Attention, and then a small network on each piece alone. Each adds to its input, and the sum is normalised. */
export class Block extends Module {
  private readonly attention: Attention;
  private readonly attentionNorm: LayerNorm;
  private readonly expand: Linear;
  private readonly contract: Linear;
  private readonly outputNorm: LayerNorm;

  constructor(config: Pick<TransformerConfig, "width" | "heads" | "innerWidth" | "eps">, options?: LayerOptions) {
    super();
    const { width, innerWidth, eps } = config;
    const norm = { normalizedShape: width, eps, ...options };
    this.attention = this.register("attention", new Attention(config, options));
    this.attentionNorm = this.register("attentionNorm", new LayerNorm(norm));
    this.expand = this.register("expand", new Linear({ inFeatures: width, outFeatures: innerWidth, ...options }));
    this.contract = this.register("contract", new Linear({ inFeatures: innerWidth, outFeatures: width, ...options }));
    this.outputNorm = this.register("outputNorm", new LayerNorm(norm));
  }

  /** `[pieces, width]` → the same shape. `lengths` is as for `Attention`. */
  forward(x: Tensor, lengths?: readonly number[]): Tensor {
    const attended = this.attentionNorm.forward(add(x, this.attention.forward(x, lengths)));
    const inner = gelu(this.expand.forward(attended)); // [pieces, innerWidth]
    return this.outputNorm.forward(add(attended, this.contract.forward(inner)));
  }
}

/** Embeddings of the pieces and of their positions, under a stack of blocks. */
export class Transformer extends Module {
  readonly config: TransformerConfig;
  /** From the lowest to the highest. */
  readonly blocks: readonly Block[];
  private readonly words: Embedding;
  private readonly positions: Embedding;
  private readonly segments: Embedding | null;
  private readonly norm: LayerNorm;

  constructor(config: TransformerConfig, options?: LayerOptions) {
    super();
    checkOptions("Transformer", options, ["dtype", "random"]);
    const { width, layers, vocabularySize, positions, segments, eps } = checkConfig(config);
    const table = (rows: number): Embedding => new Embedding({ numEmbeddings: rows, embeddingDim: width, ...options });
    this.config = config;
    this.words = this.register("words", table(vocabularySize));
    this.positions = this.register("positions", table(positions));
    this.segments = segments > 0 ? this.register("segments", table(segments)) : null;
    this.norm = this.register("norm", new LayerNorm({ normalizedShape: width, eps, ...options }));
    this.blocks = Array.from({ length: layers }, (_, i) => this.register(`blocks.${i}`, new Block(config, options)));
  }

  /**
   * Reads sequences of piece ids, each with its two markers. Gives the states after the embeddings and after each
   * block, all `[pieces, width]`. A sequence's numbers do not depend on the other sequences.
   */
  forward(sequences: readonly (readonly number[])[]): Tensor[] {
    const { firstPosition, maxPieces } = this.config;
    if (!Array.isArray(sequences) || !sequences.every(Array.isArray)) {
      throw new Error("Transformer: forward takes a list of sequences, each a list of piece ids");
    }
    const lengths = sequences.map((ids) => ids.length);
    const tooLong = lengths.find((length) => length > maxPieces);
    if (tooLong) {
      throw new Error(`Transformer: a sequence has ${tooLong} pieces, but ${maxPieces} fit; tokenVectors reads more`);
    }
    const places = sequences.flatMap((ids) => ids.map((_, i) => firstPosition + i));
    let embedded = add(this.embedPieces(sequences.flat()), this.positions.forward(places));
    if (this.segments) embedded = add(embedded, this.segments.forward([0]));

    const states = [this.norm.forward(embedded)];
    for (const [i, block] of this.blocks.entries()) states.push(this.runBlock(block, states[i], lengths));
    return states;
  }

  /** `[pieces, width]`. A subclass may keep the table of pieces in its own way, such as in 8 bits. */
  protected embedPieces(ids: readonly number[]): Tensor {
    return this.words.forward(ids);
  }

  /** A subclass may run each block in its own way, such as in an arena of its own. */
  protected runBlock(block: Block, x: Tensor, lengths: readonly number[]): Tensor {
    return block.forward(x, lengths);
  }
}
