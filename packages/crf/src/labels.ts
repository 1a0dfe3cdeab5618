// Labels, pins and costs are applied by adding to the emissions, so the forward algorithm needs no special cases.
import { add, zeros } from "@backtag/autograd";
import { describe, fromBigInt } from "@backtag/autograd/internal";
import type { Chain } from "./chain.js";

/** What is known of one token's tag: its index, a list of the indices that it may have, or null for any tag. */
export type Label = number | readonly number[] | null;

/** A label for each token of each sentence. */
export type Labels = readonly (readonly Label[])[];

/** Labels as callers may give them: the labels of a sentence can also be a typed array. */
export type GivenLabels = readonly ArrayLike<Label | bigint>[];

export function allows(label: Label, tag: number): boolean {
  return label === null || (typeof label === "number" ? label === tag : label.includes(tag));
}

export function checkLabel(label: Label, { tags }: Chain, place: () => string): void {
  const isTag = (tag: unknown): boolean => Number.isInteger(tag) && tags[tag as number] !== undefined;
  if (label === null || (Array.isArray(label) ? label.every(isTag) : isTag(label))) return;
  throw new Error(`CRF: ${place()} is ${JSON.stringify(label)}, but tag indices are 0 to ${tags.length - 1}`);
}

/** Counts each sentence's labels, and throws unless they fit into a batch of this shape. */
export function countLabels(name: string, labels: GivenLabels, [batch, time]: readonly number[]): number[] {
  if (!Array.isArray(labels) || labels.some((row) => !Array.isArray(row) && !ArrayBuffer.isView(row))) {
    throw new Error(`CRF: ${name} must be a list of tags for each sentence`);
  }
  if (labels.length !== batch) {
    throw new Error(`CRF: ${name} has ${labels.length} sentences, but the batch has ${batch}`);
  }
  return labels.map(({ length }, i) => {
    if (length > time) throw new Error(`CRF: ${name}[${i}] has ${length} tags, but the batch has ${time} tokens`);
    return length;
  });
}

/** Checks labels against a chain, and drops those that lie in its padding. */
export function trimLabels(name: string, labels: GivenLabels, chain: Chain): Labels {
  const { lengths } = chain;
  countLabels(name, labels, chain.emissions.shape);
  return labels.map((given, i) => {
    const sentence = Array.from<Label | bigint, Label>(given, fromBigInt);
    if (sentence.length < lengths[i]) {
      throw new Error(`CRF: ${name}[${i}] has ${sentence.length} tags, but the sentence has ${lengths[i]} tokens`);
    }
    for (let t = 0; t < lengths[i]; t++) checkLabel(sentence[t], chain, () => `${name}[${i}][${t}]`);
    return sentence.slice(0, lengths[i]);
  });
}

/** Adds `extra(label)`, which has a number for each tag, to the emissions of each labelled token. */
function addToEmissions(chain: Chain, labels: Labels, extra: (label: Label) => readonly number[]): Chain {
  const { shape, dtype } = chain.emissions;
  const [, time, tags] = shape;
  const extras = zeros(shape, { dtype });
  labels.forEach((sentence, i) => {
    for (const [t, label] of sentence.entries()) extras.data.set(extra(label), (i * time + t) * tags);
  });
  return { ...chain, emissions: add(chain.emissions, extras) };
}

/** Forbids every path that disagrees with the labels. */
export function restrict(chain: Chain, labels: Labels): Chain {
  return addToEmissions(chain, labels, (label) => chain.tags.map((_, tag) => (allows(label, tag) ? 0 : -Infinity)));
}

export function checkTable(name: string, table: unknown): void {
  if (Array.isArray(table)) return;
  throw new Error(`CRF: ${name} must be nested arrays, not ${describe(table)}; toArray() gives those of a tensor`);
}

/** `cost[gold][predicted]`: how much it matters to mistake one tag for another. */
export type Cost = readonly (readonly number[])[];

/** Raises each wrong tag by its cost, so that the gold path must win by that margin (softmax-margin). */
export function addCost(chain: Chain, gold: Labels, cost: Cost): Chain {
  const count = chain.tags.length;
  checkTable("cost", cost);
  if (cost.length !== count || cost.some((row) => row.length !== count || !row.every(Number.isFinite))) {
    throw new Error(`CRF: cost must be a table of ${count} by ${count} finite numbers`);
  }
  return addToEmissions(chain, gold, (label) =>
    typeof label === "number"
      ? cost[label]
      : cost.map((_, tag) => (label ? Math.min(...label.map((goldTag) => cost[goldTag][tag])) : 0)),
  );
}
