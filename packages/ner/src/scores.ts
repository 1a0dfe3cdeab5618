// The first half of tagging: from sentences to each member's emissions.
import {
  clone,
  concat,
  moveRows,
  noGrad,
  Random,
  type Tensor,
  withArena,
  withoutArena,
  withRounding,
  zeros,
} from "@backtag/autograd";
import { InputError, type Tokens } from "@backtag/corpus";
import { groupByLength, rangesOf, rowsIn, TOKENS_IN_BATCH } from "./batches.js";
import type { Pass } from "./encoders/encoder.js";
import { type Member, type Model, runEncoder } from "./model.js";

/** Some sentences, as the members have scored them. */
export interface Scored {
  lengths: number[];
  /** For each member, `[tokens, tags]`, with the sentences end to end. */
  scores: Tensor[];
}

/** Scores the sentences with each member. An encoder that pads is given `batchSize` sentences at a time. */
export function scoreSentences({ members }: Model, sentences: readonly Tokens[], batchSize: number): Scored {
  const scores = members.map((member) =>
    member.encoder.ragged ? scoreBatch(member, sentences) : scoreInBatches(member, sentences, batchSize),
  );
  return { lengths: sentences.map(({ tokens }) => tokens.length), scores };
}

/** `[tokens, tags]`. The work is done in an arena, and only the result is copied out. */
function scoreBatch(member: Member, batch: readonly Tokens[]): Tensor {
  return withArena(() => {
    const { scores } = withRounding(() => noGrad(() => runEncoder(member, batch, taggingPass())));
    return withoutArena(() => noGrad(() => clone(scores)));
  });
}

/** The same in batches like those of training: a few sentences of similar length, and none of them empty. */
function scoreInBatches(member: Member, sentences: readonly Tokens[], batchSize: number): Tensor {
  const ranges = rangesOf(sentences.map(({ tokens }) => tokens.length));
  const shortestFirst = ranges.filter(({ length }) => length > 0).sort((a, b) => a.length - b.length);
  const parts = groupByLength(shortestFirst, ({ length }) => length, batchSize, TOKENS_IN_BATCH).map((group) => {
    const batch = group.map(({ index }) => sentences[index]);
    return scoreBatch(member, batch);
  });
  // The rows go back into the sentences' own order.
  const to = Int32Array.from(shortestFirst.flatMap(rowsIn));
  return moveRows(concat([zeros([0, member.crf.tags.length]), ...parts]), { to }, to.length);
}

/** Nothing should be random in tagging. If an encoder draws a number, the likely cause is a dropout without `pass`. */
function taggingPass(): Pass {
  const next = (): number => {
    throw new InputError(
      "the encoder draws random numbers while it tags; write dropout(x, 0.5, pass), and make layers in the constructor",
    );
  };
  return { training: false, random: Object.assign(Object.create(Random.prototype), { next }) };
}
