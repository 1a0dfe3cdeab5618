// Scores and decodes any number of sentences in bounded memory, after preparing them as the model's input.
import type { Tensor } from "@backtag/autograd";
import type { Sentence, Span, Tokens } from "@backtag/corpus";
import type { Label } from "@backtag/crf";
import { type Blend, Decoder, type Scored, type SpanReading, scoreSentences } from "@backtag/ner";
import { chunksOf } from "../chunks.js";
import { checkTokenVectors } from "./description.js";
import { asModelInput } from "./input.js";
import type { TaggerModel } from "./model.js";
import { findInRecords } from "./passages.js";
import { withTokenVectors } from "./pretrained.js";

/** Tagging takes about this many tokens at a time. Larger chunks would repeat less work on words, but outgrow the cache. */
const TOKENS_IN_CHUNK = 4000;

/** Computes the encoders' emissions for the sentences, and yields them a chunk at a time. */
export function* scoreInChunks(model: TaggerModel, sentences: readonly Tokens[]): Generator<Scored> {
  checkTokenVectors(model.description, sentences, "of those to tag");
  for (const chunk of chunksOf(sentences, TOKENS_IN_CHUNK, ({ tokens }) => tokens.length + 1))
    yield scoreChunk(model, chunk);
}

/** The likeliest reading of each sentence, or its `n` likeliest. `pins` are the tags that each token may have. */
export function readingsOf(
  decoder: TaggerDecoder,
  sentences: readonly Tokens[],
  n?: number,
  pins?: Label[][],
): SpanReading[][] {
  const waiting = pins?.slice();
  return Array.from(scoreInChunks(decoder.model, sentences), (scored) =>
    decoder.readings(scored, n, waiting?.splice(0, scored.lengths.length)),
  ).flat();
}

function scoreChunk(model: TaggerModel, sentences: readonly Tokens[]): Scored {
  const { description } = model;
  const input = withTokenVectors(asModelInput(description, sentences), description.pretrained);
  return scoreSentences(model, input, description.settings.batchSize);
}

/** Picks the three settings of a blend out of a larger object. */
export function blendOf({ mix, entityBias, temperature }: Blend): Blend {
  return { mix, entityBias, temperature };
}

/** A decoder that also takes sentences that have not been scored yet. */
export class TaggerDecoder extends Decoder {
  constructor(
    readonly model: TaggerModel,
    blend: Blend,
  ) {
    super(model, blend);
  }

  /** `[tokens, tags]`: the emissions that tagging uses. */
  emissions(sentences: readonly Tokens[]): Tensor {
    return this.blended(scoreChunk(this.model, sentences));
  }

  /** The entities that `tag` would find in each labelled record. */
  predict(records: readonly Sentence[]): Span[][] {
    return findInRecords(records, this.model.description.splitting, (sentences) =>
      Array.from(scoreInChunks(this.model, sentences), (scored) => this.spans(scored)).flat(),
    );
  }
}
