// The second half of tagging: the members' scores are blended into one CRF, which finds the entities.
import { add, mul, noGrad, type Tensor, tensor } from "@backtag/autograd";
import { replaceable } from "@backtag/autograd/internal";
import { type Sentence, type Span, type Tokens, tagsToSpans } from "@backtag/corpus";
import type { Crf, Labels } from "@backtag/crf";
import type { Settings } from "../settings.js";
import { group, pad, type Stretch, stretchesOf } from "./batches.js";
import type { Model } from "./model.js";
import { findInRecords, type SpanReading } from "./passages.js";
import { type Scored, scoreChunk, scoreInChunks } from "./scores.js";

/** How many scores the CRF takes at a time: few enough to stay in the cache. */
const SCORES_IN_GROUP = 50_000;
/** Padding costs the CRF a third more, so past this many sentences a group takes only those of the same length. */
const FEWEST_WORTH_A_GROUP = 8;

/** The settings that turn the members' scores into those used for tagging. They can change without retraining. */
export type Blend = Pick<Settings, "mix" | "entityBias" | "temperature">;

export function blendOf({ mix, entityBias, temperature }: Blend): Blend {
  return { mix, entityBias, temperature };
}

/** Gives an answer for each sentence, from those with these `indices`. An answer holds no tensor. */
type Question<Answer> = (emissions: Tensor, lengths: number[], indices: number[]) => Answer[];

export class Decoder {
  /** A weighted sum of the scores of two CRFs is again a CRF, so all its answers are exact. */
  readonly crf: Crf;
  /** How much each member's scores count. */
  readonly shares: number[];

  constructor(
    readonly model: Model,
    private readonly blend: Blend,
  ) {
    const { members, recipe, tags } = model;
    this.shares = (members.length === 1 ? [1] : [blend.mix, 1 - blend.mix]).map((share) => share / blend.temperature);
    this.crf = recipe.makeCrf({ tags, scheme: "bioes" });
    for (const name of ["transitions", "start", "end"] as const) {
      this.crf[name].assign(this.mixed(members.map(({ crf }) => crf[name].detach())));
    }
  }

  /** `[tokens, tags]`: the emissions that tagging uses. */
  emissions(sentences: readonly Tokens[]): Tensor {
    return this.blended(scoreChunk(this.model, sentences));
  }

  /** The entities on each sentence's best path. */
  spans(scored: Scored): Span[][] {
    const best = this.ask(scored, (emissions, lengths) => this.crf.decode(emissions, lengths));
    return best.map(({ path }) => this.spansOf(path));
  }

  /** The same for any number of records. */
  predict(records: readonly Sentence[]): Span[][] {
    return findInRecords(records, this.model.description.splitting, (sentences) =>
      Array.from(scoreInChunks(this.model, sentences), (scored) => this.spans(scored)).flat(),
    );
  }

  /** Each sentence's `n` best readings. Without `n` it is the best one, whose `probability` is not worked out. */
  readings(scored: Scored, n?: number, pins?: Labels): SpanReading[][] {
    return this.ask(scored, (emissions, lengths, indices) => {
      const pinned = pins && indices.map((index) => pins[index]);
      const ranked =
        n === undefined
          ? this.crf.decode(emissions, lengths, { pinned }).map(({ path }) => [{ path, probability: Number.NaN }])
          : this.crf.nBest(emissions, lengths, { n, pinned });
      const spans = ranked.map((paths) => paths.map(({ path }) => this.spansOf(path))); // [sentence][reading][entity]
      const all = spans.map((lists) => lists.flat());
      const chances = all.some(({ length }) => length > 0)
        ? this.crf.spanProbabilities(emissions, lengths, { spans: all, pinned })
        : all.map(() => []);
      return spans.map((lists, i) =>
        lists.map((found, rank) => ({
          spans: found,
          confidences: chances[i].splice(0, found.length),
          probability: ranked[i][rank].probability,
        })),
      );
    });
  }

  /** Puts a question for sentences of like length at a time, and gives the answers in the sentences' own order. */
  ask<Answer>(scored: Scored, question: Question<Answer>): Answer[] {
    const emissions = this.blended(scored);
    const sentences = stretchesOf(scored.lengths).map(({ start, length }, index) => ({ start, length, index }));
    sentences.sort((a, b) => a.length - b.length);
    const mostTokens = SCORES_IN_GROUP / this.model.tags.length;
    const answers = new Array<Answer>(sentences.length);
    for (const some of group(sentences, ({ length }) => length, FEWEST_WORTH_A_GROUP, mostTokens, Infinity)) {
      const found = askAbout(emissions, some, question) as Answer[];
      for (const [i, { index }] of some.entries()) answers[index] = found[i];
    }
    return answers;
  }

  private spansOf(path: readonly number[]): Span[] {
    return tagsToSpans(path.map((tag) => this.model.tags[tag]));
  }

  private blended({ scores }: Scored): Tensor {
    const bias = this.blend.entityBias / this.blend.temperature;
    if (bias === 0) return this.mixed(scores);
    return add(this.mixed(scores), tensor(this.model.tags.map((tag) => (tag === "O" ? -bias : 0))));
  }

  private mixed(scores: Tensor[]): Tensor {
    const weighted = this.shares.map((share, member) => (share === 1 ? scores[member] : mul(scores[member], share)));
    return weighted.reduce((a, b) => add(a, b));
  }
}

export const askAbout = replaceable(
  (emissions: Tensor, sentences: (Stretch & { index: number })[], question: Question<unknown>): unknown[] => {
    const lengths = sentences.map(({ length }) => length);
    return noGrad(() =>
      question(
        pad(emissions, sentences),
        lengths,
        sentences.map(({ index }) => index),
      ),
    );
  },
);
