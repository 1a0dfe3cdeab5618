// The network of Lample et al. (2016): embeddings and a character BiLSTM, then a word BiLSTM, then a score for each tag.
import {
  add,
  concat,
  dropout,
  Embedding,
  Linear,
  lookup,
  Module,
  type Random,
  type Tensor,
  zeros,
} from "@backtag/autograd";
import type { Tokens, Vectors } from "@backtag/corpus";
import { BiLstm, Lstm } from "@backtag/lstm";
import { rangesOf, rowsIn } from "../batches.js";
import { countKeys, type Field, fieldsOf, idsOf, vectorFinder, wordKey } from "../vocabulary.js";
import type { Encoder, EncoderContext, EncoderSettings, Pass } from "./encoder.js";
import { Memo } from "./memo.js";
import { tagSharer } from "./tag-sharing.js";
import { TokenVectors } from "./token-vectors.js";

/** What the network sees of a token. Equal tokens have the same `Input`, which is embedded once in a batch. */
interface Input {
  /** For each field, the token's id or, for the characters, their ids. */
  ids: number[][];
  /** The token's row of the pretrained vectors. */
  vector: number;
}

/** A batch as ids. */
export interface NetworkIds {
  inputs: Input[];
  /** For each sentence, the index in `inputs` of each token. */
  sentences: number[][];
  /** The sentences themselves, for their `tokenVectors`. */
  batch: readonly Tokens[];
}

interface EmbeddedField extends Field {
  ids: Map<string, number>;
  embedding: Embedding;
  /** How often the training set has each entry, by id. */
  counts: number[];
}

export class Network extends Module implements Encoder<NetworkIds> {
  readonly ragged = true;
  private readonly settings: EncoderSettings;
  private readonly fields: EmbeddedField[];
  private readonly wordVectors?: { rowOf(token: string): number; weight: Tensor };
  private readonly tokenVectors?: TokenVectors;
  private readonly charLstm?: BiLstm;
  private readonly lstm: Lstm;
  private readonly output: Linear;
  private readonly shareTags: (scores: Tensor) => Tensor;
  private readonly memo = new Memo<Input>();

  static vocabularies(sentences: readonly Tokens[], context: EncoderContext): Record<string, string[]> {
    return Object.fromEntries(fieldsOf(context).map((field) => [field.name, [...countKeys(field, sentences).keys()]]));
  }

  constructor(context: EncoderContext, WordLstm: typeof Lstm = BiLstm) {
    super();
    const { tags, settings, vocabularies, vectorSize, tokenVectorSize = 0 } = context;
    this.settings = settings;
    this.fields = fieldsOf(context).map((field) => {
      const entries = vocabularies[field.name];
      const embedding = new Embedding({ numEmbeddings: entries.length + 1, embeddingDim: field.size });
      return { ...field, ids: idsOf(entries), embedding: this.register(field.name, embedding), counts: [] };
    });
    let inputSize = this.fields.reduce((total, { name, size }) => total + (name === "char" ? 0 : size), 0);
    if (settings.charHiddenSize > 0) {
      const sizes = { inputSize: settings.charSize, hiddenSize: settings.charHiddenSize };
      this.charLstm = this.register("char_lstm", new BiLstm(sizes));
      inputSize += this.charLstm.outputSize;
    }
    if (vectorSize > 0) {
      const weight = zeros([vocabularies.vectors.length + 1, vectorSize]);
      this.register("vectors.weight", weight, { frozen: true });
      this.wordVectors = { rowOf: vectorFinder(context), weight };
    }
    if (tokenVectorSize > 0)
      this.tokenVectors = this.register("token_vectors", new TokenVectors(tokenVectorSize, settings));
    inputSize += this.tokenVectors?.outputSize ?? 0;
    const sizes = { inputSize, hiddenSize: settings.hiddenSize, numLayers: settings.layers };
    this.lstm = this.register("lstm", new WordLstm(sizes));
    this.output = this.register("output", new Linear({ inFeatures: this.lstm.outputSize, outFeatures: tags.length }));
    this.shareTags = tagSharer(context);
  }

  encode(sentences: readonly Tokens[]): NetworkIds {
    const inputs = new Map<Input, number>();
    const rows = sentences.map((sentence) => sentence.tokens.map((_, t) => indexIn(inputs, this.inputOf(sentence, t))));
    return { inputs: [...inputs.keys()], sentences: rows, batch: sentences };
  }

