// The exact probability of a run of tags, or of an entity.
import { moveRows, reshape, type Tensor, transpose } from "@backtag/autograd";
import { type Chain, isPerEdge, transitionsOffset } from "./chain.js";
import { forwardOrFail } from "./forward.js";
import { allows, checkLabel, type Label } from "./labels.js";
import type { Scheme } from "./rules.js";

/** A run of tokens from `start` on, with a label for each. */
export interface TagSpan {
  start: number;
  tags: readonly Label[];
}

/** An entity by its tokens. `end` is exclusive. */
export interface EntitySpan {
  type: string;
  start: number;
  end: number;
}

/** Some spans for each sentence. */
export type Spans = readonly (readonly (TagSpan | EntitySpan)[])[];

/**
 * Computes the probability that a path agrees with each span, from the forward scores α at its start, the scores inside
 * it, and the backward scores β at its end. The result equals Z with the span pinned, divided by Z, but each span costs
 * time in proportion to its own length and not to the sentence's.
 */
export function spanProbabilities(chain: Chain, spans: Spans, scheme?: Scheme): number[][] {
  if (!Array.isArray(spans)) throw new Error("CRF: spanProbabilities needs { spans }, with a list for each sentence");
  if (spans.length !== chain.lengths.length) {
    throw new Error(`CRF: spans has ${spans.length} sentences, but the batch has ${chain.lengths.length}`);
  }
  // Marginals as a gradient would keep a graph. The tables of α and β take far less memory.
  const { table: alphas, total: logZ } = forwardOrFail(chain);
  const betas = forwardOrFail(reversed(chain)).table;
  const { emissions, transitions, lengths } = chain;
  const [, time, count] = emissions.shape;
  const allTags = [...chain.tags.keys()];
  return spans.map((inSentence, i) =>
    inSentence.map((span: TagSpan | EntitySpan) => {
      const { start, tags } = toTagSpan(span, chain, i, scheme);
      const last = start + tags.length - 1;
      const allowedAt = (t: number): number[] => allTags.filter((tag) => allows(tags[t - start], tag));
      const alpha = (t: number, tag: number): number => alphas[t].data[i * count + tag];
      const emission = (t: number, tag: number): number => emissions.data[(i * time + t) * count + tag];
      // For each allowed tag, the probability that a path which reaches it has agreed with the span so far.
      let agreeing = allowedAt(start).map((tag) => [tag, 1]);
      // Sums probability · exp(logFactor) over those tags. A tag that no path reaches gives NaN, which counts as 0.
      const weightedSum = (logFactor: (tag: number) => number): number =>
        agreeing.reduce((sum, [tag, probability]) => sum + (probability * Math.exp(logFactor(tag)) || 0), 0);
      for (let t = start; t < last; t++) {
        const offset = transitionsOffset(chain, i, t);
        agreeing = allowedAt(t + 1).map((tag) => {
          const logArrival = emission(t + 1, tag) - alpha(t + 1, tag);
          const logStep = (from: number): number => alpha(t, from) + transitions.data[offset + from * count + tag];
          return [tag, weightedSum((from) => logStep(from) + logArrival)];
        });
      }
      const beta = betas[lengths[i] - 1 - last].data; // like alpha, it includes the last emission
      const logMarginal = (tag: number): number =>
        alpha(last, tag) + beta[i * count + tag] - emission(last, tag) - logZ.data[i];
      return Math.min(1, weightedSum(logMarginal));
    }),
  );
}

/** Reverses each sentence, so that the forward algorithm gives the backward scores β. */
function reversed(chain: Chain): Chain {
  const { emissions, transitions, start, end, lengths } = chain;
  // A sentence has a row of emissions for each token, and one row fewer of transitions.
  const flip = (x: Tensor, fewerRows: number): Tensor => {
    const [batch, time, ...rest] = x.shape;
    const from = Int32Array.from({ length: batch * time }, (_, row) => {
      const [t, length] = [row % time, lengths[Math.floor(row / time)] - fewerRows];
      return t < length ? row - t + (length - 1 - t) : row;
    });
    return reshape(moveRows(reshape(x, [batch * time, ...rest]), { from }, from.length), x.shape);
  };
  const backwards = transpose(isPerEdge(transitions) ? flip(transitions, 1) : transitions);
  return { ...chain, emissions: flip(emissions, 0), transitions: backwards, start: end, end: start };
}

/** Checks a span, and converts an entity to its tags. */
function toTagSpan(span: TagSpan | EntitySpan, chain: Chain, sentence: number, scheme?: Scheme): TagSpan {
  const length = chain.lengths[sentence];
  const place = (): string => `the span ${JSON.stringify(span)} of sentence ${sentence}`;
  const { start } = span;
  const end = "tags" in span ? start + span.tags.length : span.end;
  if (!Number.isInteger(start) || !Number.isInteger(end) || start < 0 || end <= start || end > length) {
    throw new Error(`CRF: ${place()} must cover some of its ${length} tokens, and no others`);
  }
  if ("tags" in span) {
    for (const label of span.tags) checkLabel(label, chain, () => `a tag in ${place()}`);
    return span;
  }
  if (!scheme) throw new Error(`CRF: ${place()} is an entity, which needs a CRF with a scheme`);
  return entityTags(span, chain, scheme, length);
}

/** The labels of exactly this entity. A tag that the CRF lacks gives an empty label, and so probability 0. */
function entityTags({ type, start, end }: EntitySpan, { tags }: Chain, scheme: Scheme, length: number): TagSpan {
  const indexOf = (prefix: string): number => tags.indexOf(type === "" ? prefix : `${prefix}-${type}`);
  const prefixes: string[] = Array.from({ length: end - start }, (_, i) => (i === 0 ? "B" : "I"));
  if (scheme === "bioes") prefixes[prefixes.length - 1] = prefixes.length === 1 ? "S" : "E";
  const labels = prefixes.map(indexOf).map((tag) => (tag < 0 ? [] : [tag]));
  // In BIO only the next tag tells that the entity has ended.
  if (scheme === "bio" && end < length) labels.push([...tags.keys()].filter((tag) => tag !== indexOf("I")));
  return { start, tags: labels };
}
