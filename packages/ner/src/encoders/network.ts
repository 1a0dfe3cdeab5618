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
import { replaceable } from "@backtag/autograd/internal";
import type { Tokens, Vectors } from "@backtag/corpus";
import { BiLstm, Lstm } from "@backtag/lstm";
import { endToEnd } from "@backtag/lstm/internal";
import { stretchesOf } from "../model/batches.js";
import type { Settings } from "../settings.js";
import type { Encoder, EncoderContext, Pass } from "./encoder.js";
import { countKeys, type Field, fieldsOf, numbered, vectorFinder, wordKey } from "./fields.js";
import { Memo } from "./memo.js";
import { tagSharer } from "./sharing.js";

/** What the network sees of a token. Tokens that look alike share one, which is worked out once. */
export interface Input {
  /** For each field its id or, for the characters, their ids. */
  ids: number[][];
  /** Its row of the pretrained vectors. */
  vector: number;
}

/** A batch as ids. */
export interface NetworkIds {
  inputs: Input[];
  /** For each sentence, the place in `inputs` of each token. */
  sentences: number[][];
}

interface EmbeddedField extends Field {
  ids: Map<string, number>;
  embedding: Embedding;
  /** How often the training set has each entry, by id. */
  counts: number[];
}

export class Network extends Module implements Encoder<NetworkIds> {
  protected readonly settings: Settings;
  private readonly fields: EmbeddedField[];
  private readonly pretrained?: { rowOf(token: string): number; weight: Tensor };
  private readonly charLstm?: BiLstm;
  private readonly lstm: Lstm;
  private readonly output: Linear;
  private readonly memo = new Memo<Input>();
  private readonly share: (scores: Tensor) => Tensor;

  static vocabularies(sentences: readonly Tokens[], context: EncoderContext): Record<string, Iterable<string>> {
    return Object.fromEntries(fieldsOf(context).map((field) => [field.name, countKeys(field, sentences).keys()]));
  }

  constructor(context: EncoderContext, WordLstm: typeof Lstm = BiLstm) {
    super();
    const { tags, settings, vocabularies, vectorSize } = context;
    this.settings = settings;
    this.fields = fieldsOf(context).map((field) => {
      const entries = vocabularies[field.name];
      const embedding = new Embedding({ numEmbeddings: entries.length + 1, embeddingDim: field.size });
      return { ...field, ids: numbered(entries), embedding: this.register(field.name, embedding), counts: [] };
    });
    let inputSize = this.fields.reduce((total, { name, size }) => total + (name === "char" ? 0 : size), 0);
    if (settings.charHiddenSize > 0) {
      const sizes = { inputSize: settings.charSize, hiddenSize: settings.charHiddenSize };
      this.charLstm = this.register("char_lstm", new BiLstm(sizes));
      inputSize += this.charLstm.outputSize;
    }
    if (vectorSize > 0) {
      const weight = this.register("vectors.weight", zeros([vocabularies.vectors.length + 1, vectorSize]), {
        frozen: true,
      });
      this.pretrained = { rowOf: vectorFinder(context), weight };
    }
    const sizes = { inputSize, hiddenSize: settings.hiddenSize, numLayers: settings.layers };
    this.lstm = this.register("lstm", new WordLstm(sizes));
    const output = new Linear({ inFeatures: this.lstm.outputSize, outFeatures: tags.length });
    this.output = this.register("output", output);
    this.share = tagSharer(context);
  }

  encode(sentences: readonly Tokens[]): NetworkIds {
    const places = new Map<Input, number>();
    const placeOf = (input: Input): number => places.get(input) ?? places.set(input, places.size).size - 1;
    const rows = sentences.map((sentence) => sentence.tokens.map((_, t) => placeOf(this.inputOf(sentence, t))));
    return { inputs: [...places.keys()], sentences: rows };
  }

  forward(batch: NetworkIds, pass: Pass): Tensor {
    const inputs = embedded(this, batch.inputs, pass); // [inputs, inputSize]
    if (!pass.training) return this.scoresOf(this.lstm.outputs(inputs, batch.sentences).named("states"));

    // Dropout makes every token different, so in training each needs a row of its own.
    const drop = (x: Tensor): Tensor => dropout(x, this.settings.dropout, pass);
    const tokens = drop(lookup(inputs, batch.sentences.flat())); // [tokens, inputSize]
    const output = this.lstm.outputs(tokens, endToEnd(batch.sentences.map(({ length }) => length)));
    return this.scoresOf(drop(output.named("states")));
  }

