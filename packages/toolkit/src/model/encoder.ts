// The interface through which a model makes its encoders, both the built-in ones and a user's.
import type { Sentence } from "@backtag/corpus";
import type * as ner from "@backtag/ner";
import type { Settings } from "../settings.js";

/** All that an encoder is made from. A model file holds it, so that the same encoder can be made again. */
export interface EncoderContext extends ner.EncoderContext {
  settings: Settings;
  tokenVectorSize: number;
}

/** The class of an encoder. Layers that its constructor makes draw their weights from the run's seed. */
export interface EncoderClass {
  new (context: EncoderContext): ner.Encoder;
  /** Collects the lists that the encoder needs from a training set, such as its words. Repeats are dropped. */
  vocabularies?(sentences: readonly Sentence[], context: EncoderContext): Record<string, Iterable<string>>;
}
