import type { Module, Random, Tensor } from "@backtag/autograd";
import type { Sentence, Tokens, Vectors } from "@backtag/corpus";

/** Turns sentences into emissions: a score for each tag at each token. */
export interface Encoder<Ids = unknown> extends Module {
  /** Says that it never pads. Tagging then gives it thousands of tokens at once, in sentences of any length, even 0. */
  readonly ragged?: boolean;
  /** From strings to numbers. Without it, `forward` is given the sentences themselves. */
  encode?(sentences: readonly Tokens[]): Ids;
  /** Gives `[batch, time, tags]`, with anything in the padding, or `[tokens, tags]`, with the sentences end to end. */
  forward(ids: Ids, pass: Pass): Tensor;
  /** Is given the training set before the first step, so that it can count what training needs. */
  study?(sentences: readonly Sentence[]): void;
  /** What it adds to the training loss of a batch. */
  penalty?(ids: Ids): Tensor | null;
  /** Copies in pretrained word vectors, after the constructor. A model whose encoders lack this refuses vectors. */
  loadVectors?(vectors: Vectors): void;
}

/** What a forward pass is for. It can be given to `dropout` as its options. */
export interface Pass {
  training: boolean;
  /** The random stream of this step, which is also the default stream while `forward` runs. */
  random: Random;
}

/** All that an encoder is made from. */
export interface EncoderContext {
  /** What the columns of the emissions stand for: O, and then B, I, E and S of each type. */
  tags: readonly string[];
  /** Lists of strings by name, each without repeats. */
  vocabularies: Record<string, string[]>;
  settings: EncoderSettings;
  /** How many extra columns each token has. */
  columns: number;
  /** The size of the pretrained word vectors, or 0. Their words are `vocabularies.vectors`. */
  vectorSize: number;
  /** The size of each of the sentences' `tokenVectors`, such as a transformer gives, or 0. */
  tokenVectorSize?: number;
}

/** The settings that the built-in encoders read. docs/training.md says what they mean, and gives good values. */
export interface EncoderSettings {
  // The network
  wordSize: number;
  charSize: number;
  charHiddenSize: number;
  shapeSize: number;
  bigramSize: number;
  columnSize: number;
  hiddenSize: number;
  layers: number;
  projectionSize: number;
  dropout: number;
  wordDropout: number;
  vectorScale: number;
  // The features
  featureDropout: number;
  l2: number;
  rareFeatures: boolean;
  caseHint: boolean;
  shapePatterns: boolean;
  // Both
  tagSharing: number;
}