  study(sentences: readonly Tokens[]): void {
    for (const field of this.fields) {
      field.counts = new Array(field.ids.size + 1).fill(0);
      for (const [key, count] of countKeys(field, sentences)) field.counts[field.ids.get(key) ?? 0] = count;
    }
  }

  loadVectors({ words, size, values }: Vectors): void {
    if (!this.pretrained) return;
    const { rowOf, weight } = this.pretrained;
    const [trained] = this.fields;
    // Going by the top of the file gives the same factor however many rows are kept.
    const sample = values.subarray(0, 10_000 * size);
    const rootMeanSquare = Math.sqrt(sample.reduce((total, value) => total + value * value, 0) / sample.length);
    const factor = (rootMeanSquare > 0 && this.settings.vectorScale / rootMeanSquare) || 1;
    words.forEach((word, place) => {
      const row = rowOf(word);
      if (row) for (let i = 0; i < size; i++) weight.data[row * size + i] = values[place * size + i] * factor;
      // The trained embedding is added to the vector, so for a word that has one it starts at 0.
      const id = trained.ids.get(wordKey(word));
      if (id) trained.embedding.weight.data.fill(0, id * size, (id + 1) * size);
    });
  }

  private scoresOf(states: Tensor): Tensor {
    return this.share(this.output.forward(states));
  }

  private inputOf(sentence: Tokens, t: number): Input {
    const { tokens, columns } = sentence;
    let look = this.settings.bigramSize > 0 ? `${tokens[t]}\0${tokens[t + 1] ?? ""}` : tokens[t];
    if (columns) for (const column of columns) look += `\0${column[t]}`;
    return this.memo.get(look, () => ({
      ids: this.fields.map(({ keys, ids }) => keys(sentence, t).map((key) => ids.get(key) ?? 0)),
      vector: this.pretrained?.rowOf(tokens[t]) ?? 0,
    }));
  }

  /** `[inputs, inputSize]`: the fields side by side. */
  embed(inputs: Input[], pass: Pass): Tensor {
    const parts = this.fields.map((field, i) => {
      const { name, embedding } = field;
      const all: number[] = [];
      for (const input of inputs) for (const id of input.ids[i]) all.push(id);
      const ids = pass.training ? this.hideRare(field, all, pass.random) : all;
      if (name !== "char" || !this.charLstm) return embedding.forward(ids);
      // A spelling is summed up by the last state of each direction.
      const rows = new Map<number, number>();
      const places = ids.map((id) => rows.get(id) ?? rows.set(id, rows.size).size - 1);
      const spellings = stretchesOf(inputs.map((input) => input.ids[i].length)).map(({ start, length }) =>
        places.slice(start, start + length),
      );
      return this.charLstm.summaries(embedding.forward([...rows.keys()]), spellings);
    });
    const vectors = inputs.map(({ vector }) => vector);
    // Tuning a vector is the same as training a correction to it, which lets the big table stay frozen.
    if (this.pretrained) parts[0] = add(parts[0], lookup(this.pretrained.weight, vectors));
    return concat(parts, 1);
  }

  /** Now and then swaps a rare entry for the unknown one, which would otherwise never be trained. */
  protected hideRare({ counts }: EmbeddedField, ids: number[], random: Random): number[] {
    const odds = this.settings.wordDropout / (1 - this.settings.wordDropout);
    return ids.map((id) => (random.next() < odds / (odds + counts[id]) ? 0 : id));
  }
}

/** `embed`, as a function that a twin may replace. */
export const embedded = replaceable((network: Network, inputs: Input[], pass: Pass) => network.embed(inputs, pass));

/** The network with a word LSTM that sees nothing to the right. */
export class LeftToRightNetwork extends Network {
  constructor(context: EncoderContext) {
    super(context, Lstm);
  }
}

/** The network as the paper trains it, which hides only words, and only those seen once. */
export class LampleNetwork extends Network {
  protected override hideRare(field: EmbeddedField, ids: number[], random: Random): number[] {
    if (field.name !== "word") return ids;
    return super.hideRare(field, ids, random).map((id, i) => (field.counts[ids[i]] > 1 ? ids[i] : id));
  }
}
