// The first half of tagging: from any number of sentences to each member's emissions, in bounded memory.
import { concat, noGrad, Random, type Tensor, zeros } from "@backtag/autograd";
import { moveRows, replaceable } from "@backtag/autograd/internal";
import { InputError, type Tokens } from "@backtag/corpus";
import type { Pass } from "../encoders/encoder.js";
import { group, stretchesOf, TOKENS_IN_BATCH } from "./batches.js";
import { checkTokenVectors } from "./description.js";
import { emit, idsOf } from "./emit.js";
import type { Member, Model } from "./model.js";
import { asSeen } from "./seen.js";

/** Tagging takes about this many tokens at a time. More would share more of each word's work, but outgrow the cache. */
const TOKENS_IN_CHUNK = 4000;

/** Some sentences, as the members have scored them. */
export interface Scored {
  lengths: number[];
  /** For each member, `[tokens, tags]`, with the sentences end to end. */
  scores: Tensor[];
  /** How long it took from ids to scores. */
  seconds: number;
}

export function* scoreInChunks(model: Model, sentences: readonly Tokens[]): Generator<Scored> {
  checkTokenVectors(model.description, sentences, "of those to tag");
  for (let first = 0, end = 0, tokens = 0; end < sentences.length; ) {
    tokens += sentences[end++].tokens.length + 1;
    if (tokens < TOKENS_IN_CHUNK && end < sentences.length) continue;
    yield scoreChunk(model, sentences.slice(first, end));
    [first, tokens] = [end, 0];
  }
}

export function scoreChunk({ members, description }: Model, given: readonly Tokens[]): Scored {
  const sentences = asSeen(description, given);
  const lengths = sentences.map(({ tokens }) => tokens.length);
  const isOwn = members.map(({ Encoder }) => Encoder === description.Encoder);
  const ids = members.map((member, i) => isOwn[i] || idsOf(member, sentences));
  const began = performance.now();
  const scores = members.map((member, i) =>
    isOwn[i] ? inBatches(member, sentences, description.settings.batchSize) : allAtOnce(member, ids[i], lengths),
  );
  return { lengths, scores, seconds: (performance.now() - began) / 1000 };
}

export const allAtOnce = replaceable(
  (member: Member, ids: unknown, lengths: number[]): Tensor => noGrad(() => emit(member, ids, lengths, tagging())),
);

/** An own encoder may pad, so it gets batches as in training: few sentences, of like length, and none of them empty. */
function inBatches(member: Member, sentences: readonly Tokens[], batchSize: number): Tensor {
  const places = stretchesOf(sentences.map(({ tokens }) => tokens.length)).map((place, i) => ({
    ...place,
    sentence: sentences[i],
  }));
  const shortestFirst = places.filter(({ length }) => length > 0).sort((a, b) => a.length - b.length);
  const parts = group(shortestFirst, ({ length }) => length, batchSize, TOKENS_IN_BATCH).map((batch) => {
    const ids = idsOf(
      member,
      batch.map(({ sentence }) => sentence),
    );
    return allAtOnce
      .plain(
        member,
        ids,
        batch.map(({ length }) => length),
      )
      .detach();
  });
  const to = Int32Array.from(shortestFirst.flatMap(({ start, length }) => Array.from({ length }, (_, t) => start + t)));
  return moveRows(concat([zeros([0, member.crf.tags.length]), ...parts]), { to }, to.length);
}

/** Nothing should be random in tagging. If something is, the likely cause is a dropout that was not told so. */
function tagging(): Pass {
  const next = (): number => {
    throw new InputError(
      "the encoder draws random numbers while it tags; write dropout(x, 0.5, pass), and make layers in the constructor",
    );
  };
  return { training: false, random: Object.assign(Object.create(Random.prototype), { next }) };
}
