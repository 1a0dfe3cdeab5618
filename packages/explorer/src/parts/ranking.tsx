// Puts paths in order, in one way for every figure, and tells of ties.
import type { RankedPath } from "@backtag/crf";
import type { VNode } from "preact";
import type { Scored } from "../example/example.js";
import { count } from "../ui/format.js";

/** Equal scores that were added up in another order can differ by this much. */
const ROUNDING = 1e-9;

const areTied = (a: RankedPath, b: RankedPath): boolean => Math.abs(a.score - b.score) <= ROUNDING;

/** Every allowed path, the best first. */
export function rankPaths({ crf, emissions }: Scored): { logZ: number; ranked: RankedPath[] } {
  const [{ logZ, paths }] = crf.enumerate(emissions);
  return { logZ, ranked: paths.toSorted((a, b) => (areTied(a, b) ? 0 : b.score - a.score)) };
}

/** The rank of the path at this place. Tied paths have the same rank. */
export function rankAt(ranked: RankedPath[], place: number): number {
  return ranked.findIndex((other) => areTied(other, ranked[place])) + 1;
}

/** Says so if the path at this place is tied with others. */
export function tieNote(ranked: RankedPath[], place: number): VNode | false {
  const tied = ranked.filter((other) => areTied(other, ranked[place])).length;
  return tied > 1 && <small> (one of {count(tied)} tied)</small>;
}
