// The second half of tagging: the members' scores are blended into one CRF, which finds the entities.
import { add, mul, noGrad, type Tensor, tensor, withArena } from "@backtag/autograd";
import { type Span, tagsToSpans } from "@backtag/corpus";
import { Crf, type Labels, Memm } from "@backtag/crf";
import { groupByLength, pad, rangesOf } from "./batches.js";
import type { Member, Model } from "./model.js";
import type { Scored } from "./scores.js";

/** How many scores the CRF takes at a time: few enough to stay in the cache. */
const SCORES_IN_GROUP = 50_000;
/** Padding costs the CRF a third more, so past this many sentences a group takes only those of the same length. */
const MAX_PADDED_SENTENCES = 32;

/** How the members' scores become the scores for tagging. It can change without retraining. */
export interface Blend {
  /** The weight of the first member, with those that have the same class of encoder. Any others have the rest. */
  mix: number;
  /** Is subtracted from the score of O. */
  entityBias: number;
  /** Divides all scores. */
  temperature: number;
}

/** One way to tag a sentence: its entities, the probability of each, and the probability of the whole. */
export interface SpanReading {
  spans: Span[];
  confidences: number[];
  probability: number;
}

/** Gives a result for each sentence of a padded batch. It runs in an arena, so a result must hold no tensor. */
type Query<Result> = (emissions: Tensor, lengths: number[], indices: number[]) => Result[];

export class Decoder {
  /** A weighted sum of the scores of two CRFs is again a CRF, so all its probabilities are exact. */
  readonly crf: Crf;
  /** How much each member's scores count. */
  readonly memberWeights: number[];

  constructor(
    { members, tags }: Model,
    private readonly blend: Blend,
  ) {
    this.memberWeights = mixOf(members, blend.mix).map((weight) => weight / blend.temperature);
    const Chain = members[0].crf instanceof Memm ? Memm : Crf;
    this.crf = new Chain({ tags, scheme: "bioes" });
    for (const name of ["transitions", "start", "end"] as const) {
      this.crf[name].assign(this.weightedSum(members.map(({ crf }) => crf[name].detach())));
    }
  }

  /** `[tokens, tags]`: the emissions that tagging uses. */
  blended({ scores }: Scored): Tensor {
    const bias = this.blend.entityBias / this.blend.temperature;
    if (bias === 0) return this.weightedSum(scores);
    return add(this.weightedSum(scores), tensor(this.crf.tags.map((tag) => (tag === "O" ? -bias : 0))));
  }

  /** The entities on each sentence's best path. */
  spans(scored: Scored): Span[][] {
    const best = this.query(scored, (emissions, lengths) => this.crf.decode(emissions, lengths));
    return best.map(({ path }) => this.spansOf(path));
  }

  /**
   * Each sentence's `n` best readings, among those that agree with `pins`. Without `n` it gives the best reading, and
   * does not compute that reading's `probability`.
   */
  readings(scored: Scored, n?: number, pins?: Labels): SpanReading[][] {
    return this.query(scored, (emissions, lengths, indices) => {
      const pinned = pins && indices.map((index) => pins[index]);
      const ranked =
        n === undefined
          ? this.crf.decode(emissions, lengths, { pinned }).map(({ path }) => [{ path, probability: Number.NaN }])
          : this.crf.nBest(emissions, lengths, { n, pinned });
      const spans = ranked.map((paths) => paths.map(({ path }) => this.spansOf(path))); // [sentence][reading][entity]
      const all = spans.map((lists) => lists.flat());
      const confidences = all.some(({ length }) => length > 0)
        ? this.crf.spanProbabilities(emissions, lengths, { spans: all, pinned })
        : all.map(() => []);
      return spans.map((lists, i) =>
        lists.map((found, rank) => ({
          spans: found,
          confidences: confidences[i].splice(0, found.length),
          probability: ranked[i][rank].probability,
        })),
      );
    });
  }

  /** Runs a query on batches of sentences of similar length, and gives the results in the sentences' own order. */
  query<Result>(scored: Scored, query: Query<Result>): Result[] {
    const emissions = this.blended(scored);
    const ranges = rangesOf(scored.lengths).sort((a, b) => a.length - b.length);
    const maxTokens = SCORES_IN_GROUP / this.crf.tags.length;
    const results = new Array<Result>(ranges.length);
    for (const group of groupByLength(ranges, ({ length }) => length, MAX_PADDED_SENTENCES, maxTokens, Infinity)) {
      const lengths = group.map(({ length }) => length);
      const indices = group.map(({ index }) => index);
      const found = withArena(() => noGrad(() => query(pad(emissions, group), lengths, indices)));
      for (const [i, index] of indices.entries()) results[index] = found[i];
    }
    return results;
  }

  private spansOf(path: readonly number[]): Span[] {
    return tagsToSpans(path.map((tag) => this.crf.tags[tag]));
  }

  private weightedSum(ofMembers: Tensor[]): Tensor {
    const terms = this.memberWeights.map((weight, i) => (weight === 1 ? ofMembers[i] : mul(ofMembers[i], weight)));
    return terms.reduce((a, b) => add(a, b));
  }
}

/** Weights that add up to 1. Members of the same class count equally, so their scores are averaged. */
function mixOf(members: readonly Member[], mix: number): number[] {
  const isLikeFirst = members.map(({ encoder }) => encoder.constructor === members[0].encoder.constructor);
  const alike = isLikeFirst.filter(Boolean).length;
  const others = members.length - alike;
  return isLikeFirst.map((isAlike) => (isAlike ? (others > 0 ? mix : 1) / alike : (1 - mix) / others));
}