  forward({ inputs, sentences, batch }: NetworkIds, pass: Pass): Tensor {
    let table = this.embed(inputs, pass); // [inputs, inputSize]
    let rows = sentences;
    if (pass.training || this.tokenVectors) {
      // Dropout and token vectors make equal tokens differ, so each token needs a row of its own.
      table = dropout(lookup(table, sentences.flat()), this.settings.dropout, pass); // [tokens, inputSize]
      if (this.tokenVectors) table = concat([table, this.tokenVectors.forward(batch, pass)], 1);
      rows = rangesOf(sentences.map(({ length }) => length)).map(rowsIn);
    }
    const states = this.lstm.outputs(table, rows).named("states"); // [tokens, outputSize]
    return this.shareTags(this.output.forward(dropout(states, this.settings.dropout, pass))); // [tokens, tags]
  }

  study(sentences: readonly Tokens[]): void {
    this.tokenVectors?.study(sentences);
    for (const field of this.fields) {
      field.counts = new Array(field.ids.size + 1).fill(0);
      for (const [key, count] of countKeys(field, sentences)) field.counts[field.ids.get(key) ?? 0] = count;
    }
  }

  loadVectors({ words, size, values }: Vectors): void {
    if (!this.wordVectors) return;
    const { rowOf, weight } = this.wordVectors;
    const [wordField] = this.fields;
    // The scale is measured on the top of the file, so it does not depend on how many rows are kept.
    const sample = values.subarray(0, 10_000 * size);
    const rootMeanSquare = Math.sqrt(sample.reduce((total, value) => total + value * value, 0) / sample.length);
    const factor = (rootMeanSquare > 0 && this.settings.vectorScale / rootMeanSquare) || 1;
    const { data } = weight;
    words.forEach((word, place) => {
      const row = rowOf(word);
      if (row) for (let i = 0; i < size; i++) data[row * size + i] = values[place * size + i] * factor;
      // The trained embedding is added to the vector, so it starts at 0 for a word that has a vector.
      const id = wordField.ids.get(wordKey(word));
      if (id) wordField.embedding.weight.data.fill(0, id * size, (id + 1) * size);
    });
  }

  private inputOf(sentence: Tokens, t: number): Input {
    const { tokens, columns } = sentence;
    let key = this.settings.bigramSize > 0 ? `${tokens[t]}\0${tokens[t + 1] ?? ""}` : tokens[t];
    if (columns) for (const column of columns) key += `\0${column[t]}`;
    return this.memo.get(key, () => ({
      ids: this.fields.map(({ keys, ids }) => keys(sentence, t).map((entry) => ids.get(entry) ?? 0)),
      vector: this.wordVectors?.rowOf(tokens[t]) ?? 0,
    }));
  }

  /** `[inputs, inputSize]`: the embeddings of the fields, side by side. */
  private embed(inputs: Input[], pass: Pass): Tensor {
    const parts = this.fields.map((field, i) => {
      const all: number[] = [];
      for (const input of inputs) for (const id of input.ids[i]) all.push(id);
      const ids = pass.training ? this.hideRare(field, all, pass.random) : all;
      if (field.name !== "char" || !this.charLstm) return field.embedding.forward(ids);
      // Each distinct character is embedded once. The last state of each direction sums up a word's spelling.
      const characters = new Map<number, number>();
      const rows = ids.map((id) => indexIn(characters, id));
      const ranges = rangesOf(inputs.map((input) => input.ids[i].length));
      const spellings = ranges.map(({ start, length }) => rows.slice(start, start + length));
      return this.charLstm.summaries(field.embedding.forward([...characters.keys()]), spellings);
    });
    if (this.wordVectors) {
      // Tuning a vector is the same as training a correction to it, which lets the big table stay frozen.
      const rows = inputs.map(({ vector }) => vector);
      parts[0] = add(parts[0], lookup(this.wordVectors.weight, rows));
    }
    return concat(parts, 1);
  }

  /** Sometimes replaces a rare entry with the unknown entry, which would otherwise never be trained. */
  protected hideRare({ counts }: EmbeddedField, ids: number[], random: Random): number[] {
    const odds = this.settings.wordDropout / (1 - this.settings.wordDropout);
    return ids.map((id) => (random.next() < odds / (odds + counts[id]) ? 0 : id));
  }
}

/** The index of an item among the distinct items so far. A new item is added. */
function indexIn<Item>(indices: Map<Item, number>, item: Item): number {
  return indices.get(item) ?? indices.set(item, indices.size).size - 1;
}

/** The network with a word LSTM that sees nothing to the right. */
export class LeftToRightNetwork extends Network {
  constructor(context: EncoderContext) {
    super(context, Lstm);
  }
}

/** The network as the paper trains it: only words are hidden, and only those that occur once. */
export class LampleNetwork extends Network {
  protected override hideRare(field: EmbeddedField, ids: number[], random: Random): number[] {
    if (field.name !== "word") return ids;
    return super.hideRare(field, ids, random).map((id, i) => (field.counts[ids[i]] > 1 ? ids[i] : id));
  }
}
