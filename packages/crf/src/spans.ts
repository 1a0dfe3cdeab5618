// The exact probability of a run of tags, or of an entity.
import { moveRows, reshape, type Tensor, transpose } from "@backtag/autograd";
import { type Chain, hasEdges, tableStart } from "./chain.js";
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
 * The probability that a path agrees with a span: the ways to reach it, through it, and on from it, over Z.
 * That equals a Z with the span pinned, but costs only the span's length, and not the sentence's each time.
 */
export function spanProbabilities(chain: Chain, spans: Spans, scheme?: Scheme): number[][] {
  if (!Array.isArray(spans)) throw new Error("CRF: spanProbabilities needs { spans }, with a list for each sentence");
  if (spans.length !== chain.lengths.length) {
    throw new Error(`CRF: spans has ${spans.length} sentences, but the batch has ${chain.lengths.length}`);
  }
  // Marginals as a gradient would keep a graph. Two tables take far less: the ways to reach a tag, and the ways on from it.
  const { table, total: logZ } = forwardOrFail(chain);
  const onward = forwardOrFail(reversed(chain)).table;
  const { emissions, transitions, lengths } = chain;
  const [, time, count] = emissions.shape;
  const allTags = [...chain.tags.keys()];
  return spans.map((inSentence, i) =>
    inSentence.map((span: TagSpan | EntitySpan) => {
      const { start, tags } = asTags(span, chain, i, scheme);
      const last = start + tags.length - 1;
      const allowedAt = (t: number): number[] => allTags.filter((tag) => allows(tags[t - start], tag));
      const alpha = (t: number, tag: number): number => table[t].data[i * count + tag];
      const emission = (t: number, tag: number): number => emissions.data[(i * time + t) * count + tag];
      // Of the paths that reach each allowed tag, the share that have agreed with the span so far.
      let agreeing = allowedAt(start).map((tag) => ({ tag, share: 1 }));
      // A tag that no path reaches gives ∞ − ∞, and counts as 0.
      const total = (logFactor: (tag: number) => number): number =>
        agreeing.reduce((sum, { tag, share }) => sum + (share * Math.exp(logFactor(tag)) || 0), 0);
      for (let t = start; t < last; t++) {
        const moves = tableStart(chain, i, t);
        agreeing = allowedAt(t + 1).map((tag) => {
          const arrival = emission(t + 1, tag) - alpha(t + 1, tag);
          return {
            tag,
            share: total((from) => alpha(t, from) + transitions.data[moves + from * count + tag] + arrival),
          };
        });
      }
      const beta = onward[lengths[i] - 1 - last].data; // like alpha, it includes the last emission
      const logMarginal = (tag: number): number =>
        alpha(last, tag) + beta[i * count + tag] - emission(last, tag) - logZ.data[i];
      return Math.min(1, total(logMarginal));
    }),
  );
}

/** The same paths, read from right to left. */
function reversed(chain: Chain): Chain {
  const { emissions, transitions, start, end, lengths } = chain;
  const flip = (x: Tensor, shorter: number): Tensor => {
    const [batch, time, ...rest] = x.shape;
    const from = Int32Array.from({ length: batch * time }, (_, row) => {
      const [t, length] = [row % time, lengths[Math.floor(row / time)] - shorter];
      return t < length ? row - t + (length - 1 - t) : row;
    });
    return reshape(moveRows(reshape(x, [batch * time, ...rest]), { from }, from.length), x.shape);
  };
  const backwards = transpose(hasEdges(transitions) ? flip(transitions, 1) : transitions);
  return { ...chain, emissions: flip(emissions, 0), transitions: backwards, start: end, end: start };
}

/** Checks a span, and spells an entity out as tags. */
function asTags(span: TagSpan | EntitySpan, chain: Chain, sentence: number, scheme?: Scheme): TagSpan {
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
  return spell(span, chain.tags, scheme, length);
}

/** The tags that spell exactly this entity. One that the CRF lacks gives an empty label, and so probability 0. */
function spell({ type, start, end }: EntitySpan, tags: readonly string[], scheme: Scheme, length: number): TagSpan {
  const indexOf = (prefix: string): number => tags.indexOf(type === "" ? prefix : `${prefix}-${type}`);
  const prefixes: string[] = Array.from({ length: end - start }, (_, i) => (i === 0 ? "B" : "I"));
  if (scheme === "bioes") prefixes[prefixes.length - 1] = prefixes.length === 1 ? "S" : "E";
  const labels = prefixes.map(indexOf).map((tag) => (tag < 0 ? [] : [tag]));
  // In BIO only the next tag tells that the entity has ended.
  if (scheme === "bio" && end < length) labels.push([...tags.keys()].filter((tag) => tag !== indexOf("I")));
  return { start, tags: labels };
}
