import type { Model } from "./model.js";

/** What a model has learned most firmly. */
export interface Strongest {
  /** Tag after tag, the features with the greatest weights. */
  features: { tag: string; feature: string; weight: number }[];
  /** The legal moves with the greatest scores. */
  transitions: { from: string; to: string; weight: number }[];
}

export function strongestOf(model: Model, count: number): Strongest {
  const { tags } = model;
  const features = tags.flatMap(
    (tag, id) => model.features?.weights.strongest(id, count).map((entry) => ({ tag, ...entry })) ?? [],
  );
  const table = model.decoder().toTable();
  const moves = tags.flatMap((from, i) => tags.map((to, j) => ({ from, to, weight: table[i][j] })));
  const legal = moves.filter(({ weight }) => weight > -Infinity);
  return { features, transitions: legal.sort((a, b) => b.weight - a.weight).slice(0, count) };
}
