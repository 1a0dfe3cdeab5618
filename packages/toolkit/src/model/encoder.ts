// How a model is told to make an encoder. The built-in encoders and users' own are made in the same way.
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
  /** The lists that it needs to keep from a training set, such as its words. Repeats are dropped. */
  vocabularies?(sentences: readonly Sentence[], context: EncoderContext): Record<string, Iterable<string>>;
}
