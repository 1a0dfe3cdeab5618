// The sample trainer. It uses only what the other packages export to everyone, so it can be copied and changed.
//
//   sentences → ids (vocabulary.ts) → emissions (encoders/) → loss (model.ts) → backward and update (train.ts)
//
// Tagging is scores.ts and then decoder.ts.
export { type Blend, Decoder, type SpanReading } from "./decoder.js";
export type { Encoder, EncoderContext, Pass } from "./encoders/encoder.js";
export { FeatureEncoder } from "./encoders/features.js";
export { LampleNetwork, LeftToRightNetwork, Network } from "./encoders/network.js";
export { type Example, tagsOfTypes } from "./labels.js";
export { type Member, Model, weightsOf } from "./model.js";
export { type Scored, scoreSentences } from "./scores.js";
export { fit, type Step } from "./train.js";
export { BRANCHES, FIRST_LETTER, lowercaseWords, wordKey } from "./vocabulary.js";
